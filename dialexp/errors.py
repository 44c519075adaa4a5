"""The one error that users are meant to see, and help with wording it."""

import errno
import re
from collections.abc import Iterable
from difflib import get_close_matches

from dialexp import credentials
from dialexp.masking.secrets import masked

NO_ROOM = re.compile("can't start new thread|failed to map segment|cannot map zero-fill pages|Unknown error: Wrapping")
# Characters that steer a terminal or reorder a line, other than the tab and the line feed.
CONTROLS = "\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069"


class DialexpError(ValueError):
    """Bad input or settings. The message names the cause and the fix, and needs no traceback."""

    def __init__(self, message: str) -> None:
        super().__init__(without_credentials(message))


def without_credentials(text: str) -> str:
    """For messages, which may quote a setting, or a record that could not be read and so was never masked."""
    return masked(credentials.public(text))


def listing(items: Iterable[object], most: int = 12) -> str:
    """The first few items, with a count of the rest."""
    names = [str(item) for item in items]
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(name if len(name) <= 60 else masked(name)[:59] + "…" for name in names[:most]) + rest


def suggestion(wrong: str, options: Iterable[object]) -> str:
    """The option that was probably meant, or else all of them."""
    names = {str(option).casefold(): str(option) for option in options}
    if not names:
        return "There is none to choose from."
    close = get_close_matches(wrong.casefold(), names, n=1, cutoff=0.7)
    guess = f"Did you mean {names[close[0]]}? " if close else ""
    return f"{guess}Choose from: {listing(names.values(), most=20)}."


def counted(number: int, noun: str, plural: str | None = None) -> str:
    """`1 dialogue`, `1,200 dialogues`."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def explained(error: BaseException) -> str:
    """One line for any failure."""
    if is_out_of_memory(error):
        return "Out of memory. Give fewer dialogues at a time, or run where more memory is free."
    if isinstance(error, DialexpError):
        return str(error)
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return f"The disk is full{f' ({error.filename})' if error.filename else ''}. Free some space and run again."
    if isinstance(error, OSError):
        return f"{without_credentials(str(error))}. Check the path and your permissions."
    return f"{type(error).__name__}: {' '.join(without_credentials(str(error)).split())[:300]}"


def is_out_of_memory(error: BaseException | None) -> bool:
    """Also if that was only the cause, or showed as a thread that could not start or a library that could not load."""
    if error is None:
        return False
    if isinstance(error, MemoryError) or (isinstance(error, OSError) and error.errno == errno.ENOMEM):
        return True
    is_worded_so = not isinstance(error, DialexpError) and NO_ROOM.search(str(error))
    return bool(is_worded_so) or is_out_of_memory(error.__cause__ if error.__suppress_context__ else error.__context__)


def printable(text: object) -> str:
    """Text from logs without the characters that steer a terminal or reorder a line."""
    return re.sub(f"[\t\n{CONTROLS}]", " ", str(text))
