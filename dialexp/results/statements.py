"""What is said of a feature: how it differs, whether it goes with an outcome, and the dialogues that show it."""

from typing import Literal

from dialexp.model.feature import SHARE_OF_DIALOGUES
from dialexp.results.records import Interval, Record

Kind = Literal["finding", "fault", "lead", "change"]
NO_MESSAGE = "(no message)"  # of a crash


class ShownCall(Record):
    """A tool call in an example."""

    step: int
    tool: str
    arguments: str | None
    result: str | None
    failed: bool
    marked: bool  # whether the feature shows in it


class ShownTurn(Record):
    """A turn in an example."""

    turn: int
    user: str | None
    system: str | None
    tools: str | None  # the names of all its calls, a line each
    calls: list[ShownCall]
    marked: bool
    value: float | None  # the feature's, in this turn


class Transcript(Record):
    """The part of one dialogue that shows a feature."""

    id: str
    side: str
    task: str | None
    value: float
    outcome: float
    turns: list[ShownTurn]
    length: int  # of the whole dialogue, in turns
    system_first: bool
    texts: dict[str, str | None]  # its fields that hold text


class Described(Record):
    """A feature's name, and what it means."""

    feature: str
    description: str


class Difference(Described):
    """A feature's means, its shift between the sides, and its association with one outcome."""

    outcome: str
    family: str
    phrase: str | None  # for a lone word or sign, the phrase in which it usually stands
    unit: str
    baseline: float
    alternate: float
    runs: list[int] | None  # for a behaviour, the runs that show it on each side
    rose: bool
    shift_p: float
    tie: float  # its correlation with the outcome, within the sides
    tie_p: float
    traffic: bool  # whether it says who came when, and not what the system did

    @property
    def is_yes_or_no(self) -> bool:
        """Whether each dialogue either has it or not."""
        return self.unit == SHARE_OF_DIALOGUES


class Statement(Difference):
    """A fault, a lead or a change; also the part that a finding shares with them."""

    q: float
    threshold: float  # a dialogue with a value above this "has" it
    only_new: bool  # whether it is neither bad in itself nor shown to go with the outcome
    examples: list[str]  # ids
    transcripts: list[Transcript]

    @property
    def having(self) -> list[str]:
        """The examples that have it."""
        return self.examples


class Half(Record):
    """The dialogues on one side of a feature's threshold."""

    dialogues: int
    outcome: float | None  # their mean


class Histogram(Record):
    """A feature's values on one side."""

    shares: list[float]  # of the dialogues, per bin
    low: Half
    high: Half


class Distribution(Record):
    """A feature's values on both sides."""

    from_: list[float]  # each bin's lowest value
    binned: bool  # False if each bin is one value
    threshold: float
    baseline: Histogram
    alternate: Histogram


class CurvePoint(Record):
    """The mean outcome in one range of a feature, and the share of each side's dialogues in that range."""

    from_: float
    to: float
    outcome: float
    baseline: float
    alternate: float


class Finding(Statement):
    """A feature that differs between the sides and goes with the outcome within a side."""

    related: list[str]  # features that say the same, and are counted with it
    early: bool  # whether it is known within the first steps
    early_related: list[str]
    giveaway: bool  # whether it all but records the outcome
    in_any_failure: bool  # whether both sides' failures have it about as often, so that it may be a symptom
    one_sided: bool  # whether it may be logged on one side only
    stands_in_for: list[Described]  # unchanged features that could account for its association
    observed: float  # the share of the dialogues for which it is known
    selected_by_jedi: bool
    stability: float | None  # the share of resamples in which JEDI chose it or a related feature
    distribution: Distribution | None  # None in a campaign's result, which has a page for it
    curve: list[CurvePoint] | None  # only if a straight line would mislead
    contribution: float  # its part of the gap
    interval: Interval

    @property
    def is_clear(self) -> bool:
        """Whether the interval of its contribution excludes 0."""
        return self.interval[0] > 0 or self.interval[1] < 0

    @property
    def having(self) -> list[str]:
        """Its examples are the baseline's and the alternate's, and that of the side with more of it has it."""
        return self.examples[1:] if self.rose else self.examples[:1]


class Named(Described):
    """One of the things that the opening sentences name."""

    outcome: str
    kind: Kind
    quote: str | None  # words that are typical of the runs that have it
    quoted: int | None  # how many of those runs hold them, on the side where it is more common
    # With tasks, those of each sort in which it appeared or went. One that an earlier cause has is not listed again.
    lost: list[str] | None
    won: list[str] | None
    kept: list[str] | None


class JudgeAgreement(Record):
    """How the judge's labels compare with the true ones in a field."""

    field: str
    dialogues: int  # that have both
    share: float | None  # of those, in which they agree
    kappa: float | None  # Cohen's


class Judged(Record):
    """How a feature was model-labelled."""

    model: str
    question: str
    asked: int  # dialogues
    unanswered: int  # of those, how many are missing, since the request failed or its reply was not understood
    cut: int  # how many were too long to be shown whole
    agreement: JudgeAgreement | None
    proposed_from: list[str] | None  # if the judge proposed it, the tasks that it read; they have no value


class Defined(Described):
    """A feature of the user's own, with its tests for one outcome; without any if it is constant, or an outcome."""

    outcome: str
    unit: str
    baseline: float | None
    alternate: float | None
    known: list[int]  # the dialogues that have a value, on each side
    threshold: float
    shift_p: float | None
    tie: float | None
    tie_p: float | None
    q: float | None
    kind: str  # finding, lead, changed_only, outcome_only, unclear, neither or untested
    judged: Judged | None

    @property
    def is_yes_or_no(self) -> bool:
        """Whether each dialogue either has it or not."""
        return self.unit == SHARE_OF_DIALOGUES


class Crash(Record):
    """The dialogues of one side that crashed with one kind of message."""

    side: str
    message: str
    dialogues: int
    ids: list[str]
