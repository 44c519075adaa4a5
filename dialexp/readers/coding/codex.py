"""Codex's sessions: a file each, with the model's items, and events that repeat them for the screen."""

from collections import defaultdict
from typing import Any

from dialexp.io.json_records import JSON_ENDINGS, at
from dialexp.io.options import MISSHAPEN
from dialexp.model.notices import Notice, skipped
from dialexp.readers import endings
from dialexp.readers.chat.conversation import Conversation
from dialexp.readers.chat.gathering import LoggedDialogue
from dialexp.readers.chat.message import Message, Raw, ToolResult, Usage, is_injected
from dialexp.readers.chat.parsing import read_message
from dialexp.readers.coding.runs import as_logs
from dialexp.readers.exported import all_records, facts
from dialexp.readers.files import Format, LogFiles
from dialexp.readers.logs import Logs
from dialexp.settings import FileSettings

KINDS = ("session_meta", "response_item", "event_msg", "turn_context", "compacted")
INSTRUCTIONS = "# AGENTS.md instructions"
BOOKKEEPING = ("ghost_snapshot", "compaction", "compaction_summary")


def _knows(record: Raw) -> bool:
    return record.get("type") in KINDS and isinstance(record.get("payload"), dict)


def _parse(files: LogFiles[FileSettings]) -> Logs:
    entries, sessions = list[LoggedDialogue | Notice](), defaultdict[tuple[str, str, Any], list[Raw]](list)
    current = dict[str, Any]()  # by file, the session that its lines belong to; several may have been put into one
    for entry in all_records(files, JSON_ENDINGS):
        if isinstance(entry, Notice):
            entries.append(entry)
        elif isinstance(line := entry[1].value, dict) and _knows(line):
            name = entry[1].place.partition(" line ")[0].partition(" record ")[0]
            if line["type"] == "session_meta" and _is_over(sessions[entry[0], name, current.get(name)], line):
                current[name] = line["payload"].get("id")
            sessions[entry[0], name, current.get(name)].append(line)
    for (file, place, _), lines in sessions.items():
        try:
            lines.sort(key=lambda line: str(line.get("timestamp")))
            entries.append(_dialogue({"place": place, "file": file}, lines))
        except MISSHAPEN as error:
            entries.append(files.options.broken(place, error))
    return as_logs(files, entries)


def _is_over(lines: list[Raw], meta: Raw) -> bool:
    """Whether another session begins. One that was forked has its parent's first line right after its own."""
    ids = {line["payload"].get("id") for line in lines if line["type"] == "session_meta"}
    return bool(ids) and meta["payload"].get("id") not in ids and lines[-1]["type"] != "session_meta"


def _dialogue(index: dict[str, Any], lines: list[Raw]) -> LoggedDialogue | Notice:
    def first(kind: str) -> Raw:
        return next((line["payload"] for line in lines if line["type"] == kind), {})

    meta, context = first("session_meta"), first("turn_context")
    if at(meta, "source.subagent"):
        return skipped("subagents", "sessions of subagents")
    conversation = _conversation([line for line in lines if line["type"] in ("response_item", "event_msg")])
    if not conversation.turns:
        return skipped("empty_sessions", "sessions in which nothing was said")
    conversation.prompt = at(meta, "base_instructions.text") or meta.get("instructions") or conversation.prompt
    events = [line["payload"] for line in lines if line["type"] == "event_msg"]
    fields = facts(
        **{key: context.get(key) for key in ("model", "effort", "approval_policy")},
        cli_version=meta.get("cli_version"),
        project=str(meta.get("cwd") or "").replace("\\", "/").rpartition("/")[2] or None,
        branch=at(meta, "git.branch"),
        interrupted=any(event.get("type") == "turn_aborted" for event in events),
    )
    last: Raw = next((event for event in reversed(events) if event.get("type") in ("error", "agent_message")), {})
    ending = endings.crashed(last.get("message")) if last.get("type") == "error" else endings.FINISHED
    return LoggedDialogue(index | {"id": meta.get("id") or index["place"]} | ending, fields, conversation)


def _conversation(lines: list[Raw]) -> Conversation:
    """Only the events tell what the user really typed, and a command's exit code."""
    conversation, spent = Conversation(), Usage(0, 0)
    events = [line["payload"] for line in lines if line["type"] == "event_msg"]
    has_typed = any(event.get("type") == "user_message" for event in events)
    ended = {
        event["call_id"]: event for event in events if str(event.get("type")).endswith("_end") and "call_id" in event
    }
    for line in lines:
        item, kind, time = line["payload"], line["payload"].get("type"), line.get("timestamp")
        if line["type"] == "response_item" and kind not in BOOKKEEPING:
            message = read_message(item | {"timestamp": time})
            is_aside = has_typed or is_injected(message.text) or message.text.startswith(INSTRUCTIONS)
            if message.role != "user" or not is_aside:
                message.pieces = [
                    _settled(own, ended) if isinstance(own, ToolResult) else own for own in message.pieces
                ]
                conversation.add(message)
        elif kind == "user_message":
            conversation.add(Message("user", pieces=[item.get("message") or ""], time=time))
        elif (total := at(item, "info.total_token_usage")) and conversation.turns:  # a count may be told twice
            now = Usage(total.get("input_tokens") or 0, total.get("output_tokens") or 0)
            conversation.spend(Usage(max(now[0] - spent[0], 0), max(now[1] - spent[1], 0)))
            spent = now
    return conversation


def _settled(result: ToolResult, ended: dict[str, Raw]) -> ToolResult:
    event = ended.get(result.id, {})
    failed = event.get("success") is False or bool(at(event, "result.Err") or at(event, "result.Ok.isError"))
    return result._replace(failed=result.failed or failed, exit_code=event.get("exit_code"))


FORMAT = Format("codex", _parse, (), _knows)
