"""Speech recognition and the like: sclite's trn files, or a table of ids and texts."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice, product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from dialexp.arrays import Floats
from dialexp.campaign.inputs import Checking, ItemTable, check_key_ids, is_table, lines_of
from dialexp.campaign.measure import Measure
from dialexp.campaign.tasks.alignment import CLOSE, OPEN, OR, align
from dialexp.campaign.tasks.base import Answers, ControlTask, Key
from dialexp.campaign.tasks.word_vote import aligned_vote
from dialexp.features.tokens import tokenise
from dialexp.results.campaign import Vote
from dialexp.settings import TranscriptionSettings, require

TEXT_NAMES = ("text", "transcript", "transcription", "translation")
CHOICE = re.compile(r"\{([^{}]*/[^{}]*| [^{}]* )\}")
NOISE = re.compile(r"\{[^{}/\s]+\}")
MASK, UNMASK = str.maketrans("{}", "\1\2"), str.maketrans("\1\2", "{}")
WORD_TAG = re.compile(r"(?<=[^\s;]);\w[^\s{}/]*")  # as in word;TAG, which sclite ignores
MOST_CHOICES = 1000  # that nested alternatives may spell out
COMMENTS = (";;", "**")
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
        """From `a { b / { c / d } e / @ } f`. Braces without a choice, as in `{laugh}`, are part of their word."""
        if "{" not in text and "}" not in text:
            words = tuple(word for word in text.split() if word != null_word)
            return cls(((words,),) if words else ())
        # Innermost first, each pair of braces gives way to a mark that stands for its choices.
        marked: dict[str, tuple[Words, ...]] = {}

        def slots_of(part: str) -> list[tuple[Words, ...]]:
            return [marked.get(word, ((word.translate(UNMASK),),)) for word in part.split() if word != null_word]

        def mark(braces: re.Match[str]) -> str:
            spelled = (product(*slots_of(choice)) for choice in braces[1].split("/") if choice.strip())
            choices = tuple(sum(pieces, ()) for pieces in islice(chain(*spelled), MOST_CHOICES + 1))
            if len(choices) > MOST_CHOICES:
                raise ValueError(f"its nested braces give over {MOST_CHOICES:,} choices; write them one after another")
            marked[name := f"\0{len(marked)}"] = choices or ((),)
            return f" {name} "

        text = NOISE.sub(lambda word: word[0].translate(MASK), text)
        while CHOICE.search(text):
            text = CHOICE.sub(mark, text)
        if "/" in text.split() and re.search("[{}]", text):
            raise ValueError("its braces are not closed; write alternatives as { a / b }")
        return cls(tuple(slot for slot in slots_of(text) if any(slot)))


@dataclass
class ErrorRate(Measure):
    """Words and phonemes are aligned at sclite's costs; characters, spaces included, at a cost of 1 each."""

    unit: str = "token"
    called: str | None = None  # what a token is, if not a word
    best, worst, bounded = 0.0, 1.0, False

    def __post_init__(self) -> None:
        require(self.unit in ("token", "character"), "An error rate's unit", self.unit, "token or character")

    def title(self) -> str:
        return f"{self.called or ('word' if self.unit == 'token' else 'character')} error rate"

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

    def ballot(self, responses: Sequence[str]) -> list[str | None]:
        return [text or None for text in responses]

    def merge(self, items: Sequence[str], ballots: Sequence[Sequence[str | None]]) -> list[Vote]:
        """`labels` holds the one transcript that the vote on each word gives."""
        return [
            replace(row, labels=[aligned_vote([text for text in texts if text is not None])] if row.votes else [])
            for row, texts in zip(super().merge(items, ballots), ballots, strict=True)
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
            text = WORD_TAG.sub("", text) if ";" in text and self.null_word else text
            return " ".join(unicodedata.normalize("NFC", text.lower() if self.ignore_case else text).split())

        if table and column:
            texts = table.texts(column)
            yield from zip(
                table.table.origin["place"], table.texts(table.id_column), map(normal, texts), texts, strict=True
            )
            return
        yield from ((place, item, normal(text), line) for place, item, text, line in trn_lines(path, checking))


def trn_lines(path: Path, checking: Checking) -> Iterator[tuple[str, str, str, str]]:
    """Place, item, text, and the line as written."""
    for place, line in lines_of(path, checking):
        if line.startswith(COMMENTS):
            continue
        if found := re.fullmatch(r"(.*)\(\s*([^()\s][^()]*?)\s*\)\s*", line, re.DOTALL):
            yield place, found[2], found[1], line
        else:
            checking.broken(place, "it does not end with its id in brackets, as in 'hello there (call-1)'")
