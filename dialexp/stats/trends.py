"""A slow slide that goes on to the end of a daily series, where that fits better than steps do."""

from typing import NamedTuple

import numpy as np

from dialexp.arrays import Floats, Ints
from dialexp.stats.changes import TREND, Break, Series, tail_share, widening

SHORTEST = 14  # days
MOST_STARTS = 100  # that are tried
STEP_PRICE = 7  # what a step's day and size must lower the sum of squares by, in units of the noise
TREND_PRICE = 3  # the same for a trend, whose start can fit less noise than a step's day can


class Trend(NamedTuple):
    """From the day `start` on, the level moves by `slope` a day."""

    start: int
    slope: float
    error: float  # of the whole movement, from its start to the last day
    p: float


def find_trend(series: Series, steps: list[Break], alpha: float, seed: int) -> Trend | None:
    """The trend that takes the place of the `steps` after its start, if there is one."""
    days, real = len(series.values), series.values[None]
    starts = np.arange(0, days - SHORTEST + 1, days // MOST_STARTS + 1)
    edges = [step.day for step in steps]
    fits = []
    for count in range(len(edges) + 1):
        if len(own := starts[np.searchsorted(edges, starts, "right") == count]):
            fits.append((count, own, _Fit(series, real, edges[:count], own)))
    if not fits:
        return None
    noise = min(float(fit.noise[0]) for *_, fit in fits)
    count, own, fit = min(fits, key=lambda entry: entry[2].squares[0] + STEP_PRICE * entry[0] * noise)
    of_steps = series.weights @ series.residuals(real, edges)[0] ** 2
    if fit.squares[0] + TREND_PRICE * noise >= of_steps + STEP_PRICE * (len(edges) - count) * noise:
        return None
    noise = max(float(fit.noise[0]), series.least_noise)
    by_chance = _Fit(series, series.simulated(TREND, float(fit.resemblance[0]), seed), edges[:count], own)
    p = tail_share(np.sort(by_chance.gain / by_chance.noise), fit.gain[0] / noise) / TREND.share
    p = min([p, *(step.p for step in steps[count:])])
    start = int(own[fit.best[0]])
    error = np.sqrt(noise / fit.spread[0]) * (days - 1 - start)
    return Trend(start, float(fit.slope[0]), float(error), p) if p <= alpha else None


class _Fit:
    """For each of many series, the best straight line from any of the `starts` on, beside steps at the `edges`."""

    def __init__(self, series: Series, values: Floats, edges: list[int], starts: Ints) -> None:
        days = np.arange(len(series.values))
        lines = series.residuals(np.maximum(days - starts[:, None], 0.0), edges)
        residuals, spreads = series.residuals(values, edges), lines**2 @ series.weights
        products = residuals @ (lines * series.weights).T
        self.best = (products**2 / spreads).argmax(axis=1)
        self.spread = spreads[self.best]
        self.slope = products[np.arange(len(values)), self.best] / self.spread
        self.gain = self.slope**2 * self.spread
        rest = residuals - self.slope[:, None] * lines[self.best]
        self.squares = rest**2 @ series.weights
        variance, self.resemblance = series.noise(rest, len(edges) + 2)
        self.noise = variance * widening(self.resemblance, SHORTEST)
