"""What a step left out, assumed or doubts. A step returns its notices, and all of them reach the user."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, TypeVar

Level = Literal["skipped", "note", "warning"]
Item = TypeVar("Item")


@dataclass(frozen=True)
class Notice:
    """`code` names the kind of notice, whatever its wording. Only skipped data has a `count`.

    `quotes` are the parts of the text that come from the logs, and may be what a user said.
    """

    level: Level
    code: str
    text: str
    count: int = 0
    quotes: tuple[str, ...] = ()


def warning(code: str, text: str, *quotes: str) -> Notice:
    """Something that may make the answer wrong."""
    return Notice("warning", code, text, quotes=quotes)


def note(code: str, text: str) -> Notice:
    """A choice that was made for the user."""
    return Notice("note", code, text)


def skipped(code: str, reason: str, count: int = 1) -> Notice:
    """Data that does not count. `reason` is a plural noun phrase, such as "dialogues without a time"."""
    return Notice("skipped", code, reason, int(count))


def left_out(code: str, count: int, what: str) -> list[Notice]:
    """A note on features that are not used, if there are any."""
    return [note(code, f"Left out {count:,} {what}.")] if count else []


def texts(notices: Iterable[Notice], level: Level) -> list[str]:
    """The sentences of one level, each once."""
    return list(dict.fromkeys(notice.text for notice in notices if notice.level == level))


def quotes_in(notices: Iterable[Notice]) -> list[str]:
    """The parts of their texts that come from the logs, each once."""
    return list(dict.fromkeys(quote for notice in notices for quote in notice.quotes if quote))


def skip_counts(notices: Iterable[Notice]) -> dict[str, int]:
    """How much was skipped, by reason."""
    counts: Counter[str] = Counter()
    for notice in notices:
        if notice.level == "skipped" and notice.count:
            counts[notice.text] += notice.count
    return dict(counts)


def separate(stream: Iterable[Item | Notice]) -> tuple[list[Item], list[Notice]]:
    """The items of a stream, and the notices that stood between them."""
    items: list[Item] = []
    notices: list[Notice] = []
    for entry in stream:
        if isinstance(entry, Notice):
            notices.append(entry)
        else:
            items.append(entry)
    return items, notices
