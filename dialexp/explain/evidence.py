"""For each feature: did it shift between the systems, and does it go with the outcome within one?"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from dialexp.arrays import Bools, Floats, Ints
from dialexp.features.matrix import Features
from dialexp.model.contrast import Contrast
from dialexp.stats.contributions import direction
from dialexp.stats.dependence import Design
from dialexp.stats.slopes import slopes
from dialexp.stats.tails import best_view, winsorised, with_tail


@dataclass(frozen=True)
class Evidence:
    """The tests of every feature, on the `rows` of the contrast that have the outcome `y`."""

    features: Features
    rows: Ints
    y: Floats
    side: Ints
    design: Design
    # One value per feature:
    shift: Floats  # correlation with being the alternate
    shift_p: Floats
    tie: Floats  # correlation with the outcome, within the systems
    tie_p: Floats
    observed: Floats  # the share of the rows that have the feature
    tailed: Bools  # whether it was tested with its extreme values

    @property
    def weaker_p(self) -> Floats:
        return np.maximum(self.shift_p, self.tie_p)

    def raw(self, j: int) -> Floats:
        return self.features.values([j])[:, 0].take(self.rows)

    def column(self, j: int) -> Floats:
        """A feature's values as its tests saw them, with the extreme ones pulled in."""
        return with_tail(self.raw(j)) if self.tailed[j] else winsorised(self.raw(j))

    def direction(self, j: int) -> Floats:
        return direction(self.column(j), self.side)


def weigh(contrast: Contrast, features: Features, outcome: str) -> Evidence:
    y, side, design = contrast.outcomes[outcome].to_numpy(dtype=float), contrast.side, contrast.design
    among, pulled_in = ~np.isnan(y), winsorised(y)
    correlation, p = np.zeros((2, len(features))), np.ones((2, len(features)))
    observed, (tried, tailed) = np.zeros(len(features)), np.zeros((2, len(features)), bool)
    for columns, rows, values in features.blocks(among):
        observed[columns] = len(rows) / among.sum()
        if np.bincount(side[rows], minlength=2).min() < 2:
            continue
        if not sparse.issparse(values):
            values, tried[columns], tailed[columns] = best_view(values, y[rows], side[rows])
        clusters = design.take(rows).clusters
        if shift := slopes(values, side[rows].astype(float), None, clusters):
            correlation[0, columns], p[0, columns] = shift.correlation, shift.p_values(paired=design.paired)
        if tie := slopes(values, pulled_in[rows], side[rows], clusters):
            correlation[1, columns], p[1, columns] = tie.correlation, tie.p_values()
    tie_p = np.minimum(p[1] * (1 + tried), 1)  # the better of two views had two chances
    rows = np.flatnonzero(among)
    return Evidence(
        features,
        rows,
        y[rows],
        side[rows],
        design.take(rows),
        correlation[0],
        p[0],
        correlation[1],
        tie_p,
        observed,
        tailed,
    )
