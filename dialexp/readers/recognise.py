"""Tells a log's format from how it begins."""

from collections import Counter
from contextlib import closing, suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from dialexp.io.json_records import JsonRecord, at, first_document, lists_in, unpacked
from dialexp.io.names import first_of
from dialexp.io.options import MISSHAPEN, ReadOptions
from dialexp.io.paths import expand
from dialexp.io.sources import Source, sources
from dialexp.io.tables import TABLE_ENDINGS, first_rows, holds_json, records_of
from dialexp.readers.chat import wrappers
from dialexp.readers.evals import atif, inspect, promptfoo
from dialexp.readers.exported import records_in
from dialexp.readers.logs import ID_NAMES
from dialexp.readers.spans import langfuse, langsmith
from dialexp.readers.spans.exports import exports_in, is_export
from dialexp.readers.tables.utterances import USUAL_NAMES
from dialexp.readers.voice import retell, vapi
from dialexp.settings import as_list

EXPORTS = [module.FORMAT for module in (inspect, atif, promptfoo, retell, vapi, langsmith, langfuse)]
FILES_LOOKED_AT = 40  # of a folder, in which a harness also keeps its settings
CHATS_TO_BE_SURE = 3  # since an agent's own log may lie beside the harness's
SPEAKER_KEYS = ("role", "speaker", "from", "sender", "participant")


def recognise(path: Any, options: ReadOptions) -> str:
    """The option of `dataset` that reads this path, or the first of these paths."""
    first = str(as_list(path)[0])
    if "://" in first or first.endswith((".db", ".sqlite")) or Path(first, "mlflow.db").is_file():
        return "mlflow_traces"
    seen, options = Counter[str](), replace(options, skip_broken=True, with_lists=True)
    with closing(sources(expand(first, "dataset.path")[0], TABLE_ENDINGS)) as files:
        for source in islice(files, FILES_LOOKED_AT):
            with suppress(*MISSHAPEN, StopIteration):  # the reader will say what is wrong, or that it is empty
                if (format := _of_file(source, options)) not in ("table", "turns", "chat"):
                    return format
                seen[format] += 1
            if seen["chat"] > CHATS_TO_BE_SURE:
                break
    return "chat" if seen["chat"] else max(seen, key=seen.__getitem__, default="table")


def _of_file(source: Source, options: ReadOptions) -> str:
    if Path(source.name).name in ("log.json", "label.json") and b'"session-id"' in source.head():
        return "dstc"
    if holds_json(source):
        return _of_document(first_document(source, options))
    row = next(records_of(first_rows(source, options, ["speaker", "text"])))
    return _of_document(JsonRecord(source.name, [{name: unpacked(cell) for name, cell in row.items()}]))


def _of_document(document: JsonRecord) -> str:
    for format in EXPORTS:
        record = next(records_in(format, document), document).value
        if isinstance(record, dict) and format.knows(record):
            return str(format.name)
    with suppress(*MISSHAPEN, StopIteration):
        if is_export(next(exports_in(document.value))):
            return "otel"
    record = next(wrappers.records_in(document)).value
    if isinstance(document.value, list) and record.get("messages") is document.value and _has_ids(document.value[0]):
        return "turns"
    return "chat" if has_messages(record) else _of_columns(list(record))


def _has_ids(row: dict[str, Any]) -> bool:
    """A bare list of messages is one dialogue, unless its rows say to which they belong."""
    return first_of(ID_NAMES[:-1], row) is not None


def has_messages(record: dict[str, Any]) -> bool:
    """Also under names that need a setting, which the reader of chats will then tell."""
    key = wrappers.messages_key(record)
    logged = at(record, key) if key else None
    if key == "input" and isinstance(record.get("output") or record.get("response"), list | dict):
        return True
    if isinstance(logged, list) and all(isinstance(raw, dict) for raw in logged):
        return (
            key in wrappers.TRANSCRIPT_KEYS
            or "." in str(key)
            or any(raw.keys() & {"role", "call_id", "from"} for raw in logged)
        )
    return any(first_of(SPEAKER_KEYS, items[0]) or has_messages(items[0]) for _, items in lists_in(record))


def _of_columns(names: list[str]) -> str:
    return "turns" if all(first_of(USUAL_NAMES[role], names) for role in ("speaker", "text")) else "table"
