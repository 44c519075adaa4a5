"""What the families of features work from, and the ways to pool a dialogue's turns or calls into one value."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd
from scipy import sparse

from dialexp.arrays import Bools, Floats, Ints, Matrix
from dialexp.features.call_flags import call_flags
from dialexp.features.matrix import Block, Column, Terms
from dialexp.features.tokens import Counts, count_words
from dialexp.features.windows import Part, Window, windows_of
from dialexp.model.contrast import Contrast
from dialexp.model.feature import Feature, Marks
from dialexp.parallel import in_threads
from dialexp.settings import FeatureSettings

Pooling = Literal["mean", "sum", "any"]
MANY_ROWS = 20_000  # of turns and calls, from which threads pay
PER_TURN, PER_DIALOGUE, SHARE_OF_TURNS, SECONDS = "per turn", "per dialogue", "share of turns", "seconds"


@dataclass
class Material:
    contrast: Contrast
    settings: FeatureSettings

    @cached_property
    def unlogged(self) -> dict[str, int]:
        """The kinds of data that only one side logs, each with the side that lacks it. They are not compared.

        Blank replies without any call are no such lack, but what the system did.
        """
        contrast, calls = self.contrast, self.contrast.calls
        acts = contrast.per_version(calls["dialogue"]) > 0
        logged = {
            "results": calls["dialogue"][calls["answered"]],
            "arguments": calls["dialogue"][calls["arguments"].notna()],
        }
        if "system_text" in contrast.turns:
            logged["replies"] = contrast.turns["dialogue"][contrast.turns["system_text"].str.len() > 0]
        sides = {kind: contrast.per_version(rows) > 0 for kind, rows in logged.items()}
        return {kind: int(has.argmin()) for kind, has in sides.items() if np.ptp(has * 1) and acts[has.argmin()]}

    @cached_property
    def turns(self) -> pd.DataFrame:
        return self.contrast.turns.drop(columns=["system_text"] * ("replies" in self.unlogged))

    @cached_property
    def calls(self) -> pd.DataFrame:
        calls, nothing = self.contrast.calls, pd.Series(np.nan, self.contrast.calls.index, "str")
        calls = calls.assign(result=nothing, answered=False, failed=False) if "results" in self.unlogged else calls
        return calls.assign(arguments=nothing) if "arguments" in self.unlogged else calls

    @property
    def is_alone(self) -> bool:
        """Whether there is no other side."""
        return len(self.contrast.versions) == 1

    @property
    def is_large(self) -> bool:
        return len(self.turns) + len(self.calls) > MANY_ROWS

    @cached_property
    def has_turns(self) -> Bools:
        return np.bincount(self.turns["dialogue"], minlength=len(self.contrast)) > 0

    @cached_property
    def users_take_turns(self) -> bool:
        """Whether most users speak more than once, and so could have been asked."""
        return bool(self.turns["dialogue"].value_counts().median() > 1)

    @property
    def shows_behaviour(self) -> bool:
        """Whether to look at what an agent did."""
        return self.contrast.shows_an_agent and not (self.settings.paper_only or self.settings.early_only)

    @cached_property
    def call_flags(self) -> pd.DataFrame:
        return call_flags(self.calls)

    @cached_property
    def windows(self) -> list[Window]:
        return windows_of(self.contrast, self.settings)

    @cached_property
    def words(self) -> dict[str, Counts]:
        """Of each turn's `text` and `system_text`, as far as the logs have them."""
        logged = [name for name in ("text", "system_text") if name in self.turns and self.turns[name].notna().any()]
        counts = in_threads(count_words, [self.turns[name] for name in logged], allowed=self.is_large)
        return dict(zip(logged, counts, strict=True))

    def stated(self, name: str, derived: pd.Series | None = None) -> pd.Series | None:
        """A value per turn: what the log states under this name, else what was derived, else None."""
        values = self.turns.get(name, derived)
        return None if values is None or values.isna().all() else values.astype(float)

    def per_turn(
        self, feature: Feature, values: pd.Series | None, part: Part, pooling: Pooling = "mean", *, low: bool = False
    ) -> Iterator[Block]:
        """A feature in each scope, from a value per turn. Turns above the mean are marked, or with `low`, below it."""
        if values is None:
            return
        numbers, mean = values.to_numpy(), values.mean()

        def mark(_: str, turn_rows: Ints, __: Ints) -> Marks:
            shown = numbers[turn_rows]
            return Marks(turns=shown < mean if low else shown > mean, values=shown)

        for window in self.windows:
            inside = self.membership(self.turns, window.rows(part))
            logged = inside @ np.isfinite(numbers).astype(float)
            divisor = np.where(logged == 0, np.nan, 1 if pooling == "sum" else logged)
            yield Column(window.applied(feature._replace(marker=mark), part), inside @ np.nan_to_num(numbers) / divisor)

    def per_term(self, pattern: Feature, counts: Counts, window: Window, part: Part, pooling: Pooling) -> Block:
        """A feature for each term. `counts` has a row per call if that is the `part`, and else per turn."""
        inside = self.membership(self.calls if part == "calls" else self.turns, window.rows(part) & counts.logged)
        logged, pooled = np.diff(inside.indptr), inside @ counts.matrix
        if pooling == "mean":
            pooled.data /= np.repeat(logged.astype(np.float32), np.diff(pooled.indptr))
        elif pooling == "any":
            pooled.data[:] = 1
        # A dialogue that calls no tool has called each one 0 times.
        observed = self.count(self.turns, window.rows("input")) > 0 if part == "calls" else logged > 0
        return Terms(window.applied(pattern, part), counts.terms, pooled, observed)

    def on_both_sides(self, dialogues: Ints | Bools) -> bool:
        """Whether each side has some of these. A run cannot be said to lack what its side never logs."""
        return bool(self.contrast.per_version(dialogues).all())

    def usual_on_the_other_side(self, counts: pd.DataFrame) -> Floats:
        """For each run, the median counts of the other side's runs of its task that did not crash. NaN without any."""
        contrast = self.contrast
        tasks, whole = contrast.dialogues["task"], ~contrast.dialogues["crashed"].to_numpy()
        medians = counts[whole].groupby([tasks[whole], contrast.side[whole]]).median()
        return np.asarray(medians.reindex(pd.MultiIndex.from_arrays([tasks, 1 - contrast.side])).to_numpy(dtype=float))

    def count(self, table: pd.DataFrame, chosen: Bools) -> Ints:
        """For each dialogue, how many of its turns or calls are chosen."""
        return np.bincount(table["dialogue"].to_numpy()[chosen], minlength=len(self.contrast))

    def membership(self, table: pd.DataFrame, chosen: Bools) -> Matrix:
        """(dialogues, rows of the table): 1 where a chosen turn or call belongs to a dialogue."""
        rows = np.flatnonzero(chosen).astype(np.int32)
        ends = np.searchsorted(table["dialogue"].to_numpy()[rows], np.arange(len(self.contrast) + 1)).astype(np.int32)
        return sparse.csr_array((np.ones(len(rows), np.float32), rows, ends), shape=(len(self.contrast), len(table)))
