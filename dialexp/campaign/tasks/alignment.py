"""Aligns a hypothesis with a reference that has alternatives, which no scoring library does."""

import numpy as np

from dialexp.arrays import Ints
from dialexp.solver.jit import compiled

# In a reference, among the symbols' numbers.
OPEN, OR, CLOSE = -1, -2, -3
COST, SUBSTITUTIONS, DELETIONS, INSERTIONS, LENGTH = range(5)
SCALE = 1000  # As in sclite, an alternative without words costs a thousandth, which settles ties.


@compiled
def align(reference: Ints, hypothesis: Ints, substitution: int, gap: int) -> Ints:
    """The cheapest alignment's scaled cost, substitutions, deletions, insertions and length of the reference.

    `row[j]` holds those five for the reference so far against the first j symbols of the hypothesis.
    """
    substitution, gap, last_symbol = SCALE * substitution, SCALE * gap, CLOSE
    row = np.zeros((len(hypothesis) + 1, 5), np.int64)
    for j in range(len(row)):
        row[j, COST], row[j, INSERTIONS] = gap * j, j
    opening, best, spare = row.copy(), row.copy(), row.copy()
    for symbol in reference:
        if symbol == OPEN:
            opening = row.copy()
            best.fill(2**60)
        elif symbol < 0:
            for j in range(len(row)):
                row[j, COST] += last_symbol < 0
                if row[j, COST] < best[j, COST]:
                    for k in range(5):
                        best[j, k] = row[j, k]
            row = opening.copy() if symbol == OR else best.copy()
        else:
            row, spare = spare, row
            for j in range(len(row)):
                source, at, cost, kind = spare, j, spare[j, COST] + gap, DELETIONS
                if j and row[j - 1, COST] + gap <= cost:
                    source, at, cost, kind = row, j - 1, row[j - 1, COST] + gap, INSERTIONS
                wrong = j > 0 and symbol != hypothesis[j - 1]
                if j and spare[j - 1, COST] + substitution * wrong <= cost:
                    source = spare
                    at = j - 1
                    cost = spare[j - 1, COST] + substitution * wrong
                    kind = SUBSTITUTIONS
                for k in range(5):
                    row[j, k] = source[at, k]
                row[j, COST] = cost
                row[j, kind] += kind != SUBSTITUTIONS or wrong
                row[j, LENGTH] += kind != INSERTIONS
        last_symbol = symbol
    last: Ints = row[-1]
    return last
