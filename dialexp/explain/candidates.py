"""Which features both shift and go with the outcome, and in which order they may lead a finding."""

from collections.abc import Collection

import numpy as np

from dialexp.arrays import Floats
from dialexp.explain.evidence import Evidence
from dialexp.model.feature import Stage
from dialexp.stats.cautious import tie_within_tasks
from dialexp.stats.multiplicity import adafilter

# Each tier's share of alpha, so that thousands of words cannot drown thirty behaviours.
TIERS = {"general": 0.4, "specific": 0.4, "text": 0.2}
# The z-score that a tie needs within tasks. An agent's one deed shows in several features, each with its own chance
# to pass, and what it writes changes with every edit of a prompt; so these need more.
SOME_Z, DEED_Z, TEXT_Z = 1.645, 1.96, 2.58
SOME_TIE = 0.1  # the p-value from which a fault counts as going with the outcome
NEW = 0.1  # a message is new if the other side has it at most this often, relative to its own


def q_values(evidence: Evidence) -> Floats:
    """For the claim that both the shift and the tie are real. Logs of agents are tested in tiers."""
    if not evidence.features.of_agents:
        return adafilter(evidence.shift_p, evidence.tie_p)
    tiers, q = np.array([feature.tier for feature in evidence.features.about]), np.ones(len(evidence.shift))
    shares = {tier: share for tier, share in TIERS.items() if tier in tiers}
    for tier, share in shares.items():
        members = np.flatnonzero(tiers == tier)
        # Identical columns count once.
        tests = np.column_stack([abs(evidence.shift), abs(evidence.tie)])[members].round(10)
        _, first, same = np.unique(tests, axis=0, return_index=True, return_inverse=True)
        distinct = adafilter(evidence.shift_p[members[first]], evidence.tie_p[members[first]])
        q[members] = np.minimum(distinct[same] * sum(shares.values()) / share, 1)
    return q


def holds_within_tasks(evidence: Evidence, j: int, *, strictly: bool = False) -> bool:
    """A harmless tool that only marks the hard tasks goes with failure, but not among runs of one task."""
    if (tasks := evidence.design.tasks) is None:
        return True
    z = tie_within_tasks(evidence.column(j), evidence.y, evidence.side, tasks) * np.sign(evidence.tie[j])
    if not evidence.features.of_agents:
        return bool(z >= SOME_Z)
    return bool(z >= (TEXT_Z if _is_wording(evidence, j) else DEED_Z if strictly else SOME_Z))


def _is_wording(evidence: Evidence, j: int) -> bool:
    feature = evidence.features.about[j]
    return feature.tier == "text" and not feature.behaviour


def has_some_tie(evidence: Evidence, j: int) -> bool:
    """What is bad on its face need not show it within tasks too."""
    is_fault = evidence.features.about[j].fault and evidence.features.about[j].stage != Stage.MESSAGE
    return bool(evidence.tie_p[j] <= SOME_TIE and (is_fault or holds_within_tasks(evidence, j)))


def is_new(evidence: Evidence, j: int) -> bool:
    """Whether one side has next to none of it."""
    rarer, commoner = sorted(evidence.means(j))
    return rarer <= NEW * commoner


def stage_of(evidence: Evidence, j: int, better: int) -> Stage:
    """Trouble is the story. The absence of something good, such as a tool's usual result, only follows from it."""
    feature = evidence.features.about[j]
    if evidence.tie[j] * better > 0 and feature.stage < Stage.ACTION:
        return Stage.SYMPTOM
    return Stage.REPLY if feature.stage == Stage.SENTENCE and is_new(evidence, j) else feature.stage


def in_leading_order(evidence: Evidence, passed: list[int], chosen: Collection[int], better: int) -> list[int]:
    """For agents, causes come before symptoms, and then the larger first. Otherwise JEDI's `chosen` features lead."""

    def place(j: int) -> tuple[int, bool, float]:
        if evidence.features.of_agents:
            return stage_of(evidence, j, better), bool(evidence.tie[j] * better > 0), -evidence.weight[j]
        return 0, j not in chosen, float(f"{evidence.weaker_p[j]:.6g}")  # rounded, so that copies keep their order

    return sorted(passed, key=place)
