"""The result of looking at one version: what goes with its failures."""

from dialexp.model.feature import SHARE_OF_DIALOGUES
from dialexp.results.comparison import Side
from dialexp.results.gaps import Reliability, Scale
from dialexp.results.records import Interval, Logged, Record, RunResult
from dialexp.results.statements import Crash, Described, Judged, Transcript


class Level(Scale):
    """One outcome. Its failures are the dialogues on the bad side of `threshold`."""

    mean: float
    interval: Interval
    dialogues: int  # that have it
    threshold: float
    above: bool  # whether the failures lie above the threshold, and not at or below it
    failures: int
    uncovered: int  # the failures that show no pattern
    examples: list[str]  # the ids of a few of those
    repeats: Reliability | None
    never_passed: list[str] | None  # with several runs a task, those that failed in all
    sampled: int | None = None  # the failures in the sample, if patterns and `uncovered` are on one


class Pattern(Described):
    """Something that runs have, and how those runs went."""

    outcome: str
    family: str
    unit: str
    threshold: float
    above: bool  # whether a run has it if its value is above the threshold, and not if it is at or below it
    runs: int
    failures: int  # of those runs
    further: int  # of those runs, the ones that have no earlier pattern
    covers: int  # the failures that no earlier pattern has
    share_of_others: float | None  # that failed, of the runs known to have neither it nor an earlier pattern
    mean: float | None  # the outcome in those runs
    mean_of_others: float | None
    q: float | None  # None for a feature of the user's own that never varies
    within_tasks: bool | None  # whether it also holds among the runs of one task; None unless tasks repeat
    giveaway: bool  # whether it all but equals failure, and so may only record it
    symptom: bool  # whether it is a count or a length, which may follow from failing
    quote: str | None  # words that are typical of those runs
    quoted: int | None  # how many of them hold these words
    examples: list[str]  # ids
    transcripts: list[Transcript]  # a good run without it, and a failure with it
    judged: Judged | None = None

    @property
    def is_yes_or_no(self) -> bool:
        """Whether each dialogue either has the feature or not."""
        return self.unit == SHARE_OF_DIALOGUES


class SegmentLevel(Record):
    """An outcome among the dialogues in which a field has one value."""

    outcome: str
    field: str
    value: str
    dialogues: int
    mean: float
    interval: Interval | None
    rest: float  # the mean of all other dialogues
    q: float
    weak: bool  # whether it has clearly more failures than the rest


class PerformanceFunction(Record):
    """A numeric outcome as a weighted sum of a few features, all in standard deviations (PARADISE)."""

    r2: float  # on held-out folds, with the features chosen anew in each
    folds: int
    weights: dict[str, float]
    intervals: dict[str, Interval]
    descriptions: dict[str, str]


class OneVersion(Logged):
    """What was read."""

    signature: str
    features: int
    version: Side

    @property
    def sides(self) -> dict[str, Side]:
        """The version, by what dialogues.csv calls its side."""
        return {"baseline": self.version}


class ExplanationResult(RunResult):
    """The results.json of `dialexp explain`."""

    kind: str = "explanation"
    data: OneVersion
    alpha: float
    outcomes: list[Level]
    patterns: list[Pattern]
    leads: list[Pattern]  # less certain, or not shown within tasks
    defined: list[Pattern]  # the user's own features, whatever their tests say
    segments: list[SegmentLevel]  # per outcome, the weakest first
    models: dict[str, PerformanceFunction]  # by numeric outcome
    crashes: list[Crash]

    @property
    def name(self) -> str:
        """Such as `explanation of april`."""
        return self.data.marked(f"explanation of {self.data.version.name}")

    @property
    def title(self) -> str:
        """The version's name."""
        return self.data.version.name
