"""Dialogues that are already in DataFrames."""

from dataclasses import dataclass, fields, replace
from typing import Any

import pandas as pd

from dialexp.dataset.base import Dataset
from dialexp.dataset.calls import calls_from_rows, calls_of_named_tools
from dialexp.dataset.logs import ID_NAMES, Logs
from dialexp.errors import DialexpError, suggestion
from dialexp.io import cells
from dialexp.io.names import find, first_of, needed
from dialexp.model.contrast import Contrast
from dialexp.model.corpus import TEXTS
from dialexp.settings import DatasetSettings


def make_corpus(
    dialogues: pd.DataFrame,
    turns: pd.DataFrame | None = None,
    *,
    calls: pd.DataFrame | None = None,
    system_first: bool = False,
    simulated: bool = False,
    **settings: Any,
) -> Contrast:
    """What a dataset of your own returns: a corpus of the two versions that are compared.

    Args:
        dialogues: a row per dialogue, with its system, its outcomes, any features, and `id` if there are turns.
        turns: a row per turn, in order: `dialogue` (an id) and any of `text`, `system_text`, `state`,
            `system_start`, `system_end`, `user_start`, `user_end` and numeric turn properties.
        calls: a row per tool call, in order: `dialogue` (an id), `turn` (its turn's place in the dialogue,
            from 0), `tool`, and any of `arguments`, `result` and `failed`.
        system_first: whether a turn's `system_text` comes before the user's `text`.
        simulated: marks every output as simulated.
        settings: the keys that all datasets take, such as `system`, `outcome`, `baseline` and `group`.
    """
    keys = [key.name for key in fields(DatasetSettings) if key.repr]
    for key in settings:
        if key not in keys:
            raise DialexpError(f"A dataset has no setting '{key}'. {suggestion(key, keys)}")
    tables = {"dialogues": dialogues, "turns": turns, "calls": calls}
    return Frames(**tables, system_first=system_first, simulated=simulated, **settings).load()


def rows_as_logs(table: pd.DataFrame, index: pd.DataFrame, settings: DatasetSettings) -> Logs:
    """For a row per dialogue. The ids in `index` stand in where the table has none."""
    column = needed(settings.id, table, "dataset.id") if settings.id else first_of(ID_NAMES, table)
    shared = {find(name, table) for name in (settings.group, settings.task) if name}
    if column and (settings.id or column not in shared):
        index = index.assign(id=cells.text(table[column]).fillna(index["place"]))
    else:
        index = index.assign(numbered=True)
    return Logs(table, index, candidates=tuple(name for name in table if name != column))


@dataclass(kw_only=True)
class Frames(Dataset):
    dialogues: pd.DataFrame
    turns: pd.DataFrame | None = None
    calls: pd.DataFrame | None = None
    system_first: bool = False
    simulated: bool = False

    def as_logged(self) -> Logs:
        if not isinstance(self.dialogues, pd.DataFrame):
            raise DialexpError(f"The dialogues must be a pandas DataFrame, not a {type(self.dialogues).__name__}.")
        table = self.dialogues.rename(columns=str).reset_index(drop=True)
        if table.columns.has_duplicates:
            raise DialexpError(f"Two columns are called '{table.columns[table.columns.duplicated()][0]}'. Rename one.")
        rows = table.index.astype("str")
        labels = self.dialogues.index.astype("str") if self.dialogues.index.is_unique else rows
        logs = rows_as_logs(table, pd.DataFrame({"id": labels, "place": "row " + rows}), self)
        logs = replace(logs, decimal="point", system_first=self.system_first, simulated=self.simulated)
        if self.turns is not None:
            turns = _in_order(self.turns, logs.index["id"], "turns")
            typed = {
                name: column.astype("str") if name in TEXTS else cells.numbers(column)
                for name, column in turns.drop(columns=["dialogue", "tools"], errors="ignore").items()
            }
            logs = replace(logs, turns=turns[["dialogue"]].assign(**typed), calls=calls_of_named_tools(turns))
        if self.calls is not None:
            logs = replace(logs, calls=_checked_calls(_in_order(self.calls, logs.index["id"], "calls"), logs.turns))
        return logs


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
