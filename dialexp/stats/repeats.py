"""Several runs of each task. Every array has a count per task."""

import numpy as np
import scipy

from dialexp.arrays import Floats, Ints

LARGEST_K = 100
FEW_TASKS = 0.05  # the share that may have fewer runs, as after a lost record


def pass_rates(passes: Ints, runs: Ints) -> tuple[list[float], list[float]]:
    """pass^k and pass@k: the chance that all of k runs of a task pass, and that any does.

    k goes up to the number of runs that nearly all tasks have, and the few with fewer are left out for every k.
    """
    most = min(int(np.quantile(runs, FEW_TASKS, method="lower")), LARGEST_K)
    runs, passes = runs[runs >= most], passes[runs >= most]
    every = [float(scipy.stats.hypergeom.pmf(k, runs, passes, k).mean()) for k in range(1, most + 1)]
    return every, [float(scipy.stats.hypergeom.sf(0, runs, passes, k).mean()) for k in range(1, most + 1)]


def loss_p(old_passes: Ints, old_runs: Ints, new_passes: Ints, new_runs: Ints) -> Floats:
    """For each task, the chance that luck gives the new runs so few of its passes (Fisher's test, one-sided)."""
    return np.asarray(scipy.stats.hypergeom.cdf(new_passes, old_runs + new_runs, old_passes + new_passes, new_runs))
