"""Tests of accuracy that hold their level under cross-validation and groups."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

import numpy as np

from dialexp.arrays import Floats
from dialexp.parallel import in_threads
from dialexp.progress import counting
from dialexp.results.selection import AccuracyTest
from dialexp.selection.evaluation import Evaluation, Fold, Refits
from dialexp.selection.selectors import models_of
from dialexp.selection.significance import row
from dialexp.settings import CalibratedSettings
from dialexp.solver.design import Design, plain
from dialexp.stats.scores import merit
from dialexp.stats.shuffles import shuffles

ENOUGH = 15  # shuffles that do as well, after which more cannot make the result significant
ROUGHLY = 1e-2  # the solver's tolerance. The true labels get the same, so the test keeps its level


@dataclass(kw_only=True)
class CalibratedTests(CalibratedSettings):
    """Against the majority, one-sided: is the selector better? Between selectors, two-sided."""

    def test(self, evaluation: Evaluation) -> Iterator[AccuracyTest]:
        tasks, features = evaluation.tasks, evaluation.features
        small = len(tasks.Y) <= self.max_dialogues and features.dense.size + features.counts.nnz <= self.max_values
        folds = list(map(_for_many_fits, evaluation.folds(0))) if small else []
        subject, *others = map(evaluation.held_out, evaluation.selectors)
        for task, name in enumerate(tasks.names):
            for against, other in zip(list(evaluation.selectors)[1:], others, strict=True):
                difference = (evaluation.merits[evaluation.subject] - evaluation.merits[against])[:, :, task].mean()
                test, (gain, p) = "corrected_t", subject.against(other, task)
                if against == "majority" and small:
                    test = "permutation"
                    p = self._permute(evaluation, folds, task) if difference > 0 else 1.0
                elif against == "majority":
                    p = p / 2 if min(gain, difference) > 0 else 1.0
                yield row(test, name, against, difference, p, calibrated=True)

    def _permute(self, evaluation: Evaluation, folds: list[Fold], task: int) -> float:
        """Selection, the choice of λ and the refit are all repeated. Stops early as Besag and Clifford do."""
        y = evaluation.tasks.Y[:, task]
        rng = np.random.default_rng([evaluation.seed, task])
        observed, as_good = _gain(evaluation, folds, task, y), 0
        shuffled = shuffles(y, evaluation.assignment[0], evaluation.tasks.groups, rng)
        gain_with = partial(_gain, evaluation, folds, task)
        gains = in_threads(gain_with, islice(shuffled, self.permutations), allowed=evaluation.runs_in_threads)
        for count, gain in enumerate(counting(gains, self.permutations, "shuffles"), 1):
            as_good += gain >= observed - 1e-12
            if as_good >= max(ENOUGH, self.permutations // 10):
                return as_good / count
        return (as_good + 1) / (self.permutations + 1)


def _for_many_fits(fold: Fold) -> Fold:
    """With its columns written out once, and a path that stops at the headline model."""
    every = np.arange(fold.training.design.shape[1])
    design = Design(plain(fold.training.design.columns(every)), is_standardised=True)
    training = replace(fold.training, design=design, headline_only=True, tolerance=ROUGHLY)
    return replace(fold, training=training, test_columns=fold.test_columns(every).__getitem__)


def _gain(evaluation: Evaluation, folds: list[Fold], task: int, y: Floats) -> float:
    """The headline models' accuracy with the labels `y`, above that of the more common class."""
    binary, total = evaluation.tasks.binary[task], 0.0
    for fold in folds:
        Y = fold.training.Y.copy()
        Y[:, task] = y[fold.train]
        training = replace(fold.training, Y=Y)
        models = models_of(evaluation.selectors[evaluation.subject], training, task)
        predicted = Refits(fold, training, task).predict(models[fold.headline(models)].columns)
        total += merit(y[fold.test], predicted, binary, Y[:, task].mean()).sum()
    return float(total / len(y) - ((1 + abs(y.mean())) / 2 if binary else 0))
