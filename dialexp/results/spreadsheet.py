"""CSV files that a spreadsheet opens safely."""

import re
from typing import Any

import pandas as pd

from dialexp.errors import printable

# A spreadsheet runs text that starts like a formula, also after a semicolon where that splits cells.
FORMULA = r'([\s"]*[=+\-@＝＋－＠])'


def as_cell(value: Any) -> Any:
    """The value for a CSV file: a list is joined, and text that looks like a formula gets an apostrophe."""
    if isinstance(value, list):
        value = " | ".join(map(str, value))
    return re.sub(f"(^|;){FORMULA}", r"\1'\2", printable(value)) if isinstance(value, str) else value


def from_cell(text: str) -> str:
    """The text without the apostrophes that `as_cell` added."""
    return re.sub(f"(^|;)'{FORMULA}", r"\1\2", text)


def as_csv(table: pd.DataFrame) -> str:
    """The table as a CSV file's text."""

    def cell(value: Any) -> Any:
        return value if isinstance(value, str) and value.isalnum() else as_cell(value)

    return str(
        table.apply(lambda column: column if column.dtype.kind in "fiub" else column.map(cell))
        .rename(columns=as_cell)
        .to_csv(index=False, lineterminator="\n")
    )
