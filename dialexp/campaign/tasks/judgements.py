"""Targets without a key, whose responses have been judged: people's ratings, and dialogues' outcomes."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from dialexp.campaign.measure import Measure
from dialexp.campaign.tasks.base import Answers, ControlTask, Key
from dialexp.settings import JudgedSettings

Judged = dict[str, tuple[float, float]]  # an item's total and weight, per criterion


@dataclass
class Mean(Measure):
    criterion: str
    worst: float
    best: float
    bounded: bool = True
    called: str | None = None

    def title(self) -> str | None:
        return self.called

    def statistics(self, key: Any, response: Judged | None) -> Sequence[float]:
        return (self.worst * key, key) if response is None else response.get(self.criterion, (0, 0))


@dataclass(kw_only=True)
class JudgedTask(JudgedSettings, ControlTask):
    """The key only lists the items, each with its weight."""

    EMPTY, DAMAGES = None, ("the worst judgement",)
    means: dict[str, Mean] = field(default_factory=dict, init=False)

    def has_key(self) -> bool:
        return True

    def scoring(self) -> dict[str, Measure]:
        return {**self.means, **super().scoring()}

    def unskilled(self, answers: Sequence[Any], rng: np.random.Generator) -> dict[str, list[Any]]:
        """Nobody knows how a system without skill would be judged."""
        return {}

    def completed(self, answers: Answers, key: Key) -> Answers:
        """An item that a participant lacks gets the worst judgement, unless the items were not the same for all."""
        return answers if self.same_items else {item: {} for item in key.answers} | answers

    def damaged(self, answers: Sequence[Any], kind: str, share: float, rng: np.random.Generator) -> list[Any]:
        return self._at(answers, rng.random(len(answers)) >= share)

    def _at(self, answers: Sequence[Any], merits: Any) -> list[Any]:
        """Judgements this far from the worst to the best."""
        return [
            {
                name: (weight * (mean.worst + merit * (mean.best - mean.worst)), weight)
                for name, mean in self.means.items()
            }
            for weight, merit in zip(answers, merits, strict=True)
        ]


def constant_fields(rows: pd.DataFrame, items: pd.Series | pd.Index) -> pd.DataFrame:
    """The columns that are the same in all rows of each item, by item."""
    grouped = rows.groupby(items)
    return grouped.first().loc[:, (grouped.nunique() <= 1).all()]
