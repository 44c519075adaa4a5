"""What is left of a finished result for those who may not read its dialogues. No figure changes."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, TypeVar

import pandas as pd

from dialexp.masking.contacts import Contacts
from dialexp.masking.secrets import Masker
from dialexp.model.dialogue_table import column_of
from dialexp.model.feature import Feature
from dialexp.model.results import NO_MESSAGE
from dialexp.model.sample import Sample
from dialexp.model.stored import StoredResult, sample_of

AnyResult = TypeVar("AnyResult", bound=StoredResult)
Row = dict[str, Any]

LISTS_OF_TASKS = ("lost", "won", "lost_tasks", "won_tasks", "lost_by_omission")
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
        self.masked: Callable[[str], str] = cache(lambda text: contacts(secrets.text(text)))
        self._numbers: dict[str, dict[object, int]] = defaultdict(dict)

    def __call__(self, result: AnyResult) -> AnyResult:
        """What results.json holds of it, without its folder and its dialogues."""
        return result.changed(self.content(dict(result)), None, None)

    def overview(self, result: AnyResult) -> AnyResult:
        """The same without a campaign's rows per item, of which there may be millions."""
        return self(result.changed(dict(result) | ({"per_item": None} if "per_item" in result else {}), None, None))

    def content(self, value: Any) -> Any:
        """For any part of a results.json or a summary.json."""
        return rewritten(value, self.text, self.row)

    def table(self, dialogues: pd.DataFrame) -> pd.DataFrame:
        """For dialogues.csv."""
        labels = {"id": self.id, "task": self.task}
        texts = {
            name: column.map(labels.get(name, str), "ignore").map(self.masked, "ignore").astype("str")
            for name, column in dialogues.select_dtypes(exclude="number").items()
        }
        return dialogues.assign(**texts).rename(columns=self.text)

    def text(self, text: str) -> str:
        return self.masked(text)

    def row(self, row: Row) -> Row:
        return row

    def id(self, id: str) -> str:
        return id

    def task(self, task: str) -> str:
        return task

    def number(self, kind: str, thing: object) -> str:
        return f"#{self._numbers[kind].setdefault(thing, len(self._numbers[kind]) + 1)}"


class WithoutExamples(Redaction):
    """For a tracking server: also without single dialogues' words. What many have in common, as a finding, stays."""

    def row(self, row: Row) -> Row:
        changes: Row = {}
        if "feature" in row and "examples" in row:
            changes |= {"examples": self.examples(row["examples"]), "transcripts": []}
        if "message" in row and "ids" in row:
            changes |= {"message": self.crash(row["message"]), "ids": list(map(self.id, row["ids"]))}
        if "warnings" in row and "quotes" in row:
            changes |= {"warnings": [_without(row["quotes"], said) for said in row["warnings"]], "quotes": []}
        for key in LISTS_OF_TASKS:
            if isinstance(tasks := row.get(key), list) and all(isinstance(task, str) for task in tasks):
                changes[key] = list(map(self.task, tasks))
        return row | changes | self.votes(row)

    def examples(self, ids: list[str]) -> list[str]:
        return []

    def votes(self, row: Row) -> Row:
        """A campaign's vote on transcriptions is a transcript."""
        return {"vote": None} if "vote" in row and "participants" in row else {}

    def crash(self, message: str) -> str:
        return QUOTED.sub("'…'", message)

    def id(self, id: str) -> str:
        return self.number("id", id) if WORDS.search(id) else id

    def task(self, task: str) -> str:
        return self.number("task", task) if WORDS.search(task) else task


class WithoutWords(WithoutExamples):
    """For `report.transcripts=false`: also with a number for each thing that somebody said, as in `word:#17/all`."""

    def __init__(self, spoken: Sequence[Feature]) -> None:
        super().__init__()
        self._features = {text: f for f in spoken for text in (f.description, f.name, column_of(f.name))}
        self._hides_ids = False
        # In the features' order, so that a sweep's jobs on the same data number them alike.
        for feature in spoken:
            self.number("term", feature.term)

    def __call__(self, result: AnyResult) -> AnyResult:
        """It keeps its folder, and the explorer's lists."""
        dialogues, sample = result.dialogues, sample_of(result)
        if dialogues is not None:
            self._hides_ids = any(map(self._tells, dialogues["id"], dialogues["task"].fillna("\n")))
            dialogues = self.table(dialogues)
        lists = sample and Sample([{"row": row} for row in sample.rows])
        private = result.changed(self.content(dict(result)), dialogues, lists)
        private.folder = result.folder
        return private

    def text(self, text: str) -> str:
        if feature := self._features.get(text):
            numbered = feature._replace(alias=self.number("term", feature.term))
            text = numbered.description if text == feature.description else numbered.name
        return self.masked(text)

    def row(self, row: Row) -> Row:
        if "description" in row and isinstance(name := row.get("feature"), str) and name in self._features:
            row = (
                row | {"description": self._features[name].description} | ({"phrase": None} if "phrase" in row else {})
            )
        return super().row(row)

    def examples(self, ids: list[str]) -> list[str]:
        return list(map(self.id, ids))

    def crash(self, message: str) -> str:
        return message if message == NO_MESSAGE else self.number("crash", message)

    def id(self, id: str) -> str:
        return self.number("id", id) if self._hides_ids or WORDS.search(id) else id

    def task(self, task: str) -> str:
        return self.number("task", task)

    def _tells(self, id: str, task: str) -> bool:
        holds_words = (task in id or " " in id) and re.search(r"[^\W\d_]", id)
        return bool(holds_words or COULD_BE_A_PHONE.fullmatch(id))


def rewritten(value: Any, text: Callable[[str], str], row: Callable[[Row], Row] = lambda row: row) -> Any:
    """JSON's values, with `row` applied to each object and then `text` to each key and each string."""
    if isinstance(value, str):
        return text(value)
    if isinstance(value, list):
        return [rewritten(item, text, row) for item in value]
    if isinstance(value, dict):
        return {text(key): rewritten(inner, text, row) for key, inner in row(value).items()}
    return value


def _without(quotes: list[str], text: str) -> str:
    for quote in sorted(quotes, key=len, reverse=True):
        text = text.replace(quote, "…")
    return text
