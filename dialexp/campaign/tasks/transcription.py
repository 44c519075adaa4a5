"""Speech recognition and the like: sclite's trn files, or a table of ids and texts."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from dialexp.arrays import Floats
from dialexp.campaign.inputs import Checking, ItemTable, check_key_ids, is_table, lines_of
from dialexp.campaign.measure import Measure
from dialexp.campaign.tasks.alignment import CLOSE, OPEN, OR, align
from dialexp.campaign.tasks.base import Answers, ControlTask, Key
from dialexp.features.tokens import tokenise
from dialexp.settings import TranscriptionSettings, require

TEXT_NAMES = ("text", "transcript", "transcription", "translation")
CHOICE = re.compile(r"\{([^{}]*/[^{}]*| [^{}]* )\}")
MOST_WORDS = 300  # in a response that says everything
Words = tuple[str, ...]


class Reference(NamedTuple):
    """A row of slots, each with the word sequences that are right there."""

    slots: tuple[tuple[Words, ...], ...]

    @property
    def texts(self) -> list[str]:
        """The first 100 right answers."""
        return [" ".join(word for words in choice for word in words) for choice in islice(product(*self.slots), 100)]

    @classmethod
    def parse(cls, text: str, null_word: str | None = "@") -> "Reference":
        """From `a { b / c d / @ } e`. Braces without a choice, as in `{laugh}`, are part of their word."""
        slots: list[tuple[Words, ...]] = []
        for place, part in enumerate(CHOICE.split(text)):
            choices = part.split("/") if place % 2 else [part]
            if not place % 2 and "/" in part.split() and re.search("[{}]", part):
                raise ValueError("its braces are nested or not closed; write alternatives as { a / b }")
            slots.append(tuple(tuple(word for word in choice.split() if word != null_word) for choice in choices))
        return cls(tuple(slot for slot in slots if any(slot)))


@dataclass
class ErrorRate(Measure):
    """Words and phonemes are aligned at sclite's costs; characters, spaces included, at a cost of 1 each."""

    unit: str = "token"
    best, worst, bounded = 0.0, 1.0, False

    def __post_init__(self) -> None:
        require(self.unit in ("token", "character"), "An error rate's unit", self.unit, "token or character")

    def statistics(self, key: Reference, response: str) -> Sequence[float]:
        numbers: dict[str, int] = {}

        def symbols(words: Sequence[str]) -> list[int]:
            # With a space before every word, alternatives can follow one another in any way.
            units = words if self.unit == "token" else "".join(f" {word}" for word in words)
            return [numbers.setdefault(unit, len(numbers)) for unit in units]

        reference: list[int] = []
        for slot in key.slots:
            choices = [symbol for words in slot for symbol in (OR, *symbols(words))][1:]
            reference += choices if len(slot) == 1 else [OPEN, *choices, CLOSE]
        costs = (4, 3) if self.unit == "token" else (1, 1)
        heard = symbols(response.split())
        _, wrong, deleted, inserted, length = align(np.array(reference, np.int64), np.array(heard, np.int64), *costs)
        if self.unit == "character":  # the first space is none of the text's
            deleted = deleted - (length and not heard)
            inserted = inserted - (not length and bool(heard))
            length = max(length - 1, 0)
        return wrong + deleted + inserted, length, wrong, deleted, inserted

    def details(self, totals: Floats) -> dict[str, float]:
        return dict(zip(("length", "substitutions", "deletions", "insertions"), map(int, totals[1:]), strict=True))


@dataclass(kw_only=True)
class Transcription(TranscriptionSettings, ControlTask):
    EMPTY, DAMAGES, ENDING = "", ("replacing words", "dropping words", "adding words"), "trn"

    def read_key(self, path: Path, checking: Checking) -> Key:
        key, table, column = Key({}), self._table(path, checking), None
        if table:
            column = table.key_column(self.answer, TEXT_NAMES)
            key.fields, key.rows = table.fields(column), table.table.values.set_axis(table.ids)
        else:
            key.written = {}
        rows = list(self._texts(path, table, column, checking))
        check_key_ids([row[0] for row in rows], [row[1] for row in rows], checking)
        for place, spelled, text, line in rows:
            key.spellings[item := spelled.lower()] = spelled
            try:
                reference = Reference.parse(text, self.null_word)
            except ValueError as error:
                checking.broken(place, error)
                continue
            if item in key.answers:  # another right answer
                reference = Reference(
                    (tuple(tuple(right.split()) for right in key.answers[item].texts + reference.texts),)
                )
            key.answers[item] = reference
            if key.written is not None:
                key.written[item] = key.written.get(item, "") + line + "\n"
        return key

    def read_response(self, path: Path, key: Key, checking: Checking) -> Answers:
        answers: Answers = {}
        table = self._table(path, checking)
        column = self.response_column(table, key, TEXT_NAMES, checking) if table else None
        for place, spelled, text, _ in self._texts(path, table, column, checking):
            if (item := spelled.lower()) in answers:
                checking.broken(place, f"the id '{item}' stands twice; keep one")
            if re.search(r"\{ [^{}]* / [^{}]* \}", text):
                checking.broken(place, "only the key may give alternatives; choose one")
            answers[item] = " ".join(word for word in text.split() if word != self.null_word)
        return answers

    def trivial(self, known: Sequence[Any], wanted: Sequence[Any], rng: np.random.Generator) -> dict[str, list[Any]]:
        words = [word for answer in known for word in answer.texts[0].split()] or ["a"]
        usual = max(zip(*np.unique(words[:100_000], return_counts=True)[::-1], strict=True))[1]
        lengths = [len(answer.texts[0].split()) for answer in wanted]
        return {
            "saying only the most common word": [str(usual)] * len(wanted),
            "random words": [" ".join(words[k] for k in rng.integers(len(words), size=length)) for length in lengths],
        }

    def unskilled(self, answers: Sequence[Any], rng: np.random.Generator) -> dict[str, list[Any]]:
        words = Counter(word for answer in answers for word in answer.texts[0].split())
        everything = " ".join(word for word, _ in words.most_common(MOST_WORDS))
        name = "saying every word" if len(words) <= MOST_WORDS else f"saying the {MOST_WORDS} most common words"
        return super().unskilled(answers, rng) | {name: [everything] * len(answers)}

    def is_told_by(self, texts: Sequence[str], answers: Sequence[Any]) -> bool:
        """Whatever the letter case and punctuation."""
        told = [tokenise(text) in map(tokenise, answer.texts) for text, answer in zip(texts, answers, strict=True)]
        return sum(told) > len(told) / 2

    def damaged(self, answers: Sequence[Any], kind: str, share: float, rng: np.random.Generator) -> list[Any]:
        def hit(word: str) -> str:
            return {"replacing words": "¤" * len(word), "dropping words": "", "adding words": f"{word} ¤"}[kind]

        texts = [answer.texts[0].split() for answer in answers]
        return [
            " ".join(hit(w) if lot < share else w for w, lot in zip(words, rng.random(len(words)), strict=True))
            for words in texts
        ]

    def size(self, answer: Any) -> int:
        return 1 + len(answer.texts[0]) // 4

    def _table(self, path: Path, checking: Checking) -> ItemTable | None:
        return ItemTable.read(path, checking, self.id, TEXT_NAMES) if is_table(path) else None

    def _texts(
        self, path: Path, table: ItemTable | None, column: str | None, checking: Checking
    ) -> Iterator[tuple[str, str, str, str]]:
        """Place, item, text, and the line as written."""

        def normal(text: str) -> str:
            return " ".join(unicodedata.normalize("NFC", text.lower() if self.ignore_case else text).split())

        if table and column:
            texts = table.texts(column)
            yield from zip(
                table.table.origin["place"], table.texts(table.id_column), map(normal, texts), texts, strict=True
            )
            return
        for place, line in lines_of(path, checking):
            if line.startswith(";;"):
                continue
            if found := re.fullmatch(r"(.*)\(\s*([^()\s][^()]*?)\s*\)\s*", line, re.DOTALL):
                yield place, found[2], normal(found[1]), line
            else:
                checking.broken(place, "it does not end with its id in brackets, as in 'hello there (call-1)'")
