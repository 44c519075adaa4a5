"""What a history found, as records. Their fields are those of its results.json, which docs/history.md describes."""

from dataclasses import dataclass, field
from typing import Any, Literal


@dataclass(kw_only=True)
class Change:
    """Dates are written like 2026-03-04."""

    outcome: str
    at: str  # the first day or version after it
    interval: tuple[str, str]
    before: float
    after: float
    p: float
    kind: Literal["step", "incident", "recovery", "mix"]  # a recovery ends the incident before it
    least: float  # the size that it has at least, by its interval
    worse: bool
    recent: bool  # whether the gate watches it
    events: list[str] = field(default_factory=list)
    comparison: str | None = None  # its folder
    causes: list[str] = field(default_factory=list)  # what that comparison's answer names, as phrases
    error: str | None = None  # why there is no comparison


@dataclass(frozen=True, kw_only=True)
class NewBehaviour:
    """Something that the system began or ceased to do while no outcome changed."""

    at: str
    feature: str
    description: str
    before: float
    after: float
    events: list[str] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class Outcome:
    name: str
    binary: bool  # whether its levels are shares
    lower_is_better: bool
    detectable: float | None
    days: list[dict[str, Any]] = field(default_factory=list)  # each with its date, mean, dialogues and level


@dataclass(frozen=True, kw_only=True)
class Version:
    name: str
    dialogues: int
    outcomes: dict[str, float]
    intervals: dict[str, tuple[float, float]]


@dataclass(frozen=True, kw_only=True)
class Neighbours:
    """Two versions in a row."""

    baseline: str
    alternate: str
    distance: float | None
    gaps: list[dict[str, Any]]  # each with its outcome, difference, interval, p, adjusted_p, undecided, lost and won
    comparison: str | None
    error: str | None
