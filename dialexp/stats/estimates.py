"""Intervals and paired tests for any smooth function of totals, such as an error rate or an F-measure.

Each unit's influence on the score comes from the function's slope (the delta method), so nothing is resampled.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import special

from dialexp.arrays import Floats
from dialexp.stats.gaps import sign_flip_test
from dialexp.stats.slopes import two_sided


@dataclass(frozen=True)
class ScoreEstimate:
    value: float  # NaN where the function is not defined
    statistics: Floats  # (independent units, totals)
    influence: Floats
    units: int  # those that add anything

    @classmethod
    def of(cls, statistics: Floats, function: Callable[[Floats], float]) -> "ScoreEstimate":
        totals, slope = statistics.sum(axis=0), np.zeros(statistics.shape[1])
        with np.errstate(divide="ignore", invalid="ignore"):
            value = float(function(totals))
            for j, step in enumerate(np.diag(1e-6 * abs(statistics).sum(axis=0))):
                if step[j] and math.isfinite(value):
                    slope[j] = (function(totals + step) - function(totals - step)) / (2 * step[j])
        influence, used = statistics @ slope, statistics.any(axis=1)
        influence[used] -= influence[used].mean() if used.any() else 0
        noise = 1e-7 * (abs(statistics) @ abs(slope)).max(initial=0)  # of the numerical slope
        return cls(value, statistics, np.where(abs(influence) > noise, influence, 0), int(used.sum()))

    @property
    def error(self) -> float:
        return (
            math.sqrt(self.influence @ self.influence * self.units / (self.units - 1)) if self.units > 1 else math.nan
        )

    def interval(self, alpha: float, bounds: tuple[float, float] | None) -> tuple[float, float] | None:
        """Within `bounds`, Wilson's at the effective sample size: it keeps a width even at a perfect score."""
        if self.units < 2 or not math.isfinite(self.value):
            return None
        t = float(special.stdtrit(self.units - 1, 1 - alpha / 2))
        if bounds is None or not bounds[0] <= self.value <= bounds[1]:
            return self.value - t * self.error, self.value + t * self.error
        low, width = bounds[0], bounds[1] - bounds[0]
        share, variance = (self.value - low) / width, (self.error / width) ** 2
        pull = t**2 * (variance / (share * (1 - share)) if variance and 0 < share < 1 else 1 / self.units)
        middle = share + pull / 2
        half = math.sqrt(pull * share * (1 - share) + pull**2 / 4)
        ends = [low + width * (middle + sign * half) / (1 + pull) for sign in (-1, 1)]
        return min(ends[0], self.value), max(ends[1], self.value)

    def interval_of_rate(self, alpha: float, worst: float) -> tuple[float, float] | None:
        """For a floor of 0 and no ceiling, as of an error rate: the score interval of a variance that grows with it.

        Without any error seen, a unit that has one is taken to score `worst`.
        """
        if self.units < 2:
            return None
        growth = self.error**2 / self.value if self.value > 0 else worst / self.units
        pull = float(special.stdtrit(self.units - 1, 1 - alpha / 2)) ** 2 * growth / 2
        half = math.sqrt(pull * (2 * self.value + pull))
        return max(self.value + pull - half, 0.0), self.value + pull + half

    def against(self, other: "ScoreEstimate") -> float:
        """The two-sided p-value of a paired t-test, never below what the signs of the differences could show."""
        difference, units = self.value - other.value, min(self.units, other.units)
        if units < 2 or not abs(difference) > 1e-12:
            return 1.0
        influence = self.influence - other.influence
        changes = self.statistics - other.statistics
        p = float(two_sided(difference, influence @ influence * units / (units - 1), units - 1))
        changes = changes[changes.any(axis=1)]
        if units >= len(changes) and (abs(changes[:, 0]) == 1).all() and not changes[:, 1:].any():
            return max(p, sign_flip_test(changes[:, 0]))
        return min(max(p, 2.0 ** (1 - min(len(changes), units))), 1.0)
