"""Dialogues in the form that every reader gives and every analysis takes."""

import hashlib
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from dialexp.arrays import Ints

TEXTS = ("text", "system_text", "state", "tools")
TIMES = ("system_start", "system_end", "user_start", "user_end")


@dataclass
class Remarks:
    """What a step left out, assumed or doubts. All of it reaches the user."""

    skipped: dict[str, int] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def skip(self, reason: str, count: int = 1) -> None:
        if count:
            self.skipped[reason] = self.skipped.get(reason, 0) + int(count)

    def leave_out(self, count: int, reason: str) -> None:
        """For features; `skipped` counts data."""
        if count:
            self.notes.append(f"Left out {count:,} {reason}.")

    def add(self, other: "Remarks") -> None:
        self.warnings += other.warnings
        self.notes += other.notes
        for reason, count in other.skipped.items():
            self.skip(reason, count)


@dataclass(frozen=True)
class Corpus:
    """Tables with a row per dialogue, in the same order, and one with a row per turn.

    Attributes:
        systems: the versions' names; a comparison has two, the baseline first.
        dialogues: `id`, `system` (a position in `systems`) and, where known, `group`, `time`, `crashed`.
        outcomes: numbers; 1 and 0 for a binary outcome; NaN where one is missing.
        properties: other facts about a dialogue, as floats, categories or free text.
        turns: `dialogue` (a row of the tables above), in order, and any of `TEXTS`, of `TIMES` (in
            seconds) and of numeric turn properties. `tools` has a line per call. NaN is "not logged".
        system_first: whether a turn is a prompt and its answer, rather than a message and its reply.
        exclude: patterns of features to leave out.
    """

    systems: tuple[str, ...]
    dialogues: pd.DataFrame
    outcomes: pd.DataFrame
    properties: pd.DataFrame
    turns: pd.DataFrame
    system_first: bool = False
    simulated: bool = False
    lower_is_better: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    remarks: Remarks = field(default_factory=Remarks)

    def __len__(self) -> int:
        return len(self.dialogues)

    @property
    def side(self) -> Ints:
        return np.asarray(self.dialogues["system"], dtype=np.int64)

    @property
    def groups(self) -> Ints | None:
        """A number per group, or None when the dialogues share nothing."""
        if "group" not in self.dialogues or self.dialogues["group"].is_unique:
            return None
        return np.asarray(pd.factorize(self.dialogues["group"])[0])

    def is_binary(self, outcome: str) -> bool:
        return bool(self.outcomes[outcome].dropna().isin([0, 1]).all())

    def take(self, rows: Ints) -> "Corpus":
        """These dialogues, in this order."""
        return replace(
            self,
            dialogues=self.dialogues.iloc[rows].reset_index(drop=True),
            outcomes=self.outcomes.iloc[rows].reset_index(drop=True),
            properties=self.properties.iloc[rows].reset_index(drop=True),
            turns=turns_of(self.turns, rows, len(self)),
        )

    def pair(self, baseline: str, alternate: str) -> "Corpus":
        """Two of many systems."""
        rows = [np.flatnonzero(self.side == self.systems.index(name)) for name in (baseline, alternate)]
        pair = self.take(np.concatenate(rows))
        sides = pair.dialogues.assign(system=np.repeat([0, 1], [len(own) for own in rows]))
        return replace(pair, systems=(baseline, alternate), dialogues=sides, remarks=Remarks())

    def fingerprint(self) -> str:
        """A digest of all that was read, whatever the files were called."""
        digest = hashlib.sha256(repr(self.systems).encode())
        for table in (self.dialogues, self.outcomes, self.properties, self.turns):
            for name in sorted(table):
                digest.update(name.encode() + _content(table[name]))
        return digest.hexdigest()[:32]


def _content(column: pd.Series) -> bytes:
    if column.dtype.kind in "fiub":
        return bytes(column.to_numpy(dtype=float, na_value=-np.inf).tobytes())
    digest, texts = hashlib.sha256(), column.astype("str").fillna("\1")
    # In slices, so that a million texts are never all Python objects at once.
    for start in range(0, len(texts), 50_000):
        digest.update("\0".join(texts.iloc[start : start + 50_000].tolist()).encode(errors="replace"))
    return digest.digest()


def turns_of(turns: pd.DataFrame, rows: Ints, dialogues: int) -> pd.DataFrame:
    """The turns of the dialogues at `rows`, numbered by their place in `rows`."""
    place = np.full(dialogues, -1)
    place[rows] = np.arange(len(rows))
    owner = place[turns["dialogue"].to_numpy(dtype=np.int64)]
    if not (len(owner) and owner[0] >= 0 and (np.diff(owner) >= 0).all()):
        kept = np.flatnonzero(owner >= 0)
        kept = kept[np.argsort(owner[kept], kind="stable")]
        turns, owner = turns.iloc[kept], owner[kept]
    return turns.assign(dialogue=owner).reset_index(drop=True)
