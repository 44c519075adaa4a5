"""The feature matrix in the one layout that the kernel is compiled for."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from dialexp.arrays import Floats, Ints, Matrix


class Design(NamedTuple):
    """Dense columns followed by sparse ones.

    Sparse column j stands for `stored - offset[j] * masks[mask_of[j]]`, where the offset is its mean
    on the mask's rows, or 0. So a word can be centred where it was observed and still be stored sparsely.
    """

    dense: Floats  # (dense columns, rows)
    data: Floats  # data, indices and indptr are the sparse columns, as in CSC
    indices: Ints
    indptr: Ints
    offset: Floats  # (sparse columns,)
    mask_of: Ints  # (sparse columns,)
    masks: Floats  # (masks, rows), of 0 and 1

    @property
    def shape(self) -> tuple[int, int]:
        return self.dense.shape[1], len(self.dense) + len(self.offset)

    @classmethod
    def of(cls, X: Matrix) -> "Design":
        """X as given."""
        rows, columns = X.shape
        if sparse.issparse(X):
            return cls.mixed(np.empty((rows, 0)), X, np.zeros(columns), np.zeros(columns), np.zeros((1, rows)))
        none = np.empty(0, np.int32)
        return cls(_plain(X.T), np.empty(0), none, np.zeros(1, np.int64), np.empty(0), none, np.empty((0, rows)))

    @classmethod
    def mixed(cls, dense: Floats, stored: Matrix, offset: Floats, mask_of: Matrix, masks: Matrix) -> "Design":
        stored = stored.tocsc()
        if not stored.has_canonical_format:
            stored = stored.copy()
            stored.sum_duplicates()
        return cls(
            _plain(dense.T),
            _plain(stored.data),
            _plain(stored.indices, np.int32),
            _plain(stored.indptr, np.int64),
            _plain(offset),
            _plain(mask_of, np.int32),
            _plain(masks),
        )

    def columns(self, chosen: Ints) -> Floats:
        """The chosen columns, as (columns, rows)."""
        if not len(self.offset):
            return self.dense[chosen]
        out = np.empty((len(chosen), self.shape[0]))
        for row, column in zip(out, chosen, strict=True):
            j = column - len(self.dense)
            if j < 0:
                row[:] = self.dense[column]
            else:
                stored = slice(self.indptr[j], self.indptr[j + 1])
                row[:] = -self.offset[j] * self.masks[self.mask_of[j]]
                row[self.indices[stored]] += self.data[stored]
        return out


def _plain(array: Matrix, dtype: type = np.float64) -> Any:
    """Any other type or layout, even a read-only one, would compile the kernel again."""
    return np.require(array, dtype, ["C", "W", "A", "E"])
