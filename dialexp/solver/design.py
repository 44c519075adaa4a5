"""The feature matrix in the one layout that the kernel is compiled for."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from dialexp.arrays import Floats, Ints, Matrix


class Design(NamedTuple):
    """Dense columns followed by sparse ones.

    Sparse column j stands for `stored / divisor[j] - offset[j] * masks[mask_of[j]]`, on the stored rows that have
    a `place`. So all folds share one copy of the words, and each can centre a word where it was observed.
    """

    dense: Floats  # (dense columns, rows)
    data: Floats = np.empty(0)  # the stored values, unless they are `short_data`
    short_data: Floats = np.empty(0, np.float32)
    indices: Ints = np.empty(0, np.int32)  # each value's stored row
    spans: Ints = np.empty((0, 2), np.int64)  # where each sparse column's values start and end
    place: Ints = np.empty(0, np.int32)  # each stored row's row here, or -1
    divisor: Floats = np.empty(0)
    offset: Floats = np.empty(0)
    mask_of: Ints = np.empty(0, np.int32)
    masks: Floats = np.empty((0, 0))  # (masks, rows), of 0 and 1
    is_standardised: bool = False  # every column has mean 0 and variance 1

    @property
    def shape(self) -> tuple[int, int]:
        return self.dense.shape[1], len(self.dense) + len(self.offset)

    @classmethod
    def of(cls, X: Matrix) -> "Design":
        """X as given."""
        if not sparse.issparse(X):
            return cls(plain(X.T))
        rows, columns = X.shape
        return cls.stored(X.astype(float, copy=False), np.arange(rows))._replace(
            divisor=np.ones(columns),
            offset=np.zeros(columns),
            mask_of=np.zeros(columns, np.int32),
            masks=np.zeros((1, rows)),
        )

    @classmethod
    def stored(cls, values: Matrix, rows: Ints) -> "Design":
        """These rows of a sparse matrix, which is not copied if it is CSC. The scaling is yet to be set."""
        values = values.tocsc()
        if not values.has_canonical_format:
            values = values.copy()
            values.sum_duplicates()
        place = np.full(values.shape[0], -1, np.int32)
        place[rows] = np.arange(len(rows))
        spans = plain(np.column_stack([values.indptr[:-1], values.indptr[1:]]), np.int64)
        design = cls(np.empty((0, len(rows))), indices=plain(values.indices, np.int32), spans=spans, place=place)
        if values.dtype == np.float32:
            return design._replace(short_data=plain(values.data, np.float32))
        return design._replace(data=plain(values.data))

    def columns(self, chosen: Ints) -> Floats:
        """The chosen columns, as (columns, rows)."""
        if not len(self.offset):
            return self.dense[chosen]
        data, out = self.data if len(self.data) else self.short_data, np.empty((len(chosen), self.shape[0] + 1))
        for row, column in zip(out, chosen, strict=True):
            j = column - len(self.dense)
            if j < 0:
                row[:-1] = self.dense[column]
            else:
                stored = slice(*self.spans[j])
                row[:] = 0
                row[self.place[self.indices[stored]]] = data[stored] / self.divisor[j]  # those left out go to the end
                row[:-1] -= self.offset[j] * self.masks[self.mask_of[j]]
        return out[:, :-1]


def plain(array: Matrix, dtype: type = np.float64) -> Any:
    """Any other type or layout, even a read-only one, would compile the kernel again."""
    array = np.ascontiguousarray(array, dtype)
    return array if array.flags.behaved else array.copy()
