"""The result of comparing three or more versions. Campaigns share the records for two of them."""

from collections.abc import Sequence

from dialexp.errors import listing
from dialexp.results.comparison import Answer, Side
from dialexp.results.gaps import Cost, Gate, Scale
from dialexp.results.history import Version
from dialexp.results.records import Logged, Record, RunResult


class PairedTest(Record):
    """A test between two participants on one measure. The `first` is ahead."""

    measure: str
    first: str
    second: str
    difference: float
    p: float
    adjusted_p: float  # by Holm's method, within the measure
    significant: bool


class Pair(Record):
    """A dialogue system and the reference."""

    reference: str
    participant: str
    error: str | None  # why they could not be compared


class ExplainedPair(Answer, Pair):
    """How the two differ."""

    warnings: list[str]
    quotes: list[str]
    report: str  # the file with their whole comparison


class Standing(Version):
    """One version's outcomes, and its places among the others."""

    ranks: dict[str, Sequence[int]]  # by outcome, the best and the worst place that the tests leave open
    unranked: str | None  # why it cannot be compared with the others; all places are then open
    beaten_by: list[str]  # the versions that are as good in every outcome, and clearly better in one


class Solved(Record):
    """The shared tasks that set the versions apart. A version solves a task if any of its runs passes."""

    outcome: str
    tasks: int
    by_none: list[str]
    by_one: dict[str, list[str]]  # by that version


class StandingsData(Logged):
    """What was compared."""

    versions: list[Side]  # the reference first
    tasks: int | None  # that all of them ran; None if they are not compared task by task

    @property
    def sides(self) -> dict[str, Side]:
        """The versions by name."""
        return {side.name: side for side in self.versions}


class StandingsResult(RunResult):
    """The results.json of a comparison of many versions."""

    kind: str = "standings"
    data: StandingsData
    alpha: float
    outcomes: list[Scale]
    standings: list[Standing]  # the best in the first outcome first
    tests: list[PairedTest]
    explanations: list[ExplainedPair | Pair]  # each version against the reference
    solved: list[Solved]
    costs: list[Cost]
    distances: dict[str, dict[str, float | None]]  # JEDI's balanced accuracy at telling two apart
    gate: Gate | None

    @property
    def name(self) -> str:
        """Such as `standings of v1, v2, v3`."""
        return self.data.marked(f"standings of {self.title}")

    @property
    def title(self) -> str:
        """The versions' names."""
        return listing(self.data.sides, 5)
