"""Segmenting a text or a recording: each document's segments by their lengths, scored by Pk and WindowDiff."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from dialexp.campaign.inputs import parts_of
from dialexp.campaign.measure import Measure
from dialexp.campaign.tasks.notation import NotationTask
from dialexp.settings import require

TITLES = {
    "pk": "share of the windows whose ends are wrongly together or apart",
    "window_diff": "share of the windows with a wrong number of boundaries",
}
LONGEST = 10**7  # units of a document


class Segments(NamedTuple):
    length: int  # in units, such as sentences
    boundaries: frozenset[int]  # each as the number of units before it

    @classmethod
    def of(cls, lengths: Sequence[int]) -> "Segments":
        *boundaries, length = np.cumsum(lengths).tolist()
        return cls(length, frozenset(boundaries))


@dataclass
class WindowError(Measure):
    """The mean over the documents. A window is half the key's mean segment long, unless `window` is set."""

    kind: str = "pk"
    window: int | None = None
    best, worst, bounded = 0.0, 0.5, False  # guessing scores about 0.5

    def __post_init__(self) -> None:
        require(self.kind in TITLES, "A window error's kind", self.kind, " or ".join(TITLES))
        require(self.window is None or self.window >= 1, "A window error's window", self.window, "at least 1")

    def title(self) -> str:
        return TITLES[self.kind]

    def statistics(self, key: Segments, response: Segments | None) -> Sequence[float]:
        window = min(self.window or max(round(key.length / (len(key.boundaries) + 1) / 2), 2), key.length - 1)
        if response is None or not window:
            return (1, 1) if window else (0, 0)
        segment_of = (
            np.searchsorted(sorted(own.boundaries), np.arange(key.length), "right") for own in (key, response)
        )
        true, given = (numbers[window:] - numbers[:-window] for numbers in segment_of)
        return float(np.mean((true > 0) != (given > 0) if self.kind == "pk" else true != given)), 1


@dataclass(kw_only=True)
class Segmentation(NotationTask):
    EMPTY, DAMAGES, ANSWER_NAMES = None, ("dropping boundaries",), ("lengths", "segments", "masses")

    def parse(self, text: str, key: Segments | None) -> Segments:
        parts = parts_of(text.strip()) if text.startswith("[") else text.replace(",", " ").split()
        if (
            not parts
            or not all(part.isdecimal() and part[0] != "0" for part in parts)
            or sum(map(int, parts)) > LONGEST
        ):
            raise ValueError(f"'{text[:30]}' is no list of segments; write each one's length, as in 3 5 2")
        segments = Segments.of(list(map(int, parts)))
        if key and segments.length != key.length:
            raise ValueError(f"its lengths add up to {segments.length}, but its item's to {key.length}")
        return segments

    def trivial(self, known: Sequence[Any], wanted: Sequence[Any], rng: np.random.Generator) -> dict[str, list[Any]]:
        usual = max(round(sum(own.length for own in known) / sum(len(own.boundaries) + 1 for own in known)), 1)
        return {
            "segments of the usual length": [
                Segments(own.length, frozenset(range(usual, own.length, usual))) for own in wanted
            ],
            "no boundary": [Segments(own.length, frozenset()) for own in wanted],
        }

    def damaged(self, answers: Sequence[Any], kind: str, share: float, rng: np.random.Generator) -> list[Any]:
        return [
            Segments(own.length, frozenset(place for place in sorted(own.boundaries) if rng.random() >= share))
            for own in answers
        ]

    def size(self, answer: Any) -> int:
        return 10 + len(answer.boundaries)
