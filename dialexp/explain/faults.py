"""Faults that rose, and messages that are new. They matter in themselves, and so need no association.

`way` is 1 for what the alternate has more of, and -1 for what it mended.
"""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from dialexp.arrays import Floats
from dialexp.explain.evidence import Evidence
from dialexp.stats.gaps import sign_flip_test
from dialexp.stats.multiplicity import benjamini_hochberg


def find_faults(evidence: Evidence, alpha: float, way: int) -> dict[int, float]:
    """The faults with their q-values, causes first. Of several that the very same runs have, only the first."""
    found, about = _risen(evidence, alpha, way), evidence.features.about
    distinct = first_of_same_runs(evidence, sorted(found, key=lambda j: (about[j].stage, j)))
    return {j: found[j] for j in sorted(distinct, key=lambda j: (about[j].stage, found[j], j))}


def first_of_same_runs(evidence: Evidence, features: Iterable[int]) -> list[int]:
    """These features, without those that the very same runs have as an earlier one."""
    first: dict[bytes, int] = {}
    for j in features:
        first.setdefault(evidence.runs_with(j), j)
    return list(first.values())


def _risen(evidence: Evidence, alpha: float, way: int) -> dict[int, float]:
    """The faults that rose and the new messages, with their q-values."""
    about = evidence.features.about
    general = [
        j
        for j, feature in enumerate(about)
        if feature.fault and feature.term is None and _could_pass(evidence, j, alpha)
    ]
    q = benjamini_hochberg(np.array([_rise_p(evidence, j, way) for j in general])) if general else np.ones(0)
    found = {j: float(value) for j, value in zip(general, q, strict=True) if value <= alpha}

    level = evidence.policy.new_message_share * alpha
    messages = [j for j, feature in enumerate(about) if feature.fixed or (feature.fault and feature.term is not None)]
    messages = [j for j in messages if _could_pass(evidence, j, level)]
    for j in messages:
        if not (evidence.shift_p[j] <= alpha and (about[j].fault or (way > 0 and is_new(evidence, j)))):
            continue
        if (adjusted := _rise_p(evidence, j, way) * len(messages)) <= level:
            found[j] = adjusted / evidence.policy.new_message_share
    return found


def is_new(evidence: Evidence, j: int) -> bool:
    """Whether one side has next to none of feature j."""
    rarer, commoner = sorted(evidence.means(j))
    return rarer <= evidence.policy.new_ratio * commoner


def _could_pass(evidence: Evidence, j: int, level: float) -> bool:
    """Whether enough runs have it for a significant result. Rarer features do not count among the tests."""
    return bool(0.5 ** evidence.features.holders[j] <= level)


def _rise_p(evidence: Evidence, j: int, way: int) -> float:
    """The one-sided p-value of a rise: exact over tasks if the sides share them, and else that of the shift."""
    if evidence.shift[j] * way <= 0:
        return 1.0
    design, by_shift = evidence.design, float(evidence.shift_p[j]) / 2
    if design.tasks is None:
        return by_shift
    exact = sign_flip_test(_by_task(evidence, j)) / 2
    is_plain = design.days is None and design.strata is None and not design.has_other_clusters
    return exact if is_plain else max(exact, by_shift)


def _by_task(evidence: Evidence, j: int) -> Floats:
    """How many more of each task's runs have it on the alternate; only the sign, where runs are unequally many."""
    runs = (
        pd.Series(evidence.raw(j))
        .groupby([evidence.design.tasks, evidence.side])
        .agg(["mean", "count"])
        .unstack()
        .dropna()
    )
    change, counts = runs["mean"][1] - runs["mean"][0], runs["count"]
    return np.asarray(np.where(counts[0] == counts[1], (change * counts[0]).round(), np.sign(change)))
