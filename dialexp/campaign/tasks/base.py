"""What a campaign needs from a control task."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from dialexp.campaign.annotation import vote
from dialexp.campaign.inputs import Checking, ItemTable, checksum
from dialexp.campaign.measure import Measure
from dialexp.errors import DialexpError, counted, listing
from dialexp.io import cells
from dialexp.io.options import ReadOptions
from dialexp.io.paths import expand, files_in
from dialexp.io.sources import unpacked_name
from dialexp.model.notices import Notice
from dialexp.results.campaign import RaterAgreement, Vote
from dialexp.settings import TaskSettings

Answers = dict[str, Any]  # by item


@dataclass
class Key:
    answers: Answers
    fields: pd.DataFrame = field(default_factory=pd.DataFrame)  # of the items, such as their language
    files: list[Path] = field(default_factory=list)
    written: dict[str, str] | None = None  # each item's lines in the key's own format
    rows: pd.DataFrame | None = None  # or its rows, indexed by item, if the key is a table
    spellings: dict[str, str] = field(default_factory=dict)  # of the ids, which are held in lower case
    agreement: RaterAgreement | None = None
    adjudicated: dict[str, str] = field(default_factory=dict)  # each item's label, if annotators made the key
    group: str | None = None  # the field that groups the items, unless task.group names another
    orders: list[list[str]] = field(default_factory=list)  # lists of items that a response without ids may follow
    simulated: bool = False
    notices: list[Notice] = field(default_factory=list)

    def in_order(self, path: Path, count: int, what: str) -> list[str]:
        """The items of a file without ids. One line too few would shift all answers after it."""
        orders = self.orders or [list(self.answers)]
        for order in orders:
            if len(order) == count:
                return order
        if not any(orders):
            return [str(number) for number in range(1, count + 1)]
        raise DialexpError(
            f"{path} has {counted(count, what)} without ids, for {counted(len(orders[0]), 'item')}. "
            "Give one for each item, in their order, or give each its id. For a file of one phase, set phase."
        )


@dataclass
class Entrant:
    name: str
    file: Path | None
    read: Callable[[Checking], Answers]
    more_files: tuple[Path, ...] = ()


@dataclass(kw_only=True)
class ControlTask(TaskSettings):
    EMPTY: ClassVar[Any]  # the response to an item that was left out
    DAMAGES: ClassVar[tuple[str, ...]]  # the first is the one that is drawn
    ENDING: ClassVar[str] = "txt"
    LISTS_ITEMS: ClassVar[bool] = True  # whether the results give each item's scores
    READS_LISTS: ClassVar[bool] = False  # whether a table's cell may hold a list, as in JSON and Parquet

    listed: Key = field(default_factory=lambda: Key({}), init=False)  # the items that are known before the key

    def read_key(self, path: Path, checking: Checking) -> Key:
        raise NotImplementedError

    def read_response(self, path: Path, key: Key, checking: Checking) -> Answers:
        raise NotImplementedError

    def table(self, path: Path, checking: Checking) -> ItemTable:
        return ItemTable.read(path, checking, self.id)

    def read_inputs(self, path: Path, checking: Checking) -> Key:
        """A file of task.items, as a key without answers."""
        table = self.table(path, checking)
        table.refuse_repeats(checking)
        return Key(dict.fromkeys(table.ids.tolist()), table.fields(), spellings=table.spellings())

    def from_inputs(self, fields: pd.DataFrame) -> dict[str, list[Any]]:
        """A baseline that is made from the items' inputs, by description. It is preferred to `trivial`."""
        return {}

    def by_part(self, answers: Sequence[Any]) -> Iterator[tuple[str, str, int, dict[str, Measure]]]:
        """Breakdowns within items: a field, one of its values, how many items have that, and its measures."""
        return iter(())

    def trivial(self, known: Sequence[Any], wanted: Sequence[Any], rng: np.random.Generator) -> dict[str, list[Any]]:
        """Responses without skill to the items `wanted`, by description. The first is the campaign's baseline.

        Both arguments are the key's answers; `known` are those that participants have seen.
        """
        raise NotImplementedError

    def unskilled(self, answers: Sequence[Any], rng: np.random.Generator) -> dict[str, list[Any]]:
        """The responses that a coherent measure rates low, by description."""
        return self.trivial(answers, answers, rng)

    def damaged(self, answers: Sequence[Any], kind: str, share: float, rng: np.random.Generator) -> list[Any]:
        """Perfect responses with this share damaged. From the same `rng`, a larger share only adds damage."""
        raise NotImplementedError

    def size(self, answer: Any) -> int:
        """Roughly the work of scoring one item."""
        return 1

    def blind(self, written: str) -> str | None:
        """An item's lines without the answer, if they hold the input too."""
        return None

    def is_told_by(self, texts: Sequence[str], answers: Sequence[Any]) -> bool:
        """Whether a column of these texts would hand participants the answers."""
        return False

    def response_column(self, table: ItemTable, key: Key, usual: Sequence[str], checking: Checking) -> str:
        column = table.response_column(self.response, self.answer, usual)
        if key.rows is not None and column in key.rows and not self.response:
            others = [name for name in table.table.values if name not in key.rows and name != table.id_column]
            theirs = key.rows.loc[~key.rows.index.duplicated(), column].reindex(table.ids)
            if others and table.texts(column).tolist() == cells.text(theirs, blanks=False).fillna("").tolist():
                checking.warn(
                    "copy_of_key",
                    f"'{column}' in {table.path} is a copy of the key, and scores as perfect. "
                    f"If the answers are in another column ({listing(others, 5)}), name it in task.response.",
                )
        return column

    def ballot(self, responses: Sequence[Any]) -> list[str | None] | None:
        """A participant's vote on each item, if responses can be merged by vote."""
        return None

    def merge(self, items: Sequence[str], ballots: Sequence[Sequence[str | None]]) -> list[Vote]:
        """`ballots` has a row per item."""
        return vote(items, ballots)

    def digest(self, key: Key) -> str:
        return checksum(key.files)

    def doubt_spelling(self, path: Path, given: set[str], known: set[str], what: str, checking: Checking) -> None:
        if given and known and given.isdisjoint(known):
            examples = f"{listing(sorted(given), 3)} against {listing(sorted(known), 3)}"
            checking.warn(
                "other_spelling", f"None of the {what} in {path} is in the key ({examples}). Letter case counts."
            )

    def item_name(self) -> str:
        return "item"

    def has_key(self) -> bool:
        return bool(self.gold)

    def key(self, alpha: float, seed: int) -> Key:
        paths = expand(self.gold, "task.gold")
        if len(paths) != 1:
            raise DialexpError("task.gold must name the key: one file, or one folder. Add task.gold=FILE.")
        checking = self.checking()
        key = self.read_key(paths[0], checking)
        checking.conclude()
        key.files, key.notices = paths, checking.notices
        return key

    def scoring(self) -> dict[str, Measure]:
        return {name: measure for name, measure in self.measures.items() if measure is not None}

    def entrants(self, key: Key) -> list[Entrant]:
        """Named by their files' stems; by whole names where only the endings differ, as in TREC's `input.NAME`."""
        files = self.submitted()
        names = [unpacked_name(file) for file in files]
        stems = Counter(name.stem for name in names)
        return [
            Entrant(name.stem if stems[name.stem] == 1 else name.name, file, partial(self.read_response, file, key))
            for file, name in zip(files, names, strict=True)
        ]

    def submitted(self) -> list[Path]:
        """The key may lie in the submissions' folder; it takes part only if it is named."""
        organisers = {path.resolve() for path in expand(self.gold, "task.gold") + expand(self.items, "task.items")}
        paths = expand(self.submissions, "task.submissions")
        return [file for path in paths for file in files_in(path) if file == path or file.resolve() not in organisers]

    def checking(self) -> Checking:
        return Checking(
            ReadOptions(
                skip_broken=True, encoding=self.encoding, sheet=self.sheet, key="task", with_lists=self.READS_LISTS
            )
        )
