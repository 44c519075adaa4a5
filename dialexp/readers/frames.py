"""Dialogues that are already in DataFrames."""

from dataclasses import dataclass, fields
from typing import Any

import pandas as pd

from dialexp.corpus import TEXTS, Corpus
from dialexp.errors import DialexpError, suggestion
from dialexp.readers import cells
from dialexp.readers.dataset import Dataset
from dialexp.readers.logs import ID_NAMES, Logs, find, first_of, needed
from dialexp.settings import DatasetSettings


def make_corpus(
    dialogues: pd.DataFrame,
    turns: pd.DataFrame | None = None,
    *,
    system_first: bool = False,
    simulated: bool = False,
    **settings: Any,
) -> Corpus:
    """What a dataset of your own returns.

    Args:
        dialogues: a row per dialogue, with its system, its outcomes, any features, and `id` if there are turns.
        turns: a row per turn, in order: `dialogue` (an id) and any of `text`, `system_text`, `state`,
            `system_start`, `system_end`, `user_start`, `user_end` and numeric turn properties.
        system_first: whether a turn's `system_text` comes before the user's `text`.
        simulated: marks every output as simulated.
        settings: the keys that all datasets take, such as `system`, `outcome`, `baseline` and `group`.
    """
    keys = [key.name for key in fields(DatasetSettings) if key.repr]
    for key in settings:
        if key not in keys:
            raise DialexpError(f"A dataset has no setting '{key}'. {suggestion(key, keys)}")
    return Frames(dialogues=dialogues, turns=turns, system_first=system_first, simulated=simulated, **settings).load()


def rows_as_logs(table: pd.DataFrame, known: pd.DataFrame, settings: DatasetSettings) -> Logs:
    """For a row per dialogue. The ids in `known` stand in where the table has none."""
    column = needed(settings.id, table, "dataset.id") if settings.id else first_of(ID_NAMES, table)
    if column and (settings.id or column != find(settings.group or "", table)):
        known["id"] = cells.text(table[column]).fillna(known["place"])
    return Logs(table, known, candidates=[name for name in table if name != column], numbered=column is None)


@dataclass(kw_only=True)
class Frames(Dataset):
    dialogues: pd.DataFrame
    turns: pd.DataFrame | None = None
    system_first: bool = False
    simulated: bool = False

    def read(self) -> Logs:
        if not isinstance(self.dialogues, pd.DataFrame):
            raise DialexpError(f"The dialogues must be a pandas DataFrame, not a {type(self.dialogues).__name__}.")
        table = self.dialogues.rename(columns=str).reset_index(drop=True)
        if table.columns.has_duplicates:
            raise DialexpError(f"Two columns are called '{table.columns[table.columns.duplicated()][0]}'. Rename one.")
        rows = table.index.astype("str")
        labels = self.dialogues.index.astype("str") if self.dialogues.index.is_unique else rows
        logs = rows_as_logs(table, pd.DataFrame({"id": labels, "place": "row " + rows}), self)
        logs.decimal = "point"
        logs.system_first, logs.simulated = self.system_first, self.simulated
        if self.turns is not None:
            logs.turns = self._turns(self.turns.reset_index(drop=True), logs.known["id"])
        return logs

    def _turns(self, turns: pd.DataFrame, ids: pd.Series) -> pd.DataFrame:
        if "dialogue" not in turns or not ids.is_unique:
            raise DialexpError("turns needs a column 'dialogue' with values from the dialogues' unique column 'id'.")
        owner = pd.Index(ids).get_indexer(cells.text(turns["dialogue"]))
        if (owner < 0).any():
            raise DialexpError(
                f"turns names the dialogue '{turns['dialogue'][owner.argmin()]}', which has no row. Add it."
            )
        typed = {name: turns[name].astype("str") if name in TEXTS else cells.numbers(turns[name]) for name in turns}
        return pd.DataFrame(typed | {"dialogue": owner})
