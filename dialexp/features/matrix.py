"""The features of all dialogues, with what each one means."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from dialexp.arrays import Bools, Floats, Ints, Matrix
from dialexp.model.feature import Feature
from dialexp.model.notices import Notice
from dialexp.results.statements import Judged

VALUES_AT_ONCE = 2_000_000  # of sparse columns, so that the copies stay small


class Column(NamedTuple):
    """One feature's value in each dialogue."""

    feature: Feature
    values: Floats


class OwnColumn(NamedTuple):
    """A feature that the user defined. If a judge labelled it, also how that went, and its quote for each dialogue."""

    feature: Feature
    values: Floats
    judged: Judged | None = None
    quotes: Sequence[str | None] = ()


class Terms(NamedTuple):
    """A feature for each term, such as a word. `values` is (dialogues, terms) and sparse."""

    feature: Feature  # without a term
    terms: Sequence[str]
    values: Matrix
    observed: Bools  # the dialogues for which these features are known
    wordings: Mapping[str, str] | None = None  # for terms that have one of their own


Block = Column | Terms


def without_rare_terms(block: Terms, min_dialogues: int) -> Terms:
    """And with its values by column, in the types that take least room."""
    values = sparse.csc_array(block.values).astype(np.float32, copy=False)
    common = np.flatnonzero(np.diff(values.indptr) >= min_dialogues)
    values = values if len(common) == values.shape[1] else values[:, common]
    values.indices, values.indptr = (part.astype(np.int32, copy=False) for part in (values.indices, values.indptr))
    return block._replace(terms=pd.Index(block.terms)[common].tolist(), values=values)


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
    notices: tuple[Notice, ...] = ()
    own: tuple[OwnColumn, ...] = ()  # all that the user defined, also those that are no column here

    @classmethod
    def of(cls, blocks: Sequence[Block], dialogues: int, min_dialogues: int = 1) -> "Features":
        """Without the terms that fewer than `min_dialogues` hold."""
        columns = [block for block in blocks if isinstance(block, Column)]
        dense = np.empty((dialogues, len(columns)), order="F")
        for target, column in zip(dense.T, columns, strict=True):
            target[:] = np.where(np.isfinite(column.values), column.values, np.nan)
        about = [column.feature for column in columns]
        counts, masks, mask_of = [sparse.csc_array((dialogues, 0), dtype=np.float32)], list[Bools](), list[int]()
        for block in (block for block in blocks if isinstance(block, Terms)):
            _, terms, values, _, _ = without_rare_terms(block, min_dialogues)
            wordings = block.wordings or {}
            about += [
                block.feature._replace(term=term, wording=wordings.get(term, block.feature.wording)) for term in terms
            ]
            counts.append(values)
            mask_of += [len(masks)] * len(terms)
            masks.append(block.observed)
        stacked, observed = sparse.hstack(counts, format="csc"), np.array(masks, bool).reshape(-1, dialogues)
        return cls(about, dense, stacked, observed, np.array(mask_of, int), min_dialogues)

    @classmethod
    def from_frame(cls, frame: pd.DataFrame) -> "Features":
        """Numeric columns as they are, with a row per dialogue."""
        features = [Feature(str(name), str(name), "as logged") for name in frame]
        return cls.of(list(map(Column, features, frame.to_numpy(dtype=float).T)), len(frame))

    def __len__(self) -> int:
        return len(self.about)

    @cached_property
    def names(self) -> list[str]:
        return [feature.name for feature in self.about]

    @property
    def spoken(self) -> list[Feature]:
        """Those whose term somebody said. They come without their markers, which hold on to the corpus."""
        return [feature._replace(marker=None) for feature in self.about if feature.spoken]

    @cached_property
    def holders(self) -> Ints:
        """For each feature, the number of dialogues in which it is not 0."""
        return np.concatenate([(np.nan_to_num(self.dense) != 0).sum(axis=0), np.diff(self.counts.indptr)])

    @cached_property
    def may_be_unlogged(self) -> Bools:
        """Where a constant 0 may mean "not logged". A word, a tool, a weekend or a crash may really never occur."""
        plain = np.array(
            [
                not (
                    feature.traffic
                    or feature.behaviour
                    or feature.family == "crashed"
                    or feature.tier in ("own", "text")
                )
                for feature in self.about
            ],
            bool,
        )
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

    def with_union(self, members: list[int], feature: Feature) -> "Features":
        """With one more column, which is 1 where any of these sparse ones is."""
        own = np.array(members) - self.dense.shape[1]
        union = sparse.csc_array((self.counts[:, own].sum(axis=1) > 0)[:, None], dtype=np.float32)
        return replace(
            self,
            about=[*self.about, feature],
            counts=sparse.hstack([self.counts, union], format="csc"),
            mask_of=np.append(self.mask_of, self.mask_of[own[0]]),
        )

    def _stored(self, columns: Ints, rows: Ints) -> Matrix:
        values = self.counts[:, columns]
        return (values if len(rows) == values.shape[0] else values[rows]).astype(float)

    def blocks(self, among: Bools) -> Iterator[tuple[Ints, Ints, Matrix]]:
        """(columns, rows, values) for each set of columns that are observed on the same rows. No value is missing."""
        observed, width = ~np.isnan(self.dense) & among[:, None], self.dense.shape[1]
        alike: dict[bytes, list[int]] = {}
        for j in range(width):
            alike.setdefault(np.packbits(observed[:, j]).tobytes(), []).append(j)
        for columns in alike.values():
            rows = np.flatnonzero(observed[:, columns[0]])
            yield np.array(columns), rows, self.dense[np.ix_(rows, np.array(columns))]
        for number, mask in enumerate(self.masks):
            rows = np.flatnonzero(mask & among)
            masked = np.flatnonzero(self.mask_of == number)
            for part in np.array_split(masked, 1 + np.diff(self.counts.indptr)[masked].sum() // VALUES_AT_ONCE):
                if len(part):
                    yield width + part, rows, self._stored(part, rows)
