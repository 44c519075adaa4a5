"""What the readers of other tools' exports share."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import pandas as pd

from dialexp.errors import DialexpError, listing
from dialexp.io import cells
from dialexp.io.json_records import JsonRecord, at, documents, scalars, unpacked
from dialexp.io.names import find
from dialexp.io.options import ReadOptions
from dialexp.io.sources import Source, unpacked_name
from dialexp.io.tables import holds_json, load_tables, records_of
from dialexp.model.notices import Notice, skip_counts
from dialexp.readers.calls import arguments_text
from dialexp.readers.chat.gathering import LoggedDialogue, gather
from dialexp.readers.files import Format, LogFiles
from dialexp.readers.logs import Logs
from dialexp.settings import FileSettings

Item = TypeVar("Item")
LONGEST_FIELD = 200  # characters; a longer value is content, and no fact about the dialogue


def records_in(format: Format, document: JsonRecord) -> Iterator[JsonRecord]:
    """The records of a document: itself, the items of its list, or those under one of the format's wrappers."""
    place, value = document
    if isinstance(value, dict) and not format.knows(value):
        by_id = [inner for inner in value.values() if isinstance(inner, dict) and format.knows(inner)]
        wrapped = (inner for name in format.wrappers if isinstance(inner := at(value, name), list | dict))
        value = next(wrapped, by_id if len(by_id) == len(value) > 0 else value)
    if not isinstance(value, list):
        yield JsonRecord(place, value)
        return
    for number, item in enumerate(value, 1):
        yield from records_in(format, JsonRecord(f"{place} record {number}", item))


def all_records(
    files: LogFiles[FileSettings], endings: tuple[str, ...] = ()
) -> Iterator[tuple[str, JsonRecord] | Notice]:
    """The records in the files, each with the name of the path that it counts under."""
    for file, source in files.sources(endings):
        for document in documents_or_rows(source, files.options):
            if isinstance(document, Notice):
                yield document
            else:
                yield from ((file, record) for record in records_in(files.format, document))


def own_records(files: LogFiles[FileSettings]) -> Iterator[tuple[str, JsonRecord] | Notice]:
    """The same, where any record that is not the format's is broken."""
    for entry in all_records(files):
        value = None if isinstance(entry, Notice) else entry[1].value
        if isinstance(entry, Notice) or (isinstance(value, dict) and files.format.knows(value)):
            yield entry
        else:
            keys = f"; its keys are {listing(value)}" if isinstance(value, dict) else ""
            yield files.options.broken(entry[1].place, f"it is no record of the format {files.format.name}{keys}")


def gathered(files: LogFiles[FileSettings], entries: Iterable[LoggedDialogue | Notice]) -> Logs:
    """These dialogues as logs, `finished`."""
    return finished(files, gather(entries))


def finished(files: LogFiles[FileSettings], logs: Logs) -> Logs:
    """The logs with their ids, times, scores and measures.

    In the index that it gets, `time` is in seconds since the Unix epoch, and `scores` names a dialogue's scores.
    """
    if logs.index.empty:
        left_out = "; ".join(f"{reason} ({count:,})" for reason, count in skip_counts(logs.notices).items())
        fix = f"It has only {left_out}. Export others." if left_out else "Check the path."
        raise DialexpError(f"dataset.path holds no dialogue in the format {files.format.name}. {fix}")
    if files.settings.id:
        named = cells.text(logs.fields[field]) if (field := find(files.settings.id, logs.fields)) else None
        logs = logs if named is None else logs.indexed(id=named.fillna(logs.index["id"]))
    if "time" in logs.index:
        logs = logs.indexed(time=files.calendar.read(pd.to_datetime(logs.index["time"], unit="s", utc=True)))
    scores: Iterable[Sequence[str]] = logs.index.get("scores", [])
    measures = tuple(name for name in ("input_tokens", "output_tokens", "cost", "latency") if name in logs.fields)
    return replace(
        logs,
        score_fields=tuple(dict.fromkeys(name for names in scores for name in names)),
        candidates=tuple(name for name in measures if name not in logs.turns),
    )


def documents_or_rows(source: Source, options: ReadOptions) -> Iterator[JsonRecord | Notice]:
    """An export's records: the documents of a JSON file, or the rows of a table."""
    if holds_json(source) or unpacked_name(source.name).suffix not in (".csv", ".parquet"):
        return documents(source, options)
    table = load_tables([("", source)], replace(options, with_lists=True))
    rows = (
        {name: None if cell == "" else _as_json(cell) for name, cell in row.items()} for row in records_of(table.values)
    )
    return iter([*table.notices, *map(JsonRecord, table.origin["place"], rows)])


def by_version(name: str, traces: list[Item], label: Callable[[Item], Any]) -> Iterator[tuple[str, list[Item]]]:
    """A session's traces as a dialogue per version, since two versions may use the same ids. Each comes with its id."""
    labels = [str(found) if (found := label(trace)) else None for trace in traces]
    versions = list(dict.fromkeys(filter(None, labels))) or [""]
    for number, version in enumerate(versions):
        own = [trace for trace, found in zip(traces, labels, strict=True) if (found or versions[0]) == version]
        yield f"{name} ({version})" if number else name, own


def facts(**parts: Any) -> dict[str, Any]:
    """Short values as dotted fields. An object may come as JSON text."""
    fields = scalars({name: unpacked(value) for name, value in parts.items()})
    return {name: value for name, value in fields.items() if value is not None and len(str(value)) < LONGEST_FIELD}


def _as_json(cell: Any) -> Any:
    """pandas saves a list or an object as Python prints it."""
    return arguments_text(cell) if isinstance(cell, str) and cell.startswith(("[{'", "{'")) else cell
