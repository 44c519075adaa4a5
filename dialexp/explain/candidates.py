"""Which features both shift and go with the outcome, and in which order they may represent a finding."""

from collections.abc import Collection

import numpy as np

from dialexp.arrays import Floats
from dialexp.explain.evidence import Evidence
from dialexp.model.feature import Stage
from dialexp.stats.cautious import association_within_tasks
from dialexp.stats.multiplicity import adafilter


def q_values(evidence: Evidence) -> Floats:
    """Each feature's q-value for the claim that both its shift and its association are real."""
    if evidence.policy.tiers is None:
        return adafilter(evidence.shift_p, evidence.association_p)
    tiers, q = np.array([feature.tier for feature in evidence.features.about]), np.ones(len(evidence.shift))
    shares = {tier: share for tier, share in evidence.policy.tiers.items() if tier in tiers}
    for tier, share in shares.items():
        members = np.flatnonzero(tiers == tier)
        # Identical columns count once.
        tests = np.column_stack([abs(evidence.shift), abs(evidence.association)])[members].round(10)
        _, first, same = np.unique(tests, axis=0, return_index=True, return_inverse=True)
        distinct = adafilter(evidence.shift_p[members[first]], evidence.association_p[members[first]])
        q[members] = np.minimum(distinct[same] * sum(shares.values()) / share, 1)
    return q


def holds_within_tasks(evidence: Evidence, j: int, least_z: float) -> bool:
    """Whether feature j also goes with the outcome among the runs of one task, with at least this z-score.

    A harmless tool that is only called in the hard tasks goes with failure, but not among the runs of one task.
    """
    if (tasks := evidence.design.tasks) is None:
        return True
    feature = evidence.features.about[j]
    is_wording = feature.tier == "text" and not feature.behaviour
    z = association_within_tasks(evidence.column(j), evidence.y, evidence.side, tasks) * np.sign(
        evidence.association[j]
    )
    return bool(z >= (evidence.policy.wording_z if is_wording else least_z))


def is_associated(evidence: Evidence, j: int) -> bool:
    """Whether there is some evidence that feature j goes with the outcome. A fault needs none within tasks."""
    feature, policy = evidence.features.about[j], evidence.policy
    is_fault = feature.fault and feature.stage != Stage.MESSAGE
    return bool(
        evidence.association_p[j] <= policy.association_p
        and (is_fault or holds_within_tasks(evidence, j, policy.lead_z))
    )


def is_new(evidence: Evidence, j: int) -> bool:
    """Whether one side has next to none of feature j."""
    rarer, commoner = sorted(evidence.means(j))
    return rarer <= evidence.policy.new_ratio * commoner


def stage_of(evidence: Evidence, j: int) -> Stage:
    """The feature's rank in a chain of causes, counting the absence of something good as a symptom."""
    feature = evidence.features.about[j]
    if evidence.helps(j) and feature.stage < Stage.ACTION:
        return Stage.SYMPTOM
    return Stage.REPLY if feature.stage == Stage.SENTENCE and is_new(evidence, j) else feature.stage


def ranked(evidence: Evidence, passed: list[int], preferred: Collection[str]) -> list[int]:
    """The features in the order in which they may represent a finding.

    With `causes_first` that is by stage and then by size. Otherwise the `preferred` come first, and then the surest.
    """

    def place(j: int) -> tuple[int, bool, float]:
        if evidence.policy.causes_first:
            return stage_of(evidence, j), evidence.helps(j), -evidence.weight[j]
        p = float(f"{evidence.larger_p[j]:.6g}")  # rounded, so that copies keep their order
        return 0, evidence.features.names[j] not in preferred, p

    return sorted(passed, key=place)
