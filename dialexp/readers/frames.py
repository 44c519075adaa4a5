"""Dialogues that are already in DataFrames."""

from dataclasses import replace

import pandas as pd

from dialexp.errors import DialexpError
from dialexp.io import cells
from dialexp.io.names import find, first_of, needed
from dialexp.model.corpus import TEXTS
from dialexp.readers.calls import calls_from_rows
from dialexp.readers.logs import ID_NAMES, Logs
from dialexp.readers.masking import without_credentials
from dialexp.settings import DatasetSettings


def rows_as_logs(table: pd.DataFrame, index: pd.DataFrame, settings: DatasetSettings) -> Logs:
    """For a row per dialogue. The ids in `index` stand in where the table has none."""
    column = needed(settings.id, table, "dataset.id") if settings.id else first_of(ID_NAMES, table)
    shared = {find(name, table) for name in (settings.group, settings.task) if name}
    if column and (settings.id or column not in shared):
        index = index.assign(id=cells.text(table[column]).fillna(index["place"]))
    else:
        index = index.assign(numbered=True)
    return Logs(table, index, candidates=tuple(name for name in table if name != column))


def read_frames(
    dialogues: pd.DataFrame, turns: pd.DataFrame | None, calls: pd.DataFrame | None, settings: DatasetSettings
) -> Logs:
    """The logs in the tables that `dialexp.make_corpus` describes."""
    if not isinstance(dialogues, pd.DataFrame):
        raise DialexpError(f"The dialogues must be a pandas DataFrame, not a {type(dialogues).__name__}.")
    table = dialogues.rename(columns=str).reset_index(drop=True)
    if table.columns.has_duplicates:
        raise DialexpError(f"Two columns are called '{table.columns[table.columns.duplicated()][0]}'. Rename one.")
    rows = table.index.astype("str")
    labels = dialogues.index.astype("str") if dialogues.index.is_unique else rows
    logs = rows_as_logs(table, pd.DataFrame({"id": labels, "place": "row " + rows}), settings)
    logs = replace(logs, decimal="point")
    if turns is not None:
        turns = _in_order(turns, logs.index["id"], "turns")
        typed = {
            name: column.astype("str") if name in TEXTS else cells.numbers(column)
            for name, column in turns.drop(columns="dialogue").items()
        }
        logs = replace(logs, turns=turns[["dialogue"]].assign(**typed))
    if calls is not None:
        logs = replace(logs, calls=_checked_calls(_in_order(calls, logs.index["id"], "calls"), logs.turns))
    return without_credentials(logs)


def _in_order(table: pd.DataFrame, ids: pd.Series, name: str) -> pd.DataFrame:
    """With each dialogue's row number in place of its id, and sorted by it."""
    if "dialogue" not in table or not ids.is_unique:
        raise DialexpError(f"{name} needs a column 'dialogue' with values from the dialogues' unique column 'id'.")
    owner = pd.Index(ids).get_indexer(cells.text(table["dialogue"]))
    if (owner < 0).any():
        stray = table["dialogue"].iloc[owner.argmin()]
        raise DialexpError(f"{name} names the dialogue '{stray}', which has no row. Add it.")
    return table.assign(dialogue=owner).sort_values("dialogue", kind="stable").reset_index(drop=True)


def _checked_calls(calls: pd.DataFrame, turns: pd.DataFrame) -> pd.DataFrame:
    lengths = calls["dialogue"].map(turns["dialogue"].value_counts()).fillna(0)
    if not {"turn", "tool"} <= set(calls) or not cells.numbers(calls["turn"]).between(0, lengths - 1).all():
        raise DialexpError(
            "calls needs the columns 'tool' and 'turn', the place of one of its dialogue's turns, from 0."
        )
    return calls_from_rows(calls.astype({"turn": int}).sort_values(["dialogue", "turn"], kind="stable"))
