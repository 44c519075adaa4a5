"""Precision, recall and F1 of a set of things: entities, brackets, slots or terms."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from dialexp.arrays import Floats
from dialexp.campaign.measure import Measure
from dialexp.settings import require

KINDS = {
    "f1": "harmonic mean of {0} precision and recall",
    "precision": "share of the {0}s given that are exactly right",
    "recall": "share of the key's {0}s that were found exactly",
}


class Tagged(NamedTuple):
    spans: frozenset[tuple[Any, ...]]  # each begins with its type
    words: tuple[str, ...] = ()  # empty texts where a file has tags only


@dataclass
class SpanMeasure(Measure):
    """A span is right if its type and both its ends are the key's. `type` counts the spans of one type only."""

    kind: str = "f1"
    type: str | None = None
    called: str = "span"

    def __post_init__(self) -> None:
        require(self.kind in KINDS, "A span measure's kind", self.kind, " or ".join(KINDS))

    def title(self) -> str:
        return KINDS[self.kind].format(self.called)

    def statistics(self, key: Tagged, response: Tagged) -> Sequence[float]:
        true, given = ({span for span in tagged.spans if self.type in (None, span[0])} for tagged in (key, response))
        return len(true & given), len(true), len(given)

    def value(self, totals: Floats) -> float:
        right, true, given = totals
        whole = {"f1": (true + given) / 2, "precision": given, "recall": true}[self.kind]
        return float(right / whole) if whole else 0.0 if true or given else np.nan

    def details(self, totals: Floats) -> dict[str, float]:
        return dict(zip(("right", "in_key", "given"), map(int, totals), strict=True))


def types_in(answers: Any) -> Counter[str]:
    """In how many items each type stands."""
    return Counter(kind for answer in answers if answer for kind in {span[0] for span in answer.spans})


def by_type(
    field: str, answers: Sequence[Tagged], measures: dict[str, Measure]
) -> Iterator[tuple[str, str, int, dict[str, Measure]]]:
    """The parts for `ControlTask.by_part`."""
    whole = {name: measure for name, measure in measures.items() if isinstance(measure, SpanMeasure)}
    for kind, items in sorted(types_in(answers).items()):
        yield field, kind, items, {name: replace(measure, type=kind) for name, measure in whole.items()}


def spoilt(answers: Sequence[Tagged], share: float, rng: np.random.Generator, *, drop: bool) -> list[Tagged]:
    """The answers with this share of their spans dropped, or else made wrong."""
    lots = [{span: bool(rng.random() < share) for span in sorted(answer.spans)} for answer in answers]
    return [
        Tagged(frozenset((*span, *["wrong"] * hit) for span, hit in own.items() if not (hit and drop))) for own in lots
    ]
