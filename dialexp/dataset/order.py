"""Which version came first. The alphabet never tells."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import pandas as pd
from packaging.version import InvalidVersion, Version

# One of these tells a version's place whatever the other is called.
EARLIER = {"old", "before", "control", "baseline", "previous", "original", "legacy", "champion"}
LATER = {"new", "after", "treatment", "alternate", "candidate", "variant", "challenger", "canary"}
TRUNKS = {"base", "main", "master", "develop", "trunk", "prod", "production", "stable", "current"}
# These tell it only together.
PAIRS = [
    ({"a"}, {"b"}),
    ({"off", "false", "no", "disabled"}, {"on", "true", "yes", "enabled"}),
    ({"pre"}, {"post"}),
    (
        TRUNKS,
        {"head", "feature", "branch", "pr", "dev", "staging", "test", "next"},
    ),
]
# A number counts at the start of a name, after a word for "version", or if it has three parts. `llama-8b` has none.
NUMBER = re.compile(
    r"(?:^|(?<![a-z])(?:v|ver|version|release|build|rev)[ ._-]?|(?<![\d.])(?=\d+\.\d+\.\d))"
    r"(?P<number>(?:\d{1,6}|20\d{6})(?:\.\d+)*(?:[._-]?(?:rc|alpha|beta|dev|pre|post|[ab](?=\d))[._-]?\d*)?)(?![a-z\d])"
)
BY_CHANCE = 0.001  # the probability below which one version's head start is no accident of a shared period


class Order(NamedTuple):
    """The versions from the first to the last, and what told that."""

    names: list[str]
    evidence: str


def order_of(names: Sequence[str], versions: pd.Series, times: pd.Series | None) -> Order | None:
    """The order by a usual pair of names, or else by time and by version numbers; None if they are silent or disagree.

    `versions` and `times` have a value per dialogue.
    """
    if len(names) == 2 and (pair := _usual_pair(*names) or _usual_pair(*names[::-1])):
        return Order(pair, "their names")
    timed, numbered = None if times is None else by_time(names, versions, times), _by_number(names)
    # A pipeline may well run the trunk after the branch that it checks.
    if timed and ((numbered and timed != numbered) or (len(names) == 2 and timed[1].casefold() in TRUNKS)):
        return None
    return Order(numbered, "their numbers") if numbered else Order(timed, "when they first ran") if timed else None


def reference_among(names: Sequence[str]) -> str | None:
    """The one name, if there is just one, that says it is what the others are measured against."""
    found = [name for name in names if name.casefold() in EARLIER | TRUNKS]
    return found[0] if len(found) == 1 else None


def _usual_pair(first: str, second: str) -> list[str] | None:
    """The two, if their names say that they are in this order. Words that both have do not count."""
    words = [set(re.findall(r"[^\W\d_]+", name.casefold())) for name in (first, second)]
    one, other = words[0] - words[1], words[1] - words[0]
    # `old` says nothing beside `older`.
    is_earlier = any(word not in second.casefold() for word in one & EARLIER)
    is_later = any(word not in first.casefold() for word in other & LATER)
    is_pair = any(one and other and one <= earlier and other & later for earlier, later in PAIRS)
    return [first, second] if (is_earlier or is_later or is_pair) and not (one & LATER or other & EARLIER) else None


def _by_number(names: Sequence[str]) -> list[str] | None:
    """The order of names that differ only in a version number or a date, with v2-rc1 before v2."""
    numbers, frames = {}, set()
    for name in names:
        text = re.sub(r"(\d{4})-(\d\d)-(\d\d)", r"\1.\2.\3", name.casefold())
        text = re.sub(r"\b(\d\d?)\.(\d\d?)\.(20\d\d)\b", r"\3.\2.\1", text)
        if not (found := NUMBER.search(text)) or re.fullmatch(r"0\d{3}", found["number"]):  # a month and a day
            return None
        try:
            numbers[Version(found["number"])] = name
        except InvalidVersion:
            return None
        frames.add((text[: found.start()], text[found.end() :]))
    ordered = [numbers[number] for number in sorted(numbers)]
    are_decimals = all(re.fullmatch(r"0\.\d+", name) for name in names)  # 0.9 is below 0.85 only as a version
    is_clear = (
        len(frames) == 1 and len(ordered) == len(names) and not (are_decimals and ordered != sorted(ordered, key=float))
    )
    return ordered if is_clear else None


def by_time(names: Sequence[str], versions: pd.Series, times: pd.Series) -> list[str] | None:
    """The order in which they first ran, if each had clearly begun before the next."""
    ran = {name: times[versions == name].dropna() for name in names}
    if any(own.empty for own in ran.values()):
        return None
    ordered = sorted(names, key=lambda name: ran[name].min())
    for one, following in ((ran[first], ran[second]) for first, second in pairwise(ordered)):
        head_start = (one < following.min()).sum()
        if head_start < len(one) and (len(one) / (len(one) + len(following))) ** head_start > BY_CHANCE:
            return None
    return ordered
