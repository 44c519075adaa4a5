"""Any other number that a log states for each turn."""

from collections.abc import Iterator

from dialexp.features.families import families
from dialexp.features.material import Material
from dialexp.features.matrix import Block
from dialexp.model.corpus import TIMES
from dialexp.model.feature import Feature

ORDER = 80
MEASURES = ()


def extract(material: Material) -> Iterator[Block]:
    """A feature for each number per turn that no other family knows."""
    measures = [measure for family in families().values() for measure in family.MEASURES]
    known = {measure.family for measure in measures if measure.source != "dialogues" and not measure.has_terms}
    for name in material.turns.select_dtypes("number").columns.difference(["dialogue", *TIMES, *known], sort=False):
        yield from material.per_turn(Feature(name, name, "mean per turn", "turns"), material.stated(name), "reply")
