"""promptfoo's results. One file holds all providers and prompts, with a row per test for each."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from dialexp.io.json_records import JSON_ENDINGS, JsonRecord, at, unpacked
from dialexp.io.options import MISSHAPEN, ReadOptions
from dialexp.model.notices import Notice, note
from dialexp.readers import endings
from dialexp.readers.calls import as_json
from dialexp.readers.chat.conversation import Conversation
from dialexp.readers.chat.gathering import LoggedDialogue
from dialexp.readers.chat.message import Message, Raw, Usage
from dialexp.readers.chat.parsing import read_message
from dialexp.readers.exported import facts, gathered, own_records
from dialexp.readers.files import Format, LogFiles
from dialexp.readers.logs import Logs
from dialexp.settings import FileSettings, as_list

ERROR = 2  # as failureReason; 1 is an assertion that failed
WHOLE_EVAL_STOPPED = re.compile("(?:Error: )?(?:Evaluation exceeded max duration|Operation cancelled)")
LONGEST_LABEL = 40  # characters; a prompt without a label of its own is labelled with its text
CALL_TYPES = ("function", "function_call", "tool_use")


def _knows(record: Raw) -> bool:
    return None not in (record.get("promptIdx"), record.get("testIdx")) and bool(
        record.keys() & {"prompt", "provider", "response"}
    )


def _parse(files: LogFiles[FileSettings]) -> Logs:
    entries = own_records(files)
    logs = gathered(
        files, (entry if isinstance(entry, Notice) else _dialogue(*entry, files.options) for entry in entries)
    )
    logs = logs.take(np.lexsort((logs.fields["promptIdx"].astype(int), pd.factorize(logs.index["file"])[0])))
    logs = replace(logs, fields=logs.fields.assign(version=_versions(logs.fields)))
    if cached := int(logs.fields["cached"].sum()):
        logs = logs.noting(
            [note("cached", f"{cached:,} responses were cached, so their latency, tokens and cost do not count.")]
        )
    tests = _tests(logs)
    task = "testIdx" if tests.equals(logs.fields["testIdx"].astype("str")) else "test"
    logs = replace(logs, fields=logs.fields.assign(**{task: tests}))
    scores = tuple(name for name in logs.fields if name in ("success", "score") or name.startswith("namedScores."))
    return replace(logs, task_field=task, version_fields=("version",), higher_is_better=scores, oldest_first=True)


def _tests(logs: Logs) -> pd.Series:
    """A test's number in the first file. One that is inserted moves the others', and each repeat has its own."""
    numbers, content, files = logs.fields["testIdx"].astype("str"), logs.index["test"], logs.index["file"]
    is_first = files == files[0]
    known = content.map(numbers[is_first].groupby(content).first())
    if content.nunique() < 2 or known[~is_first].isna().mean() > 0.5:
        return numbers
    return known.fillna("new " + numbers.groupby(content).transform("first")).astype("str")


def _versions(fields: pd.DataFrame) -> pd.Series:
    """Each column of promptfoo's table, by what tells it from the others."""
    labels = fields.reindex(columns=["provider", "prompt"]).astype("str")
    numbered = "prompt " + fields["promptIdx"].astype("str")
    labels["prompt"] = labels["prompt"].where(labels["prompt"].str.len() <= LONGEST_LABEL, numbered)
    varying = [name for name in labels if labels[name].nunique() > 1]
    named = labels[varying].fillna("").agg(" ".join, axis=1) if varying else numbered
    return named if named.nunique() == numbered.nunique() else numbered


def _dialogue(file: str, record: JsonRecord, options: ReadOptions) -> LoggedDialogue | Notice:
    row, conversation = record.value, Conversation()
    response = row.get("response") or {}
    is_cached, tokens = bool(response.get("cached")), response.get("tokenUsage") or {}
    try:
        messages = [*_asked(at(row, "prompt.raw")), *_answered(response.get("output"))]
        simulated = as_list(at(response, "metadata.messages") or at(row, "metadata.messages"))
        if {"user", "assistant"} <= set(map(str, as_list(at(simulated, "role")))):
            # With a simulated user, the prompt is the agent's, and the output is the whole dialogue as one text.
            messages = [Message("system", pieces=[at(row, "prompt.raw") or ""]), *map(read_message, simulated)]
        for message in messages:
            conversation.add(message)
        if conversation.turns and not is_cached:
            conversation.spend(Usage(tokens.get("prompt"), tokens.get("completion"), row.get("cost") or None))
    except MISSHAPEN as error:
        return options.broken(record.place, error)
    provider, latency = at(row, "provider.label") or at(row, "provider.id") or row.get("provider"), row.get("latencyMs")
    fields = facts(
        **{key: row.get(key) for key in ("promptIdx", "testIdx", "success", "score", "namedScores", "vars")},
        provider=provider,
        prompt=at(row, "prompt.label"),
        metadata=at(row, "testCase.metadata"),
        judge=at(row, "testCase.options.provider.id") or at(row, "testCase.options.provider"),
        cached=is_cached,
        latency=None if is_cached or latency is None else latency / 1000,
    )
    index = {"id": f"{row['promptIdx']}-{row['testIdx']}", "place": record.place, "file": file, "scores": ("success",)}
    index["test"] = as_json([at(row, "testCase.description"), row.get("vars") or at(row, "testCase.vars")])
    return LoggedDialogue(index | _ending(row), fields, conversation)


def _ending(row: Raw) -> endings.Ending:
    """promptfoo files every error under one reason. It is the provider's only if that gave no output."""
    if any(as_list(at(row, "gradingResult.componentResults.metadata.graderError"))) or at(
        row, "gradingResult.metadata.graderError"
    ):
        return endings.void(endings.GRADER_FAILED)
    if row.get("failureReason") != ERROR:
        return endings.FINISHED
    if WHOLE_EVAL_STOPPED.match(str(row.get("error"))):
        return endings.void(endings.CANCELLED)
    has_answered = at(row, "response.output") is not None and not at(row, "response.error")
    return endings.void(endings.GRADER_FAILED) if has_answered else endings.crashed(row.get("error"))


def _asked(prompt: str | None) -> list[Message]:
    """Text, or messages as JSON."""
    listed = unpacked(prompt)
    if isinstance(listed, list) and all(at(raw, "role") for raw in listed):
        return list(map(read_message, listed))
    return [] if prompt is None else [Message("user", pieces=[prompt])]


def _answered(output: object) -> list[Message]:
    """Text, tool calls, a message with both, or data."""
    value = unpacked(output)
    if isinstance(value, str) and '{"type":"tool_use"' in value:  # Anthropic's blocks, printed one after the other
        return [read_message({"role": "assistant", "content": list(map(unpacked, value.split("\n\n")))})]
    if value and any(at(part, "functionCall") for part in as_list(value)):
        return [read_message({"role": "assistant", "content": value})]
    if isinstance(value, dict) and (value.get("tool_calls") or value.get("role") == "assistant"):
        return [read_message(value | {"role": "assistant"})]
    if value and all(isinstance(call, dict) and call.get("type") in CALL_TYPES for call in as_list(value)):
        return [read_message({"role": "assistant", "tool_calls": as_list(value)})]
    return (
        []
        if output is None
        else [Message("assistant", pieces=[output if isinstance(output, str) else as_json(output)])]
    )


FORMAT = Format("promptfoo", _parse, JSON_ENDINGS, _knows, ("results.results", "results"))
