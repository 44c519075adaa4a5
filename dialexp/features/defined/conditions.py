"""The messages or calls of which a condition holds."""

from collections.abc import Iterator
from dataclasses import replace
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
    table = corpus.calls if condition.is_of_a_call else corpus.turns
    found = _events(corpus, condition, in_pieces=bool(condition.after or condition.not_after))
    return Matches(
        condition, np.bincount(found["row"], found["count"], len(table)).astype(float), table["dialogue"].to_numpy()
    )


def _events(corpus: Corpus, condition: Condition, *, in_pieces: bool) -> pd.DataFrame:
    """Where it holds: the `row` of each call or turn, its `dialogue`, its `moment`, and the `count` of matches."""
    turns, calls, patterns = (
        corpus.turns.reindex(columns=["dialogue", *TEXTS.values()]),
        corpus.calls,
        condition.patterns,
    )
    if condition.is_of_a_call:
        holds = np.ones(len(calls), bool)
        for part, pattern in patterns.items():
            found = matching(turns[TEXTS[part]] if part in TEXTS else calls[part], f"(?i){pattern}").to_numpy()
            holds &= found[corpus.turn_of_call] if part in TEXTS else found
        if condition.tools:
            holds &= (
                calls["tool"].isin([tool for tool in calls["tool"].unique() if names_tool(condition, tool)]).to_numpy()
            )
        if condition.failed is not None:
            holds &= (calls["failed"] == condition.failed).to_numpy()
        events = pd.DataFrame({"row": calls.index, "moment": _moments_of_calls(corpus), "count": holds * 1.0})
    else:
        part, rows = "reply" if "reply" in patterns else "user", np.arange(len(turns))
        moments = rows + (0 if part == "user" else -0.25 if corpus.system_first else 0.75)
        events = pd.DataFrame({"row": rows, "moment": moments, "text": turns[TEXTS[part]].astype("str")})
        events = _split_at_calls(corpus, events) if in_pieces and part == "reply" else events
        texts, pattern = events["text"], f"(?i){patterns[part]}"
        events["count"] = np.maximum(occurrences(texts, pattern), matching(texts, pattern)).astype(float)
        if len(patterns) > 1:
            events["count"] *= matching(turns["text"], f"(?i){patterns['user']}").to_numpy()[events["row"]]
    events = events[events["count"] > 0]
    events = events.assign(dialogue=(calls if condition.is_of_a_call else turns)["dialogue"].to_numpy()[events["row"]])
    for earlier, is_wanted in ((condition.after, True), (condition.not_after, False)):
        if earlier:
            first = _events(corpus, earlier, in_pieces=True).groupby("dialogue")["moment"].min()
            events = events[(events["dialogue"].map(first) < events["moment"]) == is_wanted]
    return events


def _moments_of_calls(corpus: Corpus) -> Floats:
    """A moment grows with time. A turn's message has its row, its calls follow, and its reply comes last."""
    return np.asarray(corpus.turn_of_call + (1 + np.arange(len(corpus.calls))) / (2 * len(corpus.calls) + 2))


def _split_at_calls(corpus: Corpus, replies: pd.DataFrame) -> pd.DataFrame:
    """The replies, with what was said before each call as a piece of its own, just before that call."""
    calls = pd.DataFrame(
        {"row": corpus.turn_of_call, "end": corpus.calls["said_before"], "moment": _moments_of_calls(corpus)}
    )
    calls = calls.assign(start=calls.groupby("row")["end"].shift(fill_value=0)).query("start < end")
    texts, told = replies["text"].fillna("").tolist(), calls.groupby("row")["end"].max().to_dict()
    before = [texts[row][start:end] for row, start, end in zip(calls["row"], calls["start"], calls["end"], strict=True)]
    pieces = calls[["row"]].assign(
        moment=calls["moment"] - 0.5 / (2 * len(corpus.calls) + 2), text=pd.array(before, "str")
    )
    rest = replies.assign(text=pd.array([text[told.get(row, 0) :] for row, text in enumerate(texts)], "str"))
    return pd.concat([pieces, rest], ignore_index=True)


def names_tool(condition: Condition, tool: str) -> bool:
    """Whether this is one of the condition's tools."""
    return any(fnmatchcase(tool.casefold(), pattern.casefold()) for pattern in condition.tools)


def idle_parts(corpus: Corpus, condition: Condition) -> Iterator[str]:
    """In words, its tools and inner conditions that match nothing, as a mistyped one does."""
    for tool in condition.tools:
        if not any(names_tool(replace(condition, tools=[tool]), name) for name in corpus.calls["tool"].unique()):
            yield f"a call of {tool}"
    for earlier in filter(None, [condition.after, condition.not_after]):
        yield from idle_parts(corpus, earlier) if matches(corpus, earlier).counts.any() else [in_words(earlier)]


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
