"""For each feature: did it shift between the systems, and does it go with the outcome within one?"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from dialexp.arrays import Bools, Floats, Ints
from dialexp.corpus import Corpus
from dialexp.features.table import Features
from dialexp.stats.contributions import direction
from dialexp.stats.slopes import slopes
from dialexp.stats.tails import best_view, tamed, with_tail


@dataclass(frozen=True)
class Evidence:
    """From the `rows` that have the outcome."""

    features: Features
    rows: Ints
    y: Floats
    side: Ints
    groups: Ints | None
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
        """Without the extreme values that its tests left out."""
        return with_tail(self.raw(j)) if self.tailed[j] else tamed(self.raw(j))

    def direction(self, j: int) -> Floats:
        return direction(self.column(j), self.side)


def weigh(corpus: Corpus, features: Features, outcome: str) -> Evidence:
    y, side, groups = corpus.outcomes[outcome].to_numpy(dtype=float), corpus.side, corpus.groups
    among, tame = ~np.isnan(y), tamed(y)
    correlation, p = np.zeros((2, len(features))), np.ones((2, len(features)))
    observed, (tried, tailed) = np.zeros(len(features)), np.zeros((2, len(features)), bool)
    for columns, rows, values in features.blocks(among):
        observed[columns] = len(rows) / among.sum()
        if np.bincount(side[rows], minlength=2).min() < 2:
            continue
        if not sparse.issparse(values):
            values, tried[columns], tailed[columns] = best_view(values, y[rows], side[rows])
        own = None if groups is None else groups[rows]
        fits = slopes(values, side[rows].astype(float), None, own), slopes(values, tame[rows], side[rows], own)
        for test, fit in enumerate(fits):
            if fit is not None:
                correlation[test, columns], p[test, columns] = fit.correlation, fit.p_values()
    tie_p = np.minimum(p[1] * (1 + tried), 1)  # the better of two views had two chances
    rows = np.flatnonzero(among)
    own = None if groups is None else np.unique(groups[rows], return_inverse=True)[1]
    return Evidence(
        features, rows, y[rows], side[rows], own, correlation[0], p[0], correlation[1], tie_p, observed, tailed
    )
