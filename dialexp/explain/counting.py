"""A gap split by counting tasks. Each change in a task goes to the first cause that it shows, or to the rest."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from scipy import special

from dialexp.arrays import Bools, Floats, Ints
from dialexp.explain.evidence import Evidence
from dialexp.stats.contributions import Split


def count_gap(evidence: Evidence, causes: Sequence[Bools], is_shared: Sequence[bool], alpha: float) -> Split:
    """The part of each cause that `is_shared`. The tasks of the others are not explained, and go to no later cause.

    Where a task has several runs, each pair of a baseline's run and an alternate's counts by itself.
    """
    tasks = evidence.design.tasks
    assert tasks is not None
    weights = np.bincount(tasks, np.maximum(evidence.design.weights(evidence.side), 0))
    left = weights * np.array(list(_changes_left(evidence, tasks, causes)))  # (causes + 1, tasks)
    parts = -np.diff(left, axis=0)[np.array(is_shared, bool)]
    rows = np.vstack([parts, left[0] - parts.sum(axis=0)])
    totals = rows.sum(axis=1)
    clusters = np.zeros(len(weights), int)
    clusters[tasks] = tasks if evidence.design.clusters is None else evidence.design.clusters
    errors = np.array([np.bincount(clusters, row - row.sum() * weights) for row in rows])
    count = max(len(np.unique(clusters)), 2)
    margins = special.stdtrit(count - 1, 1 - alpha / 2) * np.linalg.norm(errors, axis=1) * np.sqrt(count / (count - 1))
    intervals = totals[:, None] + margins[:, None] * [-1, 1]
    return Split(totals[:-1], intervals[:-1], float(totals[-1]), intervals[-1])


def _changes_left(evidence: Evidence, tasks: Ints, causes: Sequence[Bools]) -> Iterator[Floats]:
    """Each task's change in the outcome; then what is left of it among runs that agree on one cause after another."""
    sides = evidence.side == 0, evidence.side == 1
    pairs, cells = np.prod([np.bincount(tasks, side) for side in sides], axis=0), tasks
    for has in (np.zeros(len(tasks), bool), *causes):
        cells = pd.factorize(2 * cells + has)[0]
        old, new = (np.bincount(cells, side)[cells] for side in sides)
        yield np.bincount(tasks, evidence.y * np.where(sides[1], old, -new)) / np.maximum(pairs, 1)
