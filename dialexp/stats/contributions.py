"""A gap split among features: each one's shift times its slope in a joint linear model (Oaxaca-Blinder)."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import special

from dialexp.arrays import Floats, Ints, numbered
from dialexp.stats.dependence import StudyDesign, same_mix_weights
from dialexp.stats.slopes import slopes

DRAWS = 4000


class Split(NamedTuple):
    contributions: Floats
    intervals: Floats  # (findings, 2)
    unexplained: float
    unexplained_interval: Floats

    def within(self, bounds: Floats) -> "Split":
        """With no part larger than its bound. What is cut off is unexplained."""
        parts = np.clip(self.contributions, -bounds, bounds)
        cut = (self.contributions - parts).sum()
        intervals = np.clip(self.intervals, -bounds[:, None], bounds[:, None])
        return Split(parts, intervals, self.unexplained + cut, self.unexplained_interval + cut)


def within(X: Floats, cells: Ints) -> Floats:
    """Columns less the mean of their own cell, such as their side; 0 where a value is missing."""
    seen = ~np.isnan(X)
    means = _by_group(np.where(seen, X, 0), cells) / np.maximum(_by_group(seen * 1.0, cells), 1)
    return np.asarray(np.nan_to_num(X - means[cells]))


def direction(column: Floats, cells: Ints) -> Floats:
    """A column within the cells, as a vector of length 1."""
    centred = within(column[:, None], cells)[:, 0]
    return np.asarray(centred / (np.linalg.norm(centred) or 1))


def after_the_earlier(X: Floats, stages: Ints, cells: Ints) -> Floats:
    """Each column less what those of earlier stages account for, which then get the credit for that part."""
    filled, centred, rest = np.nan_to_num(X - np.nanmean(X, axis=0)), within(X, cells), X.copy()
    for stage in np.unique(stages)[1:]:
        earlier, these = stages < stage, stages == stage
        rest[:, these] -= filled[:, earlier] @ np.linalg.lstsq(centred[:, earlier], centred[:, these])[0]
    return rest


def split_gap(X: Floats, owners: Ints, y: Floats, side: Ints, design: StudyDesign, alpha: float, seed: int) -> Split:
    """X is (rows, features), with NaN where missing; a feature contributes only through the rows that have it.

    `owners` numbers the finding that each feature counts for. Both sides weigh the same in the slopes: where
    those differ, as they do for any share near 100%, the larger side's alone would misjudge the way between them.
    """
    groups, cells = numbered(design.clusters if design.days is None else design.days, len(y)), design.cells(side)
    X = (X - np.nanmean(X, axis=0)) / np.nanstd(X, axis=0)
    contrast, of_gap = design.weights(side), replace(design, strata=None).weights(side)
    X = X * np.where(contrast @ np.nan_to_num(X) < 0, -1, 1)  # so that swapping the sides only mirrors the draws below
    centred, outcome, filled = within(X, cells), within(y[:, None], cells)[:, 0], np.nan_to_num(X)
    share = abs(same_mix_weights(side, None))
    root = np.sqrt(share)[:, None]
    solver = np.linalg.pinv(root * centred).T * root  # (rows, features)
    slope, shift = outcome @ solver, contrast @ filled

    # Each group's influence on the estimates. Residuals are those that leaving a row out would give.
    leverage = np.minimum((centred * solver).sum(axis=1) + share, 0.99)
    on_slope = _by_group(solver * ((outcome - centred @ slope) / (1 - leverage))[:, None], groups)
    on_shift = _by_group(contrast[:, None] * within(filled, cells), groups)
    on_gap = _by_group(of_gap[:, None] * within(y[:, None], side), groups)[:, 0]
    fit = slopes(y[:, None], side.astype(float), None, groups)
    assert fit is not None
    stretch = special.stdtrit(fit.freedom, 1 - alpha / 2) / special.ndtri(1 - alpha / 2) * np.sqrt(1 + 2 / fit.freedom)

    # A product of two estimates is skewed, so its interval comes from drawing both.
    intervals = []
    for fitted in (owners == number for number in range(owners.max() + 1)):
        factor = np.linalg.qr(np.hstack([on_slope[:, fitted], on_shift[:, fitted]]), mode="r")
        # Of the factors that give this covariance, the one that does not depend on the rows' order or the gap's sign.
        spread = np.where(np.diag(factor) < 0, -1, 1)[:, None] * np.asarray(factor)
        noise = np.random.default_rng(seed).normal(size=(DRAWS // 2, len(spread)))
        noise[:, : fitted.sum()] *= np.where(slope[fitted] < 0, -1, 1)[: len(spread)]
        drawn = np.concatenate([slope[fitted], shift[fitted]]) + stretch * np.vstack([noise, -noise]) @ spread
        intervals.append(np.quantile(np.multiply(*np.hsplit(drawn, 2)).sum(axis=1), [alpha / 2, 1 - alpha / 2]))
    rest = float(of_gap @ y - slope @ shift)
    margin = stretch * special.ndtri(1 - alpha / 2) * np.linalg.norm(on_gap - on_slope @ shift - on_shift @ slope)
    return Split(
        np.asarray(np.bincount(owners, slope * shift), float),
        np.array(intervals),
        rest,
        rest + margin * np.array([-1, 1]),
    )


def _by_group(values: Floats, groups: Ints) -> Floats:
    return np.column_stack([np.bincount(groups, column) for column in values.T])
