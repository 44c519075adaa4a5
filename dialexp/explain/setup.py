"""How two sets of dialogues were set up differently: the system prompt, the tools, the model and other settings."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple, get_args

import pandas as pd
import regex

from dialexp.arrays import Ints
from dialexp.dataset.obstacles import JUDGE_NAME
from dialexp.dataset.setup import FEWEST
from dialexp.model.contrast import Contrast
from dialexp.model.corpus import Corpus
from dialexp.results.setup import Kind, SetupChange, What

NEARLY_ALL = 0.95  # of a side's dialogues that log it; a few strays do not make a setting vary
MOST_TEXTS = 200  # distinct prompts that are taken apart, where each dialogue has its own
MODEL_NAME = re.compile(r"(?i)(?:^|[\W_])(?:model|llm)(?:[\W_]?(?:name|id|version))?$")
SENTENCE = regex.compile(r".+?(?:[.!?] +|(?![.!?])\p{Sentence_Terminal} *|$)\n*|\n+", regex.MULTILINE)
WORD = re.compile(r"\S+\s*")
MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*"
# Many prompts say which day it is.
DATE = re.compile(
    r"(?:\b[A-Z][a-z]+day,? )?(?:\d{4}[-/.年]\d\d?[-/.月]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}"
    rf"|\d\d?\w{{0,2}}\.? (?:of )?{MONTH},? \d{{4}}|{MONTH} \d\d?\w{{0,2}},? \d{{4}})"
    r"(?:(?:T|,? (?:at )?)\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[AP]M)?)?"
)
UUID = re.compile(r"(?i)[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}")  # names a run, and says nothing of it
VARYING = "[…] "  # stands for the parts of a prompt that vary between dialogues

Shares = dict[str, float]  # by part, the share of the dialogues that have it


class Aspect(NamedTuple):
    """One thing that can be set up: its value in each dialogue."""

    what: What
    name: str
    values: pd.Series
    by_word: bool = False  # for a prompt whose sentences are templates

    def shares(self, rows: Ints) -> Shares | None:
        """The parts of these dialogues' values, in the order of the commonest value; None unless most log one."""
        counts = self.values.iloc[rows].cat.remove_unused_categories().value_counts().drop("", errors="ignore")
        if 2 * counts.sum() <= len(rows):
            return None
        counts, found = counts.sort_index().sort_values(ascending=False, kind="stable"), Counter[str]()
        for value, count in (looked_at := counts.iloc[:: len(counts) // MOST_TEXTS + 1]).items():
            found.update(dict.fromkeys(map(str.strip, _parts(self.what, value, self.by_word)), count))
        return {part: count / looked_at.sum() for part, count in found.items()}

    def changes(self, old: Ints, new: Ints, renamed: Mapping[str, str]) -> list[SetupChange]:
        """How the dialogues `new` differ in it from the dialogues `old`. Some tools are known to be `renamed`."""
        before, after = self.shares(old), self.shares(new)
        if before is None or after is None:
            logs_none = min(self.values.iloc[rows].dropna().ne("").sum() / len(rows) for rows in (old, new))
            if not (own := steady(before or after or {})) or logs_none > 1 - NEARLY_ALL:
                return []
            text = ", ".join(_tools(own)) if self.what == "tool" else self._text(old if before else new, set(own))
            return [self._change("one_sided", text if before else None, text if after else None)]
        gone, come = _only_in(before, after), _only_in(after, before)
        if self.what == "tool":
            return list(_tool_changes(_tools(gone), _tools(come), renamed))
        shared = {*steady(before), *steady(after)} & before.keys() & after.keys()
        texts = self._text(old, {*gone, *shared}), self._text(new, {*come, *shared})
        is_reordered = set(before.values()) == set(after.values()) == {1} and texts[0].split() != texts[1].split()
        differs = bool(gone or come or is_reordered) if self.what == "prompt" else bool(gone and come)
        if self.what == "prompt" and not differs and not self.by_word and VARYING.strip() in texts[0]:
            return self._replace(by_word=True).changes(old, new, renamed)
        return [self._change("changed", *texts)] * (differs and not all(map(UUID.fullmatch, texts)))

    def _text(self, rows: Ints, kept: set[str]) -> str:
        """The commonest value, with only these parts."""
        values = self.values.iloc[rows].dropna()
        parts = _parts(self.what, str(min(values[values != ""].mode())), self.by_word)
        text = "".join(part if part.strip() in kept else VARYING + "\n" * part.endswith("\n") for part in parts)
        return re.sub(f"(?:{re.escape(VARYING)}\n?)+(?={re.escape(VARYING)})", "", text).strip()

    def _change(self, kind: Kind, baseline: str | None, alternate: str | None) -> SetupChange:
        return SetupChange(what=self.what, name=self.name, baseline=baseline, alternate=alternate, kind=kind)


def setup_changes(contrast: Contrast) -> list[SetupChange]:
    """All that differs between the sides, the prompt and the tools first."""
    old, new = map(contrast.rows_of, contrast.versions)
    if min(len(old), len(new)) < FEWEST:
        return []
    found = [change for aspect in aspects(contrast) for change in aspect.changes(old, new, contrast.renamed)]
    found = [row for row in found if row.what != "setting" or (row.baseline, row.alternate) != contrast.versions]
    called = (
        SetupChange(what="tool", name=name, baseline=former, alternate=name, kind="renamed")
        for former, name in contrast.renamed.items()
    )
    return sorted(found + [row for row in called if row not in found], key=lambda row: get_args(What).index(row.what))


def aspects(corpus: Corpus) -> list[Aspect]:
    """Those that the logs hold."""
    details = corpus.details.reindex(columns=["prompt", "tools"]).reindex(range(len(corpus))).astype("category")
    fields = [
        Aspect("model" if MODEL_NAME.search(name) and not JUDGE_NAME.search(name) else "setting", name, values)
        for name, values in corpus.setup.items()
    ]
    own = [Aspect("prompt", "system prompt", details["prompt"]), Aspect("tool", "tools", details["tools"])]
    return own + sorted(fields, key=lambda aspect: aspect.name)


def steady(shares: Shares) -> list[str]:
    """The parts that nearly every dialogue has."""
    return [part for part, share in shares.items() if share >= NEARLY_ALL]


def sentences_of(text: str) -> list[str]:
    """The text's sentences and lines, each with the space after it."""
    return list(SENTENCE.findall(text))


@lru_cache(maxsize=2 * MOST_TEXTS)
def _parts(what: What, value: str, by_word: bool) -> list[str]:
    """A prompt is often a template, and tools may come with the task, so those are compared piece by piece."""
    if what == "tool":
        return [json.dumps(tool, sort_keys=True) for tool in json.loads(value).items()]
    if what != "prompt":
        return [value]
    return (WORD if by_word else SENTENCE).findall(DATE.sub("[date]", value))


def _only_in(own: Shares, other: Shares) -> list[str]:
    return [part for part in steady(own) if part and other.get(part, 0) <= 1 - NEARLY_ALL]


def _tools(parts: list[str]) -> dict[str, list[Any]]:
    """By name, a tool's description and its parameters."""
    return dict(map(json.loads, parts))


def _tool_changes(
    gone: dict[str, list[Any]], come: dict[str, list[Any]], renamed: Mapping[str, str]
) -> Iterator[SetupChange]:
    def change(kind: Kind, name: str, baseline: str | None, alternate: str | None) -> SetupChange:
        return SetupChange(what="tool", name=name, baseline=baseline, alternate=alternate, kind=kind)

    for name, tool in come.items():
        formerly = [old for old in gone if old not in come and _is_same_tool(old, gone[old], name, tool)]
        formerly = [old for old in gone if renamed.get(old) == name] or formerly
        if name not in gone and len(formerly) == 1:
            yield change("renamed", name, formerly[0], name)
            gone[name] = gone.pop(formerly[0])
        if name not in gone:
            yield change("added", name, None, _spelt(tool))
        elif (before := gone.pop(name)) != tool:
            yield change("changed", name, _spelt(before), _spelt(tool))
    yield from (change("removed", name, _spelt(tool), None) for name, tool in gone.items())


def _is_same_tool(old_name: str, old: list[Any], new_name: str, new: list[Any]) -> bool:
    """By its description. Parameters alone tell too little: many tools take just an id."""
    return bool(old[0]) and str(old[0]).replace(old_name, new_name) in (new[0], str(new[0]).replace(old_name, new_name))


def _spelt(tool: list[Any]) -> str:
    description, parameters = tool
    return f"{description}\n{json.dumps(parameters, ensure_ascii=False, indent=1) if parameters else ''}".strip()
