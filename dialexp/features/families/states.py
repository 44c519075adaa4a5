"""The dialogue states that are visited."""

from collections.abc import Iterator

from dialexp.arrays import Ints
from dialexp.features.material import PER_DIALOGUE, Material
from dialexp.features.matrix import Block
from dialexp.features.tokens import count_labels
from dialexp.model.feature import TERM, Feature, Marks
from dialexp.model.notices import Notice, left_out

ORDER = 70
MEASURES = (IN_STATE := Feature("in_state", f"turns in the state {TERM}", PER_DIALOGUE, "turns"),)


def extract(material: Material) -> Iterator[Block | Notice]:
    """How much of a dialogue is spent in each state."""
    if "state" not in material.turns or material.turns["state"].isna().all():
        return
    states = material.turns["state"]

    def mark(state: str, turn_rows: Ints, _: Ints) -> Marks:
        return Marks(turns=(states.iloc[turn_rows] == state).to_numpy())

    counts, general = count_labels(states), [window for window in material.windows if window.scope.state is None]
    for window in general:
        yield material.per_term(IN_STATE._replace(marker=mark), counts, window, "input", "sum")
    rare = states[general[-1].inputs].nunique() - (len(material.windows) - len(general))
    yield from left_out("rare_states", rare, "of the states as too rare for features of their own")
