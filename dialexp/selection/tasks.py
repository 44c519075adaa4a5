"""What is predicted: the system first, then each outcome."""

from dataclasses import dataclass

import numpy as np

from dialexp.arrays import Bools, Floats, Ints
from dialexp.corpus import Corpus
from dialexp.errors import DialexpError


@dataclass(frozen=True)
class Tasks:
    """The dialogues that have every outcome."""

    names: list[str]
    binary: Bools
    rows: Ints  # in the corpus
    Y: Floats  # (rows, tasks): -1 and +1, or the outcome's own numbers
    groups: Ints | None

    @classmethod
    def of(cls, corpus: Corpus) -> "Tasks":
        labels = np.column_stack([corpus.side, corpus.outcomes.to_numpy(dtype=float)])
        rows = np.flatnonzero(np.isfinite(labels).all(axis=1))
        if len(rows) < 4:
            raise DialexpError(f"Only {len(rows)} dialogues have every outcome. Analyse the outcomes one at a time.")
        if len(rows) < len(corpus):
            corpus.remarks.notes.append(f"Selection uses the {len(rows):,} dialogues that have every outcome.")
        binary = np.array([True, *map(corpus.is_binary, corpus.outcomes)])
        groups = None if corpus.groups is None else corpus.groups[rows]
        return cls(["system", *corpus.outcomes], binary, rows, np.where(binary, 2 * labels - 1, labels)[rows], groups)


def on_common_scale(Y: Floats, binary: Bools) -> Floats:
    """A numeric task gets the spread of a balanced binary one, ½, so that its unit cannot matter."""
    if binary.all():
        return Y
    spread = Y.std(axis=0)
    return np.where(binary, Y, (Y - Y.mean(axis=0)) / np.where(spread > 0, 2 * spread, 1))
