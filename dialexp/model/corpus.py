"""Dialogues in the form that every reader gives and every analysis takes."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from dialexp.arrays import Bools, Ints
from dialexp.model.columns import content_of, rows_within
from dialexp.model.notices import Notice
from dialexp.model.shelf import CALLS, NUMBER, TURNS, Shelf

ROLES = ("baseline", "alternate")
TEXTS = ("text", "system_text", "state")
TIMES = ("system_start", "system_end", "user_start", "user_end")
CALL_TYPES = {
    "dialogue": "int64",
    "turn": "int64",
    "step": "int64",
    "said_before": "int64",
    "tool": "str",
    "arguments": "str",
    "result": "str",
    "result_length": "int64",
    "answered": "bool",
    "failed": "bool",
    "start": "float64",
    "end": "float64",
}
OWN_MEASURES = ("turns", "duration", "tool_calls")
LABELS = "labels:"  # before a field's name, for its column in `Corpus.details`


def no_turns() -> pd.DataFrame:
    """An empty table of turns."""
    return pd.DataFrame({"dialogue": pd.Series(dtype="int64")})


def no_calls() -> pd.DataFrame:
    """An empty table of tool calls."""
    return pd.DataFrame(columns=list(CALL_TYPES)).astype(CALL_TYPES)


@dataclass(frozen=True, eq=False, repr=False)
class Corpus:
    """The dialogues of any number of versions.

    `dialogues`, `outcomes` and `properties` have a row per dialogue, in the same order. In `turns` and `calls`,
    `dialogue` is the number of that row, and the rows are in order. A missing value means "not logged".

    Attributes:
        versions: the versions' names.
        dialogues: `id`, `version`, `task`, `group`, `time` and `crashed`.
        outcomes: numbers; 1 and 0 for a binary outcome.
        properties: other facts about a dialogue, as floats, categories or free text.
        turns: `dialogue`, and any of `TEXTS`, of `TIMES` (in seconds) and of numeric turn properties.
        calls: a row per tool call. `turn` is its turn's place in the dialogue and `step` its own place among the
            dialogue's calls, both from 0. `said_before` is how many characters of the turn's `system_text` came
            before it. `arguments` is a JSON object, or else the malformed text as logged.
            A very long `result` is cut in the middle, and `result_length` is its whole length. `answered` says
            whether the log tells how the call ended.
        segments: what was fixed before each dialogue began, such as its language, as labels.
        details: each dialogue's system `prompt`, the `tools` on offer, its `expected` answer, the message of its
            `crash` and why it is `void`, where the logs have them, and the number of its parts that were `unread`.
            Also the true labels for a question to the judge.
        categories: other fields with a few labels, which may or may not have been fixed beforehand.
        judges: the fields that say who scored each dialogue.
        setup: the fields that seldom change within a version, such as the model, as labels.
        writes: the tools that change something.
        renamed: for each tool that the calls show to have been renamed, its new name, which all calls have.
        system_first: whether a turn is a prompt and its answer, rather than a message and its reply.
        undirected: the outcomes of which it is not known whether more is better.
        ordered: whether it is known which version came first.
        exclude: patterns of features to leave out.
        derived: the outcomes that are computed from the transcripts.
        included: the properties that the user asked for by name.
        segments_named: whether the user chose the segments, so that the gate watches each.
        numbered: whether ids are only positions in the logs.
        broken: how many records were skipped, by version; under None, those that tell none.
        read_as: the `format`, the fields that were taken as `system`, `outcome`, `task` and `group`, and `missing`.
        notices: what reading left out, assumed or doubts.
        shelf: a long log's turns, calls and prompts. With one, `turns` is only an outline; see `transcribed`.
    """

    versions: tuple[str, ...]
    dialogues: pd.DataFrame
    outcomes: pd.DataFrame
    properties: pd.DataFrame
    turns: pd.DataFrame = field(default_factory=no_turns)
    calls: pd.DataFrame = field(default_factory=no_calls)
    segments: pd.DataFrame = field(default_factory=pd.DataFrame)
    details: pd.DataFrame = field(default_factory=pd.DataFrame)
    categories: pd.DataFrame = field(default_factory=pd.DataFrame)
    judges: pd.DataFrame = field(default_factory=pd.DataFrame)
    setup: pd.DataFrame = field(default_factory=pd.DataFrame)
    writes: frozenset[str] = frozenset()
    renamed: Mapping[str, str] = field(default_factory=dict)
    system_first: bool = False
    simulated: bool = False
    lower_is_better: tuple[str, ...] = ()
    undirected: tuple[str, ...] = ()
    ordered: bool = True
    exclude: tuple[str, ...] = ()
    included: tuple[str, ...] = ()
    derived: tuple[str, ...] = ()
    segments_named: bool = False
    numbered: bool = False
    broken: Mapping[str | None, int] = field(default_factory=dict)
    read_as: Mapping[str, Any] = field(default_factory=dict)
    notices: tuple[Notice, ...] = ()
    shelf: Shelf | None = None

    def __len__(self) -> int:
        return len(self.dialogues)

    def __repr__(self) -> str:
        sizes = f"{len(self):,} dialogues, {len(self.turns):,} turns, {len(self.calls):,} tool calls"
        return f"<{type(self).__name__}{' (simulated)' * self.simulated} of {list(self.versions)}: {sizes}>"

    @cached_property
    def version_numbers(self) -> Ints:
        """Each dialogue's version, as a position in `versions`."""
        return np.asarray(pd.Index(self.versions).get_indexer(self.dialogues["version"]), dtype=np.int64)

    @property
    def sides(self) -> tuple[str, ...]:
        """What results call the versions: one or two by their roles, and more by their names."""
        return ROLES[: len(self.versions)] if len(self.versions) <= len(ROLES) else self.versions

    def per_version(self, dialogues: Ints | Bools) -> Ints:
        """How many of these dialogues each version has."""
        return np.bincount(self.version_numbers[dialogues], minlength=len(self.versions))

    @cached_property
    def turn_of_call(self) -> Ints:
        """For each call, its turn's row in `turns`."""
        first_turn = np.searchsorted(self.turns["dialogue"], self.calls["dialogue"])
        return np.asarray(first_turn + self.calls["turn"].to_numpy())

    @property
    def shows_an_agent(self) -> bool:
        """Whether the logs hold tool calls or replies. A voice line that only prompts its callers is no agent."""
        return bool(len(self.calls) or (len(self.turns) and "system_text" in self.turns and not self.system_first))

    def has(self, column: str) -> bool:
        """Whether any dialogue has a `task`, a `group` or a `time`."""
        return bool(self.dialogues[column].notna().any())

    def labels(self, column: str) -> pd.Series:
        """Each dialogue's `task` or `group`. One that has none gets a label that no other shares."""
        return self.dialogues[column].fillna("\n" + self.dialogues.index.to_series().astype("str"))

    def sizes(self) -> tuple[Ints, Ints]:
        """Each dialogue's number of turns, and of tool calls."""
        if self.shelf:
            return self.details[TURNS].to_numpy(), self.details[CALLS].to_numpy()
        owner, stated = self.turns["dialogue"], self.turns.get("tool_calls")
        made = self.calls["dialogue"] if stated is None else owner
        calls = np.bincount(made, None if stated is None else stated.fillna(0), len(self))
        return np.bincount(owner, minlength=len(self)), calls

    def own_measures(self) -> pd.DataFrame:
        """Each dialogue's number of turns, its seconds and its number of tool calls. One without turns has none."""
        times, (turns, calls) = self.turns.filter(TIMES).groupby(self.turns["dialogue"]), self.sizes()
        measures = {
            "turns": np.where(turns, turns, np.nan),
            "duration": (times.max().max(axis=1) - times.min().min(axis=1)).astype(float).round(4),
            "tool_calls": np.where(turns, calls, np.nan),
        }
        return pd.DataFrame(measures, index=range(len(self)), dtype=float)

    def transcribed(self) -> Self:
        """With all its turns, calls and prompts in memory."""
        if not self.shelf:
            return self
        turns, calls, prompts = self.shelf.take(self.details[NUMBER].to_numpy())
        details = self.details.drop(columns=[NUMBER, TURNS, CALLS]).assign(prompt=prompts)
        return replace(self, turns=turns, calls=calls, details=details, shelf=None)

    def is_judged(self, outcome: str) -> bool:
        """Whether a change in this outcome can be called better or worse."""
        return self.ordered and outcome not in self.undirected

    def is_binary(self, outcome: str) -> bool:
        return bool(self.outcomes[outcome].dropna().isin([0, 1]).all())

    def is_pass_or_fail(self, outcome: str) -> bool:
        """Whether the outcome is binary, and it is known which value is the good one."""
        return self.is_binary(outcome) and outcome not in self.undirected

    def rows_of(self, *versions: str) -> Ints:
        return np.flatnonzero(self.dialogues["version"].isin(versions))

    def noting(self, notices: Iterable[Notice]) -> Self:
        return replace(self, notices=(*self.notices, *notices))

    def take(self, rows: Ints) -> Self:
        """These dialogues, in this order."""
        return replace(
            self,
            dialogues=self.dialogues.iloc[rows].reset_index(drop=True),
            outcomes=self.outcomes.iloc[rows].reset_index(drop=True),
            properties=self.properties.iloc[rows].reset_index(drop=True),
            segments=self.segments.reindex(rows).reset_index(drop=True),
            details=self.details.reindex(rows).reset_index(drop=True),
            categories=self.categories.reindex(rows).reset_index(drop=True),
            judges=self.judges.reindex(rows).reset_index(drop=True),
            setup=self.setup.reindex(rows).reset_index(drop=True),
            turns=rows_within(self.turns, rows, len(self)),
            calls=rows_within(self.calls, rows, len(self)),
        )

    def regrouped(self, rows_by_version: Mapping[str, Ints]) -> Self:
        """Only these dialogues, as versions with these names."""
        chosen = self.take(np.concatenate(list(rows_by_version.values())))
        names = np.repeat(list(rows_by_version), [len(rows) for rows in rows_by_version.values()])
        dialogues = chosen.dialogues.assign(version=pd.Series(names, dtype="str"))
        holds = {name: set(self.dialogues["version"].iloc[rows]) for name, rows in rows_by_version.items()}
        broken: dict[str | None, int] = {name: sum(self.broken.get(old, 0) for old in holds[name]) for name in holds}
        broken[None] = self.broken.get(None, 0)
        return replace(chosen, versions=tuple(rows_by_version), dialogues=dialogues, broken=broken)

    def fingerprint(self) -> str:
        """A digest of all that was read, whatever the files were called."""
        known = [name for name in ("task", "group", "time") if self.has(name)]
        if self.dialogues["task"].equals(self.dialogues["group"]) and "task" in known:
            known.remove("task")
        crashed = ["crashed"] if self.dialogues["crashed"].any() else []
        dialogues = self.dialogues[["id", *known, *crashed]].assign(system=self.version_numbers)
        segments = self.segments.drop(columns=self.properties.columns, errors="ignore")
        calls = self.calls if len(self.calls) else {}
        digest = hashlib.sha256(repr(self.versions).encode() + (self.shelf.digest if self.shelf else b""))
        for table in (dialogues, self.outcomes, self.properties, self.turns, calls, segments):
            for name in sorted(table):
                digest.update(name.encode() + content_of(table[name]))
        return digest.hexdigest()[:32]
