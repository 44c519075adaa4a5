"""What a reader found, before any setting has given a field its role."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

import pandas as pd

from dialexp.arrays import Ints
from dialexp.io.names import needed
from dialexp.model.columns import rows_within
from dialexp.model.corpus import no_calls, no_turns
from dialexp.model.notices import Notice
from dialexp.model.shelf import CALLS, TURNS, Shelf

ID_NAMES = ("dialogue_id", "dialog_id", "conversation_id", "session_id", "call_id", "chat_id", "thread_id", "id")
NOT_UNDERSTOOD = "not_understood"  # the code of a notice on calls or messages that belong to no dialogue that was read
SAMPLE = 400


@dataclass(frozen=True)
class Logs:
    """A reader's tables.

    Attributes:
        fields: a row per dialogue, with the log's own names and spellings.
        index: the same rows: `id`, `place` (file and line, for messages) and, where the format has
            them, `file` (which of the paths it came from), `time`, `prompt`, `tools`, `crashed` with its `crash`,
            the other parts of its ending (see `endings`), `numbered` (its id is only its position), and how many of its
            parts were `unread`, of those `lost`, or `cut` short.
        turns, calls: as in `Corpus`.
        candidates: the fields that may become features.
        format: the option of `dataset` that reads it.
        task_field, group_field: the fields that name the task and the caller, if the format has them.
        expected_field: that with the reference answer, if its name would not tell.
        score_fields, version_fields: where the format keeps outcomes, and what may tell versions apart.
        time_field: the field from which `time` was read, if it is one.
        higher_is_better: the fields that the format defines as scores of which more is better.
        text_fields: those that are free text, however short their values.
        oldest_first: whether the version that comes first is the baseline, whatever it is called.
        decimal: the decimal mark that the kind of file suggests.
        shelf: as in `Corpus`. The index then says where each dialogue is on it.
    """

    fields: pd.DataFrame
    index: pd.DataFrame
    turns: pd.DataFrame = field(default_factory=no_turns)
    calls: pd.DataFrame = field(default_factory=no_calls)
    candidates: tuple[str, ...] = ()
    format: str = "table"
    task_field: str | None = None
    group_field: str | None = None
    expected_field: str | None = None
    score_fields: tuple[str, ...] = ()
    version_fields: tuple[str, ...] = ()
    time_field: str | None = None
    higher_is_better: tuple[str, ...] = ()
    text_fields: tuple[str, ...] = ()
    oldest_first: bool = False
    system_first: bool = False
    simulated: bool = False
    decimal: str | None = None
    notices: tuple[Notice, ...] = ()
    shelf: Shelf | None = None

    @property
    def sizes(self) -> tuple[int, int]:
        """The number of turns, and of tool calls."""
        if self.shelf:
            return self.index[TURNS].sum(), self.index[CALLS].sum()
        return len(self.turns), len(self.calls)

    @property
    def tools(self) -> Counter[str]:
        """How often each was called."""
        return self.shelf.tools if self.shelf else Counter(self.calls["tool"].value_counts().to_dict())

    @cached_property
    def some_fields(self) -> pd.DataFrame:
        """A fixed sample of the rows of `fields`, by which most fields can be ruled out for a role quickly."""
        return self.fields.sample(min(SAMPLE, len(self.fields)), random_state=0)

    def column(self, name: object, key: str) -> pd.Series:
        """The field that the setting `key` names."""
        return self.fields[needed(name, self.fields, key)]

    def flag(self, name: str) -> pd.Series:
        """A column of the index that is false where the format lacks it."""
        return self.index.get(name, pd.Series(False, self.index.index))

    def text(self, name: str) -> pd.Series:
        """A column of the index that is missing where the format lacks it."""
        return self.index.reindex(columns=[name])[name].astype("str")

    def count(self, name: str) -> pd.Series:
        """A column of the index that is 0 where the format lacks it."""
        return self.index.get(name, pd.Series(0, self.index.index)).fillna(0).astype(int)

    def noting(self, notices: Iterable[Notice]) -> "Logs":
        return replace(self, notices=(*self.notices, *notices))

    def indexed(self, **columns: pd.Series) -> "Logs":
        """With these columns added to the index."""
        return replace(self, index=self.index.assign(**columns))

    def take(self, rows: Ints) -> "Logs":
        return replace(
            self,
            fields=self.fields.iloc[rows].reset_index(drop=True),
            index=self.index.iloc[rows].reset_index(drop=True),
            turns=rows_within(self.turns, rows, len(self.index)),
            calls=rows_within(self.calls, rows, len(self.index)),
        )
