"""Sparse columns on some of their rows, in two passes and without a copy between them."""

import numpy as np

from dialexp.arrays import Floats, Ints
from dialexp.solver.jit import compiled


@compiled
def add_up_columns(data: Floats, indices: Ints, indptr: Ints, place: Ints, probes: Floats, totals: Floats) -> None:
    """`place` is each row's position among the chosen rows, or -1. `probes` is (chosen rows, 3).

    Fills each column's row of `totals`: its count of values, their sum, their squares, and three products.
    """
    for j in range(len(totals)):
        count = total = squares = first = second = third = 0.0
        for at in range(indptr[j], indptr[j + 1]):
            row = place[indices[at]]
            if row >= 0:
                value = np.float64(data[at])
                count, total, squares = count + 1, total + value, squares + value * value
                first += value * probes[row, 0]
                second += value * probes[row, 1]
                third += value * probes[row, 2]
        totals[j, 0], totals[j, 1], totals[j, 2] = count, total, squares
        totals[j, 3], totals[j, 4], totals[j, 5] = first, second, third


@compiled
def copy_columns(
    data: Floats, indices: Ints, indptr: Ints, place: Ints, columns: Ints, divisors: Floats, values: Floats, rows: Ints
) -> None:
    """Fills `values` and `rows` with those of the chosen `columns`, each divided by its divisor."""
    filled = 0
    for k in range(len(columns)):
        for at in range(indptr[columns[k]], indptr[columns[k] + 1]):
            row = place[indices[at]]
            if row >= 0:
                values[filled], rows[filled] = data[at] / divisors[k], row
                filled += 1
