"""What a comparison found, as records. Their fields are those of results.json, which docs/results.md describes."""

from dataclasses import dataclass, fields
from typing import Any, Literal

import pandas as pd

from dialexp.model.feature import Feature
from dialexp.model.sample import Sample

Interval = tuple[float, float]
NO_MESSAGE = "(no message)"  # of a crash


@dataclass(frozen=True, kw_only=True)
class Side:
    name: str
    dialogues: int
    turns: int
    crashed: int
    tool_calls: int
    broken: int
    unread: int  # parts of messages that were not understood


@dataclass(frozen=True, kw_only=True)
class Data:
    simulated: bool
    fingerprint: str
    read_as: dict[str, Any]
    signature: str
    features: int
    groups: int | None
    design: str
    skipped: dict[str, int]
    baseline: Side
    alternate: Side


@dataclass(frozen=True, kw_only=True)
class Estimate:
    difference: float
    interval: Interval
    p: float


@dataclass(frozen=True, kw_only=True)
class SameMix(Estimate):
    fields: list[str]
    grew: dict[str, Any]  # the value whose share grew most, with its field and that share on each side


@dataclass(frozen=True, kw_only=True)
class Tasks:
    shared: int
    only_baseline: int
    only_alternate: int
    lost: list[str]
    won: list[str]
    paired: bool  # whether the gap is that of the shared tasks
    only_baseline_outcome: float
    only_alternate_outcome: float


@dataclass(frozen=True, kw_only=True)
class Missing:
    """Outcomes that a side should have and lacks: not logged, in broken records, or of tasks that were not run."""

    baseline: int
    alternate: int
    expected: list[int]
    unplaced: int  # broken records that tell no side
    unequal: bool
    as_failures: Estimate | None


@dataclass(frozen=True, kw_only=True)
class Segment:
    outcome: str
    field: str
    value: str
    baseline: float
    alternate: float
    difference: float
    interval: Interval
    q: float
    dialogues: list[int]
    rest: float | None  # the gap among all other dialogues, if this one is significant
    stands_out: bool


@dataclass(frozen=True, kw_only=True)
class Account:
    """The pairs of runs whose writes differ in one way."""

    kind: str
    lost: int
    won: int
    contribution: float
    lost_tasks: list[str]
    won_tasks: list[str]
    lost_by_omission: list[str]  # of those lost, the ones in which a write is missing
    lost_over: dict[str, int]  # in how many of those lost each tool is lacking, or each argument differs


@dataclass(frozen=True, kw_only=True)
class Crash:
    side: str
    message: str
    dialogues: int
    ids: list[str]


@dataclass(frozen=True, kw_only=True)
class Gap:
    outcome: str
    baseline: float
    alternate: float
    difference: float
    interval: Interval
    p: float
    test: str
    detectable: float | None
    dialogues_needed: int | None
    significant: bool
    unexplained: float
    unexplained_interval: Interval
    binary: bool
    lower_is_better: bool
    dialogues: list[int]
    tasks: Tasks | None
    same_mix: SameMix | None
    missing: Missing | None
    undecided: Literal["lost_outcomes", "too_few_days"] | None  # why the data cannot tell
    accounting: list[Account] | None = None

    @property
    def clear_difference(self) -> float:
        """The gap at the same mix, if that is more than chance; else 0."""
        estimate = self.same_mix or self
        return 0.0 if self.undecided or estimate.interval[0] <= 0 <= estimate.interval[1] else estimate.difference


@dataclass(frozen=True, kw_only=True)
class ShownCall:
    step: int
    tool: str
    arguments: str | None
    result: str | None
    failed: bool
    marked: bool


@dataclass(frozen=True, kw_only=True)
class ShownTurn:
    turn: int
    user: str | None
    system: str | None
    tools: str | None  # the names of all its calls, a line each
    calls: list[ShownCall]
    marked: bool
    value: float


@dataclass(frozen=True, kw_only=True)
class Transcript:
    """The part of one dialogue that shows a feature."""

    id: str
    side: str
    task: str | None
    value: float
    outcome: float
    turns: list[ShownTurn]
    length: int
    system_first: bool
    texts: dict[str, str | None]


@dataclass(frozen=True, kw_only=True)
class Difference:
    """One feature's means, its shift between the sides, and its tie to one outcome."""

    outcome: str
    feature: str
    family: str
    description: str
    phrase: str | None  # that a word stands for
    unit: str
    baseline: float
    alternate: float
    runs: list[int] | None  # on each side, those that show a behaviour
    rose: bool
    shift_p: float
    tie: float
    tie_p: float
    traffic: bool


@dataclass(frozen=True, kw_only=True)
class Statement(Difference):
    """A fault or a lead; also the part that a finding shares with them."""

    q: float
    threshold: float  # a dialogue with a value above this "has" it
    only_new: bool  # whether it is neither bad on its face nor shown to go with the outcome
    examples: list[str]
    transcripts: list[Transcript]


@dataclass(frozen=True, kw_only=True)
class Named:
    """One of the things that the opening sentences name."""

    outcome: str
    kind: str
    feature: str
    description: str


@dataclass(frozen=True, kw_only=True)
class Finding(Statement):
    related: list[str]
    early: bool
    early_related: list[str]
    giveaway: bool
    one_sided: bool
    stands_in_for: list[dict[str, str]]
    observed: float
    selected_by_jedi: bool
    stability: float | None
    distribution: dict[str, Any]
    curve: list[dict[str, Any]] | None  # the outcome by stretches of the feature, if a line would mislead
    contribution: float
    interval: Interval


@dataclass(frozen=True, kw_only=True)
class ChosenFeature:
    feature: str
    description: str
    stability: float | None
    kind: dict[str, str]  # by outcome


@dataclass(frozen=True, kw_only=True)
class JediChoice:
    resamples: int
    features: list[ChosenFeature]


@dataclass(frozen=True, kw_only=True)
class Gate:
    margins: dict[str, float]
    tripped: list[str]  # the outcomes that do not pass, for any reason
    reasons: list[dict[str, str]]


@dataclass(frozen=True, kw_only=True)
class Compared:
    """All of a comparison's results.json but `format` and `run`."""

    data: Data
    alpha: float
    gaps: list[Gap]
    answer: list[Named]
    segments: list[Segment]
    findings: list[Finding]
    faults: list[Statement]
    leads: list[Statement]
    crashes: list[Crash]
    changed_only: list[Difference]
    outcome_only: list[Difference]
    unlisted: dict[str, dict[str, int]]  # by outcome, how many more there are of each kind than are listed
    jedi: JediChoice
    gate: Gate | None
    warnings: list[str]
    notes: list[str]
    quotes: list[str]  # the parts of the warnings that come from the logs
    significance: list[dict[str, Any]]  # a test of the user's may add fields
    features: dict[str, dict[str, str]]
    selection: dict[str, Any]
    dialogues: pd.DataFrame  # dialogues.csv
    sample: Sample  # the transcripts in explore.html
    spoken: list[Feature]  # the features whose names hold what somebody said

    def content(self) -> dict[str, Any]:
        """Without what has a file of its own."""
        names = [
            attribute.name for attribute in fields(self) if attribute.name not in ("dialogues", "sample", "spoken")
        ]
        return {name: getattr(self, name) for name in names}
