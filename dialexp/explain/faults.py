"""Faults that rose, and messages that are new. They are bad or telling on their face, and so need no tie.

`way` is 1 for what the alternate has more of, and -1 for what it mended.
"""

import numpy as np
import pandas as pd

from dialexp.arrays import Floats
from dialexp.explain.candidates import is_new
from dialexp.explain.evidence import Evidence
from dialexp.stats.gaps import sign_flip_test
from dialexp.stats.multiplicity import benjamini_hochberg

NEW_SHARE_OF_ALPHA = 0.2  # for all new messages together, under Bonferroni's correction
MOST_OF_IT = 0.5  # of a fault's rise that one message, tool or argument must make up to be named in its place


def risen(evidence: Evidence, alpha: float, way: int) -> dict[int, float]:
    """Each with its q-value. A general fault gives way to the particular one that makes up most of its rise."""
    about = evidence.features.about
    general = [
        j
        for j, feature in enumerate(about)
        if feature.fault and feature.term is None and _could_pass(evidence, j, alpha)
    ]
    q = benjamini_hochberg(np.array([_rise_p(evidence, j, way) for j in general])) if general else np.ones(0)
    found = {
        _particular(evidence, j, alpha, way): float(value)
        for j, value in zip(general, q, strict=True)
        if value <= alpha
    }

    level = NEW_SHARE_OF_ALPHA * alpha
    messages = [j for j, feature in enumerate(about) if feature.fixed or (feature.fault and feature.term is not None)]
    messages = [j for j in messages if _could_pass(evidence, j, level)]
    for j in messages:
        if not (evidence.shift_p[j] <= alpha and (way > 0 or about[j].fault) and is_new(evidence, j)):
            continue
        if (adjusted := _rise_p(evidence, j, way) * len(messages)) <= level:
            found[j] = min(found.get(j, 1), adjusted / NEW_SHARE_OF_ALPHA)
    return found


def _could_pass(evidence: Evidence, j: int, level: float) -> bool:
    """What too few runs have could never be significant, and so does not count among the tests."""
    return bool(0.5 ** evidence.features.holders[j] <= level)


def _rise_p(evidence: Evidence, j: int, way: int) -> float:
    """One-sided: exact over tasks where the sides share them, and else from the test of the shift."""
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


def _particular(evidence: Evidence, j: int, alpha: float, way: int) -> int:
    about, rise = evidence.features.about, np.ptp(evidence.means(j))
    kinds = [
        k
        for k, feature in enumerate(about)
        if feature.fault == about[j].fault and k != j and evidence.shift[k] * way > 0
    ]
    major = [k for k in kinds if evidence.shift_p[k] <= alpha and np.ptp(evidence.means(k)) >= MOST_OF_IT * rise]
    return min(major, key=lambda k: (about[k].stage, evidence.shift_p[k]), default=j)
