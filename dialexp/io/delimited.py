"""Rows of cells from CSV and its relatives, and where their header is."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from itertools import islice, takewhile
from typing import Any

from dialexp.errors import DialexpError
from dialexp.io.names import squeezed
from dialexp.io.sources import MAX_RECORD, MB

Rows = list[tuple[int, list[Any]]]  # each with the line on which it starts
DELIMITERS = ",;\t|"
SAMPLE = 100  # rows in which the header is looked for
MOST_EXTRA = 2  # rows of a header beyond its first
STARTS_WITH_DIGIT = re.compile(r"\W{0,2}\d")
SUMMARY = re.compile(
    r"(?i)((grand )?totals?|sum|average|avg|mean|overall|summe|gesamt|mittelwert|moyenne|合計|合计)\W*"
)
# Most programs write a TSV file's quotation marks as text. They quote only if each cell that starts with one ends so.
QUOTED_TSV = re.compile(r'(?:(?:"(?:[^"\t]|"")*+"|"(?:[^"\n]|"")*+"|(?!")[^\t\n]*+) *+(?:[\t\n]|\Z))*+')

csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD))


def split_rows(text: str, name: str, expected: Collection[str]) -> tuple[Rows, str]:
    """The rows that are not empty, and the delimiter: the one that Excel declares, or that gives the best header."""
    if declared := re.match(r'"?sep=(.)"?\n', text):
        text, delimiter = text[declared.end() - 1 :], declared[1]
    else:
        start = text[:MB]
        # All that do not occur give the same single column, so the first of them stands for the rest.
        candidates = list({sign if sign in start else None: sign for sign in reversed(DELIMITERS)}.values())
        candidates.sort(key=DELIMITERS.index)
        delimiter = max(candidates, key=lambda candidate: _header_fit(start, candidate, expected))
    return list(_rows(text, name, delimiter)), delimiter


def _rows(text: str, name: str, delimiter: str) -> Iterator[tuple[int, list[Any]]]:
    quoting: Any = csv.QUOTE_NONE if delimiter == "\t" and not QUOTED_TSV.fullmatch(text) else csv.QUOTE_MINIMAL
    # The added line is a row of its own, unless a cell is still open.
    reader = csv.reader(io.StringIO(f"{text}\n\0"), delimiter=delimiter, skipinitialspace=True, quoting=quoting)
    line = 1
    try:
        for cells in reader:
            if name and cells and cells[-1].endswith("\n\0"):
                raise csv.Error("a quotation mark is never closed")
            if "".join(cells).strip(" \t\xa0\x00\x1a"):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise DialexpError(f"{name} line {line}: {error}. Correct that record.") from None


def _header_fit(text: str, delimiter: str, expected: Collection[str]) -> tuple[int, float, int]:
    """The right delimiter shows the expected names, and gives rows as wide as the header."""
    rows = list(islice(_rows(text, "", delimiter), SAMPLE)) or [(0, [])]
    header, *body = (cells for _, cells in rows[header_row(rows, expected) :])
    alike = (1 + sum(len(cells) == len(header) for cells in body)) / (1 + len(body))
    return names_among(header, expected), round(alike * (len(header) > 1), 1), len(header)


def swallowing_line(rows: Rows, delimiter: str) -> int | None:
    """Two stray quotation marks make valid CSV, in which all rows between them are one cell."""
    for line, cells in rows:
        if len(cells) > 2 and "\n" in "".join(cells):
            inner = [part for cell in cells for part in cell.split("\n")[1:]]
            if 2 * sum(part.count(delimiter) == len(cells) - 1 for part in inner) > len(inner):
                return line
    return None


def header_row(rows: Rows, expected: Collection[str]) -> int:
    """The row that names most of the expected columns and is about as wide as the table; titles are narrower."""
    sample = [cells for _, cells in rows[:SAMPLE]]
    filled = [sum(cell is not None and bool(str(cell).strip()) for cell in cells) for cells in sample]
    if len(filled) > 1 and sample[0][0] in ("", None) and filled[0] == len(sample[1]) - 1 > 1:
        filled[0] += 1  # pandas and R give the column of row numbers no name
    usual = Counter(filled).most_common(1)[0][0] if filled else 0
    return max(
        range(len(sample)),
        key=lambda k: (filled[k] >= usual - 1, names_among(sample[k], expected), filled[k] >= usual, -k),
        default=0,
    )


def extra_header_rows(body: Rows) -> int:
    """How many rows below the header belong to it, as when a survey tool adds each question's wording.

    Such a row has words above every column of numbers or dates, and no value that occurs further down.
    """
    first, below = [cells for _, cells in body[:MOST_EXTRA]], [cells for _, cells in body[MOST_EXTRA:SAMPLE]]
    if first and all(str(cell).startswith('{"ImportId"') for cell in first[-1]):  # Qualtrics' last one
        return len(first)
    columns = [{str(cell).strip() for cell in cells if cell is not None} - {""} for cells in zip(*below, strict=False)]
    numeric = [k for k, values in enumerate(columns) if values and all(map(STARTS_WITH_DIGIT.match, values))]

    def is_header(cells: list[Any]) -> bool:
        texts = ["" if cell is None else str(cell).strip() for cell in cells]
        if len(texts) < len(columns) or any(text in values for text, values in zip(texts, columns, strict=False)):
            return False
        return sum(bool(texts[k]) for k in numeric) > 1 and not any(STARTS_WITH_DIGIT.match(texts[k]) for k in numeric)

    return len(list(takewhile(is_header, first)))


def is_summary(body: Rows) -> bool:
    """Whether the last row begins with a word like Total, which no other has in that place."""
    place, label = next(
        ((k, str(cell).strip()) for k, cell in enumerate(body[-1][1]) if cell not in (None, "")), (0, "")
    )
    return bool(SUMMARY.fullmatch(label)) and all(cells[place : place + 1] != [label] for _, cells in body[:-1])


def names_among(cells: Sequence[Any], expected: Collection[str]) -> int:
    """How many of the expected names of columns these cells hold."""
    wanted = _squeezed_names(tuple(expected))
    numbers_too = any(name[:1].isdigit() for name in wanted)
    return len(
        wanted.intersection(squeezed(cell) for cell in cells if numbers_too or not str(cell).lstrip("-")[:1].isdigit())
    )


@lru_cache(maxsize=16)
def _squeezed_names(names: tuple[str, ...]) -> frozenset[str]:
    return frozenset(map(squeezed, names))
