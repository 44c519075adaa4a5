"""How a run ends. After an abort, an overflow or a limit, it stops before the agent has finished."""

from collections.abc import Iterator

import numpy as np

from dialexp.arrays import Bools, Ints
from dialexp.features.behaviour import anywhere, behaviour, by_term, of_dialogues
from dialexp.features.material import Material
from dialexp.features.matrix import Block
from dialexp.model.feature import TERM, Stage

ORDER = 0
MEASURES = ()
NO_OUTPUT = behaviour(
    "no_output",
    "that stop with neither a reply nor a call, as after a crash or an overflow,",
    Stage.MESSAGE,
    source="turns",
    fault="no_output",
)
OPEN_CALL = behaviour(
    "ends_on_call", "that are aborted at a call, which never gets a result,", Stage.MESSAGE, fixed=True
)
NO_LAST_REPLY = behaviour("no_last_reply", "that end after a call, without a reply", Stage.ACTION, fixed=True)
LAST_TOOL = behaviour("ends_on", f"whose last call is {TERM}", Stage.SYMPTOM, "specific", topic="tool")
SMALLEST_LIMIT = 3  # steps
LOWER_LIMIT = 0.75  # of the other side's largest number of steps


def extract(material: Material) -> Iterator[Block]:
    """The runs without any output, those that end on a call, and those that reach a limit on their steps."""
    if not material.shows_behaviour:
        return
    turns, calls = material.turns, material.calls
    made = np.bincount(calls["dialogue"], minlength=len(material.contrast))
    is_last = ~calls["dialogue"].duplicated(keep="last")
    yield by_term(material, LAST_TOOL, calls["tool"][is_last])
    steps = made if len(calls) else np.bincount(turns["dialogue"], minlength=len(made))
    if "system_text" not in turns:
        yield from _at_the_limit(material, steps, made > 0)
        return
    replied = material.count(turns, turns["system_text"].notna().to_numpy()) > 0
    its_turn = material.contrast.turn_of_call
    said_after = turns["system_text"].str.len().fillna(0).to_numpy()[its_turn] > calls["said_before"] + 1
    ends_the_run = is_last & ~turns["dialogue"].duplicated(keep="last").to_numpy()[its_turn] & ~said_after
    yield from _at_the_limit(material, steps, material.count(calls, ends_the_run.to_numpy()) > 0)
    if material.on_both_sides(replied | (made > 0)):
        yield of_dialogues(material, NO_OUTPUT, ~replied & (made == 0))
    if material.on_both_sides(calls["dialogue"][calls["answered"]].to_numpy()):
        yield anywhere(material, OPEN_CALL, ends_the_run & ~calls["answered"])
        if material.on_both_sides(replied):
            yield anywhere(material, NO_LAST_REPLY, ends_the_run & calls["answered"])


def _at_the_limit(material: Material, steps: Ints, ends_on_a_call: Bools) -> Iterator[Block]:
    """A side's largest number of steps is a limit if several runs have it, and more than have one step fewer."""
    side = material.contrast.side
    most = np.array([steps[side == number].max() for number in np.unique(side)])
    at_most, just_below = (np.bincount(side, steps == most[side] - less) for less in (0, 1))
    is_limit = (most >= SMALLEST_LIMIT) & (at_most >= material.settings.min_dialogues) & (at_most > 2 * just_below)
    is_limit &= at_most < np.bincount(side, steps > 0)
    if is_limit.any():
        numbers = " or ".join(map(str, dict.fromkeys(most[is_limit].tolist())))
        # Under much the same limit, reaching it follows from something else.
        stage = Stage.MESSAGE if is_limit[most.argmin()] and most.min() <= LOWER_LIMIT * most.max() else Stage.SYMPTOM
        feature = behaviour("step_limit", f"that stop at a limit of {numbers} steps", stage)
        # Beside many that get no last word, a run that does get one has just finished in time.
        reached = is_limit[side] & (steps == most[side])
        yield of_dialogues(material, feature, reached & (ends_on_a_call | (ends_on_a_call[reached].mean() < 1 / 3)))
