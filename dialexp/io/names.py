"""Finding a column by its name, however that is spelt."""

import re
from collections.abc import Iterable

from dialexp.errors import DialexpError, listing, suggestion

ID_NAME = re.compile(r"(?i:(^|[\W_])(id|uuid|guid|sid)$|^(row|index|unnamed: \d+|#|no\.?)$)|[a-z]I[dD]$")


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
    """The column that the setting `key` names; an error if there is none."""
    columns = list(columns)
    column = find(name, columns)
    if column is None:
        raise DialexpError(
            f"The data has no field '{name}'. Set {key} to one that it has. {suggestion(str(name), columns)}"
        )
    return column
