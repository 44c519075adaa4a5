"""Moments at which the level of a daily series changed.

A change is a window of days whose mean stands out of its stretch: a step if it runs to the stretch's end, else an
incident. Its score is set against the best scores in simulated series without a change, whose days resemble each other
as the real ones do. Libraries for change points give no such p-value, and their search is the easy part.
"""

from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import signal, special

from dialexp.arrays import Floats, Ints

SHORTEST_STEP = 4  # days on either side; anything shorter is searched for as an incident
SHORTEST_INCIDENT = 3  # days; anything shorter is a spike
SIMULATIONS, TAIL = 1000, 20  # beyond the best TAIL of them, a p-value is extrapolated
# A short log says little of how days resemble each other, so the estimate leans on a usual value, worth so many days.
USUAL_RESEMBLANCE, USUAL_DAYS, MOST_RESEMBLANCE = 0.2, 20, 0.9
CAUTION = 2.5  # standard errors of the resemblance, by which the simulated days have more of it
# Changes that are not found yet look like noise and hide each other, so the search goes on past a few doubtful ones.
LOOK_AHEAD, CLEAR = 3, 0.02  # such a later change needs this share of the error rate
SECOND_EDGE = 9  # the squared score that an incident must gain over a step
MOST_CHANGES = 30
POWER = 0.8


class Kind(NamedTuple):
    share: float  # of the error rate
    freedom: int  # of the t-distribution of its simulated noise. Real logs have odd days, so a spike must be extreme


STEP, TREND, INCIDENT, SPIKE = Kind(0.6, 30), Kind(0.1, 30), Kind(0.2, 20), Kind(0.1, 7)


class Stretch(NamedTuple):
    """The days from `start` up to `end`. A step has no end."""

    start: int
    end: int | None = None

    @property
    def edges(self) -> list[int]:
        return [self.start] if self.end is None else [self.start, self.end]


class Break(NamedTuple):
    day: int  # the first one after it
    interval: tuple[int, int]
    p: float
    error: float  # of the difference between the levels on either side


class Found(NamedTuple):
    changes: list[Break]
    resemblance: float  # the correlation of a day with the one before
    detectable: float  # a step in the middle that would be found with probability POWER


@dataclass(frozen=True)
class Series:
    """`weights` are in inverse proportion to the days' variances. `least_noise` is what sampling alone gives."""

    values: Floats
    weights: Floats
    least_noise: float = 0.0
    fitted: int = 0  # parameters that were already estimated from it

    def stretches(self, edges: list[int]) -> list[tuple[int, int]]:
        return list(pairwise(sorted({0, *edges, len(self.values)})))

    def residuals(self, values: Floats, edges: list[int]) -> Floats:
        """(series, days), less each stretch's mean."""
        starts = [start for start, _ in self.stretches(edges)]
        means = np.add.reduceat(values * self.weights, starts, axis=1) / np.add.reduceat(self.weights, starts)
        return np.asarray(values - np.repeat(means, np.diff([*starts, len(self.weights)]), axis=1))

    def noise(self, residuals: Floats, levels: int) -> tuple[Floats, Floats]:
        """For each series, the variance of a day of weight 1, and the resemblance."""
        days, scaled = len(self.weights), residuals * np.sqrt(self.weights)
        squares = (scaled**2).sum(axis=1) + 1e-18 * (1 + self.weights @ self.values**2)
        plain = (scaled[:, 1:] * scaled[:, :-1]).sum(axis=1) / squares
        unbiased = plain + (2 * levels - 1) * (1 + 2 * plain.clip(0)) / days
        leaning = (days * unbiased + USUAL_DAYS * USUAL_RESEMBLANCE) / (days + USUAL_DAYS)
        return squares / max(days - levels - self.fitted, 1), leaning.clip(0, MOST_RESEMBLANCE)

    def simulated(self, kind: Kind, resemblance: float, seed: int) -> Floats:
        """(SIMULATIONS, days): series without any change.

        A change takes up part of the days' resemblance, so they get more of it than was measured beside one.
        """
        days = len(self.weights)
        cautious = min(resemblance + CAUTION * np.sqrt((1 - resemblance**2) / days), MOST_RESEMBLANCE)
        return np.asarray(
            signal.lfilter([1], [1, -cautious], _shocks(kind, days + 20, seed))[:, -days:] / np.sqrt(self.weights)
        )


@lru_cache(maxsize=4)
def _shocks(kind: Kind, days: int, seed: int) -> Floats:
    return np.random.default_rng([seed, kind.freedom]).standard_t(kind.freedom, (SIMULATIONS, days))


def tail_share(by_chance: Floats, score: float) -> float:
    """The share of the sorted simulated scores that reach this one. Beyond the best few, it is extrapolated."""
    if score <= (far := by_chance[-TAIL - 1]):
        return float((by_chance >= score).mean())
    return float(TAIL / SIMULATIONS * (score / far) ** (-1 / np.log(by_chance[-TAIL:] / far).mean()))


def find_changes(series: Series, alpha: float, seed: int) -> Found:
    """The days on which the series' level changes, with a chance of `alpha` for any false one."""
    search = _Search(series, alpha, seed)
    windows: list[Stretch] = []
    accepted = 0
    while len(windows) - accepted <= LOOK_AHEAD and len(windows) < MOST_CHANGES:
        if (window := search.best(_edges(windows))) is None:
            break
        p = search.p_value(window, _edges(windows))
        windows = search.moved([*windows, window])
        if p <= alpha * (1 if accepted == len(windows) - 1 else CLEAR):
            accepted = len(windows)
    del windows[accepted:]
    # Each must also stand out beside all the others, and the more so the more there are.
    while True:
        windows = search.moved(windows)
        p_values = [search.p_value(window, _edges(windows[:k] + windows[k + 1 :])) for k, window in enumerate(windows)]
        if max(p_values, default=0) * len(windows) <= alpha:
            return search.found(windows, p_values)
        del windows[int(np.argmax(p_values))]


def _edges(windows: list[Stretch]) -> list[int]:
    return sorted({edge for window in windows for edge in window.edges})


def widening(resemblance: Floats | float, days: Ints | int) -> Floats:
    """The factor by which resemblance raises the variance of a mean over so many days."""
    rho = np.asarray(resemblance)
    return np.asarray((1 + rho) / (1 - rho) - 2 * rho * (1 - rho**days) / (days * (1 - rho) ** 2))


@dataclass
class _Search:
    series: Series
    alpha: float
    seed: int

    def __post_init__(self) -> None:
        self.days, self.real = len(self.series.values), self.series.values[None]
        self.mass = np.concatenate([[0], self.series.weights.cumsum()])

    def _windows(self, edges: list[int], kind: Kind) -> Ints:
        """(4, windows): each one's start and end, and those of its stretch."""
        found = [np.empty((4, 0), int)]
        for first, last in self.series.stretches(edges):
            if kind == STEP:
                starts = np.arange(first + SHORTEST_STEP, last - SHORTEST_STEP + 1)
                found.append(np.stack(np.broadcast_arrays(starts, last, first, last)))
                continue
            # Longer incidents are tried at fewer lengths and places; their edges are moved afterwards.
            for length in np.unique(np.round(1.4 ** np.arange(30)).astype(int)):
                if length <= 0.7 * (last - first) and (length < SHORTEST_INCIDENT) == (kind == SPIKE):
                    starts = np.arange(last - length, first - 1, -(1 + length // 6))
                    found.append(np.stack(np.broadcast_arrays(starts, starts + length, first, last)))
        return np.concatenate(found, axis=1)

    def _gains(self, values: Floats, edges: list[int], windows: Ints) -> Floats:
        """(series, windows): by how much a level of its own lowers the sum of squares."""
        start, end, first, last = windows
        sums = np.pad((self.series.residuals(values, edges) * self.series.weights).cumsum(axis=1), ((0, 0), (1, 0)))
        inside = self.mass[end] - self.mass[start]
        spread = inside * (1 - inside / (self.mass[last] - self.mass[first]))
        return np.asarray((sums[:, end] - sums[:, start]) ** 2 / spread)

    def _scores(self, values: Floats, edges: list[int], windows: Ints, floor: float = 0.0) -> tuple[Floats, Ints]:
        """For each series, the squared score of its best window, and which that is."""
        start, end, first, last = windows
        shorter = np.minimum(end - start, last - first - (end - start))
        gains = self._gains(values, edges, windows)
        best = (gains / widening(USUAL_RESEMBLANCE, shorter)).argmax(axis=1)
        residuals, day = self.series.residuals(values, edges), np.arange(self.days)
        inside = (day >= start[best, None]) & (day < end[best, None])
        for part in (inside, (day >= first[best, None]) & (day < last[best, None]) & ~inside):
            weights = part * self.series.weights
            residuals -= part * ((weights * residuals).sum(axis=1) / weights.sum(axis=1))[:, None]
        variance, resemblance = self.series.noise(residuals, len(edges) + 2)
        noise = np.maximum(variance * widening(resemblance, shorter[best]), floor)
        return gains[np.arange(len(best)), best] / noise, best

    def _by_chance(self, edges: list[int], resemblance: float, kind: Kind) -> Floats:
        """The best scores without a change, in rising order."""
        noise = self.series.simulated(kind, resemblance, self.seed)
        return np.sort(self._scores(noise, edges, self._windows(edges, kind))[0])

    def _noise(self, edges: list[int]) -> tuple[float, float]:
        variance, resemblance = self.series.noise(self.series.residuals(self.real, edges), len(edges) + 1)
        return max(float(variance[0]), self.series.least_noise), float(resemblance[0])

    def best(self, edges: list[int]) -> Stretch | None:
        found = []
        short_ones = np.concatenate([self._windows(edges, kind) for kind in (INCIDENT, SPIKE)], axis=1)
        for windows in (self._windows(edges, STEP), short_ones):
            if windows.size:
                best = self._scores(self.real, edges, windows)[1]
                start, end, first, last = windows[:, best[0]].tolist()
                inner = [edge for edge in (start, end) if edge not in (first, last)]
                gain = self._gains(self.real, edges, windows[:, best])[0, 0]
                found.append((gain, Stretch(*inner)))
        if len(found) < 2:
            return found[0][1] if found else None
        (step_gain, step), (incident_gain, incident) = found
        variance, resemblance = self._noise(sorted({*edges, *incident.edges}))
        is_better = incident_gain - step_gain > SECOND_EDGE * variance * widening(resemblance, SHORTEST_STEP)
        return incident if is_better else step

    def p_value(self, window: Stretch, others: list[int]) -> float:
        """It allows for the search, and for there being several kinds of change."""
        if set(window.edges) <= set(others):
            return 1.0
        # An incident that a later change fell into is tested by its part up to that one.
        edge = next(edge for edge in window.edges if edge not in others)
        first, last = next((first, last) for first, last in self.series.stretches(others) if first < edge < last)
        end = min(window.end or last, last) if edge == window.start else last
        length = min(edge - first, last - edge) if end == last else end - edge
        kind = STEP if end == last and length >= SHORTEST_STEP else INCIDENT if length >= SHORTEST_INCIDENT else SPIKE
        if not self._windows(others, kind).size:
            kind = SPIKE
        own = np.array([[edge], [end], [first], [last]])
        score = self._scores(self.real, others, own, self.series.least_noise)[0][0]
        by_chance = self._by_chance(others, self._noise(sorted({*others, *window.edges}))[1], kind)
        return min(tail_share(by_chance, score) / kind.share, 1)

    def _profile(self, edge: int, edges: list[int]) -> tuple[Ints, Floats]:
        """The days to which an edge could move between its neighbours, and its gain at each."""
        others = [other for other in edges if other != edge]
        first, last = next((first, last) for first, last in self.series.stretches(others) if first < edge < last)
        days = np.arange(first + 1, last)
        return days, self._gains(self.real, others, np.stack(np.broadcast_arrays(days, last, first, last)))[0]

    def moved(self, windows: list[Stretch]) -> list[Stretch]:
        """With each edge where it fits best."""
        for edge in _edges(windows):
            days, gains = self._profile(edge, _edges(windows))
            better = int(days[gains.argmax()])
            windows = [Stretch(*(better if own == edge else own for own in window.edges)) for window in windows]
        return windows

    def found(self, windows: list[Stretch], p_values: list[float]) -> Found:
        edges, changes = _edges(windows), []
        variance, resemblance = self._noise(edges)

        def error(first: int, edge: int, last: int) -> float:
            parts = (
                widening(resemblance, b - a) / (self.mass[b] - self.mass[a]) for a, b in ((first, edge), (edge, last))
            )
            return float(np.sqrt(variance * sum(parts)))

        # Siegmund's bound for the likelihood of a change's place.
        reach = -2 * np.log(1 - np.sqrt(1 - self.alpha)) * variance * widening(resemblance, 2 * SHORTEST_STEP)
        for (first, edge), (_, last) in pairwise(self.series.stretches(edges)):
            days, gains = self._profile(edge, edges)
            likely = days[gains >= gains[days == edge] - reach]
            p = min(p for window, p in zip(windows, p_values, strict=True) if edge in window.edges)
            changes.append(Break(edge, (int(likely[0]), int(likely[-1])), p, error(first, edge, last)))
        needed = np.quantile(self._by_chance([], resemblance, STEP), 1 - STEP.share * self.alpha)
        return Found(
            changes, resemblance, (np.sqrt(needed) + special.ndtri(POWER)) * error(0, self.days // 2, self.days)
        )
