"""What standardising needs to know of sparse columns, in one pass and without a copy."""

import numpy as np

from dialexp.arrays import Floats
from dialexp.solver.design import Design
from dialexp.solver.jit import compiled, scalar


def column_totals(X: Design, probes: Floats) -> Floats:
    """(6, sparse columns): the count of stored values, their sum, their squares, and products with three `probes`."""
    factors, totals = np.zeros((len(X.place), 4)), np.empty((len(X.spans), 6))
    factors[X.place >= 0] = np.column_stack([np.ones(X.shape[0]), probes.T])[X.place[X.place >= 0]]
    _add_up(X, factors, totals)
    return totals.T


@compiled
def _add_up(X: Design, factors: Floats, totals: Floats) -> None:
    for j in range(len(totals)):
        _add_up_column(X, j, factors, totals[j])


@scalar
def _add_up_column(X: Design, j: int, factors: Floats, totals: Floats) -> None:
    count = total = squares = first = second = third = 0.0
    for at in range(np.uint64(X.spans[j, 0]), np.uint64(X.spans[j, 1])):
        value, row = X.data[at] if len(X.data) else X.short_data[at], np.uint32(X.indices[at])
        counted = value * factors[row, 0]
        count, total, squares = count + factors[row, 0], total + counted, squares + counted * value
        first += value * factors[row, 1]
        second += value * factors[row, 2]
        third += value * factors[row, 3]
    totals[0], totals[1], totals[2], totals[3], totals[4], totals[5] = count, total, squares, first, second, third
