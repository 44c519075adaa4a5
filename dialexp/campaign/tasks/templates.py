"""Template filling and terminology: the values that each document gives its slots, or its terms."""

import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from dialexp.campaign.inputs import Checking, ItemTable, is_table, lines_of
from dialexp.campaign.measure import Measure
from dialexp.campaign.tasks.base import Answers, ControlTask, Key
from dialexp.campaign.tasks.overlap import Tagged, by_type, spoilt, types_in
from dialexp.campaign.tasks.texts import several
from dialexp.errors import DialexpError
from dialexp.io.names import first_of

VALUE_NAMES = ("value", "values", "filler", "term", "terms")
OBJECT_NAMES = ("slots", "template")
TERM, WHOLE_LIST = "term", "all"  # the slot and the item of terms that have none


@dataclass(kw_only=True)
class Templates(ControlTask):
    EMPTY, DAMAGES, READS_LISTS = Tagged(frozenset()), ("wrong values", "dropping values"), True

    def read_key(self, path: Path, checking: Checking) -> Key:
        if not is_table(path):
            terms = [line.partition("\t")[0] for _, line in lines_of(path, checking)]
            rows = pd.DataFrame({"id": WHOLE_LIST, TERM: terms}, [WHOLE_LIST] * len(terms))
            return Key(_answers((WHOLE_LIST, TERM, term) for term in terms), rows=rows)
        table = ItemTable.read(path, checking, self.id, VALUE_NAMES)
        columns = _slot_columns(table, self.answer) or {
            table.without(["slot"]).key_column(self.answer, VALUE_NAMES): None
        }
        fields = table.fields(*columns, first_of(["slot"], table.table.values))
        return Key(
            _read(table, columns), fields, rows=table.table.values.set_axis(table.ids), spellings=table.spellings()
        )

    def read_response(self, path: Path, key: Key, checking: Checking) -> Answers:
        if not is_table(path):
            if key.answers and WHOLE_LIST not in key.answers:
                raise DialexpError(f"{path} is no table. Give one with the columns id and term, or id, slot and value.")
            return self.read_key(path, checking).answers
        table = ItemTable.read(path, checking, self.id, VALUE_NAMES)
        columns = _slot_columns(table, self.response or self.answer)
        answers = _read(
            table, columns or {self.response_column(table.without(["slot"]), key, VALUE_NAMES, checking): None}
        )
        self.doubt_spelling(
            path, set(types_in(answers.values())), set(types_in(key.answers.values())), "slots", checking
        )
        return answers

    def by_part(self, answers: Sequence[Any]) -> Iterator[tuple[str, str, int, dict[str, Measure]]]:
        return by_type("slot", answers, self.scoring()) if len(types_in(answers)) > 1 else iter(())

    def is_told_by(self, texts: Sequence[str], answers: Sequence[Any]) -> bool:
        told = [
            {_plain(part) for part in several(text)} <= {value for _, value in answer.spans}
            for text, answer in zip(texts, answers, strict=True)
            if answer.spans
        ]
        return sum(told) > len(told) / 2

    def trivial(self, known: Sequence[Any], wanted: Sequence[Any], rng: np.random.Generator) -> dict[str, list[Any]]:
        counts = Counter(span for answer in known for span in sorted(answer.spans))
        usual = {slot: value for (slot, value), count in reversed(counts.most_common()) if count > 1}
        return {"each slot's most common value": [Tagged(frozenset(usual.items()))] * len(wanted)}

    def damaged(self, answers: Sequence[Any], kind: str, share: float, rng: np.random.Generator) -> list[Any]:
        return spoilt(answers, share, rng, drop=kind == self.DAMAGES[1])

    def size(self, answer: Any) -> int:
        return 1 + len(answer.spans)


def _slot_columns(table: ItemTable, given: str | None) -> dict[str, str | None]:
    """By column, its slot, if a record holds its slots as an object: `{"slots": {"city": "Oslo"}}` is `slots.city`."""
    parts = {str(name): str(name).partition(".") for name in table.table.values}
    return {name: slot for name, (holder, _, slot) in parts.items() if slot and holder in (given, *OBJECT_NAMES)}


def _read(table: ItemTable, columns: dict[str, str | None]) -> Answers:
    """A column of values without a slot has it in the column `slot`, or else holds terms."""
    named = first_of(["slot"], table.table.values)
    slots = table.texts(named) if named else [TERM] * len(table.ids)
    return _answers(
        (item, own or slot, value)
        for column, own in columns.items()
        for item, slot, cell in zip(table.ids, slots, table.texts(column), strict=True)
        for value in ([""] if cell == "[]" else several(cell))
    )


def _answers(values: Iterator[tuple[str, str, str]]) -> Answers:
    found: dict[str, set[tuple[str, str]]] = {}
    for item, slot, value in values:
        found.setdefault(item, set()).update([(slot, _plain(value))] * bool(value.strip()))
    return {item: Tagged(frozenset(own)) for item, own in found.items()}


def _plain(value: str) -> str:
    return " ".join(unicodedata.normalize("NFC", value).casefold().split())
