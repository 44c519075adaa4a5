"""A linear model of a few columns, which enter one by one while they clearly add something."""

from typing import NamedTuple

import numpy as np
from scipy import special

from dialexp.arrays import Floats, Ints, numbered
from dialexp.stats.slopes import slopes

MOST_SHARED = 0.7  # of a column's variance that those before it may explain, so that each weight means something


class Linear(NamedTuple):
    """The chosen columns with their weights, and half the width of each one's interval."""

    columns: list[int]
    weights: Floats
    margins: Floats


def stepwise(X: Floats, y: Floats, groups: Ints, most: int, alpha: float) -> Linear:
    """X and y are centred and have no gaps. A column enters if it passes Bonferroni's bar over all of them."""
    chosen, left, rest, whole = list[int](), X, y, (X * X).sum(axis=0)
    while len(chosen) < most and X.shape[1] and (fit := slopes(left, rest, None, groups)):
        passes = (fit.p_values() * X.shape[1] <= alpha) & ((left * left).sum(axis=0) > (1 - MOST_SHARED) * whole)
        if not passes.any():
            break
        chosen.append(int((abs(fit.correlation) * passes).round(9).argmax()))
        unit = left[:, chosen[-1]] / np.linalg.norm(left[:, chosen[-1]])
        left, rest = left - np.outer(unit, unit @ left), rest - unit * (unit @ rest)
    solver, groups = np.linalg.pinv(X[:, chosen]), numbered(groups, len(y))
    count = max(int(groups.max()) + 1, 2)
    # The groups' own residuals give the errors, with the usual correction for a small sample.
    errors = np.array([np.linalg.norm(np.bincount(groups, row * rest)) for row in solver])
    errors *= np.sqrt(count / (count - 1) * (len(y) - 1) / max(len(y) - len(chosen) - 1, 1))
    return Linear(chosen, solver @ y, special.stdtrit(count - 1, 1 - alpha / 2) * errors)
