"""How many columns at once go with one target, such as the system or an outcome."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse, special

from dialexp.arrays import Floats, Ints, Matrix, numbered
from dialexp.stats.dependence import same_mix_weights

FEW_ROWS = 8
ROUNDING = 1e-9  # a smaller correlation is what floating point leaves of none
ASSUMED_RESEMBLANCE, MAX_RESEMBLANCE = 0.7, 0.85  # the correlation of a day's level with that of the day before
DAYS_SHARE = 0.1  # of a yes-or-no variance that is the day's, at most: a standard deviation of 15 points


@dataclass(frozen=True)
class Slopes:
    """Of each column on the target, within strata. For a target of 0 and 1, a slope is a difference of means."""

    estimate: Floats
    correlation: Floats
    textbook_variance: Floats  # if the target were shuffled within each stratum, or each pair's sign were flipped
    robust_variance: Floats  # from the groups' own residuals, with Bell and McCaffrey's correction
    freedom: Matrix  # Satterthwaite's degrees of freedom for the latter: one number, or one per column

    def p_values(self) -> Floats:
        """The more cautious of two tests, since each fails where the other holds.

        The textbook's is fooled by groups, outliers and a rare word that meets rare failures; the robust
        one by a rare word that never meets one.
        """
        robust = two_sided(self.estimate, self.robust_variance, self.freedom)
        return np.maximum(robust, two_sided(self.estimate, self.textbook_variance, np.inf))

    def margins(self, alpha: float) -> Floats:
        """Half the width of the intervals that agree with `p_values`."""
        robust = special.stdtrit(self.freedom, 1 - alpha / 2) * np.sqrt(self.robust_variance)
        return np.asarray(np.maximum(robust, special.ndtri(1 - alpha / 2) * np.sqrt(self.textbook_variance)))


def two_sided(estimate: Matrix, variance: Matrix, freedom: Matrix) -> Floats:
    """The two-sided p-value of a t-test."""
    with np.errstate(divide="ignore", invalid="ignore"):
        t = np.nan_to_num(abs(estimate) / np.sqrt(variance))
    return np.asarray(2 * special.stdtr(freedom, -t))


def slopes(
    X: Matrix, target: Floats, strata: Ints | None, groups: Ints | None, *, paired: bool = False, serial: bool = False
) -> Slopes | None:
    """X is (rows, columns), dense or sparse, without gaps. None if the target does not vary within a stratum.

    `paired` groups are balanced in the target, and have a sound test that keeps their power.
    `serial` groups follow one another in time, and each may resemble the one before.
    """
    rows = len(target)
    strata = np.zeros(rows, int) if strata is None else numbered(strata, rows)
    groups, sizes = numbered(groups, rows), np.bincount(strata)
    centred = target - (np.bincount(strata, target) / sizes)[strata]
    if rows < 4 or centred @ centred <= 1e-20 * (target @ target):
        return None
    weight = centred / (centred @ centred)
    yes_or_no = serial and np.isclose(_squared(X).sum(axis=0), X.sum(axis=0))
    X = X if sparse.issparse(X) else X - X.mean(axis=0)  # against cancellation below
    members = _summing(np.ones(rows), strata).T
    squared = _squared(X)
    means = _times(members.T, X) / sizes[:, None]
    raw = _times(members.T, squared)
    squares = raw - sizes[:, None] * means**2
    squares = np.where(squares > 1e-10 * raw, squares, 0)
    estimate, correlation = _beyond_rounding(weight @ X, np.linalg.norm(centred), np.sqrt(squares.sum(axis=0)))

    # Residuals understate the noise of a group that pulls the fit towards itself.
    cells = 2 * groups + (centred > 0)
    leverage = np.minimum(np.bincount(cells, 1 / sizes[strata] + weight * centred)[cells], 1 - 1e-6)
    fitted = sparse.hstack([members, sparse.csr_array(centred[:, None])], format="csr")
    residuals = X, fitted, np.vstack([means, estimate]), _summing(weight / np.sqrt(1 - leverage), groups)
    # A group's weight in the variance, if half of the noise is shared within it.
    share = np.bincount(groups, weight**2) + np.bincount(groups, weight) ** 2
    pull = np.bincount(groups, leverage) / np.bincount(groups)
    shuffled = (np.bincount(strata, weight**2) / np.maximum(sizes - 1, 1)) @ squares
    fit = Slopes(
        estimate=estimate,
        correlation=correlation,
        textbook_variance=_group_squares(X, members, means, _summing(weight, groups), squared) if paired else shuffled,
        robust_variance=_group_squares(*residuals, squared),
        freedom=max(float(share.sum() ** 2 / (share**2 / (1 - pull)).sum()), 0.5),
    )
    if not serial:
        return fit
    # A few yes-or-no answers a day are mostly luck, so such days cannot resemble each other much.
    shared = DAYS_SHARE * rows / (groups.max() + 1)
    most = np.where(yes_or_no, min(shared / (shared + 1 - DAYS_SHARE), MAX_RESEMBLANCE), MAX_RESEMBLANCE)
    return _with_resemblance(fit, _group_sums(*residuals), most)


def paired_slopes(X: Matrix, side: Ints, tasks: Ints) -> Slopes | None:
    """Each column's difference between the sides, task by task. A task that only one side has counts for nothing."""
    weight = same_mix_weights(side, tasks)
    shares = np.bincount(tasks, np.maximum(weight, 0))  # of each task in the estimate
    if (count := np.count_nonzero(shares)) < 2:
        return None
    X = X if sparse.issparse(X) else X - X.mean(axis=0)
    parts = _summing(weight, tasks) @ X
    spread = np.sqrt(np.maximum((X * X).sum(axis=0) - X.sum(axis=0) ** 2 / len(side), 0))
    estimate, correlation = _beyond_rounding(parts.sum(axis=0), 1 / np.linalg.norm(weight), spread)
    flipped = np.asarray((parts * parts).sum(axis=0))
    around_estimate = flipped - 2 * estimate * (shares @ parts) + estimate**2 * (shares @ shares)
    freedom = max(1 / (shares @ shares) - 1, 0.5)
    return Slopes(estimate, correlation, flipped, np.maximum(around_estimate, 0) * count / (count - 1), freedom)


def _beyond_rounding(estimate: Floats, target_norm: Matrix, spread: Floats) -> tuple[Floats, Floats]:
    """The estimates and their correlations. Noise over a variance of zero would otherwise make a p-value."""
    correlation = np.divide(estimate * target_norm, spread, out=np.zeros_like(spread), where=spread > 0)
    real = abs(correlation) > ROUNDING
    return np.where(real, estimate, 0), np.where(real, correlation, 0)


def _with_resemblance(fit: Slopes, sums: Floats, most: Floats) -> Slopes:
    """For an autoregression of the first order in the groups' `sums` of residuals, which is (groups, columns).

    Residuals from two means understate the resemblance, by about (2 + 5ρ) / groups. A few weeks measure it
    poorly, and days that resemble each other also seem to differ less than they do. So the more they differ beyond
    chance, the nearer to `ASSUMED_RESEMBLANCE` it is taken to be at least.
    """
    count = len(sums)
    observed = (sums[1:] * sums[:-1]).sum(axis=0) / np.maximum((sums * sums).sum(axis=0), 1e-300)
    beyond_chance = np.maximum(1 - fit.textbook_variance / np.maximum(fit.robust_variance, 1e-300), 0)
    corrected = (count * observed + 2) / max(count - 5, 1)
    resemblance = np.clip(corrected, ASSUMED_RESEMBLANCE * np.sqrt(beyond_chance), most)
    inflation = (1 + resemblance) / (1 - resemblance)
    return replace(fit, robust_variance=fit.robust_variance * inflation, freedom=np.maximum(fit.freedom / inflation, 2))


def _summing(weight: Floats, groups: Ints) -> Matrix:
    """(groups, rows): adds up each group's weighted rows."""
    return sparse.csr_array((weight, (groups, np.arange(len(weight)))))


def _dense(values: Matrix) -> Floats:
    return np.asarray(values.toarray() if sparse.issparse(values) else values)


def _squared(X: Matrix) -> Matrix:
    return X.power(2) if sparse.issparse(X) else X * X


def _times(left: Matrix, X: Matrix) -> Floats:
    """left @ X, dense. With few rows on the left, X is read once and not rearranged."""
    return _dense(left.toarray() @ X if sparse.issparse(X) and left.shape[0] <= FEW_ROWS else left @ X)


def _group_sums(X: Matrix, fitted: Matrix, coefficients: Floats, summing: Matrix) -> Floats:
    """Each group's weighted sum of the residuals X - fitted @ coefficients."""
    return np.asarray(_dense(summing @ X) - (summing @ fitted) @ coefficients)


def _group_squares(X: Matrix, fitted: Matrix, coefficients: Floats, summing: Matrix, squared: Matrix) -> Floats:
    """The sum of the squares of `_group_sums`, without making X dense. `squared` has the squares of X."""
    fit = summing @ fitted
    if summing.shape[0] == summing.shape[1]:  # each row is a group
        squares, products = summing.sum(axis=0) ** 2 @ squared, _times(fit.T @ summing, X)
    else:
        sums = summing @ X
        squares, products = _squared(sums).sum(axis=0), _dense(fit.T @ sums)
    rest = (coefficients * ((fit.T @ fit) @ coefficients - 2 * products)).sum(axis=0)
    return np.asarray(np.maximum(squares + rest, 0))
