"""Workbooks and Parquet files."""

import io
import zipfile
from collections.abc import Collection

import pandas as pd
import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook

from dialexp.errors import DialexpError, suggestion
from dialexp.io.delimited import Rows, header_row, names_among
from dialexp.io.options import ReadOptions
from dialexp.io.sources import Budget, Source
from dialexp.model.notices import Notice, warning


def read_sheet(source: Source, options: ReadOptions, expected: Collection[str]) -> tuple[Rows, list[Notice]]:
    """The sheet that was asked for, or else the one whose header has most of the expected names."""
    content, sheets = source.read(), dict[str, Rows]()
    try:
        if content.startswith(b"PK"):
            members = zipfile.ZipFile(io.BytesIO(content)).infolist()
            Budget(source.name, len(content)).spend(sum(member.file_size for member in members))
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        if options.sheet is not None and options.sheet not in book.sheet_names:
            hint = suggestion(options.sheet, book.sheet_names)
            raise DialexpError(f"{source.name} has no sheet '{options.sheet}'. {hint}")
        for name in [options.sheet] if options.sheet else book.sheet_names:
            grid = enumerate(book.get_sheet_by_name(name).to_python(skip_empty_area=False), 1)
            rows = [(k, [None if cell == "" else cell for cell in cells]) for k, cells in grid if set(cells) - {""}]
            sheets |= {name: rows} if rows else {}
    except (CalamineError, zipfile.BadZipFile) as error:
        raise DialexpError(f"{source.name} is not a workbook that can be read ({error}). Save it again.") from None
    headers = {name: rows[header_row(rows, expected)][1] for name, rows in sheets.items()}
    chosen = max(headers, key=lambda name: names_among(headers[name], expected), default="")
    only = f"Only the sheet '{chosen}' of {source.name} was read; {options.key}.sheet names another."
    return sheets.get(chosen, []), [warning("other_sheets", only)] if len(sheets) > 1 else []


def read_parquet(source: Source, *, with_lists: bool = False) -> pd.DataFrame:
    """Nested fields get dotted names."""
    from pyarrow import parquet

    content = source.read()
    try:
        file = parquet.ParquetFile(pa.BufferReader(content))
        size = sum(file.metadata.row_group(k).total_byte_size for k in range(file.num_row_groups))
        Budget(source.name, len(content)).spend(max(size, file.metadata.num_rows))
        table = file.read()
        while any(pa.types.is_struct(column.type) for column in table.schema):
            table = table.flatten()
        flat = [column.name for column in table.schema if with_lists or not pa.types.is_nested(column.type)]
        table = table.select([name for name in flat if not name.startswith("__index_")])
        return table.to_pandas(ignore_metadata=True, integer_object_nulls=True, maps_as_pydicts="lossy")
    except (pa.ArrowException, OSError) as error:
        raise DialexpError(f"{source.name} is not Parquet that can be read ({error}). Export it again.") from None
