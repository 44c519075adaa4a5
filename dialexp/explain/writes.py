"""How two runs of a task differ in what they wrote. The accounting and the explorer both go by this."""

import json
import re
from collections import Counter
from typing import Any, NamedTuple

from dialexp.readers.calls import named_arguments

PROSE = 8  # words; no two runs write the same summary, so a text this long is not compared
SENTENCE_END = re.compile(r"\S[.!?]\s*$")


class ComparedCall(NamedTuple):
    """A call in a spelling that is the same for calls which do the same."""

    tool: str
    arguments: tuple[tuple[str, str], ...]  # each with its name

    @classmethod
    def of(cls, tool: str, arguments: str | None) -> "ComparedCall":
        """The call with these arguments as logged. Arguments that are no JSON object count as one without a name."""
        named = named_arguments(arguments) or ({} if arguments in (None, "", "{}") else {"": arguments})
        return cls(tool, tuple(sorted((name, _comparable(value)) for name, value in named.items())))


Writes = tuple[ComparedCall, ...] | None  # a run's successful writes, sorted; None if it crashed


def _comparable(value: Any) -> str:
    if not isinstance(value, str):
        return json.dumps(json.loads(json.dumps(value), parse_float=_number), sort_keys=True)
    words = value.split()
    return "" if len(words) >= PROSE and SENTENCE_END.search(value[-100:]) else " ".join(words)


def _number(text: str) -> float:
    """21.0 is 21."""
    return int(value) if (value := float(text)).is_integer() else value


def kind_of(old: Writes, new: Writes) -> str:
    """The first class of the accounting that fits."""
    if old is None or new is None:
        return "crash"
    if old == new:
        return "same_writes"
    old_tools, new_tools = (Counter(tool for tool, _ in writes) for writes in (old, new))
    if old_tools == new_tools:
        return "other_arguments"
    return "write_missing_or_extra" if old_tools < new_tools or new_tools < old_tools else "other_write"


def differing(old: Writes, new: Writes) -> tuple[str, ...]:
    """The tools that the new run lacks or, if it has the same ones, the arguments that differ."""
    if old is None or new is None:
        return ()
    if kind_of(old, new) != "other_arguments":
        return tuple(Counter(write.tool for write in old) - Counter(write.tool for write in new))
    pairs = zip(unmatched(old, new), unmatched(new, old), strict=True)
    return tuple(sorted({name for one, other in pairs for name, _ in {*one.arguments} ^ {*other.arguments} if name}))


def unmatched(own: tuple[ComparedCall, ...], other: tuple[ComparedCall, ...]) -> list[ComparedCall]:
    """The writes of one run that the other does not make, sorted."""
    return sorted((Counter(own) - Counter(other)).elements())
