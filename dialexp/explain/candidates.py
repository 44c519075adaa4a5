"""Which features both shift and go with the outcome."""

from itertools import compress

import numpy as np

from dialexp.arrays import Floats
from dialexp.explain.evidence import Evidence
from dialexp.explain.profiles import threshold_of
from dialexp.explain.ranking import is_bare
from dialexp.model.feature import Stage
from dialexp.stats.cautious import association_within_tasks
from dialexp.stats.multiplicity import adafilter


def q_values(evidence: Evidence) -> Floats:
    """Each feature's q-value for the claim that both its shift and its association are real."""
    tiers, q = np.array([feature.tier for feature in evidence.features.about]), np.ones(len(evidence.shift))
    shares = {tier: share for tier, share in (evidence.policy.tiers or {}).items() if tier in tiers}
    if evidence.policy.tiers is None:
        if "own" not in tiers:
            return adafilter(evidence.shift_p, evidence.association_p)
        tiers = np.where(tiers == "own", "own", "general")
        shares = {"general": 1} if "general" in tiers else {}
    if "own" in tiers:  # they get half of alpha, however many the others are
        shares["own"] = sum(shares.values()) or 1
    for tier, share in shares.items():
        members = np.flatnonzero(tiers == tier)
        # Identical columns count once.
        tests = np.column_stack([abs(evidence.shift), abs(evidence.association)])[members].round(10)
        _, first, same = np.unique(tests, axis=0, return_index=True, return_inverse=True)
        distinct = adafilter(evidence.shift_p[members[first]], evidence.association_p[members[first]])
        q[members] = np.minimum(distinct[same] * sum(shares.values()) / share, 1)
    return q


def within_tasks(evidence: Evidence, features: list[int]) -> list[int]:
    """Those that hold within tasks, as most of their near duplicates must too: each of many has a chance to pass."""
    holds = np.array([holds_within_tasks(evidence, j) for j in features], bool)
    if holds.all() or not holds.any():
        return list(compress(features, holds))
    directions = np.array([evidence.direction(j)[evidence.some_rows].astype(np.float32) for j in features])
    directions /= np.linalg.norm(directions, axis=1, keepdims=True).clip(1e-9)
    alike = abs(directions[holds] @ directions.T) >= evidence.policy.near_duplicate
    return list(compress(compress(features, holds), 2 * (alike & holds).sum(axis=1) >= alike.sum(axis=1)))


def holds_within_tasks(evidence: Evidence, j: int) -> bool:
    """Whether feature j also goes with the outcome among the runs of one task.

    A harmless tool that is only called in the hard tasks goes with failure, but not among the runs of one task.
    """
    if (tasks := evidence.design.tasks) is None:
        return True
    z = association_within_tasks(evidence.column(j), evidence.y, evidence.side, tasks)
    return bool(z * np.sign(evidence.association[j]) >= evidence.policy.within_z)


def is_harmful(evidence: Evidence, j: int) -> bool:
    """Whether there is some evidence that a fault or a new message goes with a worse outcome."""
    is_associated = evidence.association_p[j] <= evidence.policy.association_p and not evidence.helps(j)
    return bool(is_associated and (evidence.features.about[j].fault or holds_within_tasks(evidence, j)))


def is_only_style(evidence: Evidence, j: int, gap: float = 0) -> bool:
    """Whether it is wording that does not decide a run. Any wrong answer tends to be longer, and to hedge.

    Wording decides if its bad runs do far worse than their side's others. Among thousands of phrases some rare one
    always does, so it must also make up a fair part of the `gap`.
    """
    feature, policy, x = evidence.features.about[j], evidence.policy, evidence.raw(j)
    if not policy.causes_first or not (feature.is_wording or feature.stage == Stage.SENTENCE):
        return False
    merit = evidence.y * evidence.better - np.quantile(evidence.y * evidence.better, 0.05)
    is_bad, known = (x > threshold_of(x)) != evidence.helps(j), ~np.isnan(x)
    here = (evidence.side == ((evidence.shift[j] > 0) != evidence.helps(j))) & known
    if is_bare(feature) or not (here & is_bad).any():
        return True
    own, usual = merit[here & is_bad].mean(), merit[~is_bad & (here if (here & ~is_bad).any() else known)].mean()
    part = (is_bad[here].mean() - is_bad[known & ~here].mean()) * (usual - own)
    return bool(own > policy.decisive * usual or part < policy.small_share * abs(gap))


def rewordings(evidence: Evidence, passed: list[int]) -> set[int]:
    """The features that are only a new form of a fault which both sides have, as an error in another wrapping is."""
    about = evidence.features.about
    faults = [k for k, feature in enumerate(about) if feature.fault and is_harmful(evidence, k)]
    texts = [j for j in passed if about[j].tier != "general" and about[j].behaviour]
    if not faults or not texts:
        return set()
    X, Z = (
        np.array([evidence.raw(j)[evidence.some_rows] > 0 for j in chosen], np.float32) for chosen in (texts, faults)
    )
    found = set()
    for side in (0, 1):
        here = evidence.side[evidence.some_rows] == side
        both, own, other = X[:, here] @ Z[:, here].T, X[:, here].sum(axis=1)[:, None], Z[:, here].sum(axis=1)
        rise, its_rise = (values[:, here].mean(axis=1) - values[:, ~here].mean(axis=1) for values in (X, Z))
        is_same = (both >= evidence.policy.reworded * np.maximum(own, other)) & (its_rise < rise[:, None] / 4)
        found |= {j for j, same, rose in zip(texts, is_same.any(axis=1), rise > 0, strict=True) if same and rose}
    return found
