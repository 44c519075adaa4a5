"""Tests on tables of counts. Nearly every run needs one, and scipy.stats takes longer to import than most take."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import special


def independence_p(table: ArrayLike) -> float:
    """Pearson's chi-squared test that rows and columns are independent; 1 if there is only one of either."""
    counts = np.asarray(table, float)
    if min(counts.shape) < 2:
        return 1.0
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    return float(special.chdtrc(np.prod(np.subtract(counts.shape, 1)), ((counts - expected) ** 2 / expected).sum()))
