"""Cross-validation of several selectors on the same folds."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from dialexp.arrays import Floats, Ints
from dialexp.features.matrix import Features
from dialexp.parallel import in_threads
from dialexp.progress import counting
from dialexp.selection.grids import Grid
from dialexp.selection.held_out import HeldOut
from dialexp.selection.scaling import Scaling, standardise
from dialexp.selection.selectors import REFERENCES, Model, Selector, Training, models_of
from dialexp.selection.targets import Targets
from dialexp.stats.scores import SCORES, class_scores, merit

WORTH_THREADS = 300_000  # values; with fewer, threads mostly wait for each other


@dataclass
class Fold:
    """`train` and `test` are rows of the tasks."""

    train: Ints
    test: Ints
    training: Training
    test_columns: Callable[[Ints], Floats]  # the design's chosen columns for the test rows
    seed: tuple[int, ...]

    def headline(self, models: list[Model]) -> int:
        return self.training.grid.headline([len(model.columns) for model in models], self.seed)


class Refits:
    """The ℓ2 models of one task, each fitted once and started from the one before."""

    def __init__(self, fold: Fold, training: Training, task: int) -> None:
        self.fold, self.training, self.task = fold, training, task
        self.weights: dict[int, float] = {}
        self.known: dict[bytes, Floats] = {}

    def predict(self, columns: Ints) -> Floats:
        """For the test rows: log-odds, or the number itself."""
        from dialexp.solver.ridge import ridge

        if columns.tobytes() not in self.known:
            training, keys = self.training, [*columns.tolist(), -1]
            start = np.array([self.weights.get(key, 0.0) for key in keys])
            y, binary = training.Y[:, self.task], training.binary[self.task]
            weights = ridge(training.design.columns(columns), y, binary, training.grid.refit, start)
            self.weights = dict(zip(keys, weights, strict=True))
            self.known[columns.tobytes()] = weights[:-1] @ self.fold.test_columns(columns) + weights[-1]
        return self.known[columns.tobytes()]


@dataclass
class Evaluation:
    """The run's own selector comes first in `selectors`.

    After `run`, `models` has a row per selector, repeat, fold, task and step of the grid, and `merits`
    has, for each selector's headline models, each row's part in the accuracy: (repeats, rows, tasks).
    """

    features: Features
    tasks: Targets
    assignment: Ints
    selectors: dict[str, Selector]
    grid: Grid
    seed: int
    models: pd.DataFrame = field(default_factory=pd.DataFrame)
    merits: dict[str, Floats] = field(default_factory=dict)

    @property
    def subject(self) -> str:
        return next(iter(self.selectors))

    def held_out(self, selector: str) -> HeldOut:
        tasks, merits = self.tasks, self.merits[selector]
        groups = np.arange(len(tasks.Y)) if tasks.groups is None else tasks.groups
        return HeldOut(merits.mean(axis=0), self.assignment[0], groups)

    def training(self, rows: Ints, *, headline_only: bool = False) -> tuple[Training, Scaling]:
        design, scaling = standardise(self.features, self.tasks.rows[rows])
        names = [self.features.names[j] for j in scaling.kept]
        return Training(design, names, self.tasks.Y[rows], self.tasks.binary, self.grid, headline_only), scaling

    @property
    def runs_in_threads(self) -> bool:
        """Only the built-in selectors are known to allow that."""
        is_large = self.features.dense.size + self.features.counts.nnz > WORTH_THREADS
        return is_large and all(
            type(selector) in map(type, REFERENCES.values()) for selector in self.selectors.values()
        )

    def fold(self, repeat: int, number: int) -> Fold:
        train, test = (np.flatnonzero((self.assignment[repeat] == number) == tested) for tested in (False, True))
        training, scaling = self.training(train)
        columns = partial(scaling.columns, rows=self.tasks.rows[test])
        return Fold(train, test, training, columns, (self.seed, repeat, number))

    def folds(self, repeat: int) -> Iterator[Fold]:
        return (self.fold(repeat, number) for number in range(self.assignment.max() + 1))

    def run(self) -> "Evaluation":
        self.merits = {name: np.zeros((len(self.assignment), *self.tasks.Y.shape)) for name in self.selectors}

        def scored(place: tuple[int, int]) -> list[dict[str, Any]]:
            fold = self.fold(*place)
            return [row for task in range(len(self.tasks.names)) for row in self._score(fold, task)]

        places = list(product(range(len(self.assignment)), range(self.assignment.max() + 1)))
        per_fold = counting(in_threads(scored, places, allowed=self.runs_in_threads), len(places), "folds")
        self.models = pd.DataFrame([row for rows in per_fold for row in rows])
        return self

    def _score(self, fold: Fold, task: int) -> Iterator[dict[str, Any]]:
        refits = Refits(fold, fold.training, task)
        y = self.tasks.Y[:, task]
        binary = self.tasks.binary[task]
        _, repeat, number = fold.seed
        for name, selector in self.selectors.items():
            models = models_of(selector, fold.training, task)
            headline = fold.headline(models)
            for step, model in enumerate(models):
                predicted = refits.predict(model.columns)
                merits = merit(y[fold.test], predicted, binary, y[fold.train].mean())
                if binary and not len(model.columns):
                    # The majority is that of all rows, and a tie is a coin. On balanced classes each training
                    # fold's majority is its test fold's minority, which would score below chance.
                    merits = (1 + np.sign(y.sum()) * y[fold.test]) / 2
                if step == headline:
                    self.merits[name][repeat, fold.test, task] = merits
                yield {
                    "selector": name,
                    "task": self.tasks.names[task],
                    "repeat": repeat,
                    "fold": number,
                    "step": step,
                    "lambda": np.nan if model.penalty is None else model.penalty,
                    "headline": step == headline,
                    "size": len(model.columns),
                    **dict.fromkeys(SCORES, np.nan),
                    **(class_scores(y[fold.test], predicted) if binary else {}),
                    "accuracy": merits.mean(),
                    "features": [fold.training.names[j] for j in model.columns],
                }
