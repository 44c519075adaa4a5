"""Speaker verification and topic detection: a score for each trial, and its misses and false alarms."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from dialexp.arrays import Floats
from dialexp.campaign.inputs import Checking, ItemTable, cells_of, is_table, lines_of
from dialexp.campaign.measure import Measure
from dialexp.campaign.tasks.base import Answers, Key
from dialexp.campaign.tasks.notation import NotationTask, Written
from dialexp.errors import DialexpError
from dialexp.io import cells
from dialexp.io.names import first_of
from dialexp.settings import require

DECISIONS = dict.fromkeys(("target", "tgt", "yes", "true"), 1.0)
DECISIONS |= dict.fromkeys(("nontarget", "non-target", "imp", "impostor", "no", "false"), 0.0)
TRIAL_NAMES = ("modelid", "segmentid", "side")


class _AtThreshold(Measure):
    """A trial counts as missed, a target, falsely accepted and a non-target. One that is left out is an error."""

    best = 0.0

    def accepted(self, misses: Floats, alarms: Floats, scores: Floats) -> Floats:
        """How far each of the distinct `scores` is accepted. The rates are those if the lowest 0, 1, ... are not."""
        raise NotImplementedError

    def table(self, keys: Sequence[Any], responses: Sequence[Any]) -> Floats:
        is_target, scores = np.array(keys, float) > 0, np.array(responses, float)
        given = ~np.isnan(scores)
        distinct, place = np.unique(scores[given], return_inverse=True)
        targets, others = (
            np.cumsum([0, *np.bincount(place, own[given], len(distinct))]) for own in (is_target, ~is_target)
        )
        misses = (targets + (is_target & ~given).sum()) / max(is_target.sum(), 1)
        accepted = (~is_target).astype(float)
        accepted[given] = self.accepted(misses, 1 - others / max((~is_target).sum(), 1), distinct)[place]
        return np.column_stack([is_target * (1 - accepted), is_target, ~is_target * accepted, ~is_target])

    def details(self, totals: Floats) -> dict[str, float]:
        return dict(zip(("misses", "targets", "false_alarms", "non_targets"), totals.tolist(), strict=True))


class EqualErrorRate(_AtThreshold):
    """Where the two rates cross, on a straight line between two thresholds."""

    worst, bounded = 0.5, False

    def title(self) -> str:
        return "equal error rate"

    def accepted(self, misses: Floats, alarms: Floats, scores: Floats) -> Floats:
        excess = misses - alarms
        return np.clip(excess[1:] / np.diff(excess), 0, 1)

    def value(self, totals: Floats) -> float:
        return float(totals[0] / totals[1] + totals[2] / totals[3]) / 2 if totals[1] and totals[3] else math.nan


@dataclass
class DetectionCost(_AtThreshold):
    """NIST's, over that of the better constant decision. Scores above `threshold` are accepted; None takes the best."""

    prior: float = 0.01
    miss: float = 1.0
    false_alarm: float = 1.0
    threshold: float | None = None
    worst, bounded = 1.0, False

    def __post_init__(self) -> None:
        require(0 < self.prior < 1, "A detection cost's prior", self.prior, "between 0 and 1")
        require(min(self.miss, self.false_alarm) > 0, "Each cost", min(self.miss, self.false_alarm), "above 0")

    def title(self) -> str:
        return f"{'minimum' if self.threshold is None else 'actual'} normalised detection cost"

    def signature(self, keys: Sequence[Any]) -> str:
        return f"prior:{self.prior:g}|miss:{self.miss:g}|false_alarm:{self.false_alarm:g}"

    def accepted(self, misses: Floats, alarms: Floats, scores: Floats) -> Floats:
        if self.threshold is not None:
            return (scores > self.threshold).astype(float)
        return (np.arange(len(scores)) >= np.argmin(self._cost(misses, alarms))).astype(float)

    def value(self, totals: Floats) -> float:
        return float(self._cost(totals[0] / totals[1], totals[2] / totals[3])) if totals[1] and totals[3] else math.nan

    def _cost(self, misses: Any, alarms: Any) -> Any:
        weights = self.miss * self.prior, self.false_alarm * (1 - self.prior)
        return (weights[0] * misses + weights[1] * alarms) / min(weights)


@dataclass(kw_only=True)
class Detection(NotationTask):
    """An item is a trial. Its key is 1 for a target, and else 0."""

    EMPTY, DAMAGES, LISTS_ITEMS = None, ("wrong decisions",), False
    ANSWER_NAMES = ("label", "target", "targettype", "score", "llr", "decision")

    def table(self, path: Path, checking: Checking) -> ItemTable:
        """NIST's tables name a trial in several columns."""
        table = cells_of(path, checking, [self.id or "id", *self.ANSWER_NAMES])
        parts = [name for usual in TRIAL_NAMES if (name := first_of([usual], table.values))]
        if len(parts) > 1 and not first_of([self.id or "id"], table.values):
            first, *others = (cells.text(table.values[name], blanks=False) for name in parts)
            table = replace(table, values=table.values.assign(id=first.str.cat(others, " ")))
        return ItemTable.of(path, table, checking, self.id)

    def read_inputs(self, path: Path, checking: Checking) -> Key:
        if is_table(path):
            return super().read_inputs(path, checking)
        rows = [line.split() for _, line in lines_of(path, checking)]
        if any(len(words) > 2 and (_is_decision(words[0]) or _is_decision(words[-1])) for words in rows[:1]):
            raise DialexpError(f"task.items has the answers in {path}, and participants get its lines. Remove them.")
        trials = {" ".join(words).lower(): " ".join(words) for words in rows}
        return Key(dict.fromkeys(trials), pd.DataFrame(index=list(trials)), spellings=trials)

    def read_response(self, path: Path, key: Key, checking: Checking) -> Answers:
        answers = super().read_response(path, key, checking)
        are_chances = all(0 <= score <= 1 for score in answers.values()) and not {*answers.values()} <= {0, 1}
        for name, measure in self.scoring().items():
            if are_chances and isinstance(measure, DetectionCost) and measure.threshold == 0:
                raise DialexpError(
                    f"The scores in {path} seem to be probabilities, and {name} accepts all above 0. "
                    f"Write yes or no, or log odds; or set task.measures.{name}.threshold=0.5."
                )
        return answers

    def lines(self, path: Path, checking: Checking, key: Key) -> Written:
        """Two names and a value, which Kaldi writes last and VoxCeleb first."""
        rows = [(place, line.split()) for place, line in lines_of(path, checking)]
        is_first = (
            not all(_value(words[-1]) is not None for _, words in rows[:100]) and _value(rows[0][1][0]) is not None
        )
        for place, words in rows:
            if len(words) < 2:
                checking.broken(place, "it names no trial; write the model, the test and then the value")
            if len(words) > 3 and not is_first and words[-2].lower() in DECISIONS:
                checking.broken(place, "it has both a decision and a score; keep one")
            yield (place, " ".join(words[1:]), words[0]) if is_first else (place, " ".join(words[:-1]), words[-1])

    def parse(self, text: str, key: Any) -> float:
        if (value := _value(text)) is None:
            raise ValueError(f"'{text[:30]}' is neither a number nor target, nontarget, yes or no")
        return value

    def read_key(self, path: Path, checking: Checking) -> Key:
        key = super().read_key(path, checking)
        checking.conclude()
        if {*key.answers.values()} not in ({0, 1}, {-1, 1}):
            raise DialexpError(f"{path} must mark each trial as target or nontarget (or 1 or 0), and have both.")
        return key

    def trivial(self, known: Sequence[Any], wanted: Sequence[Any], rng: np.random.Generator) -> dict[str, list[Any]]:
        return {"rejecting every trial": [-1.0] * len(wanted)}

    def damaged(self, answers: Sequence[Any], kind: str, share: float, rng: np.random.Generator) -> list[Any]:
        is_accepted = (np.array(answers) > 0) != (rng.random(len(answers)) < share)
        return list(np.where(is_accepted, math.inf, -math.inf).tolist())


def _is_decision(word: str) -> bool:
    return _value(word) in (-1, 0, 1)


def _value(text: str) -> float | None:
    try:
        value = DECISIONS[word] if (word := text.strip().lower()) in DECISIONS else float(word)
    except ValueError:
        return None
    return None if math.isnan(value) else value
