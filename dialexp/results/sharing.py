"""What is left of a finished result for those who may not read its dialogues. No figure changes."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, TypeVar

import pandas as pd

from dialexp.masking.contacts import Contacts
from dialexp.masking.secrets import Masker
from dialexp.model.feature import Feature
from dialexp.results.campaign import Scored
from dialexp.results.dialogue_table import SEGMENT, column_of
from dialexp.results.explanation import Level, Pattern, SegmentLevel
from dialexp.results.gaps import Account, Growth, Reason, Reliability, Repeats, Segment, Tasks
from dialexp.results.history import Step
from dialexp.results.records import Record, RunResult
from dialexp.results.sample import Sample
from dialexp.results.setup import SetupChange
from dialexp.results.standings import ExplainedPair, Solved
from dialexp.results.statements import NO_MESSAGE, Crash, Described, Difference, Judged, Named, Statement
from dialexp.results.stored import StoredResult
from dialexp.results.sweep import Setting

Part = TypeVar("Part")
Stored = TypeVar("Stored", bound=StoredResult)

# A task or an id with several words, or in a script without spaces, may be a user's whole message.
WORDS = re.compile(r"[^\W\d_]\S*\s+\S*[^\W\d_]|[\u0e00-\u0eff\u3040-\u30ff\u4e00-\u9fff]")
QUOTED = re.compile(r"""(?<!\w)(?:'[^']*\s[^']*(?:'|$)|"[^"]*\s[^"]*(?:"|$)|“[^”]*(?:”|$))""")
COULD_BE_A_PHONE = re.compile(r"\+?\d{10,15}")


class Redaction:
    """Masks credentials, e-mail addresses and phone numbers: what any text needs that is made to be shared.

    One redaction numbers the same thing alike in all the results that it is applied to.
    """

    def __init__(self) -> None:
        secrets, contacts = Masker(), Contacts()
        self._masked: Callable[[str], str] = cache(lambda text: contacts(secrets.text(text)))
        self._numbers: dict[str, dict[object, int]] = defaultdict(dict)

    def __call__(self, part: Part) -> Part:
        """What may be shared of a record, or of any part of one."""
        return rewritten(part, self.text, self._record)

    def table(self, dialogues: pd.DataFrame) -> pd.DataFrame:
        """What may be shared of dialogues.csv."""
        labels = {"id": self._id, "task": self._task}
        texts = {
            name: column.map(labels.get(name, str), "ignore").map(self._masked, "ignore").astype("str")
            for name, column in dialogues.select_dtypes(exclude="number").items()
        }
        return dialogues.assign(**texts).rename(columns=self.text)

    def text(self, text: str) -> str:
        """What may be shared of one text."""
        return self._masked(text)

    def _record(self, record: Record) -> Record:
        return record

    def _id(self, id: str) -> str:
        return id

    def _task(self, task: str) -> str:
        return task

    def _number(self, kind: str, thing: object) -> str:
        return f"#{self._numbers[kind].setdefault(thing, len(self._numbers[kind]) + 1)}"


class WithoutExamples(Redaction):
    """For a tracking server: also without single dialogues' words. What many have in common, as a finding, stays."""

    def _record(self, record: Record) -> Record:
        tasks = self._tasks
        if isinstance(record, Scored):  # a vote on transcriptions is a transcript
            record = replace(record, vote=None)
        match record:
            case RunResult() | ExplainedPair() | Setting():
                return replace(record, warnings=[_without(record.quotes, said) for said in record.warnings], quotes=[])
            case Level():
                never = record.never_passed and tasks(record.never_passed)
                return replace(record, examples=self._examples(record.examples), never_passed=never)
            case Solved():
                by_one = {name: tasks(own) for name, own in record.by_one.items()}
                return replace(record, by_none=tasks(record.by_none), by_one=by_one)
            case Statement() | Pattern():
                return replace(record, examples=self._examples(record.examples), transcripts=[])
            case Crash():
                return replace(record, message=self._crash(record.message), ids=list(map(self._id, record.ids)))
            case Tasks() | Named() if record.lost is not None and record.won is not None:
                kept = record.kept and tasks(record.kept)
                return replace(record, lost=tasks(record.lost), won=tasks(record.won), kept=kept)
            case Step() if record.lost is not None and record.won is not None:
                return replace(record, lost=tasks(record.lost), won=tasks(record.won))
            case SetupChange():
                old, new = (self._instructions(record, text) for text in (record.baseline, record.alternate))
                return replace(record, baseline=old, alternate=new)
            case Reliability():
                return replace(record, flaky=tasks(record.flaky))
            case Repeats():
                return replace(record, broke=tasks(record.broke))
            case Judged() if record.proposed_from:
                return replace(record, proposed_from=tasks(record.proposed_from))
            case Account():
                lost, won, omitting = map(tasks, (record.lost_tasks, record.won_tasks, record.lost_by_omission))
                return replace(record, lost_tasks=lost, won_tasks=won, lost_by_omission=omitting)
        return record

    def _examples(self, ids: list[str]) -> list[str]:
        return []

    def _instructions(self, change: SetupChange, text: str | None) -> str | None:
        """A prompt is a whole message, and so may any setting be that has several words."""
        is_message = text and change.what != "model" and (change.what == "prompt" or WORDS.search(text))
        return f"(text {self._number('text', text)}, withheld)" if is_message else text

    def _crash(self, message: str) -> str:
        return QUOTED.sub("'…'", message)

    def _id(self, id: str) -> str:
        return self._number("id", id) if WORDS.search(id) else id

    def _task(self, task: str) -> str:
        return self._number("task", task) if WORDS.search(task) else task

    def _tasks(self, tasks: list[str]) -> list[str]:
        return list(map(self._task, tasks))


class WithoutWords(WithoutExamples):
    """For `report.transcripts=false`: also with a number for each thing that somebody said, as in `word:#17/all`."""

    def __init__(self, spoken: Sequence[Feature]) -> None:
        super().__init__()
        self._features = {text: f for f in spoken for text in (f.description, f.name, column_of(f.name))}
        self._hides_ids = self._hides_segments = False
        # In the features' order, so that a sweep's jobs on the same data number them alike.
        for feature in spoken:
            self._number("term", feature.term)

    def whole(self, result: Stored) -> Stored:
        """The result with its table of dialogues and the explorer's lists, but no transcript."""
        dialogues = result.dialogues
        self._hides_segments = not (result["run"]["config"].get("dataset") or {}).get("segments")
        if dialogues is not None:
            segments = dialogues.filter(regex=f"^{SEGMENT}").select_dtypes(exclude="number")
            dialogues = dialogues.assign(**segments.map(self._segment, "ignore").astype("str"))
            self._hides_ids = any(map(_is_telling, dialogues["id"], dialogues["task"].fillna("\n")))
            dialogues = self.table(dialogues)
        lists = result.sample and Sample([{"row": row} for row in result.sample.rows])
        return result.with_parts(self(result.record), result.folder, dialogues, lists)

    def text(self, text: str) -> str:
        """The text, or the numbered form of the feature whose name or description it is."""
        if feature := self._features.get(text):
            numbered = feature._replace(alias=self._number("term", feature.term))
            text = numbered.description if text == feature.description else numbered.name
        return self._masked(text)

    def _record(self, record: Record) -> Record:
        if isinstance(record, Segment | SegmentLevel | Growth | Reason) and record.value:
            return replace(record, value=self._segment(record.value))
        if isinstance(record, Described) and (feature := self._features.get(record.feature)):
            record = replace(record, description=feature.description)
            record = replace(record, phrase=None) if isinstance(record, Difference) else record
        return super()._record(
            replace(record, quote=None, quoted=None) if isinstance(record, Named | Pattern) else record
        )

    def _segment(self, value: str) -> str:
        """A field that was only taken for a segment may hold a few stock messages."""
        return self._number("term", value) if self._hides_segments and WORDS.search(value) else value

    def _examples(self, ids: list[str]) -> list[str]:
        return list(map(self._id, ids))

    def _crash(self, message: str) -> str:
        return message if message == NO_MESSAGE else self._number("crash", message)

    def _id(self, id: str) -> str:
        return self._number("id", id) if self._hides_ids or WORDS.search(id) else id

    def _task(self, task: str) -> str:
        return self._number("task", task)


def rewritten(part: Part, text: Callable[[str], str], record: Callable[[Record], Record] = lambda same: same) -> Part:
    """A copy, with `record` applied to each record in it, and then `text` to each string and each dictionary's key."""

    def copy(value: Any) -> Any:
        if isinstance(value, str):
            return text(value)
        if isinstance(value, list | tuple):
            return list(map(copy, value))
        if isinstance(value, dict):
            return {copy(key): copy(inner) for key, inner in value.items()}
        if isinstance(value, Record):
            return type(value)(**{name: copy(inner) for name, inner in vars(record(value)).items()})
        return value

    copied: Part = copy(part)
    return copied


def _is_telling(id: str, task: str) -> bool:
    """Whether an id may be made of its task's words, or be a phone number."""
    holds_words = (task in id or " " in id) and re.search(r"[^\W\d_]", id)
    return bool(holds_words or COULD_BE_A_PHONE.fullmatch(id))


def _without(quotes: list[str], text: str) -> str:
    for quote in sorted(quotes, key=len, reverse=True):
        text = text.replace(quote, "…")
    return text
