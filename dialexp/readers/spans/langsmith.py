"""LangSmith's runs: a thread is a dialogue, a trace is a turn, and feedback is the outcome."""

from collections import ChainMap, Counter, defaultdict
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from dialexp.io.dates import instant
from dialexp.io.json_records import JSON_ENDINGS, at, unpacked
from dialexp.io.names import find
from dialexp.io.options import MISSHAPEN, ReadOptions
from dialexp.model.notices import Notice, separate
from dialexp.readers import endings
from dialexp.readers.chat.gathering import LoggedDialogue
from dialexp.readers.chat.message import Usage
from dialexp.readers.chat.parsing import usage_in
from dialexp.readers.exported import by_version, facts, gathered, own_records
from dialexp.readers.files import Format, LogFiles
from dialexp.readers.logs import Logs
from dialexp.readers.spans.payloads import fill, settings_in
from dialexp.readers.spans.replay import crash_of, replay
from dialexp.readers.spans.tree import Span, nested
from dialexp.settings import FileSettings, as_list

Run = dict[str, Any]
KINDS: dict[str, Any] = {"llm": "model", "tool": "tool"}
THREAD_KEYS = ("thread_id", "session_id", "conversation_id")  # in the metadata; a run's own session_id is the project
TASK_FIELD = "reference_example_id"


def _knows(record: Run) -> bool:
    return "id" in record and ("dotted_order" in record or "run_type" in record or record.get("operation") == "patch")


def _parse(files: LogFiles[FileSettings]) -> Logs:
    records, notices = separate(own_records(files))
    runs: dict[tuple[str, str], Run] = defaultdict(dict)
    for file, (place, record) in sorted(records, key=lambda entry: bool(entry[1].value.get("end_time"))):
        waiting = [record]
        while waiting:  # a run may come as a post and a patch, and may hold its children
            run = _as_before(waiting.pop())
            waiting += [child for child in run.get("child_runs") or [] if at(child, "id")]
            runs[file, run["id"]] |= {key: value for key, value in run.items() if value is not None} | {"place": place}
    traces: dict[tuple[str, str], list[Run]] = defaultdict(list)
    for (file, id), run in runs.items():
        root, seen = id, set()
        while (parent := runs.get((file, root), {}).get("parent_run_id")) and parent not in seen:
            seen.add(root := parent)
        traces[file, run.setdefault("trace_id", root)].append(run)
    threads: dict[tuple[str, str], list[list[Run]]] = defaultdict(list)
    for (file, id), of_trace in traces.items():
        of_trace.sort(key=lambda run: ("parent_run_id" in run, str(run.get("start_time"))))
        named = (
            _metadata(run).get(key)
            for run in of_trace
            for key in ([files.settings.id] if files.settings.id else THREAD_KEYS)
        )
        threads[file, str(next(filter(None, named), id))].append(of_trace)
    parts = (
        (file, *part)
        for (file, name), thread in threads.items()
        for part in by_version(name, thread, partial(_version_of, files.settings))
    )
    logs = gathered(files, [*notices, *(_dialogue(*part, files.options) for part in parts)])
    task = TASK_FIELD if TASK_FIELD in logs.fields else None
    return replace(logs, task_field=task, version_fields=("session_name", "project", "metadata.revision_id"))


def _as_before(run: Run) -> Run:
    """A run of the second API, under the names of the first."""
    lowered = {key: run[key].lower() for key in ("run_type", "status") if isinstance(run.get(key), str)}
    renamed = {"parent_run_id": (as_list(unpacked(run.get("parent_run_ids"))) or [None])[-1]}
    renamed |= {"session_id": run.get("project_id")}
    return run | lowered | {key: value for key, value in renamed.items() if value and not run.get(key)}


def _version_of(settings: FileSettings, runs: list[Run]) -> str:
    """An evaluation may give every example the same thread."""
    fields = _fields(runs[0])
    keys = [find(settings.system, fields) if settings.system else None, "project", TASK_FIELD]
    return " ".join(str(fields[key]) for key in keys if key in fields)


def _fields(root: Run) -> dict[str, Any]:
    own = {key: root.get(key) for key in ("name", "session_name", TASK_FIELD)}
    return facts(**own, project=root.get("session_id"), metadata=_metadata(root))


def _metadata(run: Run) -> dict[str, Any]:
    stated = at(unpacked(run.get("extra")), "metadata") or unpacked(run.get("metadata")) or {}
    return ({"thread_id": run["thread_id"]} if run.get("thread_id") else {}) | stated


def _dialogue(file: str, name: str, traces: list[list[Run]], options: ReadOptions) -> LoggedDialogue | Notice:
    try:
        traces = sorted(traces, key=lambda runs: instant(runs[0]["start_time"]))
        spans = [span for runs in traces for span in _tree(runs)]
        conversation = replay(spans)
        judged = defaultdict[str, list[dict[str, Any]]](list)
        for runs in traces:
            # A root's feedback takes the place of that on the runs inside it.
            for key, stats in ChainMap(*(unpacked(run.get("feedback_stats")) or {} for run in runs)).items():
                judged[key].append(stats)
        feedback = {key: _value(stats) for key, stats in judged.items()}
    except MISSHAPEN as error:
        return options.broken(traces[0][0]["place"], error)
    root = traces[0][0]
    index = {"id": name, "place": root["place"], "file": file, "time": spans[0].start, "scores": tuple(feedback)}
    ending = endings.void(endings.CANCELLED) if traces[-1][0].get("status") == "cancelled" else crash_of(spans)
    return LoggedDialogue(index | ending, _fields(root) | feedback, conversation)


def _value(stats: list[dict[str, Any]]) -> Any:
    """The mean of the scores of a thread's traces, or else the most common label."""
    if scored := [own for own in stats if own.get("avg") is not None]:
        return float(np.average([own["avg"] for own in scored], weights=[own.get("n") or 1 for own in scored]))
    labels = sum((Counter(own.get("values") or {}) for own in stats), Counter[str]())
    return max(sorted(labels), key=labels.__getitem__, default=None)


def _tree(runs: list[Run]) -> list[Span]:
    """Chains below the first only repeat their children's messages."""
    spans = {run["id"]: _span(run) for run in runs if run.get("run_type") in KINDS or run is runs[0]}
    return nested(spans, {run["id"]: run.get("parent_run_id") for run in runs})


def _span(run: Run) -> Span:
    times = instant(run["start_time"]), instant(run.get("end_time") or run["start_time"])
    error = str(run["error"]).partition("Traceback (")[0].strip() or run["error"] if run.get("error") else None
    error = None if str(error).startswith("GraphInterrupt") else error  # LangGraph waits for a person
    span = Span(
        KINDS.get(run.get("run_type", ""), "agent"), run.get("trace_id") or run["id"], *times, bool(error), error
    )
    given, returned = (unpacked(run.get(key)) for key in ("inputs", "outputs"))
    # The tracer wraps what is no object, and LangChain prints a tool's arguments.
    if isinstance(returned, dict) and returned.keys() == {"output"}:
        returned = returned["output"]
    if span.kind == "tool" and isinstance(given, dict) and given.keys() == {"input"} and str(given["input"])[:1] == "{":
        given = given["input"]
    fill(span, given, returned, run.get("name", ""))
    stated = Usage(run.get("prompt_tokens") or None, run.get("completion_tokens") or None)
    span.settings |= settings_in(at(unpacked(run.get("extra")), "invocation_params"))
    if span.kind == "model" and stated == Usage():
        stated = usage_in(returned, _metadata(run)) or next((m.usage for m in span.outputs if m.usage), stated)
    span.usage = stated._replace(cost=run.get("total_cost") or None)
    return span


FORMAT = Format("langsmith", _parse, (*JSON_ENDINGS, ".parquet"), _knows, ("runs", "items"))
