"""JEDI's choice on all dialogues, and how much it depends on which ones were drawn."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import partial

import numpy as np

from dialexp.arrays import Ints
from dialexp.parallel import in_threads
from dialexp.progress import counting
from dialexp.selection.coefficients import headline_model
from dialexp.selection.evaluation import Evaluation

MOST_RESAMPLES, FEWEST_RESAMPLES = 30, 5
VALUES_TO_READ = 100_000_000  # over all resamples; large tables, which are also the stable ones, get fewer


@dataclass(frozen=True)
class Choice:
    """The names of the features that JEDI chose."""

    features: list[str]
    resampled: list[set[str]]  # the choice on each random half of the groups

    def stability(self, features: Collection[str]) -> float | None:
        """The share of the halves on which any of these was chosen."""
        return (
            float(np.mean([not chosen.isdisjoint(features) for chosen in self.resampled])) if self.resampled else None
        )


def chosen_on(evaluation: Evaluation, rows: Ints) -> list[str]:
    """The features that JEDI chooses on these rows."""
    training, _ = evaluation.training(rows, headline_only=True)
    chosen = headline_model(evaluation.selectors["jedi"], training, 0, evaluation.seed)
    return [training.names[j] for j in chosen.columns]


def jedi_choice(evaluation: Evaluation) -> Choice:
    """Run JEDI on all dialogues, and on random halves of them."""
    tasks = evaluation.tasks
    features = evaluation.features
    rng = np.random.default_rng([evaluation.seed, 1])

    groups = np.arange(len(tasks.Y)) if tasks.groups is None else tasks.groups
    count = np.clip(
        VALUES_TO_READ // max(features.dense.size + features.counts.nnz, 1), FEWEST_RESAMPLES, MOST_RESAMPLES
    )
    halves = (np.flatnonzero(rng.permutation(groups.max() + 1)[groups] % 2 == 0) for _ in range(count))
    samples = [np.arange(len(groups)), *(rows for rows in halves if len(rows) and np.ptp(tasks.Y[rows], axis=0).all())]
    on_all, *on_halves = counting(
        in_threads(partial(chosen_on, evaluation), samples, allowed=evaluation.runs_in_threads),
        len(samples),
        "resamples",
    )
    return Choice(on_all, list(map(set, on_halves)))
