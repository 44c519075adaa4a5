"""The values of λ to try, and the model that stands for them all."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from dialexp.arrays import Floats
from dialexp.settings import FixedGridSettings, GridSettings, RelativeGridSettings


@dataclass(kw_only=True)
class Grid(GridSettings):
    # Whether `values` are shares of the smallest λ that selects nothing.
    relative: ClassVar[bool] = False

    @cached_property
    def values(self) -> Floats:
        """In falling order."""
        raise NotImplementedError

    def headline(self, sizes: Sequence[int], seed: Sequence[int]) -> int:
        """The step whose model is nearest the target size, looking no further than the first one above it."""
        last = next((step for step, size in enumerate(sizes) if size > self.target_size), len(sizes) - 1)
        lots = np.random.default_rng(seed).random(last + 1)
        return int(np.argmin(abs(np.array(sizes[: last + 1]) - self.target_size) + lots))


@dataclass(kw_only=True)
class RelativeGrid(RelativeGridSettings, Grid):
    relative: ClassVar[bool] = True

    @cached_property
    def values(self) -> Floats:
        return np.geomspace(1, self.smallest, self.steps)


@dataclass(kw_only=True)
class FixedGrid(FixedGridSettings, Grid):
    @cached_property
    def values(self) -> Floats:
        return np.unique(np.array(self.grid, float))[::-1]
