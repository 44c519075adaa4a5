"""A gap split among features: each one's shift times its slope in a joint linear model (Oaxaca-Blinder)."""

from typing import NamedTuple

import numpy as np
from scipy import special

from dialexp.arrays import Floats, Ints, numbered
from dialexp.stats.slopes import slopes

DRAWS = 4000


class Split(NamedTuple):
    contributions: Floats
    intervals: Floats  # (findings, 2)
    unexplained: float
    unexplained_interval: Floats


def within_sides(X: Floats, side: Ints) -> Floats:
    """Columns less their own side's mean; 0 where a value is missing."""
    means = np.array([np.nanmean(X[side == number], axis=0) for number in (0, 1)])
    return np.asarray(np.nan_to_num(X - means[side]))


def direction(column: Floats, side: Ints) -> Floats:
    """A column within the systems, as a vector of length 1."""
    centred = within_sides(column[:, None], side)[:, 0]
    return np.asarray(centred / (np.linalg.norm(centred) or 1))


def split_gap(X: Floats, owners: Ints, y: Floats, side: Ints, groups: Ints | None, alpha: float, seed: int) -> Split:
    """X is (rows, features), with NaN where missing; a feature contributes only through the rows that have it.

    `owners` numbers the finding that each feature counts for. Both sides weigh the same in the slopes: where
    those differ, as they do for any share near 100%, the larger side's alone would misjudge the way between them.
    """
    groups = numbered(groups, len(y))
    X = (X - np.nanmean(X, axis=0)) / np.nanstd(X, axis=0)
    within, outcome, filled = within_sides(X, side), within_sides(y[:, None], side)[:, 0], np.nan_to_num(X)
    contrast = (2 * side - 1) / np.bincount(side)[side]
    root = np.sqrt(abs(contrast))[:, None]
    solver = np.linalg.pinv(root * within).T * root  # (rows, features)
    slope, shift = outcome @ solver, contrast @ filled

    # Each group's influence on the estimates. Residuals are those that leaving a row out would give.
    leverage = np.minimum((within * solver).sum(axis=1) + abs(contrast), 0.99)
    on_slope = _by_group(solver * ((outcome - within @ slope) / (1 - leverage))[:, None], groups)
    on_shift = _by_group(contrast[:, None] * within_sides(filled, side), groups)
    on_gap = _by_group((contrast * outcome)[:, None], groups)[:, 0]
    fit = slopes(y[:, None], side.astype(float), None, groups)
    assert fit is not None
    stretch = special.stdtrit(fit.freedom, 1 - alpha / 2) / special.ndtri(1 - alpha / 2) * np.sqrt(1 + 2 / fit.freedom)

    # A product of two estimates is skewed, so its interval comes from drawing both.
    intervals = []
    for fitted in (owners == number for number in range(owners.max() + 1)):
        spread = np.linalg.qr(np.hstack([on_slope[:, fitted], on_shift[:, fitted]]), mode="r")
        noise = np.random.default_rng(seed).normal(size=(DRAWS // 2, len(spread)))
        drawn = np.concatenate([slope[fitted], shift[fitted]]) + stretch * np.vstack([noise, -noise]) @ spread
        intervals.append(np.quantile(np.multiply(*np.hsplit(drawn, 2)).sum(axis=1), [alpha / 2, 1 - alpha / 2]))
    rest = float(contrast @ y - slope @ shift)
    margin = stretch * special.ndtri(1 - alpha / 2) * np.linalg.norm(on_gap - on_slope @ shift - on_shift @ slope)
    return Split(
        np.asarray(np.bincount(owners, slope * shift), float),
        np.array(intervals),
        rest,
        rest + margin * np.array([-1, 1]),
    )


def _by_group(values: Floats, groups: Ints) -> Floats:
    return np.column_stack([np.bincount(groups, column) for column in values.T])
