"""Langfuse's exports: a session is a dialogue, a trace is a turn, and scores are outcomes."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from dialexp.errors import listing
from dialexp.io.dates import instant
from dialexp.io.json_records import JSON_ENDINGS, JsonRecord, at, documents, unpacked
from dialexp.io.names import find, squeezed
from dialexp.io.options import MISSHAPEN, ReadOptions
from dialexp.model.notices import Notice, separate, skipped, warning
from dialexp.readers.chat.gathering import LoggedDialogue
from dialexp.readers.chat.message import Usage
from dialexp.readers.exported import by_version, facts, gathered, own_records
from dialexp.readers.files import Format, LogFiles
from dialexp.readers.logs import Logs
from dialexp.readers.spans.payloads import fill, settings_in
from dialexp.readers.spans.replay import crash_of, replay
from dialexp.readers.spans.tree import Span, nested
from dialexp.settings import FileSettings, as_list

Row = dict[str, Any]  # with keys that are squeezed, since the API writes traceId and the blob export trace_id
KINDS: dict[str, Any] = {"GENERATION": "model", "TOOL": "tool"}
JUDGES = ("EVALUATOR", "GUARDRAIL")
OWN_JUDGE = re.compile("langfuse-.*(judge|eval)")  # the environment of such traces
TOOL_PREFIX = re.compile(r"^(running tool: |execute_tool |ai\.toolCall )")
NO_SCORES = ("tags", "tracetags", "input", "output", "observations", "scores", "comments", "toolcalls", "toolcallnames")
TRACE_FIELDS = ("name", "release", "version", "environment", "userId", "sessionId", "metadata")


@dataclass
class Trace:
    row: Row = field(default_factory=dict)
    place: str = ""
    observations: dict[str, Row] = field(default_factory=dict)

    def stated(self, key: str) -> Any:
        """Newer exports repeat a trace's fields on its observations, and have no table of traces."""
        return next((row[key] for row in self.rows if row.get(key)), None)

    @cached_property
    def rows(self) -> list[Row]:
        """Its own row, and then its observations, the root first. One inside it may have a version of its own."""

        def place(row: Row) -> tuple[bool, str]:
            return row.get("parentobservationid") in self.observations, str(row.get("starttime"))

        return [self.row, *sorted(self.observations.values(), key=place)]

    def fields(self) -> dict[str, Any]:
        own = {key: self.row.get(key.lower()) if self.row else self.stated(key.lower()) for key in TRACE_FIELDS}
        prompt = {key: self.stated(key.lower()) for key in ("promptName", "promptVersion")}
        model, tags = self.stated("model") or self.stated("providedmodelname"), unpacked(self.stated("tags")) or []
        return facts(**own, **prompt, model=model, tags=" ".join(sorted(map(str, as_list(tags)))) or None)


def _knows(record: Row) -> bool:
    return _table_of(_squeezed(record)) is not None


def _parse(files: LogFiles[FileSettings]) -> Logs:
    records, notices = separate(own_records(files))
    traces: dict[tuple[str, str], Trace] = defaultdict(Trace)
    scores: dict[tuple[str, str], list[Row]] = defaultdict(list)  # by their trace or session
    for file, (place, record) in records:
        try:
            for table, row in _rows(record):
                _file_away(table, row, file, place, traces, scores)
        except MISSHAPEN as error:
            notices.append(files.options.broken(place, error))
    sessions: dict[tuple[str, str], list[tuple[str, Trace]]] = defaultdict(list)
    for (file, id), trace in traces.items():
        if OWN_JUDGE.match(str(trace.stated("environment"))):
            notices.append(skipped("judges", "traces of Langfuse's own evaluators"))
            continue
        sessions[file, trace.stated("sessionid") or id].append((id, trace))
    dialogues = []
    for (file, session), held in sessions.items():
        parts = list(by_version(session, held, lambda entry: _version_of(files.settings, entry[1])))
        for name, turns in parts:
            # A score of a session that two versions share is neither's.
            owners = {*dict(turns), *([session] if len(parts) == 1 else [])}
            own_scores = [row for id in owners for row in scores.pop((file, id), [])]
            dialogues.append(_dialogue(file, name, dict(turns), own_scores, files.options))
    stray = skipped(
        "stray_scores", "scores that belong to no one dialogue of the export", sum(map(len, scores.values()))
    )
    logs = gathered(files, [*notices, *dialogues, stray, *_lacking_pages(files)])
    return replace(logs, version_fields=("release", "version", "promptVersion"))


def _lacking_pages(files: LogFiles[FileSettings]) -> Iterator[Notice]:
    """A warning if the API's pages say that there are more of them than were saved."""
    numbered, open_ended = defaultdict[tuple[Any, ...], set[int]](set), dict[str, bool]()
    for file, source in files.sources():
        pages = documents(source, replace(files.options, skip_broken=True)) if b'"meta"' in source.head() else ()
        for meta in (at(page.value, "meta") for page in pages if isinstance(page, JsonRecord)):
            if isinstance(at(meta, "totalPages"), int):
                numbered[file, meta.get("totalItems"), meta["totalPages"]].add(meta.get("page"))
            elif isinstance(meta, dict):
                open_ended[file] = open_ended.get(file, True) and bool(meta.get("cursor"))
    lacking = [f"page {listing(sorted(own))} of {total}" for (_, _, total), own in numbered.items() if len(own) < total]
    lacking += ["pages that all have a cursor to a next one"] * any(open_ended.values())
    if lacking:
        yield warning("lacking_pages", f"The export holds only {' and '.join(lacking)}. Fetch the other pages too.")


def _version_of(settings: FileSettings, trace: Trace) -> Any:
    fields = trace.fields()
    named = find(settings.system, fields) if settings.system else None
    return fields[named] if named else " ".join(str(fields[key]) for key in ("release", "version") if key in fields)


def _file_away(
    table: str,
    row: Row,
    file: str,
    place: str,
    traces: dict[tuple[str, str], Trace],
    scores: dict[tuple[str, str], list[Row]],
) -> None:
    if table == "manifest" or row.get("datatype") == "CORRECTION":  # that is a better reply, and no score
        return
    if table == "scores":
        subject = row.get("subject") or {}
        owner = row.get("traceid") or row.get("sessionid") or subject.get("traceId") or subject.get("id")
        scores[file, str(owner)].append(row)  # that of a whole experiment has none
        return
    id = row["id"]
    trace = traces[file, row["id" if table == "traces" else "traceid"]]
    trace.place = trace.place or place
    if table == "traces":
        trace.row |= row
    else:
        trace.observations[id] = row


def _squeezed(record: Row) -> Row:
    row = {squeezed(key): value for key, value in record.items()} | {"": record}
    # The UI's CSV has each time as JSON.
    return row | {key: unpacked(row[key]) for key in ("timestamp", "starttime", "endtime") if key in row}


def _table_of(row: Row) -> str | None:
    if {"exportsource", "tables", "files"} <= row.keys():
        return "manifest"
    if isinstance(row.get("trace"), dict) and "observations" in row:
        return "download"
    if {"traceid", "type", "starttime"} <= row.keys():
        return "observations"
    if "name" in row and row.keys() & {"value", "stringvalue"} and row.keys() & {"traceid", "sessionid", "subject"}:
        return "scores"
    is_trace = {"id", "timestamp"} <= row.keys() and row.keys().isdisjoint(("messages", "role", "speaker", "text"))
    own = row.keys() & {"observations", "bookmarked", "htmlpath", "projectid", "release", "public", "sessionid"}
    return (
        "traces"
        if is_trace and own and ("observations" in row or row.keys() >= {"input", "output"} or len(own) > 2)
        else None
    )


def _rows(record: Row) -> Iterator[tuple[str, Row]]:
    """A record and those that it holds, each with its table. The API's list of traces holds only their ids."""
    row = _squeezed(record)
    if (table := _table_of(row)) == "download":
        table, row = (
            "traces",
            _squeezed(
                row["trace"] | {key: row.get(key) or row["trace"].get(key) for key in ("observations", "scores")}
            ),
        )
    yield str(table), row
    for name in ("observations", "scores") if table == "traces" else ():
        held = unpacked(row.get(name)) or []
        yield from ((name, {"traceid": row["id"]} | _squeezed(inner)) for inner in held if isinstance(inner, dict))


def _dialogue(
    file: str, name: str, traces: dict[str, Trace], scores: list[Row], options: ReadOptions
) -> LoggedDialogue | Notice:
    place = next(iter(traces.values())).place
    try:
        trees = sorted(((_tree(id, trace), trace) for id, trace in traces.items()), key=lambda pair: pair[0][0].start)
        spans = [span for tree, _ in trees for span in tree]
        conversation = replay(spans)
        judged = {name: value for _, trace in trees for name, value in _score_columns(trace).items()}
        judged |= {row["name"]: _value(row) for row in sorted(scores, key=lambda row: str(row.get("timestamp")))}
    except MISSHAPEN as error:
        return options.broken(place, error)
    fields: dict[str, Any] = {}
    for _, trace in reversed(trees):
        fields |= trace.fields()
    remarks = {row["name"] for row in scores if row.get("datatype") == "TEXT"}
    index = {"id": name, "place": place, "file": file, "time": spans[0].start}
    index["scores"] = tuple(name for name in judged if name not in remarks)
    return LoggedDialogue(index | crash_of(spans), fields | judged, conversation)


def _value(score: Row) -> Any:
    """A category's number only stands for its name."""
    is_named = score.get("datatype") in ("CATEGORICAL", "TEXT") or score.get("value") is None
    return score.get("stringvalue") or score.get("value") if is_named else score["value"]


def _score_columns(trace: Trace) -> dict[str, Any]:
    """The UI's tables have a column per score, with a list of its values."""
    lists = {
        name: unpacked(value)
        for row in reversed(trace.rows)
        for name, value in row.get("", {}).items()
        if value and squeezed(name) not in NO_SCORES
    }
    return {
        name: values[-1]
        for name, values in lists.items()
        if isinstance(values, list) and values and not isinstance(values[-1], dict)
    }


def _tree(id: str, trace: Trace) -> list[Span]:
    rows = trace.observations
    parents = {
        key: row.get("parentobservationid") if row.get("parentobservationid") in rows else ""
        for key, row in rows.items()
    }
    spans = {key: _span(id, row) for key, row in rows.items() if row["type"] in KINDS or row["type"] in JUDGES}
    # Older SDKs have no type for tools, and log each as a span with its name.
    called = {call.tool for span in spans.values() for message in span.outputs for call in message.calls}
    plain = {
        key: row
        for key, row in rows.items()
        if row["type"] == "SPAN" and TOOL_PREFIX.sub("", row.get("name") or "") in called
    }
    spans |= {key: _span(id, row | {"type": "TOOL"}) for key, row in plain.items()}
    roots = [row for key, row in rows.items() if not parents[key] and row["type"] not in JUDGES]
    starts = [instant(row.get("timestamp") or row["starttime"]) for row in [trace.row, *rows.values()] if row]
    ends = [instant(row["endtime"]) for row in rows.values() if row.get("endtime")]
    whole = Span("agent", id, min(starts), max(starts + ends))
    last = max(roots, key=lambda row: instant(row["starttime"]), default=None)
    if last and last["type"] != "TOOL" and last["id"] not in plain:
        whole.failed, whole.error = last.get("level") == "ERROR", last.get("statusmessage")
    outer = [trace.row, *(row for row in roots if len(roots) == 1 and row["id"] not in spans)]
    given, returned = (next((row[key] for row in outer if row.get(key)), None) for key in ("input", "output"))
    fill(whole, given, returned)
    tree = nested({"": whole, **spans}, parents)
    judges = [spans[key] for key in spans if rows[key]["type"] in JUDGES]
    for judge in judges:
        assert judge.parent is not None
        judge.parent.children.remove(judge)
    return [span for span in tree if not any(above in judges for above in [span, *span.ancestors()])]


def _span(trace: str, row: Row) -> Span:
    times = instant(row["starttime"]), instant(row.get("endtime") or row["starttime"])
    span = Span(KINDS.get(row["type"], "model"), trace, *times, row.get("level") == "ERROR", row.get("statusmessage"))
    attributes = unpacked(at(unpacked(row.get("metadata")), "attributes")) or {}
    tool = (
        at(attributes, "gen_ai.tool.name") or at(attributes, "tool.name") or TOOL_PREFIX.sub("", row.get("name") or "")
    )
    tokens = unpacked(row.get("usagedetails")) or unpacked(row.get("usage")) or {}
    # Each kind of token, such as input_cache_read, is counted apart from the others.
    counts = [
        [count for kind, count in tokens.items() if way in kind and "cost" not in kind.lower()]
        or [tokens[key] for key in (other,) if key in tokens]
        for way, other in (("input", "prompt_tokens"), ("output", "completion_tokens"))
    ]
    cost = at(unpacked(row.get("costdetails")), "total") or row.get("calculatedtotalcost") or row.get("totalcost")
    if span.kind == "model":
        given, made = (sum(filter(None, listed)) if listed else None for listed in counts)
        span.usage, span.settings = Usage(given, made, cost or None), settings_in(row.get("modelparameters"))
    return fill(span, row.get("input"), row.get("output"), tool, at(attributes, "gen_ai.tool.call.id"))


FORMAT = Format("langfuse", _parse, (*JSON_ENDINGS, ".csv", ".parquet"), _knows, ("data", "traces"))
