"""What only two versions' calls together show: that a tool was renamed, or that an answer was an error."""

from dataclasses import replace
from itertools import product
from typing import TypeVar

import numpy as np
import pandas as pd

from dialexp.model.columns import matching, replaced
from dialexp.model.corpus import Corpus
from dialexp.model.notices import note
from dialexp.readers.calls import json_object

COMPARED_CALLS = 200  # of each tool
MOST_RENAMED = 50  # tools of each side, the most used ones
AnyCorpus = TypeVar("AnyCorpus", bound=Corpus)


def with_one_name_per_tool(corpus: AnyCorpus) -> AnyCorpus:
    """With the alternate's name for each tool that the baseline knows by another.

    Two tools are one if each side has only its own, they take the same arguments, and they give the same answers.
    """
    calls = corpus.calls
    side = corpus.version_numbers[calls["dialogue"]]
    used = [calls["tool"][side == number].value_counts().index for number in (0, 1)]
    old, new = (
        {tool: _habits(calls[calls["tool"] == tool]) for tool in own.difference(other, sort=False)[:MOST_RENAMED]}
        for own, other in (used, used[::-1])
    )
    alike = [(one, other) for one, other in product(old, new) if _are_alike(old[one], new[other])]
    names = [name for pair in alike for name in pair]
    renamed = {one: other for one, other in alike if names.count(one) == names.count(other) == 1}
    if not renamed:
        return corpus
    said = ", ".join(f"{one} is now {other}" for one, other in renamed.items())
    writes = corpus.writes | {other for one, other in renamed.items() if one in corpus.writes}
    return replace(
        corpus, calls=calls.assign(tool=calls["tool"].replace(renamed)), writes=writes, renamed=renamed
    ).noting([note("renamed_tools", f"Took a renamed tool as one, under its new name: {said}.")])


def _habits(calls: pd.DataFrame) -> tuple[set[str], pd.Series]:
    """The names of a tool's arguments, and its answers without their numbers."""
    calls = calls[~calls["failed"]].head(COMPARED_CALLS)
    names = {name for arguments in calls["arguments"] for name in json_object(arguments)}
    return names, replaced(calls["result"].dropna().map(_shape), r"\d+", "0")


def _shape(result: str) -> str:
    """A record differs from call to call, but its fields do not. A brief answer tells by its words what was done."""
    return str(sorted(fields)) if len(fields := json_object(result)) > 3 else result


def _are_alike(one: tuple[set[str], pd.Series], other: tuple[set[str], pd.Series]) -> bool:
    return one[0] == other[0] and len(other[1]) > 0 and bool(other[1].isin(one[1]).mean() >= 0.5)


def with_failed_writes(corpus: AnyCorpus) -> AnyCorpus:
    """A write that answers "Label: message" has failed, in any language, if in that version it otherwise gives data."""
    calls = corpus.calls
    writes = calls.loc[calls["tool"].isin(corpus.writes) & ~calls["failed"], ["dialogue", "tool", "result"]]
    gives_data = matching(writes["result"], r"^\s*[{\[]")
    is_usual = gives_data.groupby([writes["tool"], corpus.version_numbers[writes["dialogue"]]]).transform("any")
    failed = writes.index[is_usual & matching(writes["result"], r"^\s*\pL+(?: \pL+)? ?[:：] ?\pL")]
    return replace(corpus, calls=calls.assign(failed=calls["failed"] | np.isin(calls.index, failed)))
