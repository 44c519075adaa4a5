"""The one loader of tables: CSV, TSV, Excel, Parquet, JSON and JSON Lines."""

import io
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, groupby
from math import nan
from typing import Any

import numpy as np
import pandas as pd

from dialexp.errors import DialexpError, listing
from dialexp.io.binary_tables import read_parquet, read_sheet
from dialexp.io.delimited import Rows, extra_header_rows, header_row, is_summary, split_rows, swallowing_line
from dialexp.io.json_records import (
    JSON_ENDINGS,
    JsonRecord,
    at,
    documents,
    keyed_by_id,
    lists_in,
    named_values,
    scalars,
)
from dialexp.io.names import squeezed
from dialexp.io.options import Misfit, ReadOptions
from dialexp.io.sources import MB, Source, unpacked_name
from dialexp.io.text import read_text
from dialexp.model.notices import Notice, note, separate, warning

TABLE_ENDINGS = (".csv", ".tsv", ".tab", ".xlsx", ".xlsm", ".xls", ".ods", ".parquet", *JSON_ENDINGS)
# What a delimiter says of the decimal mark. Semicolons are used with both.
DECIMAL_MARKS = {",": "point", ";": "unknown"}
STEPS = re.compile("(?i)tools?_?call|(^|[._])(steps|events|history|trajectory)$")  # names of lists
FIRST_ROWS = 200  # from which a format is recognised
FEW_ROWS = 1000  # in a file that is typed together with its neighbours
MAX_CONTROL_CHARACTERS = 8  # at the start of a text; a picture or a program has many more


@dataclass
class Cells:
    """A table as its files give it: text from CSV, typed values from the other formats."""

    values: pd.DataFrame
    origin: pd.DataFrame  # for each row: `place`, and the `file` that it counts under
    decimal: str | None = "point"
    notices: list[Notice] = field(default_factory=list)


@dataclass
class _Read:
    """One file's rows, not yet typed: a frame for each of a thousand small files would take most of the time."""

    names: list[str]
    rows: list[list[Any]]
    places: list[str]
    decimal: str | None = None
    notices: list[Notice] = field(default_factory=list)
    frame: pd.DataFrame | None = None  # in place of the rows, if the file has types of its own

    def kinds(self) -> tuple[object, ...]:
        """Files of the same kinds give the same cells whether they are typed together or apart."""
        if self.frame is not None or len(self.rows) > FEW_ROWS:
            return (object(),)
        return (*self.names, *(frozenset(map(type, column)) for column in zip(*self.rows, strict=True)))


def load_tables(files: Iterable[tuple[str, Source]], options: ReadOptions, expected: Collection[str] = ()) -> Cells:
    """The files' rows in one table. `expected` are column names that help to find the header."""
    empty, notices, marks, spellings = [], [], set(), dict[str, str]()
    places: list[str] = []
    owners: list[str] = []

    def parts() -> Iterator[_Read]:
        for file, source in files:
            part = _load(source, options, expected)
            if not (part.places and part.names):
                cause = Misfit("it is empty, with no row below a header", "Check the path")
                empty.append(options.broken(source.name, cause))
                continue
            if len(set(map(squeezed, part.names))) == len(part.names):
                part.names = [spellings.setdefault(squeezed(name), name) for name in part.names]
            places.extend(part.places)
            owners.extend([file] * len(part.places))
            notices.extend(part.notices)
            marks.add(part.decimal)
            yield part

    frames = [_frame(list(alike)) for _, alike in groupby(parts(), _Read.kinds)]
    if not frames:
        raise DialexpError(f"{empty[0].place} is empty: it has no row below a header. Check the path.")
    return Cells(
        pd.concat(frames, ignore_index=True) if len(frames) > 1 else frames[0],
        pd.DataFrame({"place": places, "file": owners}),
        marks.pop() if len(marks) == 1 else None,
        [*empty, *notices],
    )


def _frame(parts: list[_Read]) -> pd.DataFrame:
    first = parts[0]
    if first.frame is not None:
        return first.frame.set_axis(first.names, axis=1).reset_index(drop=True)
    return _typed(pd.DataFrame([row for part in parts for row in part.rows], columns=first.names, dtype=object))


def first_rows(source: Source, options: ReadOptions, expected: Collection[str]) -> pd.DataFrame:
    """Of a text, only its start is read."""
    head = source.head()
    if len(head) > MB and not head.startswith((b"PAR1", b"PK", b"\xd0\xcf")) and b"\0" not in head[:4]:
        rows = re.match(rb'(?:(?:[^"\n]++|"[^"]*+")*+\n){1,200}', head)  # whole ones, though cells may hold line breaks
        source = Source(source.name, io.BufferedReader(io.BytesIO(rows[0] if rows else head)))
    return _frame([replace(start := _load(source, options, expected), rows=start.rows[:FIRST_ROWS])]).head(FIRST_ROWS)


def records_of(table: pd.DataFrame) -> Iterator[dict[str, Any]]:
    """Each row as JSON would hold it. Parquet gives arrays for lists, and None for each key that an object lacks."""

    def plain(value: Any) -> Any:
        if isinstance(value, dict):
            return {name: plain(inner) for name, inner in value.items() if inner is not None}
        if isinstance(value, list | tuple | np.ndarray):
            return list(map(plain, value))
        return None if pd.isna(value) else value

    return ({str(name): plain(value) for name, value in row.items()} for row in table.to_dict("records"))


def holds_json(source: Source) -> bool:
    """Whether the file is JSON, by its ending or else by its first character."""
    ending, head = unpacked_name(source.name).suffix.lower(), source.stream.peek(64)[:64]
    return ending in JSON_ENDINGS or (ending not in TABLE_ENDINGS and head.lstrip(b"\xef\xbb\xbf \r\n")[:1] in b"[{")


def _load(source: Source, options: ReadOptions, expected: Collection[str]) -> _Read:
    signature = source.stream.peek(4)[:4]
    if signature == b"PAR1":
        values = read_parquet(source, with_lists=options.with_lists)
        return _Read(list(values), [], [f"{source.name} row {k + 1}" for k in range(len(values))], frame=values)
    if signature in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
        rows, notices = read_sheet(source, options, expected)
        return _below_header(rows, f"{source.name} row", options, expected, "point", notices)
    if holds_json(source):
        records, notices = separate(_objects(source, options))
        names = list(dict.fromkeys(chain.from_iterable(record.value for record in records)))
        cells = [[record.value.get(name, nan) for name in names] for record in records]
        return _Read(names, cells, [record.place for record in records], "point", notices)
    text, notices = read_text(source, options)
    if len(re.findall("[\x01-\x08\x0e-\x19]", text[:4096])) > MAX_CONTROL_CHARACTERS:
        raise DialexpError(f"{source.name} is not a table. Give CSV, TSV, Excel, Parquet, JSON or JSON Lines.")
    rows, delimiter = split_rows(text.replace("\0", ""), source.name, expected)
    if line := swallowing_line(rows, delimiter):
        said = f"{source.name} line {line} has a cell that seems to hold whole rows. Look for a stray quotation mark."
        notices.append(warning("swallowed_rows", said))
    return _below_header(rows, f"{source.name} line", options, expected, DECIMAL_MARKS.get(delimiter), notices)


def _below_header(
    rows: Rows, where: str, options: ReadOptions, expected: Collection[str], decimal: str | None, earlier: list[Notice]
) -> _Read:
    """Without the titles above the header, repeated headers, and empty columns."""
    if not rows:
        return _Read([], [], [])
    (header_line, header), *body = rows[header_row(rows, expected) :]
    names = [" ".join(str("" if cell is None else cell).replace("\ufeff", "").split()) for cell in header]
    width = max((k for k, name in enumerate(names) if name), default=0) + 1
    places, kept, notices = [], [], list(earlier)
    if extra := extra_header_rows(body):
        lines, body = " and ".join(str(line) for line, _ in body[:extra]), body[extra:]
        notices.append(note("extra_headers", f"Took {where} {lines} as more of the header, and not as data."))
    while len(body) > 2 and is_summary(body):
        notices.append(note("summary_row", f"Took {where} {body.pop()[0]} as a total or an average, and not as data."))
    for line, cells in body:
        if cells == header or (len(cells) == 1 < width and str(cells[0]).startswith("#")):
            continue
        if len(cells) < width or "".join(map(str, cells[len(names) :])).strip():
            quoted = ", and a quotation mark makes it run over several lines" * ("\n" in "".join(map(str, cells)))
            cause = f"it has {len(cells)} cells, but the header has {width}{quoted}"
            notices.append(options.broken(f"{where} {line}", cause, cells))
        else:
            places.append(f"{where} {line}")
            kept.append(cells if len(cells) == len(names) else [*cells, *[None] * len(names)][: len(names)])
    used = [
        k for k, name in enumerate(names) if name or any(row[k] is not None and str(row[k]).strip() for row in kept)
    ]
    kept = kept if len(used) == len(names) else [[row[k] for k in used] for row in kept]
    names = [names[k] or f"Unnamed: {k}" for k in used]
    if len(set(names)) < len(names):  # as when pandas saves a column that is its index too
        columns = {(name, *(row[k] for row in kept)): k for k, name in enumerate(names)}.values()
        names, kept = [names[k] for k in columns], [[row[k] for k in columns] for row in kept]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise DialexpError(f"{where} {header_line}: two columns are called {listing(repeated)}. Rename one.")
    return _Read(names, kept, places, decimal, notices)


def _typed(table: pd.DataFrame) -> pd.DataFrame:
    """Whole numbers too long for a float, such as ids, stay as they are."""
    # Column by column, since pandas leaves a table untyped if it holds nothing but text.
    typed = pd.DataFrame({name: column.infer_objects() for name, column in table.items()}, index=table.index)
    for name in typed.select_dtypes(float):
        if (typed[name].abs() > 2**53).any():
            typed[name] = table[name]
    return typed


def _objects(source: Source, options: ReadOptions) -> Iterator[JsonRecord | Notice]:
    """From lines of objects, an array of them, such an array inside an object, or an object of rows or columns."""
    passed: dict[str, bool] = {}
    for entry in documents(source, options):
        if isinstance(entry, Notice):
            yield entry
            continue
        rows = _rows_in(entry.value) if isinstance(entry.value, dict) and entry.place == source.name else entry.value
        for number, row in enumerate(rows, 1) if isinstance(rows, list) else [(0, rows)]:
            place = f"{entry.place} record {number}" if number else entry.place
            if not isinstance(row, dict):
                yield options.broken(place, "it is no object")
                continue
            lists = (
                {name: value for name, value in row.items() if isinstance(value, list)} if options.with_lists else {}
            )
            yield JsonRecord(place, scalars(row) | lists | _only_items(row, options.unwrapped))
            passed |= {} if options.with_lists else {name: "role" in own[0] for name, own in _steps_in(row)}
    for name, has_roles in passed.items():
        said = f"The lists in {name} seem to hold messages or tool calls, which a table leaves out."
        yield warning("lists_of_messages" if has_roles else "lists_of_calls", said)


def _steps_in(row: dict[str, Any]) -> Iterator[tuple[str, list[Any]]]:
    return ((name, own) for name, own in lists_in(row) if "role" in own[0] or STEPS.search(name))


def _only_items(row: dict[str, Any], names: Collection[str]) -> dict[str, Any]:
    """What these lists hold if it is one thing, as in [["yes"]]."""
    found = {}
    for name in names:
        if isinstance(value := at(row, name), list):
            while isinstance(value, list):
                value = value[0] if len(value) == 1 else None
            found[name] = value
    return found


def _rows_in(document: dict[str, Any]) -> Any:
    values = list(document.values())
    lists = [value for value in values if isinstance(value, list) and value and isinstance(value[0], dict)]
    if lists := [own for own in lists if not (named_values(own) and len(lists) < len(values) and len(own[0]) < 3)]:
        return max(lists, key=len)
    equal_lists = all(isinstance(value, list) for value in values) and len(set(map(len, values))) == 1
    if equal_lists or _are_columns(values):
        return pd.DataFrame(document, dtype=object).to_dict("records")
    return keyed_by_id(document, "score") or document


def _are_columns(values: list[Any]) -> bool:
    """As pandas saves a table: each column has the rows' numbers as keys, or else more rows than there are columns."""
    if len(values) < 2 or not all(isinstance(value, dict) and value for value in values):
        return False
    is_even = all(len({type(cell) for cell in value.values()} - {type(None), int}) <= 1 for value in values)
    return all(key.isdigit() for key in values[0]) or (is_even and len(values[0]) > len(values))
