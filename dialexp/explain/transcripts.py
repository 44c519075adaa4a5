"""The part of a dialogue that shows a feature, with the turns and calls that matter marked."""

from typing import Any

import numpy as np

from dialexp.arrays import Bools, Floats, Ints
from dialexp.model.contrast import Contrast
from dialexp.model.corpus import ROLES
from dialexp.model.feature import Feature
from dialexp.results.statements import ShownCall, ShownTurn, Transcript

Row = dict[str, Any]
SHOWN_TURNS, SHOWN_CALLS, SHOWN_CHARACTERS = 8, 6, 400  # the calls are per turn
TURNS_WITH_CALLS, UNMARKED_RESULT = 3, 100  # an agent's turns are long, and most of that is results


def side_by_side(
    contrast: Contrast, feature: Feature, rows: Ints, values: Floats, outcomes: Floats
) -> list[Transcript]:
    """These dialogues as examples of the feature. One without any mark shows the same turns as the other."""
    examples = list(zip(rows, values, outcomes, strict=True))
    alone = [_transcript(contrast, feature, *example) for example in examples]
    first_marked = next((turn.turn - 1 for shown in alone for turn in shown.turns if turn.marked), 0)
    return [_transcript(contrast, feature, *example, near=first_marked) for example in examples]


def _transcript(
    contrast: Contrast, feature: Feature, row: int, value: float, outcome: float, near: int = 0
) -> Transcript:
    tables = contrast.turns, contrast.calls
    spans = [table["dialogue"].searchsorted([row, row + 1]) for table in tables]
    turns, calls = (table.iloc[start:end].to_dict("records") for table, (start, end) in zip(tables, spans, strict=True))
    marks = feature.marks(*(np.arange(start, end) for start, end in spans))
    of_interest = np.zeros(len(turns), bool) if marks.turns is None else marks.turns.copy()
    calls_of_turn: list[list[Row]] = [[] for _ in turns]
    for call, marked in zip(calls, [False] * len(calls) if marks.calls is None else marks.calls, strict=True):
        calls_of_turn[call["turn"]].append(call | {"marked": marked})
        of_interest[call["turn"]] |= marked
    shown = [
        ShownTurn(
            turn=k + 1,
            user=cut(turns[k].get("text")),
            system=cut(turns[k].get("system_text"), SHOWN_CHARACTERS * (3 if of_interest[k] else 1)),
            tools="\n".join(call["tool"] for call in calls_of_turn[k]) if len(contrast.calls) else None,
            calls=_shown_calls(calls_of_turn[k]),
            marked=of_interest[k],
            value=np.nan if marks.values is None else marks.values[k],
        )
        for k in _around_the_first(of_interest, TURNS_WITH_CALLS if calls else SHOWN_TURNS, near)
    ]
    return Transcript(
        id=contrast.dialogues["id"].iloc[row],
        side=ROLES[contrast.side[row]],
        task=task if isinstance(task := contrast.dialogues["task"].iloc[row], str) else None,
        value=value,
        outcome=outcome,
        turns=shown,
        length=len(turns),
        system_first=contrast.system_first,
        texts={name: cut(text) for name, text in contrast.properties.select_dtypes("str").iloc[row].items()},
    )


def _shown_calls(calls: list[Row]) -> list[ShownCall]:
    shown = (calls[k] for k in _around_the_first(np.array([call["marked"] for call in calls], bool), SHOWN_CALLS))
    return [
        ShownCall(
            step=call["step"] + 1,
            tool=call["tool"],
            arguments=cut(call["arguments"]),
            result=cut(call["result"], SHOWN_CHARACTERS if call["marked"] else UNMARKED_RESULT),
            failed=call["failed"],
            marked=call["marked"],
        )
        for call in shown
    ]


def _around_the_first(marked: Bools, most: int, otherwise: int = 0) -> range:
    """Up to `most` positions, from just before the first that is marked."""
    start = max(min((int(marked.argmax()) if marked.any() else otherwise) - 1, len(marked) - most), 0)
    return range(start, min(start + most, len(marked)))


def cut(text: Any, most: int = SHOWN_CHARACTERS) -> str | None:
    """The text with at most this many characters; None if it is no text."""
    if not isinstance(text, str):
        return None
    return text if len(text) <= most else text[: most - 1] + "…"
