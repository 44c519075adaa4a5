"""OpenHands: the runs of an evaluation with their histories, or bare events. Those of its SDK have a `kind`."""

import re
from collections import defaultdict
from itertools import chain
from pathlib import PurePath

from dialexp.io.json_records import JSON_ENDINGS, JsonRecord, at, documents
from dialexp.io.options import MISSHAPEN
from dialexp.model.notices import Notice
from dialexp.readers import endings
from dialexp.readers.chat.conversation import Conversation
from dialexp.readers.chat.dialects import openai
from dialexp.readers.chat.gathering import LoggedDialogue
from dialexp.readers.chat.message import Call, Message, Piece, Raw, ToolResult, Unknown
from dialexp.readers.chat.offered import offered
from dialexp.readers.chat.parsing import read_message, result_text, usage_in
from dialexp.readers.coding import reports
from dialexp.readers.coding.runs import TASK, as_logs, patch_facts
from dialexp.readers.exported import facts, records_in
from dialexp.readers.files import Format, LogFiles
from dialexp.readers.logs import Logs
from dialexp.settings import FileSettings, as_list

# What the framework does by itself, beside the agent's work.
SILENT = {"null", "change_agent_state", "agent_state_changed", "recall", "condensation", "condensation_request"}
SILENT_KINDS = re.compile("Condensation|ConversationState|Pause|Interrupt|Token|Streaming|LLMCompletion|Hook|Security")
# The tools of the actions that were logged without their call, and the arguments that the model gave.
TOOLS = {"run": "execute_bash", "run_ipython": "execute_ipython_cell"}
ARGUMENTS = ("command", "code", "path", "url", "browser_actions", "content", "agent", "inputs")
LIMIT = re.compile("(?i)maximum (iteration|budget)|MaxIterations|stuck in a loop")
SETTINGS = ("temperature", "top_p", "reasoning_effort")


def _is_event(record: object) -> bool:
    if not isinstance(record, dict):
        return False
    is_classic = isinstance(record.get("action") or record.get("observation"), str) and "source" in record
    is_sdks = str(record.get("kind")).endswith(("Event", "Observation")) and "source" in record
    return is_sdks or (is_classic and not record.keys().isdisjoint(("args", "extras")))


def _knows(record: Raw) -> bool:
    first = at(as_list(record.get("history"))[:1], "action") or at(as_list(record.get("history"))[:1], "kind")
    is_run = (
        "history" in record and "trajectory" not in record and bool(first or {"instruction", "error"} <= record.keys())
    )
    return is_run or _is_event(record)


def _parse(files: LogFiles[FileSettings]) -> Logs:
    entries, found = list[LoggedDialogue | Notice](), list[tuple[str, reports.Report]]()
    events = defaultdict[tuple[str, str], list[Raw]](list)
    for file, source in files.sources(JSON_ENDINGS):
        held = list[Raw]()
        for document in documents(source, files.options):
            if isinstance(document, Notice):
                entries.append(document)
            elif report := reports.of_document(source.name, document.value):
                found.append((file, report))
            else:
                records = [own for own in records_in(FORMAT, document) if isinstance(own.value, dict)]
                held += [own.value for own in records if _is_event(own.value)]
                entries += (
                    _dialogue(own, file, files) for own in records if "history" in own.value and _knows(own.value)
                )
        # A stored conversation has a file per event.
        path = PurePath(source.name)
        events[file, str(path.parent.parent if path.parent.name == "events" else path)] += held
    for (file, place), held in events.items():
        held.sort(key=lambda event: (str(event.get("timestamp")), str(event.get("id")).zfill(9)))
        entries += (
            [_dialogue(JsonRecord(place, {"history": held, "id": PurePath(place).stem}), file, files)] if held else []
        )
    logs = as_logs(files, entries)
    return reports.with_outcomes(logs, found) if found and not files.settings.join else logs


def _dialogue(record: JsonRecord, file: str, files: LogFiles[FileSettings]) -> LoggedDialogue | Notice:
    run, conversation = record.value, Conversation()
    events = list(chain.from_iterable(map(as_list, run.get("history") or [])))  # once they came in pairs
    try:
        for event in events:
            (_add_of_sdk if "kind" in event else _add)(conversation, event)
    except MISSHAPEN as error:
        return files.options.broken(record.place, error)
    issue, model = run.get("issue"), at(run, "metadata.llm_config") or at(run, "metadata.llm") or {}
    task = run.get(TASK) or (issue and f"{at(issue, 'owner')}/{at(issue, 'repo')}#{at(issue, 'number')}")
    resolved = (at(run, name) for name in ("report.resolved", "test_result.report.resolved", "resolved"))
    failure = run.get("error") or next(
        (f"{e.get('code')}: {e.get('detail')}" for e in events[-1:] if "detail" in e), None
    )
    limit = LIMIT.search(str(failure))
    fields = facts(
        **{
            TASK: task,
            "success": run.get("success"),
            "resolved": next((own for own in resolved if own is not None), None),
        },
        **{key: model.get(key) for key in ("model", *SETTINGS)},
        **{key: at(run, f"metadata.{key}") for key in ("agent_class", "max_iterations")},
        cost=at(run, "metrics.accumulated_cost") or None,
        exit_status=limit[0].lower() if limit else "error" if failure else "finished",
    )
    if "instruction" in run or TASK in run:
        fields |= patch_facts(at(run, "test_result.git_patch") or run.get("git_patch"))
    name, _, message = str(failure).partition(": ")
    ending = (
        endings.FINISHED
        if limit or not failure
        else endings.of_exception(name, message)
        if name.isidentifier()
        else endings.crashed(failure)
    )
    index = {"id": str(task or run.get("id") or record.place), "place": record.place, "file": file}
    return LoggedDialogue(index | ending, fields, conversation)


def _add(conversation: Conversation, event: Raw) -> None:
    action, time = event.get("action"), event.get("timestamp")
    own, called = event | (event.get("args") or event.get("extras") or {}), event.get("tool_call_metadata") or {}
    if (action or event.get("observation")) in SILENT:
        return
    if action is None:
        code = own.get("exit_code", at(own, "metadata.exit_code"))
        output = own.get("formatted_output_and_error") or own.get("content")
        failed = event.get("observation") in ("error", "user_rejected") or own.get("error") is True
        conversation.answer(ToolResult(output, failed, called.get("tool_call_id"), exit_code=code))
    elif action == "system":
        conversation.prompt, conversation.tools = own.get("content") or "", offered(own.get("tools"))
    elif action == "message":
        is_users = event.get("source") == "user" if "source" in event else not own.get("wait_for_response")
        conversation.add(Message("user" if is_users else "assistant", pieces=[own.get("content") or ""], time=time))
    else:
        response = called.get("model_response") or {}
        made = {raw["id"]: raw for raw in at(response, "choices.message.tool_calls") or []}.get(
            called.get("tool_call_id")
        )
        given = {key: own[key] for key in ARGUMENTS if own.get(key)}
        call = openai.call(made) if made else Call(TOOLS.get(action) or str(action), given, called.get("tool_call_id"))
        said = own.get("final_thought") or own.get("thought") or ""
        pieces = [said] if action == "finish" else [said, call]
        conversation.add(Message("assistant", None, pieces, usage_in(response), time, response.get("id")))


def _add_of_sdk(conversation: Conversation, event: Raw) -> None:
    kind, id, time = event["kind"], event.get("tool_call_id"), event.get("timestamp")
    if kind == "SystemPromptEvent":
        conversation.prompt = at(event, "system_prompt.text") or ""
        conversation.tools = offered([{"name": tool.get("title")} | tool for tool in event.get("tools") or []])
    elif kind == "MessageEvent":
        conversation.add(
            read_message({key: event["llm_message"].get(key) for key in ("role", "content")} | {"timestamp": time})
        )
    elif kind == "ActionEvent" and event.get("tool_name") == "finish":
        conversation.add(Message("assistant", pieces=[at(event, "action.message") or ""], time=time))
    elif kind == "ActionEvent":
        pieces: list[Piece] = [
            result_text(event.get("thought") or None) or "",
            Call(event["tool_name"], at(event, "tool_call.arguments"), id),
        ]
        conversation.add(Message("assistant", None, pieces, None, time, event.get("llm_response_id")))
    elif id:
        seen = event.get("observation") or {
            "content": event.get("error") or event.get("rejection_reason"),
            "is_error": True,
        }
        output = seen.get("content", seen.get("output"))
        conversation.answer(ToolResult(output, bool(seen.get("is_error")), id, exit_code=seen.get("exit_code")))
    elif not SILENT_KINDS.match(kind) and "detail" not in event:
        conversation.pass_over(Unknown.of(event)._replace(kind=kind))


FORMAT = Format("openhands", _parse, (), _knows)
