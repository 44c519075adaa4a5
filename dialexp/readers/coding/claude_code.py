"""Claude Code's sessions: a line per message, among lines of the program's own."""

from collections import Counter, defaultdict
from typing import Any

from dialexp.io.json_records import JSON_ENDINGS, at
from dialexp.io.options import MISSHAPEN
from dialexp.model.notices import Notice, skipped
from dialexp.readers import endings
from dialexp.readers.chat.conversation import Conversation
from dialexp.readers.chat.dialects import claude_code
from dialexp.readers.chat.gathering import LoggedDialogue
from dialexp.readers.chat.message import Raw, Unknown
from dialexp.readers.chat.parsing import read_message, result_text
from dialexp.readers.coding.runs import as_logs
from dialexp.readers.exported import all_records, facts
from dialexp.readers.files import Format, LogFiles
from dialexp.readers.logs import Logs
from dialexp.settings import FileSettings

SPEAKERS = ("user", "assistant")


def _knows(record: Raw) -> bool:
    return record.get("type") in SPEAKERS and {"uuid", "sessionId", "message"} <= record.keys()


def _parse(files: LogFiles[FileSettings]) -> Logs:
    entries, others, asides = list[LoggedDialogue | Notice](), 0, 0
    sessions, places = defaultdict[tuple[str, str], list[Raw]](list), dict[tuple[str, str], str]()
    for entry in all_records(files, JSON_ENDINGS):
        if isinstance(entry, Notice):
            entries.append(entry)
            continue
        file, (place, line) = entry
        if not isinstance(line, dict) or not _knows(line):
            others += 1
        elif line.get("isSidechain"):
            asides += 1
        else:
            sessions[file, line["sessionId"]].append(line)
            places.setdefault((file, line["sessionId"]), place)
    entries += [
        skipped("bookkeeping", "lines that hold no message", others),
        skipped("subagents", "lines of subagents", asides),
    ]
    for (file, id), lines in sessions.items():
        try:
            entries.append(_dialogue({"id": id, "place": places[file, id], "file": file}, _in_order(lines)))
        except MISSHAPEN as error:
            entries.append(files.options.broken(places[file, id], error))
    return as_logs(files, entries)


def _in_order(lines: list[Raw]) -> list[Raw]:
    """Each line once, by its time, and after the line that it follows if their times are the same."""
    unique = {line["uuid"]: line for line in lines}
    unique |= {line["uuid"]: line for line in reversed(lines) if at(line, "message.content") is not None}

    def place(line: Raw) -> tuple[str, int]:
        time, seen = line.get("timestamp"), {line["uuid"]}
        while (
            (parent := unique.get(line.get("parentUuid")))
            and parent.get("timestamp") == time
            and parent["uuid"] not in seen
        ):
            seen.add((line := parent)["uuid"])
        return str(time), len(seen)

    return sorted(unique.values(), key=place)


def _dialogue(index: dict[str, Any], lines: list[Raw]) -> LoggedDialogue | Notice:
    conversation = Conversation()
    for line in lines:
        if not isinstance(line["message"], dict) or "content" not in line["message"]:
            conversation.pass_over(Unknown("a line without content"))
        else:
            conversation.add(read_message(line))
    if not conversation.turns:
        return skipped("empty_sessions", "sessions in which nothing was said")
    texts = [result_text(at(line, "message.content")) or "" for line in lines]
    models = Counter(model for line in lines if (model := at(line, "message.model")) not in (None, "<synthetic>"))
    fields = facts(
        model=max(sorted(models), key=models.__getitem__, default=None),
        cli_version=lines[0].get("version"),
        project=str(lines[0].get("cwd") or "").replace("\\", "/").rpartition("/")[2] or None,
        branch=lines[0].get("gitBranch"),
        interrupted=any(text.startswith(claude_code.INTERRUPTED) for text in texts),
    )
    ending = endings.crashed(texts[-1]) if lines[-1].get("isApiErrorMessage") else endings.FINISHED
    return LoggedDialogue(index | ending, fields, conversation)


FORMAT = Format("claude_code", _parse, (), _knows)
