"""One outcome's gap, with what a reader needs to trust it: the tasks, the mix of segments, and lost outcomes."""

from dataclasses import replace

import numpy as np
import pandas as pd
import scipy

from dialexp.arrays import Ints
from dialexp.dataset.scoring import worst_result
from dialexp.io.paths import natural
from dialexp.model.contrast import Contrast, Obstacle
from dialexp.results.gaps import Estimate, Gap, Growth, Missing, SameMix, Scale, Tasks, Undecided, Verdict, verdict_of
from dialexp.stats.dependence import on_both_sides
from dialexp.stats.gaps import GapTest, gap
from dialexp.verdict.repeats import repeats

TINY_CHANGE = 0.2  # standard deviations of a numeric outcome, up to which a task is neither lost nor won
# One side has lost clearly more outcomes than the other if the first two limits are met, or the last two.
UNEQUAL_P = 0.01  # by Fisher's test
SMALLEST_SHARE_APART = 0.01  # so that a trifle in a huge log does not count
LARGE_SHARE_APART = 0.2  # so that a small log which lost much counts without a test
FEWEST_LOST = 3
SHARED_MIX = 0.5  # the share of the dialogues whose value both sides must have for a comparison at the same mix


def measure_gap(contrast: Contrast, outcome: str, alpha: float) -> Gap:
    """Measure one outcome's gap, with its interval, its test and its verdict."""
    found, missing = _tested(contrast, outcome, alpha), _missing(contrast, outcome, alpha)
    same_mix = _same_mix(contrast, outcome, alpha) if contrast.uneven else None
    overall = _estimate(found, contrast, outcome).verdict
    obstacle = contrast.obstacles.get(outcome) or _unclear_mix(
        contrast, outcome, alpha, same_mix.verdict if same_mix else overall
    )
    repeated, loss_p = repeats(contrast, outcome, alpha)
    undecided: Undecided | None = None
    if obstacle:
        undecided = obstacle.kind
    elif missing and missing.unequal and not _survives_worst_case(found, missing, contrast.outcomes[outcome]):
        undecided = "lost_outcomes"
    elif found.test == "too_few_days":
        undecided = "too_few_days"
    return Gap(
        **vars(Scale.of(contrast, outcome)),
        **vars(found),
        verdict="cannot_tell" if undecided else same_mix.verdict if same_mix else overall,
        verdict_overall=overall,
        undecided=undecided,
        obstacle=obstacle.why if obstacle else None,
        ordered=contrast.ordered,
        significant=found.p < alpha,
        unexplained=found.difference,
        unexplained_interval=found.interval,
        dialogues=np.bincount(contrast.side[contrast.outcomes[outcome].notna()]).tolist(),
        tasks=_tasks(contrast, outcome, loss_p) if contrast.has("task") else None,
        repeats=repeated,
        same_mix=same_mix,
        missing=missing,
        accounting=None,
    )


def _estimate(found: GapTest, contrast: Contrast, outcome: str) -> Estimate:
    verdict = verdict_of(
        found.interval, lower_is_better=outcome in contrast.lower_is_better, judged=contrast.is_judged(outcome)
    )
    return Estimate(difference=found.difference, interval=found.interval, p=found.p, verdict=verdict)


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
        **vars(_estimate(found, contrast, outcome)),
        unexplained=found.difference,
        unexplained_interval=found.interval,
        fields=list(contrast.uneven),
        grew=Growth(field=contrast.uneven[0], value=value, baseline=shares[0][value], alternate=shares[1][value]),
    )


def _unclear_mix(contrast: Contrast, outcome: str, alpha: float, verdict: Verdict) -> Obstacle | None:
    """A category at whose same mix the verdict would turn round or become a loss, though it may be no segment."""
    for name, labels in contrast.categories.items():
        if on_both_sides(pd.factorize(labels)[0], contrast.side).mean() < SHARED_MIX:
            continue
        adjusted = replace(
            contrast, segments=contrast.segments.assign(**{name: labels}), uneven=(*contrast.uneven, name)
        )
        found = _estimate(
            _tested(adjusted, outcome, alpha / len(contrast.categories.columns), same_mix=True), contrast, outcome
        )
        if found.verdict not in (verdict, "no_gap") and (verdict != "no_gap" or found.verdict != "better"):
            way = "rose" if found.difference > 0 else "fell"
            return Obstacle(
                "unclear_mix",
                f"the mix of {name} differs, and at the same mix {outcome} {way}. If {name} is fixed before a "
                f"dialogue begins, set dataset.segments={name}; if not, 'dataset.segments=[]'",
            )
    return None


def task_means(contrast: Contrast, outcome: str) -> pd.DataFrame:
    """A row per task and a column per side, NaN where a side has no outcome for it."""
    means = contrast.outcomes[outcome].groupby([contrast.dialogues["task"], contrast.side]).mean()
    return means.unstack().reindex(columns=[0, 1]).dropna(how="all")


def _tasks(contrast: Contrast, outcome: str, loss_p: dict[str, float]) -> Tasks:
    compared, unfiltered = task_means(contrast, outcome).dropna(), task_means(contrast.unfiltered or contrast, outcome)
    change = (compared[1] - compared[0]).round(12) * (-1 if outcome in contrast.lower_is_better else 1)
    is_binary, worst = contrast.is_binary(outcome), float(outcome in contrast.lower_is_better)
    change = change.where(is_binary | (change.abs() > TINY_CHANGE * contrast.outcomes[outcome].std()), 0)
    stayed = (change == 0) & ((compared[0] != worst) | (not is_binary))
    alone = [unfiltered[side][unfiltered[1 - side].isna()] for side in (0, 1)]
    return Tasks(
        shared=len(compared),
        only_baseline=len(alone[0]),
        only_alternate=len(alone[1]),
        lost=sorted(change.index[change < 0], key=lambda task: (loss_p.get(task, 1), natural(task))),
        won=sorted(change.index[change > 0], key=natural),
        kept=sorted(change.index[stayed], key=natural),
        paired=contrast.by_task,
        only_baseline_outcome=alone[0].mean(),
        only_alternate_outcome=alone[1].mean(),
    )


def _missing(contrast: Contrast, outcome: str, alpha: float) -> Missing | None:
    unfiltered = contrast.unfiltered or contrast
    unknown = unfiltered.outcomes[outcome].isna()
    broken = np.array([unfiltered.broken.get(version, 0) for version in unfiltered.versions])
    absent = np.array([0, max(_runs_not_made(unfiltered) - broken[1], 0) if contrast.by_task else 0])
    lost = np.bincount(unfiltered.side, unknown, 2).astype(int) + broken + absent
    expected, unplaced = np.bincount(unfiltered.side) + broken + absent, unfiltered.broken.get(None, 0)
    if not lost.any() and not unplaced:
        return None
    as_failures = None
    if unknown.any() and (worst := worst_result(unfiltered, outcome)) is not None:
        filled = replace(unfiltered, outcomes=unfiltered.outcomes.fillna({outcome: worst}))
        as_failures = _estimate(_tested(filled, outcome, alpha), contrast, outcome)
    # Records whose side is unknown might all be one side's.
    worst_cases = [unplaced * np.eye(2, dtype=int)[side] for side in (0, 1)]
    return Missing(
        baseline=int(lost[0]),
        alternate=int(lost[1]),
        expected=expected.tolist(),
        unplaced=unplaced,
        unequal=any(_clearly_unequal(lost + more, expected + more) for more in worst_cases),
        as_failures=as_failures,
        void={
            str(reason): np.bincount(unfiltered.side[rows], minlength=2).tolist()
            for reason, rows in unfiltered.details.reindex(columns=["void"]).groupby("void").indices.items()
        },
    )


def _survives_worst_case(found: GapTest, missing: Missing, values: pd.Series) -> bool:
    """Whether the gap would be significant even if every lost outcome were an extreme that speaks against it."""
    low, high = values.quantile([0.01, 0.99])
    old, new = (np.array([missing.baseline, missing.alternate]) + missing.unplaced) / np.array(missing.expected).clip(1)
    if found.difference < 0:
        return bool(found.interval[1] + old * (found.baseline - low) + new * (high - found.alternate) < 0)
    return bool(found.interval[0] - old * (high - found.baseline) - new * (found.alternate - low) > 0)


def _runs_not_made(unfiltered: Contrast) -> int:
    """The alternate's runs that are lacking because it ran fewer tasks, as when an evaluation dies midway."""
    runs = pd.crosstab(unfiltered.dialogues["task"], unfiltered.side)
    not_run = (runs[1] == 0).sum() - (runs[0] == 0).sum()
    return round(float(max(not_run, 0) * runs[1][runs[1] > 0].mean()))


def _clearly_unequal(lost: Ints, expected: Ints) -> bool:
    apart = np.ptp(lost / expected)
    if apart < SMALLEST_SHARE_APART:
        return False
    is_significant = scipy.stats.fisher_exact([lost, expected - lost]).pvalue < UNEQUAL_P
    return bool(is_significant or (apart >= LARGE_SHARE_APART and lost.max() >= FEWEST_LOST))
