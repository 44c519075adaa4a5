"""Tests of whether a mean difference is 0."""

import numpy as np
from scipy import special

from dialexp.arrays import Floats, Ints


def t_test(differences: Floats) -> float:
    """The two-sided p-value. Values that are all equal carry no evidence, and give 1."""
    if len(differences) < 2 or np.ptp(differences) < 1e-12:
        return 1.0
    t = differences.mean() / differences.std(ddof=1) * np.sqrt(len(differences))
    return float(2 * special.stdtr(len(differences) - 1, -abs(t)))


def corrected_t_test(differences: Floats, fold: Ints, groups: Ints) -> float:
    """The two-sided p-value for two selectors' cross-validated merits, given as differences per row.

    The variance is the larger of that between groups and that between folds, times Nadeau and Bengio's
    factor for training sets that overlap.
    """
    if abs(differences.mean()) < 1e-12:
        return 1.0
    centred, folds = differences - differences.mean(), int(fold.max()) + 1
    units = np.unique(groups, return_inverse=True)[1]
    variance = max((np.bincount(parts, centred) ** 2).sum() * (1 + 1 / parts.max()) for parts in (units, fold))
    variance = max(variance, np.max(differences**2)) / len(fold) ** 2 * (1 + folds / (folds - 1))
    return float(2 * special.stdtr(units.max(), -abs(differences.mean()) / np.sqrt(variance)))


def corrected_interval(scores: Floats, folds: int, alpha: float = 0.05) -> tuple[float, float]:
    """Of the mean of the folds' scores, with Nadeau and Bengio's variance for training sets that overlap."""
    error = scores.std(ddof=1) * np.sqrt(1 / len(scores) + 1 / (folds - 1))
    reach = special.stdtrit(len(scores) - 1, 1 - alpha / 2) * error
    return scores.mean() - reach, scores.mean() + reach


def mean_interval(values: Floats, units: Ints, binary: bool, alpha: float) -> tuple[float, float]:
    """Values of one unit may go together, and NaN is missing. For a share it is Wilson's."""
    known = ~np.isnan(values)
    values, units = values[known], np.unique(units[known], return_inverse=True)[1]
    if len(values) < 2 or not (freedom := units.max()):
        return np.nan, np.nan
    mean, critical = values.mean(), special.stdtrit(freedom, 1 - alpha / 2)
    variance = (np.bincount(units, values - mean) ** 2).sum() * (1 + 1 / freedom) / len(values) ** 2
    if not binary:
        return mean - critical * np.sqrt(variance), mean + critical * np.sqrt(variance)
    size = min(mean * (1 - mean) / variance, len(values)) if variance else freedom + 1
    pull = critical**2 / size
    reach = np.sqrt(pull * mean * (1 - mean) + pull**2 / 4)
    return (mean + pull / 2 - reach) / (1 + pull), (mean + pull / 2 + reach) / (1 + pull)
