"""Several runs of each task. Every array has a count per task."""

import numpy as np
from scipy import stats

from dialexp.arrays import Floats, Ints

LARGEST_K = 100


def pass_rates(passes: Ints, runs: Ints) -> tuple[list[float], list[float]]:
    """pass^k and pass@k: the chance that all of k runs of a task pass, and that any does.

    k goes from 1 to the median number of runs, and each counts the tasks that have that many.
    """
    every, some = [], []
    for k in range(1, min(int(np.median(runs)), LARGEST_K) + 1):
        drawn = runs[runs >= k], passes[runs >= k], k
        every.append(float(stats.hypergeom.pmf(k, *drawn).mean()))
        some.append(float(stats.hypergeom.sf(0, *drawn).mean()))
    return every, some


def loss_p(old_passes: Ints, old_runs: Ints, new_passes: Ints, new_runs: Ints) -> Floats:
    """For each task, the chance that luck gives the new runs so few of its passes (Fisher's test, one-sided)."""
    return np.asarray(stats.hypergeom.cdf(new_passes, old_runs + new_runs, old_passes + new_passes, new_runs))
