"""The part of a dialogue that shows a feature, with the turns and calls that matter marked."""

from typing import Any

import numpy as np
import pandas as pd

from dialexp.arrays import Bools
from dialexp.model.contrast import ROLES, Contrast
from dialexp.model.feature import Feature
from dialexp.model.results import ShownCall, ShownTurn, Transcript

SHOWN_TURNS, SHOWN_CALLS, SHOWN_CHARACTERS = 8, 6, 400  # the calls are per turn


def transcript(contrast: Contrast, feature: Feature, row: int, value: float, outcome: float) -> Transcript:
    turn_rows, call_rows = (
        np.arange(*np.searchsorted(table["dialogue"], [row, row + 1])) for table in (contrast.turns, contrast.calls)
    )
    turns, calls = contrast.turns.iloc[turn_rows], contrast.calls.iloc[call_rows]
    marks = feature.marks(turn_rows, call_rows)
    calls = calls.assign(marked=False if marks.calls is None else marks.calls)
    marked = np.zeros(len(turns), bool) if marks.turns is None else marks.turns
    of_interest = marked | np.isin(np.arange(len(turns)), calls["turn"][calls["marked"]])
    shown = [
        ShownTurn(
            turn=k + 1,
            user=cut(turns.iloc[k].get("text")),
            system=cut(turns.iloc[k].get("system_text")),
            tools="\n".join(calls["tool"][calls["turn"] == k]) if len(contrast.calls) else None,
            calls=_shown_calls(calls[calls["turn"] == k]),
            marked=of_interest[k],
            value=np.nan if marks.values is None else marks.values[k],
        )
        for k in _around_the_first(of_interest, SHOWN_TURNS)
    ]
    return Transcript(
        id=contrast.dialogues["id"].iloc[row],
        side=ROLES[contrast.side[row]],
        value=value,
        outcome=outcome,
        turns=shown,
        length=len(turns),
        system_first=contrast.system_first,
        texts={name: cut(text) for name, text in contrast.properties.select_dtypes("str").iloc[row].items()},
    )


def _shown_calls(calls: pd.DataFrame) -> list[ShownCall]:
    return [
        ShownCall(
            step=call.step + 1,
            tool=call.tool,
            arguments=cut(call.arguments),
            result=cut(call.result),
            failed=call.failed,
            marked=call.marked,
        )
        for call in calls.iloc[_around_the_first(calls["marked"].to_numpy(), SHOWN_CALLS)].itertuples()
    ]


def _around_the_first(marked: Bools, most: int) -> range:
    """Up to `most` positions, from just before the first that is marked."""
    start = max(min(int(marked.argmax()) - 1, len(marked) - most), 0) if marked.any() else 0
    return range(start, min(start + most, len(marked)))


def cut(text: Any) -> str | None:
    if not isinstance(text, str):
        return None
    return text if len(text) <= SHOWN_CHARACTERS else text[: SHOWN_CHARACTERS - 1] + "…"
