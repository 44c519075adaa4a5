"""What a reader found, before any setting has given a field its role."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

import pandas as pd

from dialexp.corpus import Remarks
from dialexp.errors import DialexpError, listing, suggestion

ID_NAMES = ("dialogue_id", "dialog_id", "conversation_id", "session_id", "call_id", "chat_id", "thread_id", "id")


def no_turns() -> pd.DataFrame:
    return pd.DataFrame({"dialogue": pd.Series(dtype="int64")})


@dataclass
class Logs:
    """A reader's tables.

    Attributes:
        fields: a row per dialogue, with the log's own names and spellings.
        known: the same rows: `id`, `place` (file and line, for messages) and, where the format has
            them, `file` (which of the paths it came from), `time` and `crashed`.
        turns: as in `Corpus`.
        candidates: the fields that may become features.
        decimal: the decimal mark that the kind of file suggests.
        numbered: whether the ids are only the rows' positions.
    """

    fields: pd.DataFrame
    known: pd.DataFrame
    turns: pd.DataFrame = field(default_factory=no_turns)
    candidates: list[str] = field(default_factory=list)
    system_first: bool = False
    simulated: bool = False
    decimal: str | None = None
    numbered: bool = False
    remarks: Remarks = field(default_factory=Remarks)

    def column(self, name: object, key: str) -> pd.Series:
        """The field that the setting `key` names."""
        return self.fields[needed(name, self.fields, key)]


def squeezed(name: object) -> str:
    """A header, whatever its letter case and spacing."""
    return re.sub(r"[\s_\-]+", "", str(name)).casefold()


def find(name: object, columns: Iterable[str]) -> str | None:
    """The column called `name`: exactly, else in another spelling, else as the end of a dotted field."""
    columns, wanted = list(columns), squeezed(name)
    for matches in (
        [column for column in columns if column == str(name)],
        [column for column in columns if squeezed(column) == wanted],
        [column for column in columns if squeezed(column).endswith(f".{wanted}")],
    ):
        if len(matches) > 1:
            raise DialexpError(f"'{name}' could mean any of {listing(matches)}. Give the exact, full name.")
        if matches:
            return matches[0]
    return None


def first_of(names: Iterable[str], columns: Iterable[str]) -> str | None:
    """The column with the first of these usual names."""
    spelled = {squeezed(column): column for column in reversed(list(columns))}
    return next((spelled[squeezed(name)] for name in names if squeezed(name) in spelled), None)


def needed(name: object, columns: Iterable[str], key: str) -> str:
    columns = list(columns)
    column = find(name, columns)
    if column is None:
        raise DialexpError(
            f"The data has no field '{name}'. Set {key} to one that it has. {suggestion(str(name), columns)}"
        )
    return column
