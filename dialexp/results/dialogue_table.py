"""dialogues.csv: a row per dialogue, with what the result says of it."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from dialexp.arrays import Floats
from dialexp.errors import printable
from dialexp.model.corpus import Corpus
from dialexp.results.spreadsheet import from_cell

FACTS = ("id", "side", "task")
SEGMENT = "segment:"


def column_of(name: str) -> str:
    """The column of an outcome or a feature."""
    return f"{name} (logged)" if name in FACTS else printable(name)


def dialogue_table(corpus: Corpus, features: Mapping[str, Floats]) -> pd.DataFrame:
    """The table of all versions, with a column for each outcome, each of these features and each segment."""
    facts = corpus.dialogues.assign(side=np.array(corpus.sides)[corpus.version_numbers])[list(FACTS)]
    values = pd.DataFrame({**corpus.outcomes, **features}).rename(columns=column_of)
    segments = corpus.segments.rename(columns=lambda field: column_of(SEGMENT + field)).astype("str")
    table = pd.concat([facts, values, segments], axis=1)
    table = table.loc[:, ~table.columns.duplicated()]
    return table.assign(data="simulated") if corpus.simulated and "data" not in table else table


def read_dialogue_table(file: Path) -> pd.DataFrame:
    """The table that a dialogues.csv holds."""
    cells = pd.read_csv(file, dtype="str", keep_default_na=False, na_values="").rename(columns=from_cell)
    is_text = {name: name in FACTS or name.startswith(SEGMENT) or cells[name].eq("simulated").all() for name in cells}
    return cells.apply(lambda column: _texts(column) if is_text[column.name] else column.astype(float))


def _texts(cells: pd.Series) -> pd.Series:
    return cells.map(from_cell, "ignore").astype("str")
