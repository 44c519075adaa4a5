"""One made-up corpus of agent dialogues, and writers for each format."""

import json
from pathlib import Path

import numpy as np
import pandas as pd

WORDS = ["refund", "order", "Café", "it's", "退款", "please", 'say "no"', "a,b;c", "line\u2028break", "why?"]


def conversations(seed, count=16):
    """A turn is (message, [(tool, arguments, failed)], reply, input tokens). One dialogue has crashed."""
    rng = np.random.default_rng(seed)

    def turn():
        message, reply = (" ".join(rng.choice(WORDS, rng.integers(1, 5))) for _ in range(2))
        calls = [
            (f"tool{rng.integers(2)}", {"n": int(rng.integers(2)), "on": True}, rng.random() < 0.3)
            for _ in range(rng.integers(3))
        ]
        return message, calls, reply, int(rng.integers(300, 900))

    return [
        {"id": f"d{k:02}", "system": "old" if k < count // 2 else "new", "success": k % 2 == 0}
        | {"turns": [turn() for _ in range(0 if k == 11 else rng.integers(1, 8))]}
        for k in range(count)
    ]


def fields(dialogue):
    return {key: dialogue[key] for key in ("id", "system", "success")}


def outcome(failed):
    return "Error: not found" if failed else "done"


def openai_messages(turns, spell=json.dumps, ids=True):
    messages = [{"role": "system", "content": "Be brief."}]
    for message, calls, reply, tokens in turns:
        messages.append({"role": "user", "content": message})
        for name, arguments, failed in calls:
            call = {"type": "function", "function": {"name": name, "arguments": spell(arguments)}}
            messages.append(
                {"role": "assistant", "content": None, "tool_calls": [call | ({"id": "same"} if ids else {})]}
            )
            result = (
                {"tool_call_id": "same", "content": outcome(failed)} if ids else {"content": f'x = "{outcome(failed)}"'}
            )
            messages.append({"role": "tool", **result})
        messages.append({"role": "assistant", "content": reply, "usage": {"prompt_tokens": tokens}})
    return messages


def anthropic_messages(turns):
    messages = []
    for message, calls, reply, tokens in turns:
        messages.append({"role": "user", "content": [{"type": "text", "text": message}]})
        if calls:
            uses = [
                {"type": "tool_use", "id": str(k), "name": call[0], "input": call[1]} for k, call in enumerate(calls)
            ]
            results = [
                {"type": "tool_result", "tool_use_id": str(k), "content": outcome(call[2]), "is_error": call[2]}
                for k, call in enumerate(calls)
            ]
            messages += [{"role": "assistant", "content": uses}, {"role": "user", "content": results}]
        content = [{"type": "thinking", "thinking": "hmm"}, {"type": "text", "text": reply}]
        usage = {"input_tokens": tokens - 250, "cache_read_input_tokens": 200, "cache_creation_input_tokens": 50}
        messages.append({"role": "assistant", "content": content, "usage": usage})
    return messages


def responses_items(turns):
    items = []
    for message, calls, reply, tokens in turns:
        items.append({"type": "message", "role": "user", "content": [{"type": "input_text", "text": message}]})
        for k, (name, arguments, failed) in enumerate(calls):
            items.append(
                {
                    "type": "function_call",
                    "id": "x",
                    "call_id": f"c{k}",
                    "name": name,
                    "arguments": json.dumps(arguments),
                }
            )
            items.append({"type": "function_call_output", "call_id": f"c{k}", "output": outcome(failed)})
        content = [{"type": "output_text", "text": reply}]
        items += [{"type": "reasoning"}, {"role": "assistant", "content": content, "usage": {"input_tokens": tokens}}]
    return items


def tau2_messages(turns):
    messages = []
    for message, calls, reply, tokens in turns:
        messages.append({"role": "user", "content": message, "usage": {"prompt_tokens": 99}, "tool_calls": None})
        for name, arguments, failed in calls:
            messages.append({"role": "assistant", "tool_calls": [{"id": "c", "name": name, "arguments": arguments}]})
            messages.append({"role": "tool", "id": "c", "content": outcome(failed), "error": failed})
        messages.append({"role": "assistant", "content": reply, "usage": {"prompt_tokens": tokens}})
    return messages


def write_lines(name, records):
    Path(name).write_text("".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records), "utf-8")
    return name


def write_json(name, document):
    Path(name).write_text(json.dumps(document, indent=1))
    return name


def utterances(dialogues):
    rows = []
    for dialogue in dialogues:
        rows += [] if dialogue["turns"] else [fields(dialogue)]
        for message, calls, reply, tokens in dialogue["turns"]:
            rows.append(fields(dialogue) | {"speaker": "user", "text": message})
            for tool, arguments, failed in calls:
                rows.append(
                    fields(dialogue)
                    | {
                        "speaker": "tool",
                        "tool": tool,
                        "arguments": json.dumps(arguments),
                        "tool_errors": int(failed),
                        "text": outcome(failed),
                    }
                )
            measures = {"input_tokens": tokens, "tool_errors": 0}
            rows.append(fields(dialogue) | {"speaker": "assistant", "text": reply} | measures)
    return pd.DataFrame(rows)


def tagged(attributes):
    kinds = {bool: "boolValue", int: "intValue", str: "stringValue"}
    return [{"key": k, "value": {kinds[type(v)]: str(v) if type(v) is int else v}} for k, v in attributes.items()]


def span(trace, name, start, attributes, parent=None, failed=False, **more):
    times = {
        "startTimeUnixNano": str((1_770_000_000 + start) * 10**9),
        "endTimeUnixNano": str((1_770_000_001 + start) * 10**9),
    }
    ids = {"traceId": trace, "spanId": name, "parentSpanId": parent, "attributes": tagged(attributes)}
    return ids | times | {"status": {"code": 2 * failed}} | more


def otlp(spans, version="1"):
    return {
        "resourceSpans": [
            {"resource": {"attributes": tagged({"service.version": version})}, "scopeSpans": [{"spans": spans}]}
        ]
    }


def otel_documents(dialogues):
    """A trace per turn, whose model call repeats the history and whose agent span repeats the usage."""
    for number, dialogue in enumerate(dialogues):
        history, spans = [], []
        score = {
            "gen_ai.evaluation.name": "success",
            "gen_ai.evaluation.score.label": "pass" if dialogue["success"] else "fail",
        }
        events = [{"name": "gen_ai.evaluation.result", "attributes": tagged(score)}]
        agent = {"gen_ai.operation.name": "invoke_agent", "gen_ai.conversation.id": dialogue["id"]}
        for k, (message, calls, reply, tokens) in enumerate(dialogue["turns"]):
            trace, start, usage = f"{number}-{k}", 100 * number + 10 * k, {"gen_ai.usage.input_tokens": tokens}
            history.append({"role": "user", "parts": [{"type": "text", "content": message}]})
            answer = {"role": "assistant", "parts": [{"type": "text", "content": reply}]}
            said = {"gen_ai.input.messages": json.dumps(history[-5:]), "gen_ai.output.messages": json.dumps([answer])}
            spans.append(span(trace, "agent", start, agent | usage, events=events))
            spans.append(span(trace, "chat", start + 1, {"gen_ai.operation.name": "chat"} | said | usage, "agent"))
            for c, (name, arguments, failed) in enumerate(calls):
                tool = {
                    "gen_ai.operation.name": "execute_tool",
                    "gen_ai.tool.name": name,
                    "gen_ai.tool.call.arguments": json.dumps(arguments),
                    "gen_ai.tool.call.result": outcome(failed),
                }
                spans.append(span(trace, f"tool{c}", start + 2 + c, tool, "agent", failed))
            history.append(answer)
        yield otlp(
            spans[::-1] or [span(f"{number}", "agent", 100 * number, agent, failed=True, events=events)],
            dialogue["system"],
        )
