"""Tells a log's format from its first few hundred records."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import pandas as pd

from dialexp.io.json_records import JsonRecord, at, first_documents, lists_in, scalars, unpacked
from dialexp.io.names import first_of
from dialexp.io.options import MISSHAPEN, ReadOptions
from dialexp.io.paths import expand, is_remote
from dialexp.io.sources import Source, sources, unpacked_name
from dialexp.io.tables import FIRST_ROWS, TABLE_ENDINGS, first_rows, holds_json, records_of
from dialexp.readers.chat import wrappers
from dialexp.readers.coding import claude_code, codex, openhands, swe_agent
from dialexp.readers.evals import atif, inspect, promptfoo
from dialexp.readers.exported import records_in
from dialexp.readers.logs import ID_NAMES
from dialexp.readers.spans import langfuse, langsmith
from dialexp.readers.spans.exports import exports_in, is_export
from dialexp.readers.tables.utterances import usual_column
from dialexp.readers.voice import retell, vapi
from dialexp.settings import as_list

MODULES = (inspect, atif, swe_agent, openhands, claude_code, codex, promptfoo, retell, vapi, langsmith, langfuse)
EXPORTS = [module.FORMAT for module in MODULES]
EVENTS = "events"  # a row per step in a form that no format knows; read as a table, each would pass for a dialogue
FILES_LOOKED_AT = 40  # of a folder, in which a harness also keeps its settings
CHATS_TO_BE_SURE = 3  # since an agent's own log may lie beside the harness's
SPEAKER_KEYS = ("role", "speaker", "from", "sender", "participant")
KIND_NAME = re.compile(r"(?i)(^|[._])(type|kind|event|role)$")
STEP = re.compile(r"(?i)(^|[\W_])(user|assistant|message|msg|tool|function|observation)")


def recognise(path: Any, options: ReadOptions) -> str:
    """The option of `dataset` that reads this path, or the first of these paths; or `EVENTS`."""
    first = str(as_list(path)[0])
    is_server = first.startswith("http") and not unpacked_name(urlsplit(first).path).suffix
    if (
        ("://" in first and (is_server or not is_remote(first)))
        or first.endswith((".db", ".sqlite"))
        or Path(first, "mlflow.db").is_file()
    ):
        return "mlflow_traces"
    seen, options = Counter[str](), replace(options, skip_broken=True, with_lists=True)
    with closing(sources(expand(first, "dataset.path")[0], (*TABLE_ENDINGS, *swe_agent.ENDINGS))) as files:
        for source in islice(files, FILES_LOOKED_AT):
            with suppress(*MISSHAPEN, StopIteration):  # the reader will say what is wrong, or that it is empty
                if (format := _of_file(source, options)) not in ("table", "turns", "chat", EVENTS):
                    return format
                seen[format] += 1
            if seen["chat"] > CHATS_TO_BE_SURE:
                break
    return "chat" if seen["chat"] else max(seen, key=seen.__getitem__, default="table")


def _of_file(source: Source, options: ReadOptions) -> str:
    if Path(source.name).name in ("log.json", "label.json") and b'"session-id"' in source.head():
        return "dstc"
    if holds_json(source):
        return _of_documents(first_documents(source, options, FIRST_ROWS))
    rows = records_of(first_rows(source, options, ["speaker", "text"]))
    return _of_documents(
        [JsonRecord(source.name, {name: unpacked(cell) for name, cell in row.items()}) for row in rows]
    )


def _objects(records: Iterator[JsonRecord]) -> list[dict[str, Any]]:
    return [record.value for record in islice(records, FIRST_ROWS) if isinstance(record.value, dict)]


def _of_documents(documents: list[JsonRecord]) -> str:
    for format in EXPORTS:
        if any(map(format.knows, _objects(own for document in documents for own in records_in(format, document)))):
            return str(format.name)
    for document in documents:
        with suppress(*MISSHAPEN, StopIteration):
            if is_export(next(exports_in(document.value))):
                return "otel"
    records = _objects(own for document in documents for own in wrappers.records_in(document))
    first = documents[0].value
    if (
        isinstance(first, list)
        and first is records[0].get("messages")
        and first_of(ID_NAMES[:-1], documents[0].value[0])
    ):
        return "turns"  # a bare list of messages is one dialogue, unless its rows say to which they belong
    return "chat" if any(map(has_messages, records)) else _of_table(pd.DataFrame(map(scalars, records), dtype=object))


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


def _of_table(table: pd.DataFrame) -> str:
    if all(usual_column(role, table) for role in ("speaker", "text")):
        return "turns"
    kinds = [column.dropna().astype("str") for name, column in table.items() if KIND_NAME.search(name)]
    # Unlike a dialogue's kind, a step's is one of several that name a message, a call or a result.
    steps = (own[own.map(STEP.search).notna()] for own in kinds)
    return EVENTS if any(own.nunique() > 1 and 2 * len(own) > len(table) for own in steps) else "table"
