"""What the paper's experiment gave. Its tasks are telling the systems apart, and predicting each outcome."""

from typing import Literal, NotRequired, TypedDict

from dialexp.results.records import Interval, Record
from dialexp.results.statements import Described

AccuracyKind = Literal["accuracy", "r2"]


class Scores(Record):
    """One selector's means over the folds, by task."""

    accuracy: dict[str, float]  # R² for a task that is a number
    balanced_accuracy: dict[str, float | None]
    auc: dict[str, float | None]
    accuracy_interval: dict[str, Interval]
    features: dict[str, int]  # the number of folds that chose each feature for any task
    features_by_task: dict[str, dict[str, int]]


class PathPoint(Record):
    """A selector's scores on one task at one step of the λ grid."""

    selector: str
    task: str
    step: int
    lambda_: float | None
    size: float  # the number of features
    accuracy: float
    balanced_accuracy: float | None
    auc: float | None


class FoldModel(PathPoint):
    """The model of one fold at such a point."""

    repeat: int
    fold: int
    headline: bool  # whether this step gives the selector's reported score
    features: list[str]


class Selection(Scores):
    """The cross-validation. The scores that it has itself are those of the run's `selector`."""

    selector: str
    majority: dict[str, float]  # the accuracy without any feature
    distance: float  # JEDI's balanced accuracy at telling the systems apart
    measure: dict[str, AccuracyKind]
    folds: int
    repeats: int
    selectors: dict[str, Scores]
    coefficients: dict[str, dict[str, float]]  # the paper's β* on all dialogues: by task, per standard deviation
    path: list[PathPoint]  # averaged over the folds
    models: list[FoldModel]

    @property
    def all_folds(self) -> int:
        """The number of folds over all repeats."""
        return self.folds * self.repeats


class AccuracyTest(TypedDict):
    """A test of the run's selector against another. It is a dictionary, since a user's test may add keys."""

    test: str
    task: str
    against: str
    difference: NotRequired[float]
    p: float | None
    calibrated: bool  # False if it is known to reject too often


class Meaning(Record):
    """What a selected feature measures."""

    description: str
    unit: str


class ChosenFeature(Described):
    """A feature that JEDI chose on all dialogues."""

    stability: float | None
    kind: dict[str, str]  # by outcome: finding, changed_only, outcome_only, unclear or neither


class JediChoice(Record):
    """JEDI's choice on all dialogues, and the number of random halves on which it was repeated."""

    resamples: int
    features: list[ChosenFeature]
