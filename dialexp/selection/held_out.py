"""One selector's results on held-out dialogues, for tests against another's."""

from io import BytesIO
from pathlib import Path
from typing import NamedTuple

import numpy as np

from dialexp.arrays import Floats, Ints
from dialexp.stats.means import corrected_t_test


class HeldOut(NamedTuple):
    merits: Floats  # (rows, tasks)
    fold: Ints
    groups: Ints

    def against(self, other: "HeldOut", task: int) -> tuple[float, float]:
        """The gain in accuracy, and its two-sided p-value."""
        gains = (self.merits - other.merits)[:, task]
        return float(gains.mean()), corrected_t_test(gains, self.fold, self.groups)

    def as_npz(self) -> bytes:
        np.savez_compressed(packed := BytesIO(), *self)
        return packed.getvalue()

    @classmethod
    def load(cls, file: Path) -> "HeldOut":
        with np.load(file) as arrays:
            return cls(*arrays.values())
