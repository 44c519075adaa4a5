"""Runs that stop before the agent has finished, as they do after an abort, an overflow or a time-out."""

from collections.abc import Iterator

import numpy as np

from dialexp.arrays import Bools
from dialexp.features.behaviour import anywhere, behaviour, of_dialogues
from dialexp.features.material import Material
from dialexp.features.matrix import Block
from dialexp.model.feature import Stage

ORDER = 0
MEASURES = ()
NO_OUTPUT = behaviour("no_output", "with neither a reply nor a call", Stage.MESSAGE, source="turns", fault="no_output")
OPEN_CALL = behaviour("ends_on_call", "that end on a call without a result", Stage.MESSAGE, fixed=True)


def extract(material: Material) -> Iterator[Block]:
    """The runs without any output, and those whose last step is a call that got no result."""
    if not material.shows_behaviour:
        return
    turns, calls = material.turns, material.calls
    if "system_text" not in turns:
        return
    replied = material.count(turns, turns["system_text"].notna().to_numpy()) > 0
    if _on_both_sides(material, replied):
        yield of_dialogues(material, NO_OUTPUT, ~replied & (material.count(calls, np.ones(len(calls), bool)) == 0))
    if len(calls) and _on_both_sides(material, material.count(calls, calls["answered"].to_numpy()) > 0):
        its_turn = material.contrast.turn_of_call
        is_last = (
            ~calls["dialogue"].duplicated(keep="last") & ~turns["dialogue"].duplicated(keep="last").to_numpy()[its_turn]
        )
        said_after = turns["system_text"].str.len().fillna(0).to_numpy()[its_turn] > calls["said_before"] + 1
        yield anywhere(material, OPEN_CALL, is_last & ~said_after & ~calls["answered"])


def _on_both_sides(material: Material, logged: Bools) -> bool:
    """Whether each side logs such data at all. Without it, none of its runs can be said to lack it."""
    return len(set(material.contrast.side[logged])) == 2
