"""What tasks share whose answer is written in a notation: a line per item, or a table of ids and such texts."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import pandas as pd

from dialexp.campaign.inputs import Checking, ItemTable, is_table
from dialexp.campaign.tasks.base import Answers, ControlTask, Key
from dialexp.campaign.tasks.texts import numbered_lines, rows_of

Written = Iterator[tuple[str, str, str]]  # place, id and text


@dataclass(kw_only=True)
class NotationTask(ControlTask):
    READS_LISTS = True
    ANSWER_NAMES: ClassVar[tuple[str, ...]]

    def parse(self, text: str, key: Any) -> Any:
        """A response to an item with this `key`, or without one the key itself. A ValueError says what is wrong."""
        raise NotImplementedError

    def lines(self, path: Path, checking: Checking, key: Key) -> Written:
        return numbered_lines(path, checking, key)

    def table(self, path: Path, checking: Checking) -> ItemTable:
        return ItemTable.read(path, checking, self.id, self.ANSWER_NAMES)

    def read_key(self, path: Path, checking: Checking) -> Key:
        if is_table(path):
            table = self.table(path, checking)
            column = table.key_column(self.answer, self.ANSWER_NAMES)
            answers = self._parsed(rows_of(table, column), Key({}), checking)
            rows = table.table.values.set_axis(table.ids)
            return Key(answers, table.fields(column), rows=rows, spellings=table.spellings())
        written = list(self.lines(path, checking, self.listed))
        rows = pd.DataFrame([row[1:] for row in written], columns=["id", self.ANSWER_NAMES[0]], dtype="str")
        return Key(
            self._parsed(iter(written), Key({}), checking), rows=rows.set_axis(rows["id"].str.lower().to_numpy())
        )

    def read_response(self, path: Path, key: Key, checking: Checking) -> Answers:
        if not is_table(path):
            return self._parsed(self.lines(path, checking, key), key, checking)
        table = self.table(path, checking)
        return self._parsed(
            rows_of(table, self.response_column(table, key, self.ANSWER_NAMES, checking)), key, checking
        )

    def is_told_by(self, texts: Any, answers: Any) -> bool:
        def is_key(text: str, answer: Any) -> bool:
            try:
                return bool(text.strip()) and bool(self.parse(text, None) == answer)
            except ValueError:
                return False

        return sum(map(is_key, texts, answers)) > len(answers) / 2

    def _parsed(self, written: Written, key: Key, checking: Checking) -> Answers:
        answers: Answers = {}
        for place, spelled, text in written:
            if (item := spelled.lower()) in answers:
                checking.broken(place, f"the id '{item}' stands twice; keep one")
            try:
                answers[item] = self.parse(text, key.answers.get(item))
            except ValueError as error:
                checking.broken(place, error)
        return answers
