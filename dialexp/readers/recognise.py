"""Tells a log's format from how it begins."""

from contextlib import closing
from pathlib import Path
from typing import Any

from dialexp.io.json_records import Record, documents
from dialexp.io.names import first_of
from dialexp.io.options import ReadOptions
from dialexp.io.paths import expand
from dialexp.io.sources import Source, sources
from dialexp.io.tables import TABLE_ENDINGS, holds_json, load_tables
from dialexp.readers.chat import wrappers
from dialexp.readers.spans.otlp import EXPORT_KEYS
from dialexp.readers.tables.utterances import USUAL_NAMES
from dialexp.settings import as_list


def recognise(path: Any, options: ReadOptions) -> str:
    """The option of `dataset` that reads this path, or the first of these paths."""
    first = str(as_list(path)[0])
    if "://" in first or first.endswith((".db", ".sqlite")) or Path(first, "mlflow.db").is_file():
        return "mlflow_traces"
    with closing(sources(expand(first, "dataset.path")[0], TABLE_ENDINGS)) as files:
        source = next(files)
        if Path(source.name).name in ("log.json", "label.json") and b'"session-id"' in source.stream.peek(1):
            return "dstc"
        if holds_json(source):
            return _of_json(source, options)
        return _of_columns(list(load_tables([("", source)], options, ["speaker", "text"]).values))


def _of_json(source: Source, options: ReadOptions) -> str:
    document = next((entry for entry in documents(source, options) if isinstance(entry, Record)), Record("", None))
    record = next(wrappers.records_in(document), document).value
    if not isinstance(record, dict):
        return "table"
    if any(
        isinstance(part, dict) and part.keys() & EXPORT_KEYS
        for part in (record, record.get("trace"), record.get("result"))
    ):
        return "otel"
    has_messages = any(isinstance(record.get(key), list) for key in wrappers.MESSAGE_KEYS)
    is_request = "input" in record and isinstance(record.get("output") or record.get("response"), list | dict)
    return "chat" if has_messages or is_request else _of_columns(list(record))


def _of_columns(names: list[str]) -> str:
    return "turns" if all(first_of(USUAL_NAMES[role], names) for role in ("speaker", "text")) else "table"
