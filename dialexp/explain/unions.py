"""A few phrases taken as one, since one refusal or one mistake comes in several wordings."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

import numpy as np

from dialexp.arrays import Floats, Ints
from dialexp.explain.evidence import Evidence
from dialexp.explain.ranking import is_bare, shows_any_failure
from dialexp.model.feature import Feature, Marks, Stage
from dialexp.stats.contributions import direction

MOST_PHRASES, MOST_TRIED = 3, 100
GAIN = 1.15  # by which each further phrase must make the union's part in the gap grow


def with_unions(evidence: Evidence, tested: list[int]) -> tuple[Evidence, dict[int, int]]:
    """The evidence with a union for each kind of text in which one gains; and each union, by its first member.

    Only phrases, sentences and errors that passed a test alone are joined, and a union keeps the p-values of its first.
    """
    about, kinds, unions = evidence.features.about, defaultdict(list), {}
    # What is said after an error belongs to that error, and not with the words for another cause.
    errors = [evidence.raw(j) > 0 for j in tested if about[j].stage == Stage.MESSAGE and about[j].fault]
    after_an_error = np.any([np.zeros(len(evidence.y), bool), *errors], axis=0)
    for j in sorted(tested, key=lambda j: -evidence.weight[j]):
        if shows_any_failure(evidence, j) or (not about[j].fault and after_an_error[evidence.raw(j) > 0].mean() > 0.9):
            continue
        is_text = about[j].stage in (Stage.SENTENCE, Stage.PHRASE) or about[j].family == "error"
        if is_text and not is_bare(about[j]) and (about[j].fault or not evidence.helps(j)):
            kinds[
                about[j].family.partition("_")[0],
                about[j].column,
                about[j].wording * bool(about[j].fault),
                evidence.shift[j] > 0,
            ].append(j)
    for alike in kinds.values():
        if len(alike) > 1 and (grown := _with_union(evidence, alike)):
            unions[alike[0]], evidence = len(evidence.features), grown
    return evidence, unions


def _with_union(evidence: Evidence, alike: list[int]) -> Evidence | None:
    about, first = evidence.features.about, alike[0]
    columns = {j: evidence.raw(j) for j in alike[:MOST_TRIED]}
    members, union = [first], columns[first]
    while len(members) < min(MOST_PHRASES, len(columns)):
        parts = {j: _part(evidence, first, np.maximum(union, x)) for j, x in columns.items()}
        if parts[best := max(parts, key=lambda j: parts[j])] <= GAIN * parts[first]:
            break
        members, union = [*members, best], np.maximum(union, columns[best])
    if len(members) == 1:
        return None
    features = evidence.features.with_union(members, _joined([about[j] for j in members]))
    shift, association = _correlations(evidence, union)
    kept = {name: getattr(evidence, name)[first] for name in ("shift_p", "association_p", "observed", "tailed")}
    more = {"shift": shift, "association": association, **kept}
    grown: dict[str, Any] = {name: np.append(getattr(evidence, name), value) for name, value in more.items()}
    return replace(evidence, features=features, **grown)


def _part(evidence: Evidence, first: int, x: Floats) -> float:
    """Errors are bad in themselves, so for them the change alone counts."""
    shift, association = _correlations(evidence, x)
    return abs(shift if evidence.features.about[first].fault else shift * association)


def _correlations(evidence: Evidence, x: Floats) -> tuple[float, float]:
    """With the side, and with the outcome within the sides."""
    everywhere = np.zeros(len(x), int)
    shift = direction(x, everywhere) @ direction(evidence.side.astype(float), everywhere)
    return float(shift), float(direction(x, evidence.cells) @ direction(evidence.y, evidence.cells))


def _joined(phrases: list[Feature]) -> Feature:
    def mark(_: str, turn_rows: Ints, call_rows: Ints) -> Marks:
        marks = [phrase.marks(turn_rows, call_rows) for phrase in phrases]
        turns = [own.turns for own in marks if own.turns is not None]
        calls = [own.calls for own in marks if own.calls is not None]
        return Marks(np.any(turns, axis=0) if turns else None, np.any(calls, axis=0) if calls else None)

    terms = tuple(str(phrase.term) for phrase in phrases)
    # They need not all stand at the start, say, so the union is worded as a phrase anywhere.
    wording = next((phrase.wording for phrase in phrases if phrase.family.endswith("_phrase")), phrases[0].wording)
    return phrases[0]._replace(wording=wording, term=" | ".join(terms), union=terms, marker=mark)
