"""A dataset of the user's own, from DataFrames."""

from dataclasses import fields, replace
from typing import Any

import pandas as pd

from dialexp.dataset.roles import choose_sides
from dialexp.errors import DialexpError, suggestion
from dialexp.model.corpus import Corpus
from dialexp.readers.frames import read_frames
from dialexp.settings import DatasetSettings


def make_corpus(
    dialogues: pd.DataFrame,
    turns: pd.DataFrame | None = None,
    *,
    calls: pd.DataFrame | None = None,
    system_first: bool = False,
    simulated: bool = False,
    **settings: Any,
) -> Corpus:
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
    roles = DatasetSettings(**settings)
    logs = read_frames(dialogues, turns, calls, roles)
    return choose_sides(replace(logs, system_first=system_first, simulated=simulated), roles)
