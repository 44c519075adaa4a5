"""How files are read, and what happens at a record that cannot be."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice

from dialexp.errors import DialexpError
from dialexp.model.notices import Notice

# What taking a field from a record of another shape raises.
MISSHAPEN = (KeyError, IndexError, TypeError, AttributeError, ValueError, OverflowError, RecursionError)
MAX_VALUES, MAX_LABEL = 200, 80  # of what is kept of a broken record


class Misfit(ValueError):
    """A record that a setting would let be read."""

    def __init__(self, cause: str, fix: str) -> None:
        super().__init__(cause)
        self.fix = fix


@dataclass(frozen=True)
class Broken(Notice):
    """The notice of one record that was skipped."""

    place: str = ""
    cause: str = ""
    file: str = ""  # the path that it counts under
    values: tuple[str, ...] = field(
        default=(), repr=False
    )  # the short ones that it holds, among which may be its version


@dataclass(frozen=True)
class ReadOptions:
    """`key` is the config group that holds these settings, for messages."""

    skip_broken: bool = False
    encoding: str | None = None
    sheet: str | None = None
    key: str = "dataset"
    records: str | None = None  # the dotted name of the list of records in a JSON document
    unwrapped: tuple[str, ...] = ()  # the fields of a table in which a list of one thing is that thing
    with_lists: bool = False  # whether a table's columns of lists are kept

    def broken(self, place: str, cause: object, values: Iterable[object] = ()) -> Broken:
        """Stops at a broken record, unless such records are to be skipped."""
        if isinstance(cause, DialexpError):
            raise cause
        if isinstance(cause, KeyError):
            cause = f"the field {cause} is missing"
        elif isinstance(cause, TypeError | AttributeError | IndexError):
            cause = f"a field has the wrong type ({cause})"
        elif isinstance(cause, RecursionError):
            cause = "it is nested deeper than can be read"
        if not self.skip_broken:
            fix = cause.fix if isinstance(cause, Misfit) else "Correct it"
            raise DialexpError(
                f"{place}: {cause}. {fix}, or set {self.key}.skip_broken=true to skip and count such records."
            )
        short = tuple(text for text in map(str, islice(values, MAX_VALUES)) if len(text) <= MAX_LABEL)
        return Broken("skipped", "broken_record", "broken records", 1, place=place, cause=str(cause), values=short)
