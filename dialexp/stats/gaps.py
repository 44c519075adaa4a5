"""The difference between two systems' means, with groups respected."""

import math
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import scipy
from scipy import special

from dialexp.arrays import Floats, Ints, Matrix, numbered
from dialexp.stats.cautious import shift_fits
from dialexp.stats.dependence import StudyDesign, same_mix_weights
from dialexp.stats.slopes import Slopes, slopes, two_sided

POWER = 0.8
SKEWED = 1  # the skewness from which an outcome has a tail
FEW = 5  # expected successes or failures on a side, below which only an exact test is trusted


@dataclass(frozen=True)
class GapTest:
    baseline: float
    alternate: float
    difference: float
    interval: tuple[float, float]
    p: float
    test: str
    detectable: float | None  # the gap that this much data would show with probability POWER, if any
    dialogues_needed: int | None  # to show the observed gap with that probability


def gap(y: Floats, side: Ints, design: StudyDesign, binary: bool, alpha: float) -> GapTest:
    """`side` is 0 for the baseline and 1 for the alternate. The interval excludes 0 exactly when p < alpha."""
    estimate, *others = shift_fits(y[:, None], side, design)
    weights = design.weights(side)
    if estimate is None or np.allclose(weights, same_mix_weights(side, None)):
        by_task = design if design.tasks is None else replace(design, clusters=design.tasks, crossed=True)
        found = _of_plain_means(y, side, by_task, binary, alpha)
    else:
        levels = [float(abs(weights[side == number]) @ y[side == number]) for number in (0, 1)]
        difference = float(estimate.estimate[0])
        found = GapTest(levels[0], levels[1], difference, (difference, difference), 0.0, "", 0.0, 0)
        found = _widened(found, estimate, "t_same_mix", len(y), alpha)
    names = ["t_clustered"] * design.has_other_clusters + ["t_by_day"] * (design.days is not None)
    if design.has_too_few_days(side):
        interval = min(found.interval[0], 0.0), max(found.interval[1], 0.0)
        return replace(found, interval=interval, p=1.0, test="too_few_days", detectable=None, dialogues_needed=None)
    for name, fit in zip(names, others, strict=True):
        found = _widened(found, fit, name, len(y), alpha) if fit else found
    return replace(found, interval=(max(found.interval[0], -1), min(found.interval[1], 1))) if binary else found


def _widened(found: GapTest, fit: Slopes, test: str, dialogues: int, alpha: float) -> GapTest:
    """The more cautious of a result and another fit's test of the same difference."""
    fit = replace(fit, estimate=np.array([found.difference]))
    p, margin = float(fit.p_values()[0]), float(fit.margins(alpha)[0])
    reach = margin * (1 + float(special.ndtri(POWER) / special.ndtri(1 - alpha / 2)))
    needed = math.ceil(dialogues * (reach / found.difference) ** 2) if found.difference else None
    return replace(
        found,
        interval=(min(found.interval[0], found.difference - margin), max(found.interval[1], found.difference + margin)),
        p=max(found.p, p),
        test=test if p > found.p or not found.test else found.test,
        detectable=None if found.detectable is None else max(found.detectable, reach) or None,
        dialogues_needed=None
        if found.dialogues_needed is None or needed is None
        else max(found.dialogues_needed, needed),
    )


def _of_plain_means(y: Floats, side: Ints, design: StudyDesign, binary: bool, alpha: float) -> GapTest:
    sizes, means = np.bincount(side), np.array([y[side == 0].mean(), y[side == 1].mean()])
    difference = float(means[1] - means[0]) if np.ptp(means) > 1e-12 * abs(y).max() else 0.0
    plain, groups = float(_fit(y, side, None).robust_variance[0]), design.clusters
    if groups is None:
        variance, freedom, suffix = plain, _welch_freedom(y, side), ""
    else:
        (variance, freedom), suffix = _clustered(y, side, design, plain), "_clustered"
    if binary:
        # Half a disagreement each way keeps the variance above 0 when paired systems always agree.
        effect = (variance + 1 / sizes.prod()) / (plain + 1 / sizes.prod())
        errors, test = np.sqrt([effect * _score_variance(means, sizes, 0.0)] * 2), "score"
        freedom = math.inf if groups is None else freedom
    else:
        errors, test = np.sqrt(variance * _unseen_tail(y, side, plain)), "welch" if groups is None else "t"
    error = float(errors[int(difference < 0)])  # towards 0
    p, usual = float(two_sided(difference, error**2, freedom)), float(special.stdtrit(freedom, 1 - alpha / 2))
    exact, test = _exact_test(y, side, groups, binary) or (0.0, test + suffix)
    if not binary and error <= 1e-10 * abs(difference):
        exact = max(exact, 2.0**-freedom)  # without any spread, only the signs are evidence
    critical = usual
    if p < alpha <= exact and error > 0:  # the interval follows the test that decides
        critical *= abs(difference) / error / max(float(special.stdtrit(freedom, 1 - exact / 2)), 0.5)
    p = max(p, exact)

    if binary:
        low, high = _score_interval(means, sizes, critical**2 * effect)
    else:
        low, high = difference - critical * errors[0], difference + critical * errors[1]
    if p >= alpha:
        low, high = min(low, 0.0), max(high, 0.0)
    reach = (usual + float(special.ndtri(POWER))) * float(errors.max())
    if reach <= abs(difference) and p >= alpha:  # too few groups for any gap
        return GapTest(means[0], means[1], difference, (low, high), p, test, None, None)
    needed = math.ceil(len(y) * (reach / difference) ** 2) if difference else None
    detectable = _detectable_share(float(y.mean()), sizes, effect, usual) if binary else reach
    return GapTest(means[0], means[1], difference, (low, high), p, test, detectable, needed)


def _unseen_tail(y: Floats, side: Ints, plain: float) -> Floats:
    """Factors for the variance below and above the gap.

    A small side seldom holds a skewed outcome's tail. Its mean may then lie further that way than its own spread says.
    """
    sizes, factors = np.bincount(side), np.ones(2)
    large = y[side == sizes.argmax()]
    centred = large - large.mean()
    if plain and abs((centred**3).mean()) > SKEWED * centred.std() ** 3:
        pooled = sum((sizes[number] - 1) * y[side == number].var(ddof=1) for number in (0, 1)) / (len(y) - 2)
        upwards = ((centred**3).mean() > 0) == (sizes.argmax() == 0)
        factors[int(upwards)] = max(pooled * (1 / sizes).sum() / plain, 1)
    return factors


def _exact_test(y: Floats, side: Ints, groups: Ints | None, binary: bool) -> tuple[float, str] | None:
    """A floor for the p-value, and the test's name, where the approximate test is not to be trusted alone."""
    sizes = np.bincount(side)
    if binary and groups is None and sizes.min() * min(y.mean(), 1 - y.mean()) < FEW:
        successes = np.bincount(side, y).astype(int)
        return float(scipy.stats.fisher_exact([successes, sizes - successes]).pvalue), "fisher"
    if groups is None or np.bincount(groups, 2 * side - 1).any():
        return None
    differences = np.bincount(groups, y * (2 * side - 1))
    if binary:
        return sign_flip_test(differences), "exact_paired"
    return min(2.0 ** (1 - int((abs(differences) > 1e-12 * abs(y).max()).sum())), 1.0), "t_clustered"


def _detectable_share(rate: float, sizes: Ints, effect: float, critical: float) -> float | None:
    """For a move of the alternate towards 50%, where the variance is larger and a gap harder to show."""
    rate, power = max(rate, 1 - rate), float(special.ndtri(POWER))

    def excess(loss: float) -> float:
        rates = np.array([rate, rate - loss])
        null, true = _score_variance(rates, sizes, 0.0), (rates * (1 - rates) / sizes).sum()
        return loss - math.sqrt(effect) * (critical * math.sqrt(null) + power * math.sqrt(true))

    return _root(excess, 0, rate) if excess(0) < 0 < excess(rate) else None


def _fit(y: Floats, side: Ints, groups: Ints | None) -> Slopes:
    fit = slopes(y[:, None], side.astype(float), None, groups)
    assert fit is not None
    return fit


def _clustered(y: Floats, side: Ints, design: StudyDesign, plain: float) -> tuple[float, float]:
    """The variance and its degrees of freedom."""
    fit = _fit(y, side, design.clusters)
    variance = float(fit.robust_variance[0])
    if not design.crossed:
        variance = max(variance, plain)  # such groups can only add noise; a smaller estimate would be luck
    return variance, min(fit.freedom, int(numbered(design.clusters, len(y)).max()))


def _welch_freedom(y: Floats, side: Ints) -> float:
    if not any(np.ptp(y[side == number]) for number in (0, 1)):
        return len(y) - 2.0
    with warnings.catch_warnings(action="ignore"):  # of one side without any spread
        return float(scipy.stats.ttest_ind(y[side == 0], y[side == 1], equal_var=False).df)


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

    low, high = (_root(excess, observed, end) if end != observed else end for end in (-1.0, 1.0))
    return low, high


def _root(function: Callable[[float], float], below: float, above: float) -> float:
    """By bisection, between where it is below 0 and where above. Importing SciPy's would delay the answer more."""
    for _ in range(42):
        middle = (below + above) / 2
        below, above = (middle, above) if function(middle) < 0 else (below, middle)
    return float(below + above) / 2


def sign_flip_test(differences: Matrix) -> float:
    """The exact two-sided p-value of a sum of whole numbers with random signs; for ±1, the sign test."""
    sizes, counts = np.unique(abs(differences[differences != 0]).astype(int), return_counts=True)
    lesser = int(min(differences[differences > 0].sum(), -differences[differences < 0].sum()))
    if len(sizes) == 1:
        return min(1.0, 2 * float(special.bdtr(lesser // sizes[0], counts[0], 0.5)))
    chances = np.ones(1)  # of each sum of the positive ones
    for size, count in zip(sizes, counts, strict=True):
        of_this_size = np.zeros(size * count + 1)
        of_this_size[::size] = scipy.stats.binom.pmf(np.arange(count + 1), count, 0.5)
        chances = np.convolve(chances, of_this_size)
    return min(1.0, 2 * float(chances[: lesser + 1].sum()))
