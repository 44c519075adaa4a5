"""Agreement between raters. Ratings are (items, raters) of category numbers, with -1 where one is missing."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from dialexp.arrays import Floats, Ints

RESAMPLES = 500


class Agreement(NamedTuple):
    value: float | None
    interval: tuple[float, float] | None
    reason: str | None = None  # why there is no value


def distances(places: Floats, power: int) -> Floats:
    """Between categories at these places on a scale: 0 is nominal, 1 linear, 2 quadratic."""
    apart = abs(places[:, None] - places)
    return np.asarray(apart**power * (apart > 0), dtype=float)


def kappa(ratings: Ints, distance: Floats, alpha: float, seed: int) -> Agreement:
    """Cohen's, for two raters, on the items that both rated."""
    patterns, counts = np.unique(ratings[(ratings >= 0).all(axis=1)], axis=0, return_counts=True)

    def coefficient(weights: Floats) -> float:
        first, second = (np.bincount(labels, weights, len(distance)) for labels in patterns.T)
        return _beyond_chance(
            weights @ distance[patterns[:, 0], patterns[:, 1]], first @ distance @ second / weights.sum()
        )

    return _with_interval(coefficient, counts, alpha, seed)


def krippendorff(ratings: Ints, distance: Floats, alpha: float, seed: int) -> Agreement:
    """Krippendorff's alpha, on the items with at least two ratings."""
    patterns, counts = np.unique(np.sort(ratings[(ratings >= 0).sum(axis=1) > 1]), axis=0, return_counts=True)
    rows, columns = np.nonzero(patterns >= 0)
    given = sparse.csr_array((np.ones(len(rows)), (rows, patterns[rows, columns])), (len(patterns), len(distance)))
    within = (given * (given @ distance)).sum(axis=1) / (given.sum(axis=1) - 1)

    def coefficient(weights: Floats) -> float:
        totals = weights @ given
        return _beyond_chance(weights @ within, totals @ distance @ totals / (totals.sum() - 1))

    return _with_interval(coefficient, counts, alpha, seed)


def _beyond_chance(observed: Any, expected: Any) -> float:
    return float(1 - observed / expected) if expected > 0 else math.nan


def _with_interval(coefficient: Callable[[Floats], float], counts: Ints, alpha: float, seed: int) -> Agreement:
    """From resampling the items; none if no resample differs, as in full agreement."""
    if not len(counts):
        return Agreement(None, None, "no item has two ratings")
    value = coefficient(counts.astype(float))
    if math.isnan(value):
        return Agreement(None, None, "all ratings are the same, so chance alone predicts full agreement")
    rng = np.random.default_rng(seed)
    drawn = np.array(
        [coefficient(rng.multinomial(counts.sum(), counts / counts.sum()).astype(float)) for _ in range(RESAMPLES)]
    )
    low, high = np.nanquantile([value, *drawn], [alpha / 2, 1 - alpha / 2])
    return Agreement(value, (low, high) if low < high else None)
