"""First find the runs, then describe them: the order of the features, and which one speaks for the same runs."""

from collections.abc import Iterator, Mapping

import numpy as np

from dialexp.arrays import Floats
from dialexp.explain.evidence import Evidence
from dialexp.explain.faults import is_new
from dialexp.features.phrases import says_something
from dialexp.model.feature import Feature, Stage

MOST_GROUPS = 200  # smaller features than these groups hold stand alone, which saves time


def size_of(evidence: Evidence, j: int) -> float:
    """Roughly the feature's part in the gap. What tends to follow from any failure counts for less.

    That is wording or a count; and also, once more, a length, a lone word or something that a run lacks.
    """
    feature = evidence.features.about[j]
    is_symptom = feature.stage >= Stage.PHRASE or feature.is_wording
    is_vague = _is_good(evidence, j) or feature.lack or feature.topic == "length" or is_bare(feature)
    return float(evidence.weight[j] * evidence.policy.symptom_weight ** (is_symptom + is_vague))


def _is_good(evidence: Evidence, j: int) -> bool:
    """Whether the runs that went badly are those without it."""
    feature = evidence.features.about[j]
    return evidence.helps(j) and (feature.behaviour or feature.is_word)


def stage_of(evidence: Evidence, j: int) -> Stage:
    """The feature's rank in a chain of causes. The absence of something good is a symptom, and a new sentence none."""
    feature = evidence.features.about[j]
    if _is_good(evidence, j) and feature.stage != Stage.ACTION:
        return Stage.WORD if feature.tier == "text" else Stage.SYMPTOM
    return Stage.REPLY if feature.stage == Stage.SENTENCE and is_new(evidence, j) else feature.stage


def is_bare(feature: Feature) -> bool:
    """Whether it is a lone word or some signs, which tell nobody what to fix."""
    is_part = feature.is_word or (feature.stage == Stage.PHRASE and not feature.family.endswith("_whole"))
    return is_part and not all(map(says_something, feature.terms))


def same_runs(evidence: Evidence, sizes: Mapping[int, float]) -> Iterator[list[int]]:
    """The features in groups that mark much the same runs, the group of the largest first.

    Each group begins with the one that a person would recognise: a cause before its symptom, a named form before a
    phrase, and a long phrase before a short one.
    """
    about, left = evidence.features.about, sorted(sizes, key=lambda j: (-sizes[j], j))
    directions = np.array([centred(evidence, j) for j in left], np.float32)
    is_left = np.ones(len(left), bool)

    def legibility(j: int) -> tuple[bool, Stage, float]:
        length = len(about[j].term or "") if about[j].stage == Stage.PHRASE else 1
        return is_bare(about[j]), stage_of(evidence, j), -sizes[j] * length

    for _ in range(MOST_GROUPS):
        if not is_left.any():
            break
        is_alike = is_left & (abs(directions @ directions[is_left.argmax()]) >= evidence.policy.same_runs)
        is_alike[is_left.argmax()] = True
        is_left &= ~is_alike
        yield sorted((left[k] for k in np.flatnonzero(is_alike)), key=legibility)
    yield from ([left[k]] for k in np.flatnonzero(is_left))


def centred(evidence: Evidence, j: int) -> Floats:
    """Feature j less its mean over both sides, as a vector of length 1."""
    column = evidence.column(j)
    values = np.nan_to_num(column - np.nanmean(column))
    return np.asarray(values / (np.linalg.norm(values) or 1))
