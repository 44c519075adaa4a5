"""Rows of cells from CSV and its relatives, and where their header is."""

import csv
import io
import re
import sys
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import islice, pairwise
from typing import Any

from dialexp.errors import DialexpError
from dialexp.readers.logs import squeezed
from dialexp.readers.sources import MAX_RECORD

Rows = list[tuple[int, list[Any]]]  # each with the line on which it starts
DELIMITERS = ",;\t|"
SAMPLE = 100  # rows that decide the delimiter and the header


def split_rows(text: str, name: str, expected: Collection[str]) -> tuple[Rows, str]:
    """The rows that are not empty, and the delimiter."""
    limit = csv.field_size_limit(MAX_RECORD)
    try:
        if declared := re.match(r'"?sep=(.)"?[\r\n]', text):
            text, delimiter = text[declared.end() - 1 :], declared[1]
        else:
            delimiter = max(DELIMITERS, key=lambda own: _fit(text[: 2**20], own, expected))
        try:
            rows = list(_rows(text, name, delimiter, strict=True))
        except DialexpError:
            if (loose := _unquoted(text, name, delimiter, expected)) is None:
                raise
            return loose, delimiter
        if delimiter == "\t" and '"' in text and any("\n" in cell for _, cells in rows for cell in cells):
            rows = _unquoted(text, name, delimiter, expected) or rows
        return rows, delimiter
    finally:
        csv.field_size_limit(limit)


def _unquoted(text: str, name: str, delimiter: str, expected: Collection[str]) -> Rows | None:
    """Quotation marks may just be text, as in most TSV files, or have spaces after them: if each line is then a row."""
    ways: list[dict[str, Any]] = [{"quoting": csv.QUOTE_NONE}, {"strict": False}]
    for way in ways if delimiter == "\t" else ways[::-1]:
        rows = list(_rows(text, name, delimiter, **way))
        body = [cells for _, cells in rows[header_row(rows, expected) :]]
        if len({len(cells) for cells in body}) == 1 and not any("\n" in "".join(cells) for cells in body):
            return rows
    return None


def _rows(text: str, name: str, delimiter: str, **options: Any) -> Iterator[tuple[int, list[Any]]]:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True, **options)
    line = 1
    try:
        for cells in reader:
            if "".join(cells).strip(" \t\xa0\x00\x1a"):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        cause = "a cell is over the limit for a record" if "limit" in str(error) else "a quotation mark is out of place"
        raise DialexpError(f"{name} line {line}: {cause} ({error}). Correct that record.") from None


def _fit(text: str, delimiter: str, expected: Collection[str]) -> tuple[int, float, int]:
    """The right delimiter shows the expected headers, and gives rows as wide as the header."""
    rows = list(islice(_rows(text, "", delimiter), SAMPLE))
    if not rows:
        return 0, 0, 0
    header, *body = (cells for _, cells in rows[header_row(rows, expected) :])
    alike = (1 + sum(len(cells) == len(header) for cells in body)) / (1 + len(body))
    return _named(header, expected), round(alike * (len(header) > 1), 1), len(header)


def swallowing_line(rows: Rows, delimiter: str) -> int | None:
    """Two stray quotation marks make valid CSV, in which all rows between them are one cell."""
    for (line, cells), (following, _) in pairwise([*rows, (sys.maxsize, [])]):
        if following > line + 1 and len(cells) > 2:
            inner = [own for cell in cells for own in cell.split("\n")[1:]]
            if inner and 2 * sum(own.count(delimiter) == len(cells) - 1 for own in inner) > len(inner):
                return line
    return None


def header_row(rows: Rows, expected: Collection[str]) -> int:
    """The row that names most of the expected columns and is about as wide as the table; titles are narrower."""
    sample = [cells for _, cells in rows[:SAMPLE]]
    filled = [sum(cell is not None and bool(str(cell).strip()) for cell in cells) for cells in sample]
    usual = Counter(filled).most_common(1)[0][0] if filled else 0
    return max(
        range(len(sample)),
        key=lambda k: (filled[k] >= usual - 1, _named(sample[k], expected), filled[k] >= usual, -k),
        default=0,
    )


def _named(cells: Sequence[Any], expected: Collection[str]) -> int:
    return len({squeezed(cell) for cell in cells} & {squeezed(name) for name in expected})
