"""Collects columns into `Features`."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy import sparse

from dialexp.arrays import Bools, Floats, Matrix
from dialexp.features.table import Feature, Features


@dataclass
class Builder:
    dialogues: int
    min_dialogues: int
    dense: list[tuple[Feature, Floats]] = field(default_factory=list)
    terms: list[tuple[list[Feature], Matrix, Bools]] = field(default_factory=list)

    def add(self, feature: Feature, values: pd.Series | Floats) -> None:
        self.dense.append((feature, np.asarray(values, dtype=float)))

    def add_terms(self, pattern: Feature, terms: list[str], values: Matrix, observed: Bools) -> None:
        """A sparse column per term that enough dialogues hold. `{}` in the pattern stands for the term."""
        values = sparse.csc_array(values)
        common = np.flatnonzero(np.diff(values.indptr) >= self.min_dialogues)
        about = [pattern.of_term(terms[j]) for j in common]
        self.terms.append((about, values[:, common].astype(np.float32, copy=False), observed))

    def build(self, per_turn: pd.DataFrame) -> Features:
        dense = np.empty((self.dialogues, len(self.dense)), order="F")
        for column, (_, values) in zip(dense.T, self.dense, strict=True):
            column[:] = np.where(np.isfinite(values), values, np.nan)
        blocks = [sparse.csc_array((self.dialogues, 0), dtype=np.float32)] + [values for _, values, _ in self.terms]
        return Features(
            about=[feature for feature, _ in self.dense] + [f for about, _, _ in self.terms for f in about],
            dense=dense,
            counts=sparse.hstack(blocks, format="csc"),
            masks=np.array([observed for _, _, observed in self.terms], bool).reshape(-1, self.dialogues),
            mask_of=np.repeat(np.arange(len(self.terms)), [len(about) for about, _, _ in self.terms]),
            min_dialogues=self.min_dialogues,
            per_turn=per_turn,
        )
