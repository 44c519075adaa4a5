"""Word alignment: links such as `0-0 1?2`, scored by Och and Ney's alignment error rate."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from dialexp.arrays import Floats
from dialexp.campaign.inputs import Checking, parts_of
from dialexp.campaign.measure import Measure
from dialexp.campaign.tasks.base import Answers, Key
from dialexp.campaign.tasks.notation import NotationTask
from dialexp.errors import DialexpError
from dialexp.settings import require

LINK = re.compile(r"(\d+)([-?pP])(\d+)")
TITLES = {
    "aer": "alignment error rate",
    "precision": "share of the links given that are possible",
    "recall": "share of the sure links that were found",
}
MISTAKES: dict[str, Callable[[int, int], tuple[int, int]]] = {
    "counts words from 1 where the key counts from 0": lambda i, j: (i - 1, j - 1),
    "counts words from 0 where the key counts from 1": lambda i, j: (i + 1, j + 1),
    "has the two languages the other way round": lambda i, j: (j, i),
}


class WordLinks(NamedTuple):
    sure: frozenset[tuple[int, int]] = frozenset()
    possible: frozenset[tuple[int, int]] = frozenset()  # the sure ones too; all links of a response


@dataclass
class AlignmentMeasure(Measure):
    kind: str = "aer"

    def __post_init__(self) -> None:
        require(self.kind in TITLES, "An alignment measure's kind", self.kind, " or ".join(TITLES))
        self.best, self.worst = (0.0, 1.0) if self.kind == "aer" else (1.0, 0.0)

    def title(self) -> str:
        return TITLES[self.kind]

    def statistics(self, key: WordLinks, response: WordLinks) -> Sequence[float]:
        given = response.possible
        return len(given & key.sure), len(given & key.possible), len(key.sure), len(given)

    def value(self, totals: Floats) -> float:
        sure, possible, in_key, given = totals
        wrong = given + in_key - sure - possible
        part, whole = {"aer": (wrong, given + in_key), "precision": (possible, given), "recall": (sure, in_key)}[
            self.kind
        ]
        return float(part / whole) if whole else math.nan


@dataclass(kw_only=True)
class WordAlignment(NotationTask):
    EMPTY, DAMAGES, ANSWER_NAMES = WordLinks(), ("wrong links", "dropping links"), ("alignment", "links")

    def parse(self, text: str, key: Any) -> WordLinks:
        links = {}
        for part in parts_of(text.strip()):
            if not (link := LINK.fullmatch(part)):
                raise ValueError(
                    f"'{part[:30]}' is no link; write a sentence's links in one line, 3-4 if sure and 3?4 if possible"
                )
            links[int(link[1]), int(link[3])] = link[2] == "-"
        return WordLinks(frozenset(link for link, is_sure in links.items() if is_sure), frozenset(links))

    def read_response(self, path: Path, key: Key, checking: Checking) -> Answers:
        answers = super().read_response(path, key, checking)
        links = [
            (link, true.possible)
            for item, own in answers.items()
            if (true := key.answers.get(item))
            for link in own.possible
        ]
        right = sum(link in possible for link, possible in links)
        for mistake, mended in MISTAKES.items():
            # Along the diagonal, a shifted link is often right too, so it is the links gained that tell.
            changes = [(mended(*link) in possible) - (link in possible) for link, possible in links]
            if changes.count(1) > 4 * changes.count(-1) + 3 and right + sum(changes) > len(links) / 2:
                raise DialexpError(f"{path} seems to be written in another way: it {mistake}. Convert it.")
        return answers

    def trivial(self, known: Sequence[Any], wanted: Sequence[Any], rng: np.random.Generator) -> dict[str, list[Any]]:
        def diagonal(links: WordLinks) -> WordLinks:
            first, last = np.min([*links.possible] or [(0, 0)], axis=0), np.max([*links.possible] or [(0, 0)], axis=0)
            points = np.linspace(first, last, last[0] - first[0] + 1).round().astype(int)
            return WordLinks(possible=frozenset(map(tuple, points.tolist())))

        return {"linking the words along the diagonal": list(map(diagonal, wanted))}

    def damaged(self, answers: Sequence[Any], kind: str, share: float, rng: np.random.Generator) -> list[Any]:
        lots = [{link: rng.random() < share for link in sorted(answer.sure)} for answer in answers]
        drops = kind == self.DAMAGES[1]
        return [
            WordLinks(
                possible=frozenset((i, -1 - j if hit else j) for (i, j), hit in own.items() if not (hit and drops))
            )
            for own in lots
        ]

    def size(self, answer: Any) -> int:
        return 1 + len(answer.possible)
