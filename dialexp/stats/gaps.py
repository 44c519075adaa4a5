"""The difference between two systems' means, with groups respected."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import optimize, special, stats

from dialexp.arrays import Floats, Ints, Matrix
from dialexp.stats.slopes import slopes, two_sided

POWER = 0.8
FEW = 5  # expected successes or failures on a side, below which only an exact test is trusted


@dataclass(frozen=True)
class Gap:
    baseline: float
    alternate: float
    difference: float
    interval: tuple[float, float]
    p: float
    test: str
    detectable: float  # the gap that this much data would show with probability POWER
    dialogues_needed: int | None  # to show the observed gap with that probability


def gap(y: Floats, side: Ints, groups: Ints | None, binary: bool, alpha: float) -> Gap:
    """`side` is 0 for the baseline and 1 for the alternate. The interval excludes 0 exactly when p < alpha."""
    sizes = np.bincount(side)
    means = np.array([y[side == 0].mean(), y[side == 1].mean()])
    difference = float(means[1] - means[0]) if np.ptp(means) > 1e-12 * abs(means).max() else 0.0
    variance, freedom, design = _variance(y, side, groups)
    if binary:
        # Half a disagreement each way keeps the variance above 0 when paired systems always agree.
        plain, padding = _variance(y, side, None)[0], 1 / sizes.prod()
        effect = (variance + padding) / (plain + padding)
        freedom = math.inf if groups is None else freedom
    critical = float(special.stdtrit(freedom, 1 - alpha / 2))

    if binary:
        low, high = _score_interval(means, sizes, critical**2 * effect)
        variance, test = effect * _score_variance(means, sizes, 0.0), "score"
    else:
        low = difference - critical * math.sqrt(variance)
        high = difference + critical * math.sqrt(variance)
        test = "welch" if groups is None else "t"
    p = float(two_sided(difference, variance, freedom))
    if binary and groups is not None and (np.bincount(2 * groups + side, minlength=2 * groups.max() + 2) == 1).all():
        p = max(p, sign_test(np.bincount(groups, y * (2 * side - 1))))
        test = "exact_paired"
        design = ""
    elif binary and groups is None and sizes.min() * min(y.mean(), 1 - y.mean()) < FEW:
        successes = np.bincount(side, y).astype(int)
        p = max(p, float(stats.fisher_exact([successes, sizes - successes]).pvalue))
        test = "fisher"
    elif variance <= 1e-20 * difference**2:
        p = max(p, 2.0**-freedom)  # without any spread, only the signs are evidence
    if p >= alpha:
        low, high = min(low, 0.0), max(high, 0.0)

    detectable = (critical + float(special.ndtri(POWER))) * math.sqrt(variance)
    needed = math.ceil(len(y) * (detectable / difference) ** 2) if difference else None
    return Gap(means[0], means[1], difference, (low, high), p, test + design, detectable, needed)


def _variance(y: Floats, side: Ints, groups: Ints | None) -> tuple[float, float, str]:
    fit = slopes(y[:, None], side.astype(float), None, groups)
    assert fit is not None
    if groups is None:
        return float(fit.robust_variance[0]), _welch_freedom(y, side), ""
    variance = float(fit.robust_variance[0])
    freedom = min(fit.freedom, len(np.unique(groups)) - 1)
    shared = np.isin(groups, np.intersect1d(groups[side == 0], groups[side == 1])).mean()
    # Groups within one system can only add noise; a smaller estimate would be luck.
    return (variance if shared > 0.5 else max(variance, _variance(y, side, None)[0])), freedom, "_clustered"


def _welch_freedom(y: Floats, side: Ints) -> float:
    sizes = np.bincount(side)
    parts = np.array([y[side == own].var(ddof=1) for own in (0, 1)]) / sizes
    return float(parts.sum() ** 2 / (parts**2 / (sizes - 1)).sum()) if parts.any() else len(y) - 2.0


def _score_variance(rates: Floats, sizes: Ints, difference: float) -> float:
    """Miettinen and Nurminen's: at the likeliest rates that have this difference."""
    (p0, p1), ratio = rates, sizes[0] / sizes[1]
    a = 1 + ratio
    b = -(1 + ratio + p1 + ratio * p0 + difference * (ratio + 2))
    c = difference**2 + difference * (2 * p1 + ratio + 1) + p1 + ratio * p0
    d = -p1 * difference * (1 + difference)
    second = np.clip(np.sort(np.roots([a, b, c, d]).real)[1], max(0, difference), min(1, 1 + difference))
    likeliest = np.array([second - difference, second])
    return float((likeliest * (1 - likeliest) / sizes).sum() * sizes.sum() / (sizes.sum() - 1))


def _score_interval(rates: Floats, sizes: Ints, limit: float) -> tuple[float, float]:
    observed = float(rates[1] - rates[0])

    def excess(difference: float) -> float:
        return (observed - difference) ** 2 - limit * _score_variance(rates, sizes, difference) - 1e-18

    low, high = (float(optimize.brentq(excess, observed, end)) if end != observed else end for end in (-1.0, 1.0))
    return low, high


def sign_test(differences: Matrix) -> float:
    wins, losses = int((differences > 0).sum()), int((differences < 0).sum())
    return min(1.0, 2 * float(special.bdtr(min(wins, losses), wins + losses, 0.5))) if wins + losses else 1.0
