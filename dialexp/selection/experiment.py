"""The paper's experiment, which is the third of a comparison's calls. It runs where the data allows."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from dialexp.features.matrix import Features
from dialexp.model.contrast import Contrast
from dialexp.model.notices import Notice, note
from dialexp.progress import step
from dialexp.results.selection import AccuracyTest, Meaning, Selection
from dialexp.selection.borrowed import SklearnSelector
from dialexp.selection.evaluation import Evaluation
from dialexp.selection.folds import Folds
from dialexp.selection.grids import Grid, RelativeGrid
from dialexp.selection.held_out import HeldOut
from dialexp.selection.selectors import REFERENCES, Jedi, Selector
from dialexp.selection.significance import AccuracyTests
from dialexp.selection.stability import Choice, chosen_on, jedi_choice
from dialexp.selection.summary import summarise
from dialexp.selection.targets import Targets, TooLittleData
from dialexp.solver.path import warm_up


class Selected(NamedTuple):
    """What the experiment gave."""

    selection: Selection
    significance: list[AccuracyTest]
    features: dict[str, Meaning]  # those in any model
    choice: Choice
    held_out: HeldOut  # for tests against another run's selector


@dataclass(frozen=True)
class Experiment:
    """A selector, and how it is compared with the references."""

    selector: Selector = field(default_factory=Jedi)
    name: str = "jedi"
    grid: Grid = field(default_factory=RelativeGrid)
    folds: Folds = field(default_factory=Folds)
    tests: Sequence[AccuracyTests] = ()

    def run(self, contrast: Contrast, features: Features, seed: int = 0) -> tuple[Selected | None, list[Notice]]:
        """Cross-validate the selectors and test their accuracies. With too little data, gives None and says why."""
        try:
            targets, notices = Targets.of(contrast)
            assignment, fold_notices = self.folds.assign(targets, seed)
        except TooLittleData as reason:
            return None, [
                note("no_selection", f"Skipped the cross-validation, which the answer does not need. {reason}")
            ]
        features = _predictors(features)
        _load_solver()
        with step("Cross-validating"):
            # The run's selector comes first, and wins over a reference of the same name.
            subject = {self.name: self.selector}
            evaluation = Evaluation(features, targets, assignment, subject | REFERENCES | subject, self.grid, seed)
            notices += fold_notices + (self.selector.notices() if isinstance(self.selector, SklearnSelector) else [])
            evaluation.run()
        with step("Testing accuracies"):
            significance = [row for tests in self.tests for row in tests.test(evaluation)]
            choice = jedi_choice(evaluation)
        selection = summarise(evaluation)
        used = {name for names in [*evaluation.models["features"], *selection.coefficients.values()] for name in names}
        meanings = {f.name: Meaning(description=f.description, unit=f.unit) for f in features.about if f.name in used}
        return Selected(selection, significance, meanings, choice, evaluation.held_out(self.name)), notices

    def choice(self, contrast: Contrast, features: Features, seed: int = 0) -> list[str]:
        """JEDI's features on all dialogues, as `run` gives them. None are chosen from too little data."""
        try:
            targets, _ = Targets.of(contrast)
            assignment, _ = self.folds.assign(targets, seed)
        except TooLittleData:
            return []
        _load_solver()
        evaluation = Evaluation(_predictors(features), targets, assignment, self._jedi(), self.grid, seed)
        return chosen_on(evaluation, np.arange(len(targets.Y)))

    def _jedi(self) -> dict[str, Selector]:
        return {"jedi": self.selector if self.name == "jedi" else Jedi()}

    def distance(self, contrast: Contrast, features: Features, seed: int = 0) -> float | None:
        """JEDI's balanced accuracy at telling the sides apart, as `run` gives it. None with too little data."""
        try:
            targets, _ = Targets.of(contrast)
            assignment, _ = self.folds.assign(targets, seed)
        except TooLittleData:
            return None
        models = Evaluation(_predictors(features), targets, assignment, self._jedi(), self.grid, seed).run().models
        return float(models.query("headline and task == 'system'")["balanced_accuracy"].mean())


def _load_solver() -> None:
    with step("Loading the solver (the first run compiles it, in 15 to 30 s)"):
        warm_up()


def _predictors(features: Features) -> Features:
    return features.keep(np.array([not feature.reads_outcome for feature in features.about], bool))
