"""What a summary is made of. The terminal, summary.md and the report each draw the same blocks in their own way."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from dialexp.errors import listing

SHORT_LIST = 50  # characters
TERMS = {
    r"\b[Ww]rites?\b": "A write is a call of a tool that changes something, such as a booking or a refund.",
    r"\b[Pp]arse errors\b": "A parse error is a turn in which the system found no meaning in what the user said.",
}


class Opening(NamedTuple):
    """The answer on one outcome."""

    verdict: str  # one line
    context: str = ""  # what qualifies it
    causes: Sequence[str] = ()
    next: str = ""  # what to read first
    tone: str = ""  # better or worse, if the verdict is either
    setup: str = ""  # what differs in how the sides were set up
    terms: str = ""  # what its technical words mean
    named: Sequence[Sequence[str]] = ()  # lists of tasks, of which it may give examples by `such_as`

    def __str__(self) -> str:
        return " ".join(filter(None, [self.verdict, self.context, self.setup, *self.causes, self.next, self.terms]))


class Line(NamedTuple):
    """A fact with a label. One without text is left out."""

    label: str
    text: str
    tone: str = ""


class TextTable(NamedTuple):
    """A table. One without rows is left out."""

    headers: Sequence[str]
    rows: Sequence[Sequence[object]]


Block = Opening | Line | TextTable


class Summary(NamedTuple):
    """A result in one screen. Only the terminal shows the `head` and the `details`."""

    title: str
    head: Sequence[Line]
    blocks: Sequence[Block]
    details: Sequence[Line] = ()
    gate: Line | None = None


def with_terms(opening: Opening) -> Opening:
    """The opening, with a sentence on each technical word that it uses outside a quote."""
    said = re.sub("“.*?”", "", str(opening))
    return opening._replace(terms=" ".join(meaning for word, meaning in TERMS.items() if re.search(word, said)))


def capital(text: str) -> str:
    """The text with its first letter in upper case."""
    return text[:1].upper() + text[1:]


def joined(parts: Sequence[str], last: str = "and") -> str:
    """Such as "a, b and c"."""
    return f" {last} ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def such_as(names: Sequence[str]) -> str:
    """A few tasks or ids as examples. Of long ones, one is enough; a task that is named by its question is quoted."""
    few = names[:3] if len("".join(names[:3])) <= SHORT_LIST else names[:1]
    return f"such as “{listing(names[:1])}”" if names and " " in names[0] else f"such as {listing(few)}"
