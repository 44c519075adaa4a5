"""For each feature: did it shift between the systems, and does it go with the outcome within one?"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from dialexp.arrays import Floats, Ints
from dialexp.corpus import Corpus
from dialexp.features.table import Features
from dialexp.stats.slopes import slopes, tamed


@dataclass(frozen=True)
class Evidence:
    """One value per feature, from the `rows` that have the outcome."""

    rows: Ints
    shift: Floats  # correlation with being the alternate
    shift_p: Floats
    tie: Floats  # correlation with the outcome, within the systems
    tie_p: Floats
    observed: Floats  # the share of the rows that have the feature

    @property
    def weaker_p(self) -> Floats:
        return np.maximum(self.shift_p, self.tie_p)


def weigh(corpus: Corpus, features: Features, outcome: str) -> Evidence:
    y = corpus.outcomes[outcome].to_numpy(dtype=float)
    side = corpus.side
    groups = corpus.groups
    among, y = ~np.isnan(y), tamed(y)
    correlation = np.zeros((2, len(features)))
    p = np.ones((2, len(features)))
    observed = np.zeros(len(features))
    for columns, rows, values in features.blocks(among):
        observed[columns] = len(rows) / among.sum()
        if np.bincount(side[rows], minlength=2).min() < 2:
            continue
        values = values if sparse.issparse(values) else tamed(values)
        own = None if groups is None else groups[rows]
        fits = slopes(values, side[rows].astype(float), None, own), slopes(values, y[rows], side[rows], own)
        for test, fit in enumerate(fits):
            if fit is not None:
                correlation[test, columns], p[test, columns] = fit.correlation, fit.p_values()
    return Evidence(np.flatnonzero(among), correlation[0], p[0], correlation[1], p[1], observed)
