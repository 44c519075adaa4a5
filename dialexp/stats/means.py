"""Tests of one mean, and corrections for testing many."""

import numpy as np
from scipy import special

from dialexp.arrays import Floats


def t_test(differences: Floats) -> float:
    """The two-sided p-value. Values that are all equal carry no evidence, and give 1."""
    if len(differences) < 2 or np.ptp(differences) < 1e-12:
        return 1.0
    t = differences.mean() / (differences.std(ddof=1) / np.sqrt(len(differences)))
    return float(2 * special.stdtr(len(differences) - 1, -abs(t)))
