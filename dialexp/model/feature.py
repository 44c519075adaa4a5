"""What a feature is. Its name and its description follow from its parts, and are never taken apart again."""

from collections.abc import Callable
from enum import IntEnum
from typing import Literal, NamedTuple

from dialexp.arrays import Bools, Floats, Ints

SHARE_OF_DIALOGUES = "share of dialogues"
TERM = "{term}"  # stands for the term in a feature's wording


# Each tier is tested by itself: a few general features, those of one tool or message, text, and the user's own.
Tier = Literal["general", "specific", "text", "own"]


class Stage(IntEnum):
    """How near the start of a chain of causes a feature usually stands. An earlier one is named first."""

    OWN = -1  # what the user defined
    MESSAGE = 0  # what a tool said
    LOOK_UP = 1  # what the agent did not ask it
    GROUNDING = 2  # what the agent sent it
    REPLY = 3  # the form of what it said, or a sentence that is new
    ACTION = 4  # what it did or left undone
    SENTENCE = 5
    PHRASE = 6
    SYMPTOM = 7  # counts, lengths and times
    WORD = 8


class Scope(NamedTuple):
    """The part of a dialogue that a feature looks at."""

    name: str
    phrase: str = ""  # ends the feature's description
    window: int = 0  # the number of first steps that it is limited to, if any
    state: str | None = None


class Marks(NamedTuple):
    """Where a feature shows in some dialogues: a flag per turn, a flag per call, and a value per turn."""

    turns: Bools | None = None
    calls: Bools | None = None
    values: Floats | None = None
    by_user: bool = False  # whether it shows in what the user said in those turns, and not in the reply


# Takes the feature's term, and the dialogues' rows in `Corpus.turns` and in `Corpus.calls`.
Marker = Callable[[str, Ints, Ints], Marks]


class Feature(NamedTuple):
    """`word:forbes/first5` has the family `word`, the term `forbes` and the scope `first5`.

    Attributes:
        wording: a phrase that can follow "a rise in".
        source: the table of the corpus that it is computed from.
        column: its column in `Corpus.properties`, if it has one.
        paper: whether it is a row of the paper's Table 2.
        traffic: whether it says who came when, and not what the system did.
        spoken: whether its term is something that a person or the system said.
        alias: what is shown in place of a term that must stay private.
        marker: finds it in a transcript.
        behaviour: whether it says, as yes or no, that an agent did something.
        fault: if it is bad in itself, the general fault that it is, or is a case of.
        fixed: whether it is worth telling of when it is new on the alternate, as a fixed message is.
        topic: what it has in common with features of other families that say much the same.
        lack: whether it says that a run did less than others, as most that fail do.
        reads_outcome: whether it is computed from an outcome, so that no selector may predict with it.
        restates: the outcomes that it only says again, and so cannot explain.
        union: the phrases or sentences of which any counts, if there are several.
    """

    family: str
    wording: str
    unit: str
    source: Literal["dialogues", "properties", "turns", "calls"] = "properties"
    term: str | None = None
    scope: Scope | None = None
    column: str | None = None
    paper: bool = False
    traffic: bool = False
    spoken: bool = False
    alias: str | None = None
    marker: Marker | None = None
    tier: Tier = "general"
    stage: Stage = Stage.SYMPTOM
    behaviour: bool = False
    fault: str | None = None
    fixed: bool = False
    topic: str | None = None
    lack: bool = False
    reads_outcome: bool = False
    restates: tuple[str, ...] = ()
    union: tuple[str, ...] = ()

    @property
    def subject(self) -> tuple[str, str | None]:
        """Features with one subject say much the same, such as a word in two scopes, or a tool omitted and added."""
        return self.topic or self.family, self.term

    @property
    def is_word(self) -> bool:
        return self.stage == Stage.WORD

    @property
    def is_wording(self) -> bool:
        """Whether it tells how the system put something, as a word, a phrase or a length does."""
        return self.topic in ("style", "length")

    @property
    def is_yes_or_no(self) -> bool:
        return self.unit == SHARE_OF_DIALOGUES

    @property
    def terms(self) -> list[str]:
        """Its term, or each phrase of a union."""
        return [] if self.term is None else list(self.union or [self.term])

    @property
    def has_terms(self) -> bool:
        return TERM in self.wording

    @property
    def is_category(self) -> bool:
        """Whether its term is a value of a column."""
        return self.column is not None and self.scope is None and self.has_terms

    @property
    def measure(self) -> str:
        """The name without the scope: `turns`, `word:forbes`, or `channel=phone` for a column's value."""
        if self.term is None:
            return self.family
        sign = "=" if self.column is not None and self.scope is None else ":"
        return f"{self.family}{sign}{self.alias or self.term}"

    @property
    def name(self) -> str:
        return self.measure if self.scope is None else f"{self.measure}/{self.scope.name}"

    @property
    def description(self) -> str:
        wording = self.wording
        if self.term is not None:
            wording = wording.replace(f"“{TERM}”", TERM) if self.alias else wording
            wording = wording.replace(TERM, self.alias or "” or “".join(self.terms))
        return wording + (self.scope.phrase if self.scope else "")

    @property
    def early(self) -> bool:
        """Whether it is known within the first steps. Nothing says when a column's value became known."""
        return bool(self.scope and self.scope.window) or (self.traffic and self.source == "dialogues")

    def marks(self, turn_rows: Ints, call_rows: Ints) -> Marks:
        return self.marker(self.term or "", turn_rows, call_rows) if self.marker else Marks()
