"""Several runs of each task. Every array has a count per task."""

from collections import Counter

import numpy as np
import scipy

from dialexp.arrays import Bools, Floats, Ints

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
    p = scipy.stats.hypergeom.cdf(new_passes, old_runs + new_runs, old_passes + new_passes, new_runs)
    return np.asarray(p).round(12)


def beyond_luck(old_passes: Ints, old_runs: Ints, new_passes: Ints, new_runs: Ints, *, alpha: float) -> Bools:
    """The tasks with the clearest losses, as many as leave a share of at most `alpha` of them to luck on average.

    This is Benjamini and Hochberg's rule for discrete tests (Heyse, 2011): a task counts against a p-value only by its
    own chance of reaching it, and one that always passes has none.
    """
    p = loss_p(old_passes, old_runs, new_passes, new_runs)
    levels = np.unique(p[p <= alpha])
    by_luck = np.zeros(len(levels))
    for (passes, old, new), tasks in Counter(zip(old_passes + new_passes, old_runs, new_runs, strict=True)).items():
        kept = np.arange(min(passes, new) + 1)
        reachable = np.append(0, loss_p(passes - kept, old, kept, new))
        by_luck += tasks * reachable[np.searchsorted(reachable, levels, "right") - 1]
    found = np.searchsorted(np.sort(p), levels, "right")
    return np.asarray(p <= levels[by_luck <= alpha * found].max(initial=-1))
