"""The values of λ to try, and the model that stands for them all."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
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
        lots = _lots(tuple(seed), last + 1)
        return min(range(last + 1), key=lambda step: abs(sizes[step] - self.target_size) + lots[step])


@lru_cache(maxsize=1024)
def _lots(seed: tuple[int, ...], count: int) -> list[float]:
    """They settle ties, and a permutation test asks for the same ones thousands of times."""
    return list(np.random.default_rng(seed).random(count).tolist())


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
