"""The result of a history. Dates are written like 2026-03-04."""

from collections.abc import Sequence
from dataclasses import field
from typing import Literal

from dialexp.results.gaps import Estimate, Gate, Reason, Undecided, Verdict
from dialexp.results.records import Interval, Logged, Record, RunResult
from dialexp.results.setup import DatedSetupChange
from dialexp.results.statements import Described


class Change(Record):
    """A day or a version from which on an outcome has another level."""

    outcome: str
    at: str  # the first day or version after it
    interval: Sequence[str]  # the first and the last that are likely
    before: float
    after: float
    p: float
    kind: Literal["step", "trend", "incident", "recovery", "mix"]  # a recovery ends the incident before it
    least: float  # the size that it has at least, by its interval
    same_mix: bool  # whether `before` and `after` are levels at one mix of the segments
    verdict: Verdict
    worse: bool
    recent: bool  # whether the gate watches it
    comparison: str | None  # the folder of the comparison across it
    error: str | None  # why there is none
    events: list[str] = field(default_factory=list)
    causes: list[str] = field(default_factory=list)  # what that comparison's answer names, as phrases


class NewBehaviour(Described):
    """Something that the system began or ceased to do while no outcome changed."""

    at: str
    before: float  # the share of the dialogues that have it
    after: float
    events: list[str] = field(default_factory=list)


class Day(Record):
    """An outcome on one day."""

    date: str
    mean: float
    dialogues: float
    level: float  # the mean between the changes before and after it


class Outcome(Record):
    """One outcome over the whole log."""

    name: str
    binary: bool  # whether its levels are shares
    lower_is_better: bool
    detectable: float | None  # the size of a step that this much data could have shown
    days: list[Day] = field(default_factory=list)


class Version(Record):
    """One version's mean outcomes."""

    name: str
    dialogues: int
    outcomes: dict[str, float | None]
    intervals: dict[str, Interval]


class Step(Estimate):
    """One outcome's gap between two versions in a row, at the same mix. Its verdict follows from `adjusted_p`."""

    outcome: str
    adjusted_p: float  # by Holm's method, over all steps
    undecided: Undecided | None
    lost: list[str] | None  # tasks; None unless the versions share them
    won: list[str] | None


class Neighbours(Record):
    """Two versions in a row."""

    baseline: str
    alternate: str
    distance: float | None
    gaps: list[Step]
    comparison: str | None  # its folder
    error: str | None  # why there is none


class Event(Record):
    """Something that is known to have happened, such as a release."""

    date: str
    text: str


class HistoryData(Logged):
    """The log of a history."""

    dialogues: int


class Changes(Record):
    """What the search over time or over versions found."""

    outcomes: list[Outcome] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    mix_changes: list[Change] = field(default_factory=list)  # those that are gone at the same mix
    behaviour: list[NewBehaviour] = field(default_factory=list)
    setup: list[DatedSetupChange] = field(default_factory=list)
    versions: list[Version] = field(default_factory=list)
    neighbours: list[Neighbours] = field(default_factory=list)
    undecided: list[Reason] = field(default_factory=list)  # each outcome that the gate cannot judge


class HistoryResult(Changes, RunResult):
    """A history's results.json."""

    kind: str = "history"
    data: HistoryData
    by: Literal["time", "version"]
    alpha: float
    window: int  # the last days or versions, which the gate watches
    events: list[Event]
    gate: Gate | None

    @property
    def name(self) -> str:
        """Such as `history of calls.csv`."""
        return f"history of {self.data.name(self.run)}"
