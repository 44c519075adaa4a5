"""What a comparison found, as records. Their fields are those of results.json, which docs/results.md describes."""

from dataclasses import dataclass, fields
from typing import Any

Interval = tuple[float, float]


@dataclass(frozen=True, kw_only=True)
class Side:
    name: str
    dialogues: int
    turns: int
    crashed: int
    tool_calls: int


@dataclass(frozen=True, kw_only=True)
class Data:
    simulated: bool
    fingerprint: str
    features: int
    groups: int | None
    design: str
    skipped: dict[str, int]
    baseline: Side
    alternate: Side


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
    unit: str
    baseline: float
    alternate: float
    rose: bool
    shift_p: float
    tie: float
    tie_p: float
    traffic: bool


@dataclass(frozen=True, kw_only=True)
class Finding(Difference):
    related: list[str]
    q: float
    early: bool
    early_related: list[str]
    giveaway: bool
    one_sided: bool
    stands_in_for: list[dict[str, str]]
    observed: float
    selected_by_jedi: bool
    stability: float | None
    examples: list[str]
    transcripts: list[Transcript]
    distribution: dict[str, Any]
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
    tripped: list[str]


@dataclass(frozen=True, kw_only=True)
class Compared:
    """All of a comparison's results.json but `format` and `run`."""

    data: Data
    alpha: float
    gaps: list[Gap]
    findings: list[Finding]
    changed_only: list[Difference]
    outcome_only: list[Difference]
    jedi: JediChoice
    gate: Gate | None
    warnings: list[str]
    notes: list[str]
    significance: list[dict[str, Any]]  # a test of the user's may add fields
    features: dict[str, dict[str, str]]
    selection: dict[str, Any]

    def content(self) -> dict[str, Any]:
        return {attribute.name: getattr(self, attribute.name) for attribute in fields(self)}
