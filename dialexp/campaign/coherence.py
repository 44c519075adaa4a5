"""Looks for responses on which a measure misbehaves (the blueprint's 3.4.5.3). Finding none proves nothing."""

import math
from collections.abc import Sequence
from itertools import combinations, pairwise, product
from typing import Any

import numpy as np

from dialexp.campaign.measure import Measure
from dialexp.campaign.tasks.base import ControlTask
from dialexp.results.campaign import Coherence, CoherenceCheck, Indulgence

SHARES = np.linspace(0, 1, 11)  # of damage
HALF = len(SHARES) // 2
BUDGET = 2000  # of the task's `size`, for the items that are tried
CLOSE = 1e-9
Tried = tuple[str, dict[str, float]]  # a response's description, and its score on each measure


def check_coherence(
    task: ControlTask, measures: dict[str, Measure], answers: Sequence[Any], tries: int, low: float, seed: int
) -> Coherence:
    """Score perfect, unskilled and ever more damaged responses, and check each measure on them."""
    answers = _sample(task, answers, seed)
    perfect = task.damaged(answers, task.DAMAGES[0], 0, np.random.default_rng(seed))

    def tried(description: str, responses: list[Any]) -> Tried:
        with np.errstate(divide="ignore", invalid="ignore"):
            scores = {
                name: measure.value(measure.table(answers, responses).sum(axis=0)) for name, measure in measures.items()
            }
        return description, scores

    chains: dict[str, list[list[Tried]]] = {kind: [] for kind in task.DAMAGES}
    spoilt: list[Tried] = []
    for kind, number in product(task.DAMAGES, range(tries)):
        damaged = [task.damaged(answers, kind, share, np.random.default_rng([seed, number])) for share in SHARES]
        chains[kind].append(
            [tried(f"{kind} at {share:.0%}", responses) for share, responses in zip(SHARES, damaged, strict=True)]
        )
        if damaged[HALF] != perfect:
            spoilt.append(chains[kind][-1][HALF])
    unskilled = [("an empty response", [task.EMPTY] * len(answers))]
    for number in range(tries):
        drawn_now = task.unskilled(answers, np.random.default_rng([seed, number])).items()
        unskilled += [pair for pair in drawn_now if pair not in unskilled]
    poor = [tried(name, responses) for name, responses in unskilled if responses != perfect]
    drawn, every = chains[task.DAMAGES[0]], [chain for kind in chains.values() for chain in kind]
    everything = poor + [step for chain in every for step in chain]
    return Coherence(
        items=len(answers),
        low=low,
        checks=[
            check
            for name, measure in measures.items()
            for check in (
                _upper(name, measure, drawn[0][0], poor + spoilt),
                _lower(name, measure, poor, low),
                _regular(name, measure, every),
            )
        ],
        indulgence=[_indulgence(pair, measures, everything) for pair in combinations(measures, 2)],
        damage=task.DAMAGES[0],
        curves={
            name: [
                (1 - share, float(np.mean([measure.merit(chain[k][1][name]) for chain in drawn])))
                for k, share in enumerate(SHARES)
            ]
            for name, measure in measures.items()
        },
    )


def _sample(task: ControlTask, answers: Sequence[Any], seed: int) -> list[Any]:
    """Without items whose perfect response is the empty one, such as a topic with no relevant document."""
    chosen, size, rng = list[Any](), 0, np.random.default_rng(seed)
    for k in rng.permutation(len(answers)):
        if not task.damaged([answers[k]], task.DAMAGES[0], 0, rng)[0]:
            continue
        chosen.append(answers[k])
        if (size := size + task.size(answers[k])) >= BUDGET and len(chosen) >= 3:
            break
    return chosen or list(answers[:3])


def _check(measure: str, criterion: str, tries: int, counterexamples: list[str]) -> CoherenceCheck:
    return CoherenceCheck(
        measure=measure, criterion=criterion, tries=tries, counterexample="; ".join(counterexamples) or None
    )


def _upper(name: str, measure: Measure, perfect: Tried, poor: list[Tried]) -> CoherenceCheck:
    """The perfect response, and no other, gets the best score."""
    found = [f"{what} gets the best score" for what, scores in poor if measure.merit(scores[name]) > 1 - CLOSE]
    if not measure.merit(perfect[1][name]) > 1 - CLOSE:
        found.append(f"a perfect response scores only {perfect[1][name]:.3g}")
    return _check(name, "upper limit", 1 + len(poor), list(dict.fromkeys(found)))


def _lower(name: str, measure: Measure, poor: list[Tried], low: float) -> CoherenceCheck:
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
    return _check(name, "lower limit", len(poor), [f"{what} scores {highest[what]:.3g}" for what in ranked])


def _regular(name: str, measure: Measure, chains: list[list[Tried]]) -> CoherenceCheck:
    """More damage never scores better."""
    steps = [
        ((b[1][name] - a[1][name]) / (measure.best - measure.worst), a, b)
        for chain in chains
        for a, b in pairwise(chain)
    ]
    rises = sorted((step for step in steps if step[0] > CLOSE), key=lambda step: -step[0])
    found = [f"{b[0]} scores {b[1][name]:.3g}, better than {a[1][name]:.3g} for {a[0]}" for _, a, b in rises[:1]]
    return _check(name, "regularity", len(steps), found)


def _indulgence(pair: tuple[str, str], measures: dict[str, Measure], tried: list[Tried]) -> Indulgence:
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
    return Indulgence(
        measures=pair,
        tries=len(leads),
        more_indulgent=next(iter(higher)) if len(higher) == 1 else None,
        higher_on=higher,
    )
