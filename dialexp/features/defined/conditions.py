"""The messages or calls of which a condition holds."""

from fnmatch import fnmatchcase
from typing import NamedTuple

import numpy as np
import pandas as pd

from dialexp.arrays import Bools, Floats, Ints
from dialexp.features.defined.definitions import Condition
from dialexp.model.columns import matching, occurrences
from dialexp.model.corpus import Corpus
from dialexp.model.feature import Marks

TEXTS = {"user": "text", "reply": "system_text"}  # their columns in `Corpus.turns`
PLACES = {
    "user": "in the user's message",
    "reply": "in a reply",
    "arguments": "in its arguments",
    "result": "in its result",
}


class Matches(NamedTuple):
    """How often a condition holds in each call, or in each turn."""

    condition: Condition
    counts: Floats
    dialogue: Ints

    def marks(self, _: str, turn_rows: Ints, call_rows: Ints) -> Marks:
        """Where it shows in some dialogues."""
        if self.condition.is_of_a_call:
            return Marks(calls=self.counts[call_rows] > 0)
        return Marks(turns=self.counts[turn_rows] > 0, by_user="reply" not in self.condition.patterns)


def matches(corpus: Corpus, condition: Condition) -> Matches:
    """A call counts once. A message counts as often as it holds its pattern; beside a call, it is that of its turn."""
    turns, calls, patterns = (
        corpus.turns.reindex(columns=["dialogue", *TEXTS.values()]),
        corpus.calls,
        condition.patterns,
    )
    counts = np.ones(len(turns))
    for part in (part for part in TEXTS if part in patterns):
        texts, pattern = turns[TEXTS[part]], f"(?i){patterns[part]}"
        counts = (counts > 0) * np.maximum(occurrences(texts, pattern), matching(texts, pattern)).to_numpy(dtype=float)
    if condition.is_of_a_call:
        holds = counts[corpus.turn_of_call] > 0
        for part in patterns.keys() - TEXTS.keys():
            holds &= matching(calls[part], f"(?i){patterns[part]}").to_numpy()
        if condition.tools:
            holds &= (
                calls["tool"].isin([tool for tool in calls["tool"].unique() if names_tool(condition, tool)]).to_numpy()
            )
        if condition.failed is not None:
            holds &= (calls["failed"] == condition.failed).to_numpy()
        counts = holds.astype(float)
    dialogue = (calls if condition.is_of_a_call else turns)["dialogue"].to_numpy()
    for earlier, is_wanted in ((condition.after, True), (condition.not_after, False)):
        if earlier:
            counts = counts * ((_first_moments(corpus, earlier)[dialogue] < _moments(corpus, condition)) == is_wanted)
    return Matches(condition, counts, dialogue)


def names_tool(condition: Condition, tool: str) -> bool:
    """Whether this is one of the condition's tools."""
    return any(fnmatchcase(tool.casefold(), pattern.casefold()) for pattern in condition.tools)


def _moments(corpus: Corpus, condition: Condition) -> Floats:
    """A number for each of its calls or turns that grows with time. A turn is a message, its calls and its reply."""
    if condition.is_of_a_call:
        return np.asarray(corpus.turn_of_call + (1 + np.arange(len(corpus.calls))) / (2 * len(corpus.calls) + 2))
    reply = -0.25 if corpus.system_first else 0.75
    return np.asarray(np.arange(len(corpus.turns)) + (reply if "reply" in condition.patterns else 0), float)


def _first_moments(corpus: Corpus, condition: Condition) -> Floats:
    found, first = matches(corpus, condition), np.full(len(corpus), np.inf)
    np.minimum.at(first, found.dialogue[found.counts > 0], _moments(corpus, condition)[found.counts > 0])
    return first


def can_tell(corpus: Corpus, condition: Condition) -> Bools:
    """The dialogues that have turns, of the versions that log all that the condition reads."""
    turns, calls, version = corpus.turns, corpus.calls, corpus.version_numbers
    known = np.bincount(turns["dialogue"], minlength=len(corpus)) > 0
    for part in [*condition.patterns, *["result"] * (condition.failed is not None)]:
        table = turns if part in TEXTS else calls
        logged = (
            calls["answered"]
            if part == "result"
            else table.get(TEXTS.get(part, part), pd.Series(np.nan, table.index)).notna()
        )
        owners = version[table["dialogue"].to_numpy()]
        known &= np.isin(version, owners[logged.to_numpy()]) | ~np.isin(version, owners)
    for earlier in filter(None, [condition.after, condition.not_after]):
        known &= can_tell(corpus, earlier)
    return np.asarray(known)


def in_words(condition: Condition) -> str:
    """Such as "a failed call of refund with “card” in its result"."""
    said = " and ".join(f"“{pattern}” {PLACES[part]}" for part, pattern in condition.patterns.items())
    if condition.is_of_a_call:
        ending = {True: "failed ", False: "successful ", None: ""}[condition.failed]
        tools = f" of {' or '.join(condition.tools)}" * bool(condition.tools)
        said = f"a {ending}call{tools}{f' with {said}' * bool(said)}"
    said += f" after {in_words(condition.after)}" if condition.after else ""
    return said + (f" that does not follow {in_words(condition.not_after)}" if condition.not_after else "")
