"""How many columns at once go with one target, such as the system or an outcome."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse, special

from dialexp.arrays import Floats, Ints, Matrix, numbered


@dataclass(frozen=True)
class Slopes:
    """Of each column on the target, within strata. For a target of 0 and 1, a slope is a difference of means."""

    estimate: Floats
    correlation: Floats
    shuffled_variance: Floats  # the textbook's: if the target were shuffled within each stratum
    robust_variance: Floats  # from the groups' own residuals, with Bell and McCaffrey's correction
    flipped_variance: Floats  # if each group's sum had a random sign
    freedom: float  # Satterthwaite's degrees of freedom for the last two

    def p_values(self, *, paired: bool = False) -> Floats:
        """The more cautious of two tests, since each fails where the other holds.

        The textbook's is fooled by groups, outliers and a rare word that meets rare failures; the robust
        one by a rare word that never meets one. Paired sides have a sound test that keeps their power.
        """
        robust = two_sided(self.estimate, self.robust_variance, self.freedom)
        textbook = two_sided(self.estimate, self.flipped_variance if paired else self.shuffled_variance, np.inf)
        return np.where(self.correlation == 0, 1.0, np.maximum(robust, textbook))


def two_sided(estimate: Matrix, variance: Matrix, freedom: float) -> Floats:
    with np.errstate(divide="ignore", invalid="ignore"):
        t = np.nan_to_num(abs(estimate) / np.sqrt(variance))
    return np.asarray(2 * special.stdtr(freedom, -t))


def slopes(X: Matrix, target: Floats, strata: Ints | None, groups: Ints | None) -> Slopes | None:
    """X is (rows, columns), dense or sparse, without gaps. None if the target does not vary within a stratum."""
    rows = len(target)
    strata = np.zeros(rows, int) if strata is None else np.unique(strata, return_inverse=True)[1]
    groups = numbered(groups, rows)
    sizes = np.bincount(strata)
    centred = target - (np.bincount(strata, target) / sizes)[strata]
    if rows < 4 or centred @ centred <= 1e-20 * (target @ target):
        return None
    weight = centred / (centred @ centred)
    X = X if sparse.issparse(X) else X - X.mean(axis=0)  # against cancellation below
    members = np.eye(len(sizes))[strata]
    means = (members.T @ X) / sizes[:, None]
    estimate = weight @ X
    raw = members.T @ (X * X)
    squares = raw - sizes[:, None] * means**2
    squares = np.where(squares > 1e-10 * raw, squares, 0)
    spread = np.sqrt(squares.sum(axis=0))

    # Residuals understate the noise of a group that pulls the fit towards itself.
    cells = 2 * groups + (centred > 0)
    leverage = np.minimum(np.bincount(cells, 1 / sizes[strata] + weight * centred)[cells], 1 - 1e-6)
    fitted = np.column_stack([members, centred])
    coefficients = np.vstack([means, estimate])
    # A group's weight in the variance, if half of the noise is shared within it.
    share = np.bincount(groups, weight**2) + np.bincount(groups, weight) ** 2
    pull = np.bincount(groups, leverage) / np.bincount(groups)
    return Slopes(
        estimate=estimate,
        correlation=np.divide(estimate * np.linalg.norm(centred), spread, out=np.zeros_like(spread), where=spread > 0),
        shuffled_variance=(np.bincount(strata, weight**2) / np.maximum(sizes - 1, 1)) @ squares,
        robust_variance=_group_squares(X, fitted, coefficients, weight / np.sqrt(1 - leverage), groups),
        flipped_variance=_group_squares(X, members, means, weight, groups),
        freedom=max(float(share.sum() ** 2 / (share**2 / (1 - pull)).sum()), 0.5),
    )


def _group_squares(X: Matrix, fitted: Floats, coefficients: Floats, weight: Floats, groups: Ints) -> Floats:
    """Σ over groups of (Σ weight · (X - fitted @ coefficients))², without making X dense."""
    summing = sparse.csr_array((weight, (groups, np.arange(len(weight)))))
    sums, fit = summing @ X, summing @ fitted
    rest = (coefficients * (fit.T @ fit @ coefficients - 2 * (fit.T @ sums))).sum(axis=0)
    return np.asarray(np.maximum((sums * sums).sum(axis=0) + rest, 0))
