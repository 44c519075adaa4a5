"""The made-up corpus of `dialects`, as other tools export it. Each writer takes one version and returns its path."""

import json
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import NamedTuple

import pandas as pd
from dialects import outcome, write_json, write_lines

EPOCH = 1_770_000_000
SECRET, PHONE = "sk-s3cret", "+14155550123"


def iso(seconds):
    return datetime.fromtimestamp(EPOCH + seconds, UTC).isoformat()


def messages_of(turn):
    """As OpenAI's: the question, the calls, their results, and the reply."""
    message, calls, reply, _ = turn
    made = [
        {"id": f"c{k}", "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
        for k, (name, arguments, _) in enumerate(calls)
    ]
    results = [{"role": "tool", "tool_call_id": f"c{k}", "content": outcome(call[2])} for k, call in enumerate(calls)]
    asking = [{"role": "assistant", "content": None, "tool_calls": made}] * bool(calls)
    return [{"role": "user", "content": message}, *asking, *results, {"role": "assistant", "content": reply}]


class Step(NamedTuple):
    """A span: a turn's agent, or one of its model calls or tools."""

    trace: str
    id: str
    parent: str | None
    kind: str
    start: int
    given: object
    returned: object
    name: str = "step"
    tokens: int = 0
    failed: bool = False


def steps_of(dialogue):
    history, clock = [], count(1000 * int(dialogue["id"][1:]))
    if not dialogue["turns"]:
        yield Step(dialogue["id"], f"{dialogue['id']}-root", None, "agent", next(clock), None, None, failed=True)
    for number, turn in enumerate(dialogue["turns"]):
        trace = f"{dialogue['id']}-{number}"
        yield Step(trace, root := f"{trace}-root", None, "agent", next(clock), turn[0], turn[2])
        for message in messages_of(turn):
            place = trace, f"{trace}-{len(history)}", root
            if message["role"] == "assistant":
                yield Step(*place, "model", next(clock), [*history], message, tokens=turn[3] * bool(message["content"]))
            elif message["role"] == "tool":
                name, arguments, failed = turn[1][int(message["tool_call_id"][1:])]
                yield Step(*place, "tool", next(clock), arguments, message["content"], name, failed=failed)
            history.append(message)


def inspect(dialogues, name):
    def sample(dialogue):
        messages, events = [], []
        for turn in dialogue["turns"]:
            for message in messages_of(turn):
                calls = [
                    call
                    | {"function": call["function"]["name"], "arguments": json.loads(call["function"]["arguments"])}
                    for call in message.get("tool_calls", [])
                ]
                messages.append(message | {"id": f"m{len(messages)}", "tool_calls": calls})
            usage = {"input_tokens": turn[3] - 200, "input_tokens_cache_read": 200}
            events.append({"event": "model", "output": {"choices": [{"message": messages[-1]}], "usage": usage}})
        scores = {"success": {"value": "C" if dialogue["success"] else "I"}}
        return {
            "id": dialogue["id"],
            "epoch": 1,
            "target": "",
            "messages": messages,
            "events": events,
            "scores": scores,
        }

    log = {"status": "success", "eval": {"task": "shop", "model": name}, "samples": list(map(sample, dialogues))}
    return write_json(f"{name}.json", log)


def atif(dialogues, name):
    for dialogue in dialogues:
        steps, trial = [], Path(name, dialogue["id"])
        for message, calls, reply, tokens in dialogue["turns"]:
            made = [{"tool_call_id": f"c{k}", "function_name": c[0], "arguments": c[1]} for k, c in enumerate(calls)]
            results = {"results": [{"content": outcome(call[2])} for call in calls]}
            steps.append({"source": "user", "message": message})
            steps += [{"source": "agent", "message": "", "tool_calls": made, "observation": results}] * bool(calls)
            steps.append({"source": "agent", "message": reply, "metrics": {"prompt_tokens": tokens}})
        (trial / "agent").mkdir(parents=True)
        write_json(trial / "config.json", {"timeout": 1})
        rewards = {"rewards": {"reward": float(dialogue["success"])}}
        write_json(
            trial / "result.json",
            {"task_name": dialogue["id"], "trial_name": trial.name, "verifier_result": rewards}
            | ({} if steps else {"exception_info": {"exception_type": "AgentTimeoutError"}}),
        )
        if steps:
            head = {"schema_version": "ATIF-v1.6", "agent": {"name": name}}
            write_json(
                trial / "agent/trajectory.json", head | {"steps": steps[:1], "continued_trajectory_ref": "more.json"}
            )
            write_json(
                trial / "agent/more.json", head | {"steps": [steps[0] | {"is_copied_context": True}, *steps[1:]]}
            )
    return name


def _langfuse_tables(dialogues):
    tables = {"traces": [], "observations": [], "scores": []}
    for dialogue in dialogues:
        for step in steps_of(dialogue):
            said = {"input": json.dumps(step.given), "output": json.dumps(step.returned)} if step.given else {}
            if step.parent is None:
                tables["traces"].append(
                    {
                        "id": step.trace,
                        "timestamp": iso(step.start),
                        "sessionId": dialogue["id"],
                        "input": None,
                        "output": None,
                    }
                    | said
                )
            kind = {"agent": "AGENT", "model": "GENERATION", "tool": "TOOL"}[step.kind]
            ids = {"id": step.id, "traceId": step.trace, "parentObservationId": step.parent, "name": step.name}
            usage = json.dumps({"input": step.tokens - 200, "input_cache_read": 200} if step.tokens else {})
            facts = {"type": kind, "startTime": iso(step.start), "level": "ERROR" if step.failed else "DEFAULT"}
            tables["observations"].append(ids | facts | said | {"usageDetails": usage})
        tables["scores"].append({"name": "success", "sessionId": dialogue["id"], "value": int(dialogue["success"])})
    return tables


def langfuse_api(dialogues, name):
    Path(name).mkdir()
    for table, rows in _langfuse_tables(dialogues).items():
        write_json(f"{name}/{table}.json", {"data": rows[::-1], "meta": {"page": 1}})
    return name


def langfuse_blob(dialogues, name):
    for table, rows in _langfuse_tables(dialogues).items():
        Path(name, table).mkdir(parents=True)
        frame = pd.DataFrame(rows).replace(r"^(\d{4}-\d\d-\d\d)T(.*)\+00:00$", r"\1 \2.000", regex=True)
        frame.columns = frame.columns.str.replace("([A-Z])", r"_\1", regex=True).str.lower()
        frame.to_csv(f"{name}/{table}/2026-02-02T02-00-00.csv", index=False)
    return name


def langsmith(dialogues, name):
    runs = []
    for dialogue in dialogues:
        for step in steps_of(dialogue):
            ids = {"id": step.id, "trace_id": step.trace, "parent_run_id": step.parent, "dotted_order": step.id}
            given = {"agent": {"question": step.given}, "model": {"messages": [step.given]}}.get(step.kind, step.given)
            returned = (
                {"generations": [[{"message": step.returned}]]} if step.kind == "model" else {"output": step.returned}
            )
            post = {
                "run_type": {"agent": "chain", "model": "llm"}.get(step.kind, "tool"),
                "name": step.name,
                "inputs": given,
            }
            post |= {
                "start_time": iso(step.start),
                "session_id": "project",
                "extra": {"metadata": {"thread_id": dialogue["id"]}},
            }
            patch = {"outputs": returned, "error": "Boom" if step.failed else None, "prompt_tokens": step.tokens}
            patch |= {} if step.parent else {"feedback_stats": {"success": {"n": 1, "avg": int(dialogue["success"])}}}
            runs += [ids | post, ids | patch]
    return write_lines(f"{name}.jsonl", runs)


def _openinference(step, dialogue):
    def flat(prefix, messages):
        for number, message in enumerate(messages):
            place = f"{prefix}.{number}.message"
            yield from (
                (f"{place}.{key}", message[key]) for key in ("role", "content", "tool_call_id") if message.get(key)
            )
            for k, call in enumerate(message.get("tool_calls", [])):
                yield f"{place}.tool_calls.{k}.tool_call.id", call["id"]
                yield from (
                    (f"{place}.tool_calls.{k}.tool_call.function.{key}", v) for key, v in call["function"].items()
                )

    attributes = {"session.id": dialogue["id"], "success": dialogue["success"]}
    if step.kind == "model":
        said = [*flat("llm.input_messages", step.given), *flat("llm.output_messages", [step.returned])]
        return attributes | dict(sorted(said)) | {"llm.token_count.prompt": step.tokens}
    given = json.dumps(step.given) if step.kind == "tool" else step.given
    return attributes | ({"input.value": given, "output.value": step.returned} if step.given else {})


KINDS = {"agent": "AGENT", "model": "LLM", "tool": "TOOL"}


def phoenix(dialogues, name):
    spans = [
        {"name": step.name, "context": {"trace_id": step.trace, "span_id": step.id}, "parent_id": step.parent}
        | {"span_kind": KINDS[step.kind], "start_time": iso(step.start), "attributes": _openinference(step, dialogue)}
        | {"status_code": "ERROR" if step.failed else "OK"}
        for dialogue in dialogues
        for step in steps_of(dialogue)
    ]
    return write_json(f"{name}.json", spans)


def printed_spans(dialogues, name):
    """As OpenTelemetry's console exporter prints them, one after the other."""
    spans = json.loads(Path(phoenix(dialogues, name)).read_text())
    for span in spans:
        span["attributes"]["openinference.span.kind"] = span.pop("span_kind")
        span["status"] = {"status_code": span.pop("status_code")}
    Path(f"{name}.json").write_text("\n".join(json.dumps(span, indent=4) for span in spans))
    return f"{name}.json"


def jaeger(dialogues, name):
    traces = {}
    for dialogue in dialogues:
        for step in steps_of(dialogue):
            tags = _openinference(step, dialogue) | {"openinference.span.kind": KINDS[step.kind], "error": step.failed}
            traces.setdefault(step.trace, []).append(
                {"traceID": step.trace, "spanID": step.id, "operationName": step.name}
                | {
                    "references": [{"spanID": step.parent}] * bool(step.parent),
                    "startTime": (EPOCH + step.start) * 10**6,
                }
                | {"tags": [{"key": key, "value": value} for key, value in tags.items()]}
            )
    return write_json(f"{name}.json", {"data": [{"traceID": id, "spans": spans} for id, spans in traces.items()]})


def promptfoo(dialogues, name):
    """The prompt holds all but the last reply."""

    def row(dialogue):
        *asked, reply = [message for turn in dialogue["turns"] for message in messages_of(turn)] or [{}]
        said = {"prompt": {"raw": json.dumps(asked)}, "response": {"output": reply.get("content")}}
        return {
            "promptIdx": 0,
            "testIdx": dialogue["id"],
            "success": dialogue["success"],
            "failureReason": 0 if asked else 2,
        } | said

    return write_json(f"{name}.json", {"evalId": name, "results": {"results": list(map(row, dialogues))}})


def retell(dialogues, name):
    """Each utterance takes 2 s. The agent waits 1 s, and the caller interrupts it half a second before its end."""

    def entries(turns):
        for k, (message, calls, reply, _) in enumerate(turns):
            start = 4.5 * k
            yield {
                "role": "user",
                "content": message,
                "words": [{"start": start, "end": start + 1}, {"start": start + 1, "end": start + 2}],
            }
            for c, (tool, arguments, failed) in enumerate(calls):
                yield {
                    "role": "tool_call_invocation",
                    "name": tool,
                    "arguments": json.dumps(arguments),
                    "tool_call_id": f"c{k}{c}",
                }
                yield {"role": "tool_call_result", "content": outcome(failed), "tool_call_id": f"c{k}{c}"}
            yield {"role": "agent", "content": reply, "words": [{"start": start + 3, "end": start + 5}]}

    calls = [
        {"call_id": d["id"], "agent_id": "shop", "agent_version": 1, "call_status": "ended", "call_type": "phone_call"}
        | {"direction": "inbound", "from_number": PHONE, "to_number": PHONE, "metadata": {"api_key": SECRET}}
        | {"transcript_with_tool_calls": list(entries(d["turns"])), "call_analysis": {"call_successful": d["success"]}}
        | {"disconnection_reason": "user_hangup" if d["turns"] else "error_asr"}
        for d in dialogues
    ]
    return write_json(
        f"{name}.json", [*calls, calls[0] | {"call_id": "box", "disconnection_reason": "voicemail_reached"}]
    )


def vapi(dialogues, name):
    """With the times of `retell`."""

    def at(start, **said):
        return said | {"time": 1000 * (EPOCH + start), "endTime": 1000 * (EPOCH + start + 2), "secondsFromStart": start}

    def messages(turns):
        yield at(0, role="system", message=f"The caller is {PHONE}.")
        for k, turn in enumerate(turns):
            yield at(4.5 * k, role="user", message=turn[0])
            for message in messages_of(turn)[1:-1]:
                if message["role"] == "assistant":
                    yield at(4.5 * k + 2, role="tool_calls", message="", toolCalls=message["tool_calls"])
                else:
                    yield at(
                        4.5 * k + 2,
                        role="tool_call_result",
                        name="",
                        toolCallId=message["tool_call_id"],
                        result=message["content"],
                    )
            yield at(4.5 * k + 3, role="bot", message=turn[2])

    calls = [
        {
            "id": d["id"],
            "orgId": "shop",
            "assistantId": name,
            "createdAt": iso(0),
            "updatedAt": iso(0),
            "status": "ended",
        }
        | {"customer": {"number": PHONE}, "assistant": {"server": {"secret": SECRET}}}
        | {
            "artifact": {"messages": list(messages(d["turns"]))},
            "analysis": {"successEvaluation": str(d["success"]).lower()},
        }
        | {"endedReason": "customer-ended-call" if d["turns"] else "pipeline-error-openai-llm-failed"}
        for d in dialogues
    ]
    return write_lines(f"{name}.jsonl", calls)


def both_versions(writer, dialogues):
    return [writer([dialogue for dialogue in dialogues if dialogue["system"] == name], name) for name in ("old", "new")]


def _timed(lines, start):
    return [line | {"timestamp": iso(start + k)} for k, line in enumerate(lines)]


def _chat_of(dialogue):
    return [message for turn in dialogue["turns"] for message in messages_of(turn)]


def claude_code(dialogues, name):
    """Each session also has a subagent's line, a reminder and a summary, none of which the user typed."""
    lines = []
    for k, dialogue in enumerate(dialogues):
        said = [{"role": "user", "content": "<system-reminder>Mind the tests.</system-reminder>"}, *_chat_of(dialogue)]
        own = [
            {"type": "assistant" if raw["role"] == "assistant" else "user", "message": {"content": ""} | raw}
            for raw in [*said, {"role": "user", "content": "Find the bug."}]
        ]
        own[-1]["isSidechain"] = True
        lines += _timed([line | {"uuid": f"{k}-{n}", "sessionId": f"s{k}"} for n, line in enumerate(own)], 100 * k)
    return write_lines(f"{name}.jsonl", [{"type": "summary", "summary": "Orders"}, *lines])


def codex(dialogues, name):
    for k, dialogue in enumerate(dialogues):
        context = {"role": "user", "content": "<environment_context>/repo</environment_context>"}
        items = [{"type": "response_item", "payload": raw} for raw in [context, *_chat_of(dialogue)]]
        Path(name).mkdir(exist_ok=True)
        write_lines(
            f"{name}/{k}.jsonl", _timed([{"type": "session_meta", "payload": {"id": f"s{k}"}}, *items], 100 * k)
        )
    return name


def openhands(dialogues, name):
    """As its SDK stores events."""
    for k, dialogue in enumerate(dialogues):
        events = []
        for raw in _chat_of(dialogue):
            if raw["role"] == "tool":
                events.append({"kind": "ObservationEvent", "tool_call_id": raw["tool_call_id"], "observation": raw})
            elif raw.get("content") is not None:
                events.append({"kind": "MessageEvent", "llm_message": raw})
            for call in raw.get("tool_calls") or []:
                named = {"tool_name": call["function"]["name"], "tool_call_id": call["id"]}
                events.append({"kind": "ActionEvent", "tool_call": call["function"]} | named)
        Path(name).mkdir(exist_ok=True)
        write_json(f"{name}/{k}.json", _timed([event | {"source": "agent"} for event in events], 100 * k))
    return name
