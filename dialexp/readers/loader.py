"""The one loader of tables: CSV, TSV, Excel, Parquet, JSON and JSON Lines."""

import io
import re
import zipfile
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd
import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook

from dialexp.errors import DialexpError, listing, suggestion
from dialexp.readers.delimited import Rows, header_row, split_rows, swallowing_line
from dialexp.readers.logs import squeezed
from dialexp.readers.records import JSON_ENDINGS, Reading, documents, scalars
from dialexp.readers.sources import FREE_EXPANSION, MAX_EXPANSION, Source, unpacked_name

TABLE_ENDINGS = (".csv", ".tsv", ".tab", ".xlsx", ".xlsm", ".xls", ".ods", ".parquet", *JSON_ENDINGS)
# What a delimiter says of the decimal mark. Semicolons are used with both.
DECIMAL_MARKS = {",": "point", ";": "unknown"}


@dataclass
class Loaded:
    """Cells as the files give them: text from CSV, typed values from the other formats."""

    cells: pd.DataFrame
    origin: pd.DataFrame  # for each row: `place`, and the `file` that it counts under
    decimal: str | None = None


def load_tables(files: Iterable[tuple[str, Source]], reading: Reading, expected: Collection[str] = ()) -> Loaded:
    """The files' rows in one table. `expected` are column names that help to find the header."""
    parts, names = [], dict[str, str]()
    for file, source in files:
        part = load_table(source, reading, expected)
        if part.cells.empty:
            raise DialexpError(f"{source.name} is empty: it has no row below a header. Check the path.")
        part.origin["file"] = file
        if len({squeezed(name) for name in part.cells}) == len(part.cells.columns):
            part.cells.columns = [names.setdefault(squeezed(name), name) for name in part.cells]
        parts.append(part)
    cells, origin = (pd.concat([getattr(p, key) for p in parts], ignore_index=True) for key in ("cells", "origin"))
    marks = {part.decimal for part in parts}
    return Loaded(cells, origin, marks.pop() if len(marks) == 1 else None)


def load_table(source: Source, reading: Reading, expected: Collection[str]) -> Loaded:
    head = source.stream.peek(64)
    ending = unpacked_name(source.name).suffix.lower()
    if head.startswith(b"PAR1"):
        return _parquet(source)
    if head.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return _grid(_sheet(source, reading, expected), f"{source.name} row", reading, expected, "point")
    if ending in JSON_ENDINGS or (
        ending not in TABLE_ENDINGS and head.lstrip(b"\xef\xbb\xbf \r\n")[:1] in (b"[", b"{")
    ):
        places, records = list(zip(*_objects(source, reading), strict=True)) or [(), ()]
        return Loaded(pd.DataFrame(list(records), dtype=object).pipe(_typed), pd.DataFrame({"place": places}), "point")
    text = reading.decode(source.read(), source.name).replace("\0", "")
    if len(re.findall("[\x01-\x08\x0e-\x19]", text[:4096])) > 8:
        raise DialexpError(f"{source.name} is not a table. Give CSV, TSV, Excel, Parquet, JSON or JSON Lines.")
    rows, delimiter = split_rows(text, source.name, expected)
    if line := swallowing_line(rows, delimiter):
        reading.remarks.warnings.append(
            f"{source.name} line {line} has a cell that seems to hold whole rows. Look for a stray quotation mark."
        )
    return _grid(rows, f"{source.name} line", reading, expected, DECIMAL_MARKS.get(delimiter))


def _grid(rows: Rows, where: str, reading: Reading, expected: Collection[str], decimal: str | None) -> Loaded:
    """Without the titles above the header, repeated headers, and empty columns."""
    if not rows:
        return Loaded(pd.DataFrame(), pd.DataFrame())
    (_, header), *body = rows[header_row(rows, expected) :]
    names = [" ".join(str("" if cell is None else cell).replace("\ufeff", "").split()) for cell in header]
    needed = max((k for k, name in enumerate(names) if name), default=0) + 1
    lines, kept = [], []
    for line, cells in body:
        if cells == header or (len(cells) == 1 < needed and str(cells[0]).startswith("#")):
            continue
        if len(cells) < needed or "".join(map(str, cells[len(names) :])).strip():
            reading.broken(f"{where} {line}", f"it has {len(cells)} cells, but the header has {needed}")
        else:
            lines.append(line)
            kept.append(cells if len(cells) == len(names) else [*cells, *[None] * len(names)][: len(names)])
    table = _typed(pd.DataFrame(kept, columns=range(len(names)), dtype=object))
    used = [k for k, name in enumerate(names) if name or table[k].dropna().astype("str").str.strip().any()]
    table = table[used].set_axis([names[k] or f"Unnamed: {k}" for k in used], axis=1)
    if repeated := [name for name, count in Counter(table).items() if count > 1]:
        raise DialexpError(
            f"{where} {rows[-len(body) - 1][0]}: two columns are called {listing(repeated)}. Rename one."
        )
    return Loaded(table, pd.DataFrame({"place": f"{where} " + pd.Series(lines).astype("str")}), decimal)


def _typed(table: pd.DataFrame) -> pd.DataFrame:
    """Whole numbers too long for a float, such as ids, stay as they are."""
    typed = table.infer_objects()
    for name in typed.select_dtypes(float):
        if (typed[name].abs() > 2**53).any():
            typed[name] = table[name]
    return typed


def _sheet(source: Source, reading: Reading, expected: Collection[str]) -> Rows:
    """The chosen sheet, or else the first that has an expected column."""
    content = source.read()
    try:
        if content.startswith(b"PK"):
            _refuse_expansion(
                sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(content)).infolist()), content, source
            )
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        if reading.sheet is not None and reading.sheet not in book.sheet_names:
            raise DialexpError(
                f"{source.name} has no sheet '{reading.sheet}'. {suggestion(reading.sheet, book.sheet_names)}"
            )
        sheets = {}
        for name in [reading.sheet] if reading.sheet else book.sheet_names:
            grid = book.get_sheet_by_name(name).to_python(skip_empty_area=False)
            rows = [(k, [None if cell == "" else cell for cell in cells]) for k, cells in enumerate(grid, 1)]
            sheets[name] = [(k, cells) for k, cells in rows if any(cell is not None for cell in cells)]
    except (CalamineError, zipfile.BadZipFile) as error:
        raise DialexpError(f"{source.name} is not a workbook that can be read ({error}). Save it again.") from None
    wanted = {squeezed(name) for name in expected}
    filled = [name for name, rows in sheets.items() if rows]
    chosen = max(
        filled,
        key=lambda n: len(wanted & set(map(squeezed, sheets[n][header_row(sheets[n], expected)][1]))),
        default="",
    )
    if len(filled) > 1:
        reading.remarks.warnings.append(
            f"Only the sheet '{chosen}' of {source.name} was read; {reading.key}.sheet names another."
        )
    return sheets.get(chosen, [])


def _parquet(source: Source) -> Loaded:
    from pyarrow import parquet

    content = source.read()
    try:
        file = parquet.ParquetFile(pa.BufferReader(content))
        _refuse_expansion(
            max(
                file.metadata.num_rows,
                sum(file.metadata.row_group(k).total_byte_size for k in range(file.num_row_groups)),
            ),
            content,
            source,
        )
        table = file.read()
        while any(pa.types.is_struct(column.type) for column in table.schema):
            table = table.flatten()
        flat = [
            column.name
            for column in table.schema
            if not pa.types.is_nested(column.type) and column.name[:8] != "__index_"
        ]
        cells = table.select(flat).to_pandas(ignore_metadata=True, integer_object_nulls=True)
    except (pa.ArrowException, OSError) as error:
        raise DialexpError(
            f"{source.name} is not a Parquet file that can be read ({error}). Export it again."
        ) from None
    return Loaded(cells, pd.DataFrame({"place": [f"{source.name} row {k + 1}" for k in range(len(cells))]}), "point")


def _refuse_expansion(unpacked: int, content: bytes, source: Source) -> None:
    if unpacked > max(FREE_EXPANSION, MAX_EXPANSION * len(content)):
        raise DialexpError(
            f"{source.name} unpacks to over {MAX_EXPANSION} times its size, which is the limit. Save it as CSV."
        )


def _objects(source: Source, reading: Reading) -> Iterator[tuple[str, dict[str, Any]]]:
    """From lines of objects, an array of them, such an array inside an object, or an object of columns."""
    for place, document in documents(source, reading):
        if isinstance(document, dict) and place == source.name:
            lists = [
                value for value in document.values() if isinstance(value, list) and value and isinstance(value[0], dict)
            ]
            if lists:
                document = max(lists, key=len)
            elif all(isinstance(value, dict) for value in document.values()) or _equal_lists(document.values()):
                document = pd.DataFrame(document, dtype=object).to_dict("records")
        for number, record in enumerate(document, 1) if isinstance(document, list) else [(0, document)]:
            own = f"{place} record {number}" if number else place
            if isinstance(record, dict):
                yield own, scalars(record)
            else:
                reading.broken(own, "it is not a JSON object")


def _equal_lists(values: Collection[Any]) -> bool:
    return all(isinstance(value, list) for value in values) and len({len(value) for value in values}) == 1
