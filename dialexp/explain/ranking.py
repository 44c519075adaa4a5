"""First find the runs, then describe them: the order of the features, and which one speaks for the same runs."""

from collections.abc import Iterator, Mapping

import numpy as np

from dialexp.arrays import Bools, Floats
from dialexp.explain.evidence import Evidence
from dialexp.explain.faults import is_new
from dialexp.features.phrases import says_something
from dialexp.model.feature import Feature, Stage

COVERED = 0.75  # of the largest feature's change, which some words must make up to speak for its runs
MOST_GROUPS = 200  # smaller features than these groups hold stand alone, which saves time


def size_of(evidence: Evidence, j: int) -> float:
    """Roughly the feature's part in the gap. What tends to follow from any failure counts for less.

    That is wording, a count, or what the other side's failures have too; and once more, what is vague.
    """
    feature = evidence.features.about[j]
    is_symptom = feature.stage >= Stage.PHRASE or feature.is_wording or shows_any_failure(evidence, j)
    return float(evidence.weight[j] * evidence.policy.symptom_weight ** (is_symptom + is_vague(evidence, j)))


def shows_any_failure(evidence: Evidence, j: int) -> bool:
    """Whether a behaviour is about as common in one side's failures as in the other's. A cause of a gap is not."""
    x = evidence.raw(j)
    failed = ((evidence.y - evidence.y.mean()) * evidence.better < 0) & ~np.isnan(x)
    sides = evidence.side[failed]
    rates = np.bincount(sides, (x[failed] > 0) != evidence.helps(j), 2) / np.bincount(sides, minlength=2).clip(1)
    return bool(evidence.features.about[j].behaviour and rates.min() > evidence.policy.any_failure * rates.max())


def is_vague(evidence: Evidence, j: int) -> bool:
    """Whether it is a length, a lone word or something that the bad runs lack, and so says little of what to fix."""
    feature = evidence.features.about[j]
    return _is_good(evidence, j) or feature.lack or feature.topic == "length" or is_bare(feature)


def is_vague_text(evidence: Evidence, j: int) -> bool:
    """Whether it is text that is no cause beside another, since it mostly tells how that one's runs sound."""
    feature = evidence.features.about[j]
    is_text = feature.is_wording or feature.tier == "text"
    return feature.family == "new_wording" or (is_text and is_vague(evidence, j))


def _is_good(evidence: Evidence, j: int) -> bool:
    """Whether the runs that went badly are those without it."""
    feature = evidence.features.about[j]
    return evidence.helps(j) and (feature.behaviour or feature.is_word)


def stage_of(evidence: Evidence, j: int) -> Stage:
    """The feature's rank in a chain of causes. The absence of something good is a symptom, and a new sentence none."""
    feature = evidence.features.about[j]
    if _is_good(evidence, j) and feature.stage not in (Stage.ACTION, Stage.OWN):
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

    def are_alike(k: int) -> Bools:
        return np.asarray(abs(directions @ directions[k]) >= evidence.policy.same_runs)

    def legibility(largest: int, j: int) -> tuple[bool, bool, Stage, float]:
        length = len(about[j].term or "") if about[j].stage == Stage.PHRASE else len(about[j].union) or 1
        is_partial = about[j].spoken and about[j].stage > Stage.GROUNDING and about[largest].behaviour
        is_partial = is_partial and np.ptp(evidence.means(j)) < COVERED * np.ptp(evidence.means(largest))
        return is_bare(about[j]), is_partial, stage_of(evidence, j), -sizes[j] * length

    for _ in range(MOST_GROUPS):
        if not is_left.any():
            break
        largest = int(is_left.argmax())
        alike = {largest, *np.flatnonzero(is_left & are_alike(largest)).tolist()}
        order = sorted(alike, key=lambda k: (legibility(left[largest], left[k]), k))
        # Two causes may have one symptom. The second then waits for a group of its own.
        is_told, stage = are_alike(order[0]), stage_of(evidence, left[largest])
        group = [k for k in order if k == order[0] or is_told[k] or stage_of(evidence, left[k]) >= stage]
        is_left[group] = False
        yield [left[k] for k in group]
    yield from ([left[k]] for k in np.flatnonzero(is_left))


def centred(evidence: Evidence, j: int) -> Floats:
    """Feature j less its mean over both sides, as a vector of length 1."""
    column = evidence.column(j)
    values = np.nan_to_num(column[evidence.some_rows] - np.nanmean(column))
    return np.asarray(values / (np.linalg.norm(values) or 1))
