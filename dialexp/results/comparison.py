"""The result of comparing two sides."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

import pandas as pd

from dialexp.model.corpus import Corpus
from dialexp.model.feature import Feature
from dialexp.results.gaps import Cost, Gap, Gate, Scale, Segment
from dialexp.results.records import Logged, Record, RunResult
from dialexp.results.sample import Sample
from dialexp.results.selection import AccuracyTest, JediChoice, Meaning, Selection
from dialexp.results.setup import SetupChange
from dialexp.results.statements import Crash, Defined, Difference, Finding, Kind, Named, Statement


class Side(Record):
    """The size of one side."""

    name: str
    dialogues: int
    turns: int
    crashed: int
    tool_calls: int
    broken: int  # records that could not be read
    unread: int  # parts of messages that were not understood

    @classmethod
    def of(cls, corpus: Corpus, number: int) -> "Side":
        """That of the corpus's version with this number."""
        dialogues, name = corpus.version_numbers == number, corpus.versions[number]
        turns, calls = (int(sizes[dialogues].sum()) for sizes in corpus.sizes())
        return cls(
            name=name,
            dialogues=int(dialogues.sum()),
            turns=turns,
            crashed=int(corpus.dialogues["crashed"][dialogues].sum()),
            tool_calls=calls,
            broken=corpus.broken.get(name, 0),
            unread=int(corpus.details.reindex(columns=["unread"])["unread"][dialogues].sum()),
        )


class Data(Logged):
    """What was compared."""

    signature: str  # how the logs were read and tested, in one line
    features: int
    groups: int | None  # the number of clusters, if dialogues are not independent
    design: str  # independent, clustered or paired
    baseline: Side
    alternate: Side

    @property
    def unit(self) -> str:
        """What a row is: a dialogue, unless it sums up several."""
        return str(self.read_as.get("row", "dialogue"))

    @property
    def sides(self) -> dict[str, Side]:
        """Both sides, by their role."""
        return {"baseline": self.baseline, "alternate": self.alternate}


class Answer(Record):
    """All that the sentences about two sides are made from."""

    data: Data
    alpha: float
    gaps: list[Gap]
    answer: list[Named]  # in the order in which the sentences name them
    segments: list[Segment]
    findings: list[Finding]  # per outcome, those of the answer first, and then the largest contribution
    faults: list[Statement]
    leads: list[Statement]
    changed_most: list[Statement]  # where no cause is shown
    setup: list[SetupChange]

    def statements(self, gap: Gap) -> dict[Kind, list[Statement]]:
        """One outcome's findings, faults, leads and largest change."""
        return {
            "finding": [*of_outcome(self.findings, gap)],
            "fault": of_outcome(self.faults, gap),
            "lead": of_outcome(self.leads, gap),
            "change": of_outcome(self.changed_most, gap),
        }

    def named(self, gap: Gap) -> list[tuple[Named, Statement]]:
        """What the answer names for one outcome, in order."""
        rows = {(kind, row.feature): row for kind, rows in self.statements(gap).items() for row in rows}
        return [(named, rows[named.kind, named.feature]) for named in of_outcome(self.answer, gap)]

    def causes(self, gap: Gap) -> list[Finding]:
        """The findings that have a share of this gap."""
        return [finding for finding in of_outcome(self.findings, gap) if finding.contribution]


class Variance(Record):
    """What an outcome's findings explain of it within a side."""

    outcome: str
    explained: float  # the share of its variance
    weights: dict[str, float]  # by feature, in standard deviations


class ComparisonResult(Answer, RunResult):
    """A comparison's results.json."""

    kind: str = "comparison"
    data: Data
    policy: str | None  # the rules by which findings were chosen; None where a release did not record them
    costs: list[Cost]
    variance: list[Variance]
    defined: list[Defined]
    crashes: list[Crash]
    changed_only: list[Difference]
    outcome_only: list[Difference]
    unlisted: dict[str, dict[str, int]]  # by outcome, how many more there are of each kind than are listed
    gate: Gate | None
    selection: Selection | None  # None if there is too little data to cross-validate
    jedi: JediChoice | None
    significance: list[AccuracyTest]
    features: dict[str, Meaning]  # those in any of the selection's models

    @property
    def name(self) -> str:
        """Such as `calls.csv: march → april · jedi`."""
        return f"{self.data.name(self.run)}: {self.title}" + (f" · {self.selection.selector}" if self.selection else "")

    @property
    def title(self) -> str:
        """Such as `march → april`."""
        return f"{self.data.baseline.name} → {self.data.alternate.name}"


Kept = TypeVar("Kept", bound=RunResult)


@dataclass(frozen=True)
class Analysed(Generic[Kept]):
    """A result, and what results.json does not hold."""

    result: Kept
    dialogues: pd.DataFrame  # dialogues.csv
    sample: Sample  # the transcripts in explore.html
    spoken: list[Feature]  # the features whose names hold what somebody said
    behaviours: Sequence[Difference] = ()  # the faults and other behaviours that changed, each set of runs once


Compared = Analysed[ComparisonResult]


class OfAnOutcome(Protocol):
    """A row that belongs to one outcome."""

    outcome: str


Row = TypeVar("Row", bound=OfAnOutcome)


def of_outcome(rows: Iterable[Row], gap: Scale) -> list[Row]:
    """The rows that belong to this gap's outcome."""
    return [row for row in rows if row.outcome == gap.outcome]
