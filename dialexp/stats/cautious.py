"""The two tests of a feature under a design. Where dialogues share several things, the most cautious result counts."""

from typing import NamedTuple

import numpy as np

from dialexp.arrays import Floats, Ints, Matrix
from dialexp.stats.contributions import within
from dialexp.stats.dependence import StudyDesign
from dialexp.stats.slopes import Slopes, paired_slopes, slopes


class Tested(NamedTuple):
    """One value per column."""

    correlation: Floats
    p: Floats


def shift_fits(X: Matrix, side: Ints, design: StudyDesign) -> list[Slopes | None]:
    """The difference between the sides, for each way in which dialogues are clustered. The first is the estimate."""
    target, strata = side.astype(float), design.strata
    if design.tasks is None:
        fits = [slopes(X, target, strata, design.clusters, paired=design.paired)]
    elif strata is None:
        fits = [paired_slopes(X, side, design.tasks)]
    else:
        fits = [slopes(X, target, strata, design.tasks, paired=True)]
    if design.has_other_clusters:
        fits.append(slopes(X, target, strata, design.clusters, paired=True))
    if design.days is not None:
        fits.append(slopes(X, target, strata, design.days, serial=True))
    return fits


def shifts(X: Matrix, side: Ints, design: StudyDesign) -> Tested:
    """Whether each column differs between the sides."""
    correlation, p = _most_cautious(shift_fits(X, side, design), X.shape[1])
    return Tested(correlation, np.ones_like(p) if design.has_too_few_days(side) else p)


def associations(X: Matrix, y: Floats, side: Ints, design: StudyDesign) -> Tested:
    """Whether each column goes with y within a side."""
    cells = design.cells(side)
    fits = [slopes(X, y, cells, design.clusters)]
    if design.has_other_clusters:
        fits.append(slopes(X, y, cells, design.tasks))
    if design.days is not None and not design.has_too_few_days(side):
        fits.append(slopes(X, y, cells, design.days))
    return _most_cautious(fits, X.shape[1])


def _most_cautious(fits: list[Slopes | None], columns: int) -> Tested:
    if fits[0] is None:
        return Tested(np.zeros(columns), np.ones(columns))
    return Tested(fits[0].correlation, np.max([fit.p_values() for fit in fits if fit], axis=0))


def association_within_tasks(x: Floats, y: Floats, side: Ints, tasks: Ints) -> float:
    """The z-score of x's association with y among runs of one task, given the side. x is NaN where missing."""
    seen = ~np.isnan(x)
    tasks, both = tasks[seen], np.column_stack([x, y, side])[seen]
    centred = within(both, tasks)
    spread = centred[:, 2] @ centred[:, 2] or 1
    x_rest, y_rest = (centred[:, :2] - np.outer(centred[:, 2], centred[:, 2] @ centred[:, :2] / spread)).T
    parts = np.bincount(tasks, x_rest * y_rest)
    is_noise = x_rest @ x_rest <= 1e-18 * (x[seen] @ x[seen]) or not parts.any()
    return 0.0 if is_noise else float(parts.sum() / np.linalg.norm(parts))
