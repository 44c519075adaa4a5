"""The features of all dialogues, with what each one means."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from dialexp.arrays import Bools, Floats, Ints, Matrix


class Feature(NamedTuple):
    name: str
    description: str
    unit: str
    measures: str = ""  # the name without its scope
    scope: str = ""
    early: bool = False
    traffic: bool = False
    window: int = 0  # the first turns that it is limited to, if any

    def of_term(self, term: str) -> "Feature":
        """This feature with `term` in place of `{}`."""
        name, description, measures = (
            text.replace("{}", term, 1) for text in (self.name, self.description, self.measures)
        )
        return Feature(name, description, self.unit, measures, self.scope, self.early, self.traffic, self.window)


@dataclass(frozen=True)
class Features:
    """Dense columns followed by sparse ones, such as words.

    A missing dense value is NaN. Sparse column j is observed on the rows of `masks[mask_of[j]]`.
    """

    about: list[Feature]
    dense: Floats  # (dialogues, dense columns)
    counts: Matrix  # (dialogues, sparse columns), CSC
    masks: Bools  # (masks, dialogues)
    mask_of: Ints
    min_dialogues: int = 1  # a sparse column counts only where this many dialogues hold it
    per_turn: pd.DataFrame = field(default_factory=pd.DataFrame)  # the turn properties, before averaging

    @classmethod
    def from_frame(cls, frame: pd.DataFrame) -> "Features":
        """Numeric columns as they are, with a row per dialogue."""
        about = [Feature(str(name), str(name), "as logged", str(name)) for name in frame]
        none = sparse.csc_array((len(frame), 0))
        return cls(about, frame.to_numpy(dtype=float), none, np.zeros((0, len(frame)), bool), np.zeros(0, int))

    def __len__(self) -> int:
        return len(self.about)

    @cached_property
    def names(self) -> list[str]:
        return [feature.name for feature in self.about]

    @cached_property
    def may_be_unlogged(self) -> Bools:
        """Where a constant 0 may mean "not logged". A word, a tool, a weekend or a crash may really never occur."""
        plain = np.array([not own.traffic and own.name != "crashed" for own in self.about], bool)
        return np.asarray(plain & (np.arange(len(self)) < self.dense.shape[1]))

    def values(self, chosen: Ints | list[int]) -> Floats:
        """(dialogues, chosen), NaN where missing."""
        out = np.zeros((len(self.dense), len(chosen)), order="F")
        width = self.dense.shape[1]
        for column, j in zip(out.T, chosen, strict=True):
            if j < width:
                column[:] = self.dense[:, j]
            else:
                stored = slice(*self.counts.indptr[j - width : j - width + 2])
                column[self.counts.indices[stored]] = self.counts.data[stored]
                column[~self.masks[self.mask_of[j - width]]] = np.nan
        return out

    def keep(self, kept: Bools) -> "Features":
        """Only the columns marked in `kept`."""
        dense, rest = np.split(kept, [self.dense.shape[1]])
        return replace(
            self,
            about=[feature for feature, stays in zip(self.about, kept, strict=True) if stays],
            dense=self.dense[:, dense],
            counts=self.counts if rest.all() else self.counts[:, rest],
            mask_of=self.mask_of[rest],
        )

    def blocks(self, among: Bools) -> Iterator[tuple[Ints, Ints, Matrix]]:
        """(columns, rows, values) for columns that are observed on the same rows `among` these: no NaN."""
        observed, width = ~np.isnan(self.dense) & among[:, None], self.dense.shape[1]
        alike: dict[bytes, list[int]] = {}
        for j in range(width):
            alike.setdefault(np.packbits(observed[:, j]).tobytes(), []).append(j)
        for columns in alike.values():
            rows = np.flatnonzero(observed[:, columns[0]])
            yield np.array(columns), rows, self.dense[np.ix_(rows, np.array(columns))]
        for number, mask in enumerate(self.masks):
            rows = np.flatnonzero(mask & among)
            own = np.flatnonzero(self.mask_of == number)
            # In slices, so that the copies stay small.
            for part in np.array_split(own, 1 + np.diff(self.counts.indptr)[own].sum() // 2_000_000):
                if len(part):
                    yield width + part, rows, self.counts[:, part][rows].astype(float)
