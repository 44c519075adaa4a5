"""What tasks share whose answer is free text: a table of ids and texts, or a file with a line per item."""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pandas as pd

from dialexp.campaign.inputs import Checking, ItemTable, is_table, lines_of
from dialexp.campaign.tasks.base import Answers, ControlTask, Key
from dialexp.campaign.tasks.transcription import trn_lines
from dialexp.errors import DialexpError, listing
from dialexp.features.tokens import UNSPACED_CHARACTER, tokenise
from dialexp.io import cells
from dialexp.io.names import first_of
from dialexp.io.paths import expand
from dialexp.io.sources import unpacked_name

FEW = 0.05  # of the items
SOURCE_NAMES = ("source", "src", "source_text", "article", "document", "dialogue", "input")


class References(NamedTuple):
    texts: tuple[str, ...]  # the right answers
    tokeniser: str = "13a"  # sacreBLEU's for their language


@dataclass(kw_only=True)
class TextTask(ControlTask):
    EMPTY, DAMAGES = "", ("replacing words", "cutting the end off")
    READS_LISTS = True
    ANSWER_NAMES: ClassVar[tuple[str, ...]]

    def key(self, alpha: float, seed: int) -> Key:
        """Each file of `gold`, and each repeat of an id, gives another reference."""
        checking, paths = self.checking(), expand(self.gold, "task.gold")
        if not paths:
            raise DialexpError("task.gold must name the key: a file of references, or several. Add task.gold=FILE.")
        key, *others = (self.read_key(path, checking) for path in paths)
        checking.conclude()
        for path, other in zip(paths[1:], others, strict=True):
            if _has_no_ids(path):
                key.in_order(path, len(other.answers), "line")
            for item, more in other.answers.items():
                key.answers[item] = References(key.answers.get(item, References(())).texts + more.texts)
        _leave_out_empty(key, checking)
        if others or key.rows is None:
            rows = [(item, text) for item, answer in key.answers.items() for text in answer.texts]
            items = [item for item, _ in rows]
            table = {self.id or "id": [key.spellings.get(item, item) for item in items]}
            table[self.answer or "text"] = [text for _, text in rows]
            key.rows = pd.concat([pd.DataFrame(table, items), key.fields.reindex(items)], axis=1)
        key.files, key.notices = paths, checking.notices
        return key

    def read_key(self, path: Path, checking: Checking) -> Key:
        key = Key({})
        if is_table(path):
            table = ItemTable.read(path, checking, self.id, self.ANSWER_NAMES)
            column = table.without(SOURCE_NAMES).key_column(self.answer, self.ANSWER_NAMES)
            key.fields, key.rows = table.fields(column), table.table.values.set_axis(table.ids)
            texts = rows_of(table, column)
        else:
            texts = numbered_lines(path, checking, self.listed)
        for _, spelled, text in texts:
            item = spelled.lower()
            key.spellings[item] = self.listed.spellings.get(item, spelled)
            key.answers[item] = References(
                (*key.answers.get(item, References(())).texts, *map(_composed, several(text)))
            )
        return key

    def read_inputs(self, path: Path, checking: Checking) -> Key:
        if is_table(path):
            return super().read_inputs(path, checking)
        lines = list(numbered_lines(path, checking, None))
        sources = pd.Series({item.lower(): text for _, item, text in lines}, dtype="str", name="source")
        return Key(
            dict.fromkeys(sources.index), sources.to_frame(), spellings={item.lower(): item for _, item, _ in lines}
        )

    def read_response(self, path: Path, key: Key, checking: Checking) -> Answers:
        if is_table(path):
            table = ItemTable.read(path, checking, self.id, self.ANSWER_NAMES)
            texts = rows_of(table, self.response_column(table.without(SOURCE_NAMES), key, self.ANSWER_NAMES, checking))
        else:
            texts = numbered_lines(path, checking, key)
        answers: Answers = {}
        for place, spelled, text in texts:
            if (item := spelled.lower()) in answers:
                checking.broken(place, f"the id '{item}' stands twice; keep one")
            first, *more = several(text) or [""]
            if more:
                checking.broken(place, "it lists several answers; keep one")
            answers[item] = _composed(first)
        return answers

    def sources(self, fields: pd.DataFrame) -> list[str] | None:
        column = first_of(SOURCE_NAMES, fields)
        return None if column is None else list(cells.text(fields[column], blanks=False).fillna(""))

    def trivial(self, known: Sequence[Any], wanted: Sequence[Any], rng: np.random.Generator) -> dict[str, list[Any]]:
        texts = [words_of(answer.texts[0]) for answer in known]
        words = [word for text in texts for word in text] or ["a"]
        usual = "".join(word for word, _ in Counter(words).most_common(round(len(words) / len(texts))))
        drawn = (
            "".join(words[k] for k in rng.integers(len(words), size=len(words_of(answer.texts[0]))))
            for answer in wanted
        )
        return {"the most common words, to the usual length": [usual] * len(wanted), "random words": list(drawn)}

    def damaged(self, answers: Sequence[Any], kind: str, share: float, rng: np.random.Generator) -> list[Any]:
        def damage(words: list[str]) -> list[str]:
            lots = rng.random(len(words))
            if kind == self.DAMAGES[1]:
                return words[: (lots >= share).sum()]
            # In letters, which every scorer counts.
            return [re.sub(r"\S", "q", word) if lot < share else word for word, lot in zip(words, lots, strict=True)]

        return ["".join(damage(words_of(answer.texts[0]))) if share else answer.texts[0] for answer in answers]

    def is_told_by(self, texts: Sequence[str], answers: Sequence[Any]) -> bool:
        told = [tokenise(text) in map(tokenise, answer.texts) for text, answer in zip(texts, answers, strict=True)]
        return sum(told) > len(told) / 2

    def size(self, answer: Any) -> int:
        return 1 + sum(map(len, answer.texts)) // 2


def _leave_out_empty(key: Key, checking: Checking) -> None:
    """A few empty references count, as in the fields' scorers. Many are items that have no key yet."""
    empty = [item for item, answer in key.answers.items() if not any(answer.texts)]
    if len(empty) > FEW * len(key.answers) and len(empty) > 1:
        checking.note("empty_references", f"Took the {len(empty):,} items with an empty reference as having no key.")
        key.answers = {item: answer for item, answer in key.answers.items() if any(answer.texts)}
    elif empty:
        checking.warn("empty_references", f"These items have an empty reference, and count: {listing(empty, 5)}.")


def words_of(text: str) -> list[str]:
    """Each with the space after it. In a script without spaces, each character."""
    return [part for word in text.split() for part in UNSPACED_CHARACTER.split(word + " ") if part]


def _composed(text: str) -> str:
    """An accent is the same, whether it is saved with its letter or after it."""
    return unicodedata.normalize("NFC", text)


def several(text: str) -> list[str]:
    """A cell may hold a list of texts."""
    with suppress(ValueError):
        if text.startswith('["') and all(isinstance(part, str) for part in json.loads(text)):
            return list(json.loads(text))
    return [text]


def _has_no_ids(path: Path) -> bool:
    return not is_table(path) and unpacked_name(path).suffix.lower() != ".trn"


def rows_of(table: ItemTable, column: str) -> Iterator[tuple[str, str, str]]:
    """Place, id and text."""
    return zip(table.table.origin["place"], table.texts(table.id_column), table.texts(column), strict=True)


def numbered_lines(path: Path, checking: Checking, key: Key | None) -> Iterator[tuple[str, str, str]]:
    """Place, id and text. Lines without ids follow the order of the `key`'s items, or else are numbered."""
    if not _has_no_ids(path):
        return ((place, item, text.strip()) for place, item, text, _ in trn_lines(path, checking))
    lines = list(lines_of(path, checking, blank=True))
    longest = max(map(len, key.orders or [list(key.answers)])) if key else 0
    while len(lines) > longest and not lines[-1][1].strip():  # editors add blank lines at the end
        lines.pop()
    ids = (key or Key({})).in_order(path, len(lines), "line")
    return ((place, item, line.strip()) for item, (place, line) in zip(ids, lines, strict=True))
