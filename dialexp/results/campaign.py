"""The result of each step of a campaign."""

from collections.abc import Sequence
from dataclasses import field
from typing import Any

from dialexp.results.records import Input, Interval, Record, RunResult
from dialexp.results.standings import ExplainedPair, Pair, PairedTest


class Participant(Record):
    """A submission, and what is wrong with it."""

    name: str
    checksum: str | None
    anonymous: bool
    late: bool
    errors: list[str] = field(default_factory=list)
    missing: int = 0  # scored items without a response
    unknown: int = 0  # responses to items that are unknown
    languages: list[str] = field(default_factory=list)
    not_entered: list[str] = field(default_factory=list)  # languages; their items do not count as `missing`


class CampaignData(Input):
    """The items of a campaign."""

    items: int  # the number that are scored
    item: str  # what one is called
    phases: dict[str, int]  # their sizes
    split: str | None  # a digest of the phases


class Checksums(Record):
    """SHA-256 of the organiser's files."""

    key: str | None
    items: str | None


class Vote(Record):
    """The labels that annotators or participants gave to one item."""

    item: str
    labels: list[str]  # those that won
    votes: dict[str, int]
    settled_by: str | None = None  # for annotators: task.gold, vote or nobody


class Coefficient(Record):
    """How well raters agree."""

    about: str
    coefficient: str
    raters: str
    items: int
    agreement: float | None  # the share of the items on which all agree
    value: float | None
    interval: Interval | None
    reason: str | None  # why there is no value


class RaterAgreement(Record):
    """The coefficients, and the items with any disagreement."""

    coefficients: list[Coefficient]
    disputed: list[Vote]


class KeyRow(Record):
    """An item's adjudicated label."""

    id: str
    label: str


class MeasureFacts(Record):
    """What a reader must know of a measure."""

    lower_is_better: bool
    best: float
    title: str | None
    signature: str | None  # the scorer's settings


class Baseline(Record):
    """The system without skill that is scored beside the participants."""

    name: str
    description: str


class Score(Record):
    """A participant's value on one measure."""

    participant: str
    measure: str
    value: float
    interval: Interval | None


class DetailedScore(Score):
    """A score on all items."""

    error: float | None  # its standard error
    details: dict[str, float | None]  # the counts behind it


class GroupScore(Score):
    """A score on the items in which a field has one value."""

    field: str
    group: str
    items: int
    error: float | None = None  # only for parts of items, such as the types of entities
    details: dict[str, float | None] | None = None


class Capacity(Record):
    """How a measure's scores become ratings and marks."""

    measure: str
    worst: float  # the score that is rated 0
    best: float  # and 1
    marks: dict[str, float]  # each with the lowest rating that earns it
    weight: float = 1.0


class Rating(Record):
    """A participant's standing in one capacity."""

    score: float | None
    rating: float
    mark: str | None


class Assessment(Record):
    """A participant's standing in all capacities."""

    capacities: dict[str, Rating]
    summary: float | None


class LanguageRule(Record):
    """A rule of the blueprint's annex A4."""

    rule: str
    met: bool
    breaches: list[str]


class CoherenceCheck(Record):
    """A search for responses on which a measure breaks one criterion."""

    measure: str
    criterion: str
    tries: int
    counterexample: str | None


class Indulgence(Record):
    """Whether one of two measures never rated a response lower than the other did."""

    measures: Sequence[str]
    tries: int
    more_indulgent: str | None
    higher_on: dict[str, str]  # for each measure, a response that it rates higher


class Coherence(Record):
    """How the measures behave on perfect, unskilled and damaged responses."""

    items: int
    low: float  # the rating that unskilled responses must stay under
    checks: list[CoherenceCheck]
    indulgence: list[Indulgence]
    damage: str
    curves: dict[str, list[Sequence[float | None]]]  # by measure: the share that is undamaged, and its rating


class ChainRow(Record):
    """A participant's score on the items that the stage before got wrong, and on the others."""

    participant: str
    upstream: str  # the participant of that stage
    upstream_score: float | None
    score: float | None
    wrong_upstream: int
    score_where_wrong: float | None
    score_where_right: float | None
    share_of_loss: float | None  # None if there is no loss


class Chain(Record):
    """This stage beside the one before it."""

    task: str  # that of the stage before
    upstream_measure: str
    measure: str
    items: int  # that both stages scored
    participants: list[ChainRow]
    unmatched: list[str]


class Progress(Record):
    """A score in the earlier campaign and in this one."""

    before: float | None
    now: float | None


class OwnProgress(Progress):
    """That of one participant."""

    participant: str
    measure: str
    change: float
    interval: Interval | None


class Impact(Record):
    """This campaign beside an earlier one."""

    same_items: bool
    changes: list[OwnProgress]
    best: dict[str, Progress]  # by measure
    new: list[str]  # participants
    gone: list[str]


class Prediction(Record):
    """How well one measure predicts one of the users' criteria, over the systems."""

    measure: str
    criterion: str
    systems: int
    correlation: float | None  # Pearson's; positive if a better score goes with a better rating
    interval: Interval | None
    adjusted_p: float  # by Holm's method, over the measures
    same_order: float | None  # the share of the pairs of systems that both put in the same order
    usable: float | None  # the rating that counts as usable
    usable_systems: int | None
    usable_from: float | None  # every system that scores at least this well is usable; None unless it predicts
    unusable_at: float | None  # the best score of a system that is not


class CampaignResult(RunResult):
    """What a campaign's results.json holds after every step."""

    kind: str = "campaign"
    data: CampaignData
    task: str
    step: str
    phase: str
    alpha: float
    participants: list[Participant]
    checksums: Checksums
    agreement: RaterAgreement | None
    key: list[KeyRow] | None = None  # only if it was adjudicated from annotations
    scores: dict[str, dict[str, float | None]] = field(default_factory=dict)  # by participant, the best first

    @property
    def name(self) -> str:
        """Such as `transcription campaign`."""
        return self.data.marked(f"{self.run.choices['task']} campaign")


class Released(CampaignResult):
    """The result of step=release."""

    release: dict[str, str]  # the files for the participants, with their checksums
    private: list[str]  # the files for the organiser; the first release of dialexp wrote none


class Validated(CampaignResult):
    """The result of step=validate."""

    completeness_checked: bool


class Published(CampaignResult):
    """The result of step=publish."""

    publication: dict[str, str]  # the files, with their checksums


class Scored(CampaignResult):
    """The result of step=score."""

    measures: dict[str, MeasureFacts]  # the first gives the ranking
    baseline: Baseline
    estimates: list[DetailedScore]
    tests: list[PairedTest]
    ranks: dict[str, dict[str, Sequence[int]]]  # by participant and measure, the best and the worst open place
    beaten_by: dict[str, list[str]]  # on every measure
    capacities: dict[str, Capacity]
    assessment: dict[str, Assessment]
    breakdowns: list[GroupScore]
    language_rules: list[LanguageRule]
    coherence: Coherence
    per_item: list[dict[str, Any]] | None  # `participant`, `item`, and a key per measure
    vote: list[Vote] | None
    explanations: list[ExplainedPair | Pair] | None
    chain: Chain | None = None  # only with upstream=
    usage: list[Prediction] | None = None  # only with usage=
    impact: Impact | None = None  # only with earlier=
