"""Reading a campaign's files, with every fault named by file and line."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from dialexp.errors import DialexpError, listing
from dialexp.paths import files_in
from dialexp.readers import cells
from dialexp.readers.loader import TABLE_ENDINGS, Loaded, load_tables
from dialexp.readers.logs import first_of, squeezed
from dialexp.readers.records import Reading
from dialexp.readers.sources import sources, unpacked_name

ITEM_NAMES = ("id", "item", "item_id", "utterance_id", "topic", "query_id", "document")
KEY_NAMES = ("gold", "reference", "truth")
RESPONSE_NAMES = ("hypothesis", "prediction", "predicted", "output", "response")
CHANCE_NAMES = ("probability", "prob", "p")
MAX_FAULTS = 20


class Invalid(DialexpError):
    def __init__(self, faults: list[str]) -> None:
        more = f" ({len(faults) - 1} more in this file)" if len(faults) > 1 else ""
        super().__init__(faults[0] + more)
        self.faults = faults


@dataclass(frozen=True)
class Checking(Reading):
    """Goes on past a broken record, so that one validation shows many."""

    key: str = "task"
    faults: list[str] = field(default_factory=list)

    def broken(self, place: str, cause: object) -> None:
        self.faults.append(f"{place}: {cause}.")
        if len(self.faults) == MAX_FAULTS:
            self.conclude()

    def conclude(self) -> None:
        if self.faults:
            raise Invalid(self.faults)


def is_table(path: Path) -> bool:
    return unpacked_name(path).suffix.lower() in TABLE_ENDINGS


def lines_of(path: Path, reading: Reading) -> Iterator[tuple[str, str]]:
    """Each line that is not blank, after its place."""
    for source in sources(path, ("",)):
        text = reading.decode(source.read(), source.name).replace("\r\n", "\n").replace("\r", "\n")
        yield from (
            (f"{source.name} line {number}", line) for number, line in enumerate(text.split("\n"), 1) if line.strip()
        )


@dataclass
class ItemTable:
    """A table whose rows belong to items. Ids are matched in any letter case."""

    path: Path
    table: Loaded
    id_column: str
    ids: pd.Series

    @classmethod
    def read(cls, path: Path, reading: Reading, id_column: str | None, expected: Iterable[str] = ()) -> "ItemTable":
        names = [id_column] if id_column else list(ITEM_NAMES)
        table = load_tables((("", own) for own in sources(path, TABLE_ENDINGS)), reading, [*names, *expected])
        column = first_of([*names, *ITEM_NAMES], table.cells)
        if column is None:
            raise DialexpError(
                f"{path} has no column 'id' in its header ({listing(table.cells, 6)}). Add one, or set task.id."
            )
        ids = cells.text(table.cells[column], blanks=False).str.lower().fillna("")
        for place in table.origin["place"][ids == ""]:
            reading.broken(place, "it has no id")
        return cls(path, table, column, ids)

    def answer_column(self, given: str | None, usual: Iterable[str], *, response: bool) -> str:
        """Never a guess between two: scoring the input, or a copy of the key, would make every system perfect."""
        rest = [str(name) for name in self.table.cells if name != self.id_column and squeezed(name) not in CHANCE_NAMES]
        named: list[Iterable[str]] = [[given]] if given else []
        choices = [RESPONSE_NAMES, *named] if response else named or [KEY_NAMES]
        for names in [*choices, *([] if given else [list(usual)])]:
            if len(found := [name for name in rest if first_of(names, [name])]) == 1:
                return found[0]
        if len(rest) == 1 and (response or not given):
            return rest[0]
        problem = f"has no column '{given}'" if given else "has no single column of answers"
        raise DialexpError(f"{self.path} {problem}. Set task.answer to the right one of: {listing(rest)}.")

    def spellings(self) -> dict[str, str]:
        return dict(zip(self.ids.tolist(), self.texts(self.id_column).tolist(), strict=True))

    def texts(self, column: str) -> pd.Series:
        return cells.text(self.table.cells[column], blanks=False).fillna("")

    def refuse_repeats(self, reading: Reading) -> None:
        for row in self.ids.index[self.ids.duplicated()]:
            reading.broken(self.table.origin["place"][row], f"the id '{self.ids[row]}' stands twice; keep one row")

    def fields(self, *without: str | None) -> pd.DataFrame:
        """The other columns, by item."""
        first = ~self.ids.duplicated()
        rest = self.table.cells.drop(columns=[self.id_column, *filter(None, without)])[first]
        return rest.set_axis(self.ids[first].to_numpy())


def checksum(paths: Iterable[Path], salt: bytes = b"") -> str:
    """SHA-256 of the files' bytes, one after the other."""
    digest = hashlib.sha256(salt)
    for file in (file for path in paths for file in files_in(path)):
        with file.open("rb") as stream:
            while chunk := stream.read(2**22):
                digest.update(chunk)
    return digest.hexdigest()
