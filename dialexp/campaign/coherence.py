"""Looks for responses on which a measure misbehaves (the blueprint's 3.4.5.3). Finding none proves nothing."""

import math
from collections.abc import Sequence
from itertools import combinations, pairwise
from typing import Any

import numpy as np

from dialexp.campaign.measure import Measure
from dialexp.campaign.tasks.base import ControlTask

SHARES = np.linspace(0, 1, 11)  # of damage
BUDGET = 2000  # of the task's `size`, for the items that are tried
CLOSE = 1e-9
Tried = tuple[str, dict[str, float]]  # a response's description, and its score on each measure


def check_coherence(
    task: ControlTask, measures: dict[str, Measure], answers: Sequence[Any], tries: int, low: float, seed: int
) -> dict[str, Any]:
    answers = _sample(task, answers, seed)

    def tried(description: str, responses: list[Any]) -> Tried:
        with np.errstate(divide="ignore", invalid="ignore"):
            return description, {
                name: own.value(own.table(answers, responses).sum(axis=0)) for name, own in measures.items()
            }

    def chain(kind: str, number: int) -> list[Tried]:
        damaged = (task.damaged(answers, kind, share, np.random.default_rng([seed, number])) for share in SHARES)
        return [tried(f"{kind} at {share:.0%}", own) for share, own in zip(SHARES, damaged, strict=True)]

    chains = {kind: [chain(kind, number) for number in range(tries)] for kind in task.DAMAGES}
    drawn = chains[task.DAMAGES[0]]
    every = [own for kind in chains.values() for own in kind]
    perfect = task.damaged(answers, task.DAMAGES[0], 0, np.random.default_rng(seed))
    trivial = (
        pair for k in range(tries) for pair in task.trivial(answers, answers, np.random.default_rng([seed, k])).items()
    )
    poor = [
        tried(name, own)
        for name, own in [("an empty response", [task.EMPTY] * len(answers)), *trivial]
        if own != perfect
    ]
    everything = poor + [step for own in every for step in own]
    return {
        "items": len(answers),
        "low": low,
        "checks": [
            {"measure": name, **check}
            for name, own in measures.items()
            for check in (
                _upper(name, own, drawn[0][0], poor),
                _lower(name, own, poor, low),
                _regular(name, own, every),
            )
        ],
        "indulgence": [_indulgence(pair, measures, everything) for pair in combinations(measures, 2)],
        "damage": task.DAMAGES[0],
        "curves": {
            name: [
                (1 - share, np.mean([own.merit(chain[k][1][name]) for chain in drawn]))
                for k, share in enumerate(SHARES)
            ]
            for name, own in measures.items()
        },
    }


def _sample(task: ControlTask, answers: Sequence[Any], seed: int) -> list[Any]:
    chosen, size = list[Any](), 0
    for k in np.random.default_rng(seed).permutation(len(answers)):
        chosen.append(answers[k])
        if (size := size + task.size(answers[k])) >= BUDGET and len(chosen) >= 3:
            break
    return chosen


def _verdict(criterion: str, tries: int, counterexamples: list[str]) -> dict[str, Any]:
    return {"criterion": criterion, "tries": tries, "counterexample": "; ".join(counterexamples) or None}


def _upper(name: str, measure: Measure, perfect: Tried, poor: list[Tried]) -> dict[str, Any]:
    """The perfect response, and no other, gets the best score."""
    found = [f"{what} gets the best score" for what, scores in poor if measure.merit(scores[name]) > 1 - CLOSE]
    if not measure.merit(perfect[1][name]) > 1 - CLOSE:
        found.append(f"a perfect response scores only {perfect[1][name]:.3g}")
    return _verdict("upper limit", 1 + len(poor), list(dict.fromkeys(found)))


def _lower(name: str, measure: Measure, poor: list[Tried], low: float) -> dict[str, Any]:
    """Responses without skill score low."""
    high = sorted(
        (
            (measure.merit(scores[name]), what, scores[name])
            for what, scores in poor
            if measure.merit(scores[name]) > low
        )
    )
    highest = {what: score for _, what, score in high}  # of each kind of response
    ranked = sorted(highest, key=lambda what: -measure.merit(highest[what]))
    return _verdict("lower limit", len(poor), [f"{what} scores {highest[what]:.3g}" for what in ranked])


def _regular(name: str, measure: Measure, chains: list[list[Tried]]) -> dict[str, Any]:
    """More damage never scores better."""
    steps = [
        ((b[1][name] - a[1][name]) / (measure.best - measure.worst), a, b) for own in chains for a, b in pairwise(own)
    ]
    rises = sorted((step for step in steps if step[0] > CLOSE), key=lambda step: -step[0])
    found = [f"{b[0]} scores {b[1][name]:.3g}, better than {a[1][name]:.3g} for {a[0]}" for _, a, b in rises[:1]]
    return _verdict("regularity", len(steps), found)


def _indulgence(pair: tuple[str, str], measures: dict[str, Measure], tried: list[Tried]) -> dict[str, Any]:
    """One measure is more indulgent if it rated no response lower than the other did, and some higher."""
    leads = [
        (measures[pair[0]].merit(scores[pair[0]]) - measures[pair[1]].merit(scores[pair[1]]), what)
        for what, scores in tried
    ]
    leads = [lead for lead in leads if math.isfinite(lead[0])] or [(0.0, "")]
    higher = {
        name: lead[1]
        for name, lead, sign in zip(pair, (max(leads), min(leads)), (1, -1), strict=True)
        if sign * lead[0] > CLOSE
    }
    return {
        "measures": pair,
        "tries": len(leads),
        "more_indulgent": next(iter(higher)) if len(higher) == 1 else None,
        "higher_on": higher,
    }
