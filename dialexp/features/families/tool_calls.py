"""How often tools are called, and how often a call fails, repeats another or is malformed."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from dialexp.arrays import Ints
from dialexp.features.material import PER_DIALOGUE, PER_TURN, Material
from dialexp.features.matrix import Block, Column
from dialexp.features.tokens import count_labels
from dialexp.model.contrast import Contrast
from dialexp.model.feature import TERM, Feature, Marks

ORDER = 50
PER_SCOPE = (
    Feature("tool_calls", "tool calls", PER_TURN, "calls", topic="calls"),
    Feature("tool_errors", "tool calls that fail", PER_TURN, "calls"),
    Feature("repeated_calls", "tool calls that repeat an earlier one exactly", PER_TURN, "calls"),
    Feature("malformed_arguments", "tool calls with malformed arguments", PER_TURN, "calls"),
)
TOOL = Feature("tool", f"calls of the tool {TERM}", PER_DIALOGUE, "calls", tier="specific", topic="tool")
MEASURES = (*PER_SCOPE, TOOL)


def extract(material: Material) -> Iterator[Block]:
    """The counts of tool calls, in all and per tool, in each scope."""
    calls, flags = material.calls, material.call_flags
    for feature in PER_SCOPE:
        if (stated := material.stated(feature.family)) is not None:
            yield from material.per_turn(feature._replace(source="turns"), stated, "reply")
        elif flags[feature.family].notna().any():
            yield from _rates(material, feature, flags[feature.family])
    if len(calls):

        def mark(tool: str, _: Ints, call_rows: Ints) -> Marks:
            return Marks(calls=(calls["tool"].iloc[call_rows] == tool).to_numpy())

        tools = count_labels(calls["tool"])
        for window in material.windows:
            yield material.per_term(TOOL._replace(marker=mark), tools, window, "calls", "sum")


def _per_turn(contrast: Contrast, flags: pd.Series) -> pd.Series:
    """A turn's count is missing if the log does not tell for one of its calls."""
    return pd.Series(np.bincount(contrast.turn_of_call, flags, len(contrast.turns)))


def _rates(material: Material, feature: Feature, flags: pd.Series) -> Iterator[Block]:
    def mark(_: str, __: Ints, call_rows: Ints) -> Marks:
        return Marks(calls=flags.to_numpy()[call_rows] > 0)

    for window in material.windows:
        counts = _per_turn(material.contrast, flags.where(window.calls, 0))
        known = window.inputs & counts.notna().to_numpy()
        turns = material.count(material.turns, known)
        totals = material.membership(material.turns, known) @ counts.fillna(0).to_numpy()
        yield Column(window.applied(feature._replace(marker=mark), "calls"), totals / np.where(turns, turns, np.nan))
