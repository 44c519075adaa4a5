"""A run's folder."""

import json
import re
from typing import Any

import pandas as pd

from dialexp.errors import printable
from dialexp.io.paths import write_whole
from dialexp.model.stored import StoredResult
from dialexp.report import views

FORMULA = re.compile(r'(^|;)([\s"]*[=+\-@＝＋－＠])')


def write_files(result: StoredResult) -> None:
    assert result.folder is not None
    write_whole(result.folder / "results.json", as_json(result.to_dict()))
    write_whole(result.folder / "report.html", views.as_html(result))
    write_whole(result.folder / "summary.md", views.as_markdown(result))
    for name, table in result.tables().items():
        write_whole(result.folder / f"{name}.csv", as_csv(table))
    if result.dialogues is not None:
        write_whole(result.folder / "dialogues.csv", as_csv(result.dialogues))


def as_json(content: Any) -> str:
    return json.dumps(content, ensure_ascii=False, allow_nan=False, indent=1)


def as_csv(table: pd.DataFrame) -> str:
    return str(
        table.apply(lambda column: column if column.dtype.kind in "fiub" else column.map(_cell))
        .rename(columns=_cell)
        .to_csv(index=False, lineterminator="\n")
    )


def _cell(value: Any) -> Any:
    """A spreadsheet runs text that starts like a formula, also after a semicolon where that splits cells."""
    if isinstance(value, list):
        value = " | ".join(map(str, value))
    return FORMULA.sub(r"\1'\2", printable(value)) if isinstance(value, str) else value
