"""Scores with their intervals, paired tests, and ranks that show ties."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from dialexp.arrays import Bools, Floats, Ints
from dialexp.campaign.measure import Measure
from dialexp.campaign.tasks.judgements import Mean
from dialexp.io import cells
from dialexp.results.campaign import DetailedScore, GroupScore, Score
from dialexp.results.standings import PairedTest
from dialexp.stats.estimates import ScoreEstimate
from dialexp.stats.multiplicity import holm
from dialexp.stats.ranks import rank_ranges

MAX_ITEM_ROWS = 20_000
MAX_EXPONENT = 700  # of e, in a float


@dataclass
class Scoreboard:
    measures: dict[str, Measure]
    statistics: dict[str, dict[str, Floats]]  # by participant and measure: (items, totals)
    groups: Ints | None  # of items that are not independent
    alpha: float
    absent: dict[str, Bools] = field(default_factory=dict)  # by participant, the items of languages it did not enter

    def __post_init__(self) -> None:
        self.estimates = {name: self._estimates(name, slice(None)) for name in self.measures}

    def scores(self) -> list[DetailedScore]:
        """Each participant's score on each measure."""
        return [
            DetailedScore(
                **vars(self._score(name, who, estimate)),
                error=estimate.error,
                details=dict(self.measures[name].details(estimate.statistics.sum(axis=0))),
            )
            for name, estimates in self.estimates.items()
            for who, estimate in estimates.items()
        ]

    def tests(self) -> list[PairedTest]:
        """A test of every pair, with Holm's correction within each measure."""
        rows = []
        for name, estimates in self.estimates.items():
            pairs = list(combinations(sorted(estimates, key=lambda who: self._order(name, who)), 2))
            tested = {who: _on_its_scale(self.measures[name], estimate) for who, estimate in estimates.items()}
            p = np.array([tested[better].against(tested[worse]) for better, worse in pairs])
            p[[self.is_reversed(name, *pair) for pair in pairs]] = 1
            for (better, worse), raw, adjusted in zip(pairs, p, holm(p), strict=True):
                difference = estimates[better].value - estimates[worse].value
                rows.append(
                    PairedTest(
                        measure=name,
                        first=better,
                        second=worse,
                        difference=difference,
                        p=raw,
                        adjusted_p=adjusted,
                        significant=adjusted < self.alpha,
                    )
                )
        return rows

    def is_reversed(self, name: str, better: str, worse: str) -> bool:
        """Whether two that were judged on partly other items are clearly the other way round on those they share."""
        measure, tables = self.measures[name], [self.estimates[name][who].statistics for who in (better, worse)]
        shared = tables[0].any(axis=1) & tables[1].any(axis=1)
        if not isinstance(measure, Mean) or shared.all():
            return False
        one, other = (ScoreEstimate.of(table[shared], measure.value) for table in tables)
        return (one.value - other.value) * (measure.best - measure.worst) < 0 and one.against(other) < self.alpha

    def ranks(self, tests: list[PairedTest]) -> dict[str, dict[str, Sequence[int]]]:
        """The best and the worst place that the significant differences leave open."""
        ranks: dict[str, dict[str, Sequence[int]]] = {}
        for name, estimates in self.estimates.items():
            wins = [(test.first, test.second) for test in tests if test.measure == name and test.significant]
            for who, ends in rank_ranges(sorted(estimates, key=lambda who: self._order(name, who)), wins).items():
                ranks.setdefault(who, {})[name] = ends
        return ranks

    def breakdown(self, name_of_field: str, values: pd.Series) -> list[GroupScore]:
        """The scores on the items with each value of a field."""
        labels = cells.labels(values).fillna("(none)").to_numpy()
        return [
            GroupScore(field=name_of_field, group=label, items=len(rows), **vars(self._score(name, who, estimate)))
            for label, rows in sorted(pd.Series(labels).groupby(labels).indices.items())
            for name in self.measures
            for who, estimate in self._estimates(name, rows).items()
        ]

    def per_item(self, items: list[str]) -> list[dict[str, Any]] | None:
        """Each participant's scores on each item; None if those are too many."""
        if len(items) * len(self.statistics) > MAX_ITEM_ROWS:
            return None
        with np.errstate(divide="ignore", invalid="ignore"):
            return [
                {"participant": who, "item": item}
                | {name: self.measures[name].value(tables[name][k]) for name in self.measures}
                for who, tables in sorted(self.statistics.items())
                for k, item in enumerate(items)
                if who not in self.absent or not self.absent[who][k]
            ]

    def _estimates(self, name: str, rows: Ints | slice) -> dict[str, ScoreEstimate]:
        estimates = {}
        for who, tables in self.statistics.items():
            if who in self.absent and self.absent[who][rows].any():
                continue
            table = tables[name][rows]
            if self.groups is not None:
                table = np.column_stack([np.bincount(self.groups[rows], column) for column in table.T])
            estimates[who] = ScoreEstimate.of(table, self.measures[name].value)
        return {who: estimate for who, estimate in sorted(estimates.items()) if math.isfinite(estimate.value)}

    def _score(self, name: str, who: str, estimate: ScoreEstimate) -> Score:
        measure = self.measures[name]
        if measure.logarithmic:
            ends = _on_its_scale(measure, estimate).interval(self.alpha, None)
            interval = (math.exp(ends[0]), math.exp(min(ends[1], MAX_EXPONENT))) if ends else None
        elif not measure.bounded and estimate.value >= 0 == measure.best < measure.worst:
            interval = estimate.interval_of_rate(self.alpha, measure.worst)
        else:
            interval = estimate.interval(self.alpha, measure.bounds)
        return Score(participant=who, measure=name, value=estimate.value, interval=interval)

    def _order(self, name: str, who: str) -> tuple[float, str]:
        measure = self.measures[name]
        return self.estimates[name][who].value * (measure.worst - measure.best), who


@dataclass
class PartScores:
    """Breakdowns within items, such as by the type of entity. `parts` are those of `ControlTask.by_part`."""

    parts: list[tuple[str, str, int, dict[str, Measure]]]
    keys: list[Any]
    statistics: dict[str, list[dict[str, Floats]]] = field(default_factory=dict)  # by participant and part

    def add(self, who: str, responses: list[Any]) -> None:
        self.statistics[who] = [
            {name: measure.table(self.keys, responses) for name, measure in measures.items()}
            for *_, measures in self.parts
        ]

    def rows(self, groups: Ints | None, alpha: float, absent: dict[str, Bools]) -> list[GroupScore]:
        """Each participant's scores on each part."""
        rows = []
        for place, (name, value, items, measures) in enumerate(self.parts):
            statistics = {who: parts[place] for who, parts in self.statistics.items()}
            board = Scoreboard(measures, statistics, groups, alpha, absent)
            rows += [GroupScore(field=name, group=value, items=items, **vars(row)) for row in board.scores()]
        return rows


def _on_its_scale(measure: Measure, estimate: ScoreEstimate) -> ScoreEstimate:
    if not measure.logarithmic:
        return estimate
    return ScoreEstimate.of(estimate.statistics, lambda totals: math.log(measure.value(totals)))


def beaten_everywhere(tests: list[PairedTest]) -> dict[str, list[str]]:
    """Who is significantly worse than whom on every measure on which the two differ at all."""
    verdicts: dict[frozenset[str], set[tuple[str, str] | None]] = {}
    for test in tests:
        if abs(test.difference) > 1e-12:
            pair = test.first, test.second
            verdicts.setdefault(frozenset(pair), set()).add(pair if test.significant else None)
    beaten: dict[str, list[str]] = {}
    for found in verdicts.values():
        if len(found) == 1 and (verdict := found.pop()):
            beaten.setdefault(verdict[1], []).append(verdict[0])
    return beaten
