"""The summary of a sweep."""

from typing import Any

from dialexp.results.gaps import Measurement, Verdict
from dialexp.results.records import FORMAT, Record
from dialexp.results.selection import AccuracyKind, AccuracyTest


class JobSummary(Record):
    """How one job ended."""

    number: int
    overrides: list[str]
    status: str  # finished, failed, interrupted or not run
    folder: str | None  # relative to the sweep's
    reused: bool  # whether an earlier sweep had computed it
    error: str | None
    unlogged: str | None  # why it is not in MLflow
    objective: float | None = None


class MeanScore(Record):
    """A selector's scores on one task, averaged over the seeds."""

    selector: str
    task: str
    measure: AccuracyKind
    accuracy: float
    balanced_accuracy: float | None
    auc: float | None
    low: float | None  # the ends of the accuracy's interval
    high: float | None
    spread: float | None  # its standard deviation over the seeds


class MeanGap(Measurement):
    """One outcome's gap at the same mix, averaged over the seeds."""

    significant: int  # the number of seeds in which the gap over all dialogues is
    verdicts: dict[Verdict, int]  # the number of seeds with each


class Setting(Record):
    """The jobs that differ only in their selector and seed. Counts of features are counts of folds."""

    name: str
    jobs: list[int]
    seeds: int
    folds: int  # over all seeds
    accuracy: list[MeanScore]
    gaps: list[MeanGap]
    findings: dict[str, int]  # the number of seeds with each
    same_task: dict[str, dict[str, int]]  # by task, the features that its own classifier chose
    jedi: dict[str, int]
    other_selectors: dict[str, dict[str, int]]
    warnings: list[str]
    quotes: list[str]
    answer: list[str]  # its first job's, a paragraph per outcome
    figures: dict[str, float | None] | None = None  # the main ones of a job that compares no two versions


class JobsTest(Record):
    """A test of accuracy between two jobs that shared their folds."""

    setting: str
    task: str
    first: str
    second: str
    difference: float
    p: float
    adjusted_p: float  # by Holm's method, over all such tests
    test: str = "corrected_t"


class OwnTest(AccuracyTest):
    """A test that one job made."""

    setting: str
    selector: str


class SweepResult(Record):
    """A sweep's summary.json."""

    format: int = FORMAT
    kind: str = "sweep"
    name: str
    command: str
    version: str
    alpha: float
    objective: str | None = None  # the name of each job's `objective`
    direction: str | None = None  # minimize or maximize, if the sweeper optimised it
    tracking: dict[str, Any]  # those settings
    swept: dict[str, str]  # the keys that vary, each with its values
    jobs: list[JobSummary]
    settings: list[Setting]
    tests: list[JobsTest]
    significance: list[OwnTest]
    tripped: list[str]  # the jobs that did not pass their gate
