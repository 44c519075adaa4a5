"""The versions in order, with the places that the tests between them leave open."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd

from dialexp.dataset.sides import contrast
from dialexp.errors import DialexpError
from dialexp.io.paths import natural
from dialexp.model.corpus import Corpus, no_calls, no_turns
from dialexp.results.gaps import CLEAR
from dialexp.results.standings import PairedTest, Solved, Standing
from dialexp.settings import DatasetSettings
from dialexp.stats.multiplicity import holm
from dialexp.stats.ranks import rank_ranges
from dialexp.verdict.gaps import measure_gap
from dialexp.verdict.levels import levels
from dialexp.verdict.repeats import passes_by_task


def pair_tests(corpus: Corpus, settings: DatasetSettings, alpha: float) -> list[PairedTest]:
    """The gap between every two versions, tested as a comparison does, with Holm's correction within each outcome."""
    scores, tests = replace(corpus, turns=no_turns(), calls=no_calls(), notices=()), list[PairedTest]()
    for names in combinations(corpus.versions, 2):
        with suppress(DialexpError):  # one of the two all but lacks every outcome
            pair = contrast(scores, {name: scores.rows_of(name) for name in names}, replace(settings, sample=None))
            for gap in (measure_gap(pair, outcome, alpha) for outcome in pair.outcomes):
                way = -1 if (gap.at_same_mix.difference > 0) != gap.lower_is_better else 1
                (first, second), p = names[::way], gap.at_same_mix.p
                tests.append(
                    PairedTest(
                        measure=gap.outcome,
                        first=first,
                        second=second,
                        difference=-way * gap.at_same_mix.difference,
                        p=p,
                        adjusted_p=p,
                        significant=gap.verdict in CLEAR,
                    )
                )
    for outcome in corpus.outcomes:
        own = [test for test in tests if test.measure == outcome]
        for test, adjusted in zip(own, holm(np.array([test.p for test in own])), strict=True):
            test.adjusted_p, test.significant = adjusted, test.significant and adjusted < alpha
    return tests


def standings(corpus: Corpus, tests: list[PairedTest], alpha: float, *, by_task: bool) -> list[Standing]:
    """Each version's outcomes and ranks, the best in the first outcome first."""
    versions = {name: levels(corpus, name, corpus.rows_of(name), alpha, by_task=by_task) for name in corpus.versions}
    wins = {
        outcome: [(test.first, test.second) for test in tests if test.measure == outcome and test.significant]
        for outcome in corpus.outcomes
    }
    ranks = {outcome: rank_ranges(corpus.versions, own) for outcome, own in wins.items()}
    merit = pd.DataFrame({name: version.outcomes for name, version in versions.items()}, dtype=float).round(12)
    merit.loc[list(corpus.lower_is_better)] *= -1

    def beats(one: str, other: str) -> bool:
        is_as_good = not corpus.undirected and (merit[one] >= merit[other]).all()
        return bool(is_as_good and any((one, other) in own for own in wins.values()))

    return [
        Standing(
            **vars(versions[name]),
            ranks={outcome: own[name] for outcome, own in ranks.items()},
            unranked=None,
            beaten_by=[other for other in versions if beats(other, name)],
        )
        for name in merit.iloc[0].sort_values(ascending=False, kind="stable").index
    ]


def solved_tasks(corpus: Corpus) -> Iterator[Solved]:
    """For each outcome that is a pass or a failure, the shared tasks that no version solves, and that only one does."""
    for outcome in filter(corpus.is_pass_or_fail, corpus.outcomes):
        passes = {
            name: passes_by_task(corpus, outcome, corpus.version_numbers == number)["passes"]
            for number, name in enumerate(corpus.versions)
        }
        solves = pd.DataFrame(passes).dropna() > 0
        solvers = solves.sum(axis=1)
        if len(solves):
            yield Solved(
                outcome=outcome,
                tasks=len(solves),
                by_none=sorted(solves.index[solvers == 0], key=natural),
                by_one={name: sorted(solves.index[own & (solvers == 1)], key=natural) for name, own in solves.items()},
            )
