"""The verdict on each outcome, and the figures behind it."""

from collections.abc import Collection
from dataclasses import replace
from typing import Literal

from dialexp.model.corpus import Corpus
from dialexp.results.records import Interval, Record

Verdict = Literal["better", "worse", "rose", "fell", "no_gap", "cannot_tell"]
CLEAR = ("better", "worse", "rose", "fell")  # the verdicts that state a gap
# Why the data cannot tell.
Undecided = Literal[
    "lost_outcomes", "too_few_days", "other_scale", "other_judge", "sample_ratio", "unequal_rows", "unclear_mix"
]


def verdict_of(interval: Interval, *, lower_is_better: bool, judged: bool = True) -> Verdict:
    """What the interval of a difference says of the alternate. Unless it may be `judged`, only which way it went."""
    if interval[0] <= 0 <= interval[1]:
        return "no_gap"
    if not judged:
        return "rose" if interval[0] > 0 else "fell"
    return "better" if (interval[0] > 0) != lower_is_better else "worse"


class Estimate(Record):
    """The alternate's mean minus the baseline's, with its test."""

    difference: float
    interval: Interval
    p: float
    verdict: Verdict


class ExplainedEstimate(Estimate):
    """A difference, and the part of it that no finding accounts for."""

    unexplained: float
    unexplained_interval: Interval


class Growth(Record):
    """A segment's value, and its share of each side's dialogues."""

    field: str
    value: str
    baseline: float
    alternate: float


class SameMix(ExplainedEstimate):
    """The gap with both sides weighted to one mix of segments."""

    fields: list[str]  # the segments whose mix differs
    grew: Growth  # the value whose share grew most


class Tasks(Record):
    """How the tasks that the sides ran compare."""

    shared: int
    only_baseline: int
    only_alternate: int
    lost: list[str]  # with several runs a task, the clearest losses first
    won: list[str]
    kept: list[str] | None  # those that stayed solved; for a numeric outcome, that hardly changed
    paired: bool  # whether the gap is that of the shared tasks
    only_baseline_outcome: float | None
    only_alternate_outcome: float | None


class Reliability(Record):
    """How one version does over several runs of a task."""

    tasks: int
    pass_all: list[float]  # pass^k for k = 1, 2, ...: the chance that all of k runs of a task pass
    pass_any: list[float]  # pass@k: that any of them does
    flaky: list[str]  # the tasks that it both passed and failed


class Repeats(Record):
    """Two versions that ran each task several times."""

    baseline: Reliability
    alternate: Reliability
    broke: list[str]  # the lost tasks whose own runs show more than luck, the clearest first


class Missing(Record):
    """Outcomes that a side should have and lacks: not logged, in broken records, or of tasks that were not run."""

    baseline: int
    alternate: int
    expected: list[int]  # on each side
    unplaced: int  # broken records whose side is unknown
    unequal: bool  # whether one side lacks clearly more
    as_failures: Estimate | None  # the gap if they count as failures
    void: dict[str, list[int]]  # by reason, how many of them on each side are runs in which the harness failed


class Account(Record):
    """The tasks whose runs differ in one way between the sides, such as by a missing write."""

    kind: str
    lost: int
    won: int
    contribution: float  # to the gap
    lost_tasks: list[str]
    won_tasks: list[str]
    lost_by_omission: list[str]  # of those lost, the ones in which a write is missing
    lost_over: dict[str, int]  # in how many of those lost each tool is lacking, or each argument differs


class Scale(Record):
    """An outcome, and how to read its values."""

    outcome: str
    binary: bool
    lower_is_better: bool
    directed: bool  # whether it is known if more or less is better

    @staticmethod
    def of(corpus: Corpus, outcome: str) -> "Scale":
        """That of one of the corpus's outcomes."""
        return Scale(
            outcome=outcome,
            binary=corpus.is_binary(outcome),
            lower_is_better=outcome in corpus.lower_is_better,
            directed=outcome not in corpus.undirected,
        )


class Measurement(Scale):
    """A difference in one outcome, with what is needed to print it."""

    ordered: bool  # whether it is known which side came first
    difference: float
    interval: Interval

    @property
    def judged(self) -> bool:
        """Whether the alternate may be called better or worse."""
        return self.directed and self.ordered


class Gap(ExplainedEstimate, Measurement):
    """One outcome's gap. Its figures are those of all dialogues, but its `verdict` is that at the same mix."""

    baseline: float
    alternate: float
    test: str
    significant: bool  # whether `p` is below alpha
    verdict_overall: Verdict  # what the test of all dialogues says, whatever their mix and the lost outcomes
    undecided: Undecided | None
    obstacle: str | None  # in words, if that is another scale, judge, split or mix
    detectable: float | None  # the gap that this much data would show four times in five
    dialogues_needed: int | None  # to show the observed gap as often
    dialogues: list[int]  # with this outcome, on each side
    tasks: Tasks | None
    repeats: Repeats | None
    same_mix: SameMix | None  # None if the mix is alike
    missing: Missing | None
    accounting: list[Account] | None

    @property
    def at_same_mix(self) -> ExplainedEstimate:
        """The estimate on which the verdict rests."""
        return self.same_mix or self

    def leaving(self, rest: float, ends: Collection[float]) -> "Gap":
        """With this much unexplained, and that interval."""
        if same := self.same_mix:
            of_mix = self.difference - same.difference
            same = replace(same, unexplained=rest - of_mix, unexplained_interval=[end - of_mix for end in ends])
        return replace(self, unexplained=rest, unexplained_interval=list(ends), same_mix=same)

    @property
    def clear_difference(self) -> float:
        """The difference at the same mix if the verdict is better or worse, and else 0."""
        return self.at_same_mix.difference if self.verdict in CLEAR else 0.0


class Segment(Record):
    """The gap among the dialogues in which a field has one value."""

    outcome: str
    field: str
    value: str
    baseline: float
    alternate: float
    difference: float
    interval: Interval
    q: float
    dialogues: list[int]  # on each side
    rest: float | None  # the gap among all other dialogues, if this one is significant
    stands_out: bool  # whether it differs clearly from that


class Cost(Record):
    """How much of one outcome, such as money or time, goes on each pass of another. Failed runs are paid for too."""

    outcome: str
    per: str
    amounts: dict[str, float | None]  # by version; None for one that never passes


class Reason(Record):
    """Why an outcome does not pass the gate."""

    outcome: str
    kind: Literal["worse", "worse_at_same_mix", "worse_in_segment", "not_measured"] | Undecided
    field: str | None = None  # of the segment
    value: str | None = None
    at: str | None = None  # in a history or in standings, the day or the version


class Gate(Record):
    """Whether each outcome that has a margin passes."""

    margins: dict[str, float]
    tripped: list[str]  # the outcomes that do not pass, for any reason
    reasons: list[Reason]

    @classmethod
    def of(cls, margins: dict[str, float], reasons: list[Reason]) -> "Gate | None":
        """The gate that these reasons give; None without margins."""
        kept = [reason for reason in reasons if reason.outcome in margins]
        tripped = list(dict.fromkeys(reason.outcome for reason in kept))
        return cls(margins=margins, tripped=tripped, reasons=kept) if margins else None
