"""Reading a campaign's files, with every fault named by file and line."""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd

from dialexp.errors import DialexpError, counted, listing
from dialexp.io import cells
from dialexp.io.names import first_of, squeezed
from dialexp.io.options import Broken, ReadOptions
from dialexp.io.paths import files_in
from dialexp.io.sources import sources, unpacked_name
from dialexp.io.tables import TABLE_ENDINGS, Cells, load_tables
from dialexp.io.text import read_text
from dialexp.model.notices import Notice, note, warning

ITEM_NAMES = ("id", "item", "item_id", "utterance_id", "topic", "query_id", "document", "idx", "segment_id", "sid")
KEY_MARKS = {"gold", "ref", "reference", "truth", "true"}
RESPONSE_MARKS = {"hyp", "hypothesis", "pred", "predicted", "prediction", "predictions", "guess", "output", "response"}
CHANCE_NAMES = ("probability", "prob", "p")
MAX_FAULTS = 20


class Invalid(DialexpError):
    def __init__(self, faults: list[str]) -> None:
        more = f" ({len(faults) - 1} more in this file)" if len(faults) > 1 else ""
        super().__init__(faults[0] + more)
        self.faults = faults


@dataclass
class Checking:
    """The inspection of one key or one submission. It goes on past a broken record, so that it shows many."""

    options: ReadOptions
    faults: list[str] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)

    def warn(self, code: str, text: str) -> None:
        self.notices.append(warning(code, text))

    def note(self, code: str, text: str) -> None:
        self.notices.append(note(code, text))

    def take_over(self, notices: Iterable[Notice]) -> None:
        """What reading a file found."""
        for notice in notices:
            if isinstance(notice, Broken):
                self.broken(notice.place, notice.cause)
            else:
                self.notices.append(notice)

    def broken(self, place: str, cause: object) -> None:
        self.faults.append(f"{place}: {cause}.")
        if len(self.faults) == MAX_FAULTS:
            self.conclude()

    def conclude(self) -> None:
        if self.faults:
            raise Invalid(self.faults)


def is_table(path: Path) -> bool:
    """Whether the file's name ends like a table's."""
    return unpacked_name(path).suffix.lower() in TABLE_ENDINGS


def lines_of(path: Path, checking: Checking, *, blank: bool = False) -> Iterator[tuple[str, str]]:
    """Each line with its place; blank ones only if asked."""
    for source in sources(path, ("",)):
        text, notices = read_text(source, checking.options)
        checking.take_over(notices)
        lines = enumerate(text.removesuffix("\n").split("\n"), 1)
        yield from ((f"{source.name} line {number}", line) for number, line in lines if blank or line.strip())


def cells_of(path: Path, checking: Checking, expected: Iterable[str]) -> Cells:
    """The cells of a table; its notices go to `checking`."""
    files = (("", source) for source in sources(path, TABLE_ENDINGS))
    table = load_tables(files, checking.options, list(expected))
    checking.take_over(table.notices)
    return _split_at_spaces(table) if len(table.values.columns) == 1 else table


def _split_at_spaces(table: Cells) -> Cells:
    """WMT's tables have spaces between their columns, and so are read as one."""
    names, rows = str(table.values.columns[0]).split(), cells.text(table.values.iloc[:, 0]).fillna("").str.split()
    if len(set(names)) != len(names) or len(names) < 2 or (rows.str.len() != len(names)).any():
        return table
    return replace(table, values=pd.DataFrame(rows.tolist(), rows.index, names, "str"))


@dataclass
class ItemTable:
    """A table whose rows belong to items. Ids are matched in any letter case."""

    path: Path
    table: Cells
    id_column: str
    ids: pd.Series

    @classmethod
    def read(cls, path: Path, checking: Checking, id_column: str | None, expected: Iterable[str] = ()) -> "ItemTable":
        names = [id_column] if id_column else list(ITEM_NAMES)
        return cls.of(path, cells_of(path, checking, [*names, *expected]), checking, id_column)

    @classmethod
    def of(cls, path: Path, table: Cells, checking: Checking, id_column: str | None) -> "ItemTable":
        column = first_of([*filter(None, [id_column]), *ITEM_NAMES], table.values)
        if column is None:
            raise DialexpError(
                f"{path} has no column 'id' in its header ({listing(table.values, 6)}). "
                "Add one, or a header, or set task.id."
            )
        ids = cells.text(table.values[column], blanks=False).str.lower().fillna("")
        for place in table.origin["place"][ids == ""]:
            checking.broken(place, "it has no id")
        return cls(path, table, column, ids)

    def without(self, names: Iterable[str]) -> "ItemTable":
        """For choosing the column of answers among the others."""
        dropped = _called(self._spare(), names)
        return replace(self, table=replace(self.table, values=self.table.values.drop(columns=dropped)))

    def key_column(self, given: str | None, usual: Sequence[str]) -> str:
        """Never a guess between two: scoring the input, or a copy of the key, would make every system perfect."""
        rest = self._spare()
        if given:
            return self._single([_called(rest, [given])], f"has no column '{given}'", "answer")
        choices = [_marked(rest, KEY_MARKS, usual), _called(rest, usual), rest]
        return self._single(choices, "has no single column of answers", "answer")

    def response_column(self, given: str | None, in_key: str | None, usual: Sequence[str]) -> str:
        """Beside a column that is named like a prediction, the one with the key's name is the key's."""
        rest = self._spare()
        if given:
            return self._single([_called(rest, [given])], f"has no column '{given}'", "response")
        predictions = _marked(rest, RESPONSE_MARKS, [*usual, in_key or ""])
        choices = [predictions] if predictions else [_called(rest, [in_key] if in_key else usual), rest]
        return self._single(choices, "has no single column of answers", "response")

    def _spare(self) -> list[str]:
        return [
            str(name) for name in self.table.values if name != self.id_column and squeezed(name) not in CHANCE_NAMES
        ]

    def _single(self, choices: list[list[str]], problem: str, setting: str) -> str:
        for found in choices:
            if len(found) == 1:
                return found[0]
        raise DialexpError(f"{self.path} {problem}. Set task.{setting} to the right one of: {listing(self._spare())}.")

    def spellings(self) -> dict[str, str]:
        return dict(zip(self.ids.tolist(), self.texts(self.id_column).tolist(), strict=True))

    def texts(self, column: str) -> pd.Series:
        return cells.text(self.table.values[column], blanks=False).fillna("")

    def refuse_repeats(self, checking: Checking) -> None:
        for row in self.ids.index[self.ids.duplicated()]:
            checking.broken(self.table.origin["place"][row], f"the id '{self.ids[row]}' stands twice; keep one row")

    def fields(self, *without: str | None) -> pd.DataFrame:
        """The other columns, by item."""
        first = ~self.ids.duplicated()
        rest = self.table.values.drop(columns=[self.id_column, *filter(None, without)])[first]
        return rest.set_axis(self.ids[first].to_numpy())


def parts_of(cell: str) -> list[str]:
    """The values of a cell that holds a list: in brackets as JSON or Python writes it, or with spaces between."""
    if not (cell.startswith("[") and cell.endswith("]")):
        return cell.split()
    try:
        return ["null" if part is None else str(part) for part in json.loads(cell)]
    except ValueError:
        return re.findall(r"[^\s,'\"]+", cell[1:-1])


def _called(columns: list[str], names: Iterable[str]) -> list[str]:
    wanted = set(map(squeezed, names))
    return [column for column in columns if squeezed(column) in wanted]


def _marked(columns: list[str], marks: set[str], usual: Sequence[str]) -> list[str]:
    """Such as `prediction`, `pred_label` and `y_pred`, but not `pred_score`."""
    words = {column: set(re.split(r"[\W_]+", column.lower())) for column in columns}
    allowed = marks | {"y", "ground", "model", *(name.lower() for name in usual)}
    return [column for column, parts in words.items() if parts & marks and parts <= allowed]


def check_key_ids(places: Iterable[str], spelled: Iterable[str], checking: Checking) -> None:
    """An id that is repeated in a key gives another right answer, which must not happen by accident."""
    first: dict[str, str] = {}
    repeated: dict[str, str] = {}
    for place, item in zip(places, spelled, strict=True):
        if item.lower() not in first:
            first[item.lower()] = item
        elif first[item.lower()] == item:
            repeated.setdefault(item, place)
        else:
            checking.broken(
                place, f"the ids '{first[item.lower()]}' and '{item}' differ only in letter case; rename one"
            )
    if repeated:
        checking.warn(
            "repeated_ids",
            f"The key repeats {counted(len(repeated), 'id')} ({listing(repeated, 3)}; first at "
            f"{next(iter(repeated.values()))}). Each repeat counts as another right answer to the same item.",
        )


def checksum(paths: Iterable[Path], salt: bytes = b"") -> str:
    """SHA-256 of the files' bytes, one after the other."""
    digest = hashlib.sha256(salt)
    for file in (file for path in paths for file in files_in(path)):
        with file.open("rb") as stream:
            while chunk := stream.read(2**22):
                digest.update(chunk)
    return digest.hexdigest()
