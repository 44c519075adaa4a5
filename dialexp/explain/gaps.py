"""One outcome's gap, with what a reader needs to trust it: the tasks, the mix of segments, and lost outcomes."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import stats

from dialexp.arrays import Ints
from dialexp.dataset.scoring import worst_result
from dialexp.io.paths import natural
from dialexp.model.contrast import Contrast
from dialexp.model.results import Estimate, Gap, Missing, SameMix, Tasks
from dialexp.stats.gaps import GapTest, gap

# One side has clearly lost more if chance would seldom do that and the shares differ at all, or if they differ a lot.
SELDOM, AT_ALL, A_LOT, FEWEST_LOST = 0.01, 0.01, 0.2, 3


def measure_gap(contrast: Contrast, outcome: str, alpha: float) -> Gap:
    """All of it is unexplained so far."""
    found, missing = _tested(contrast, outcome, alpha), _missing(contrast, outcome, alpha)
    too_few_days = found.test == "too_few_days"
    at_stake = missing and missing.unequal and not _stands_anyway(found, missing, contrast.outcomes[outcome])
    return Gap(
        outcome=outcome,
        **vars(found),
        significant=found.p < alpha,
        unexplained=found.difference,
        unexplained_interval=found.interval,
        binary=contrast.is_binary(outcome),
        lower_is_better=outcome in contrast.lower_is_better,
        dialogues=np.bincount(contrast.side[contrast.outcomes[outcome].notna()]).tolist(),
        tasks=_tasks(contrast, outcome) if contrast.has("task") else None,
        same_mix=_same_mix(contrast, outcome, alpha) if contrast.uneven else None,
        missing=missing,
        undecided="lost_outcomes" if at_stake else "too_few_days" if too_few_days else None,
    )


def _tested(contrast: Contrast, outcome: str, alpha: float, *, same_mix: bool = False) -> GapTest:
    y = contrast.outcomes[outcome].to_numpy(dtype=float)
    rows = np.flatnonzero(~np.isnan(y))
    design = (contrast.design if same_mix else replace(contrast.design, strata=None)).take(rows)
    return gap(y[rows], contrast.side[rows], design, contrast.is_binary(outcome), alpha)


def _same_mix(contrast: Contrast, outcome: str, alpha: float) -> SameMix:
    found = _tested(contrast, outcome, alpha, same_mix=True)
    shares = pd.crosstab(contrast.segments[contrast.uneven[0]], contrast.side, normalize="columns")
    value = (shares[1] - shares[0]).round(9).idxmax()
    return SameMix(
        difference=found.difference,
        interval=found.interval,
        p=found.p,
        fields=list(contrast.uneven),
        grew={"field": contrast.uneven[0], "value": value, "baseline": shares[0][value], "alternate": shares[1][value]},
    )


def task_means(contrast: Contrast, outcome: str) -> pd.DataFrame:
    """A row per task and a column per side, NaN where a side has no outcome for it."""
    means = contrast.outcomes[outcome].groupby([contrast.dialogues["task"], contrast.side]).mean()
    return means.unstack().reindex(columns=[0, 1]).dropna(how="all")


def _tasks(contrast: Contrast, outcome: str) -> Tasks:
    compared, offered = task_means(contrast, outcome).dropna(), task_means(contrast.offered or contrast, outcome)
    change = (compared[1] - compared[0]).round(12) * (-1 if outcome in contrast.lower_is_better else 1)
    alone = [offered[side][offered[1 - side].isna()] for side in (0, 1)]
    return Tasks(
        shared=len(compared),
        only_baseline=len(alone[0]),
        only_alternate=len(alone[1]),
        lost=sorted(change.index[change < 0], key=natural),
        won=sorted(change.index[change > 0], key=natural),
        paired=contrast.by_task,
        only_baseline_outcome=alone[0].mean(),
        only_alternate_outcome=alone[1].mean(),
    )


def _missing(contrast: Contrast, outcome: str, alpha: float) -> Missing | None:
    offered = contrast.offered or contrast
    unknown = offered.outcomes[outcome].isna()
    broken = np.array([offered.broken.get(version, 0) for version in offered.versions])
    absent = np.array([0, max(_runs_not_made(offered) - broken[1], 0) if contrast.by_task else 0])
    lost = np.bincount(offered.side, unknown, 2).astype(int) + broken + absent
    expected, unplaced = np.bincount(offered.side) + broken + absent, offered.broken.get(None, 0)
    if not lost.any() and not unplaced:
        return None
    as_failures = None
    if unknown.any() and (worst := worst_result(offered, outcome)) is not None:
        filled = replace(offered, outcomes=offered.outcomes.fillna({outcome: worst}))
        found = _tested(filled, outcome, alpha)
        as_failures = Estimate(difference=found.difference, interval=found.interval, p=found.p)
    # Records that tell no side might all be one side's.
    worst_cases = [unplaced * np.eye(2, dtype=int)[side] for side in (0, 1)]
    return Missing(
        baseline=int(lost[0]),
        alternate=int(lost[1]),
        expected=expected.tolist(),
        unplaced=unplaced,
        unequal=any(_clearly_unequal(lost + more, expected + more) for more in worst_cases),
        as_failures=as_failures,
    )


def _stands_anyway(found: GapTest, missing: Missing, values: pd.Series) -> bool:
    """Whether the gap would be significant even if every lost outcome were an extreme that speaks against it."""
    low, high = values.quantile([0.01, 0.99])
    old, new = (np.array([missing.baseline, missing.alternate]) + missing.unplaced) / np.array(missing.expected).clip(1)
    if found.difference < 0:
        return bool(found.interval[1] + old * (found.baseline - low) + new * (high - found.alternate) < 0)
    return bool(found.interval[0] - old * (high - found.baseline) - new * (found.alternate - low) > 0)


def _runs_not_made(offered: Contrast) -> int:
    """A run that dies midway leaves no record of its last tasks. Other tasks in their place are no such loss."""
    runs = pd.crosstab(offered.dialogues["task"], offered.side)
    not_run = (runs[1] == 0).sum() - (runs[0] == 0).sum()
    return round(float(max(not_run, 0) * runs[1][runs[1] > 0].mean()))


def _clearly_unequal(lost: Ints, expected: Ints) -> bool:
    apart = np.ptp(lost / expected)
    seldom = stats.fisher_exact([lost, expected - lost]).pvalue < SELDOM
    return bool((seldom and apart >= AT_ALL) or (apart >= A_LOT and lost.max() >= FEWEST_LOST))
