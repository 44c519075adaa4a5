"""What every measure is: numbers per item that add up, and a score made of their totals."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from dialexp.arrays import Floats
from dialexp.errors import DialexpError, explained


class Measure:
    """Subclass it and write `statistics`; and `value`, unless the score is the first total over the second.

    `best` and `worst` are the ends of the scale. `bounded` says that no score lies outside them.
    `logarithmic` has intervals and tests made on the score's logarithm.
    """

    best: float = 1.0
    worst: float = 0.0
    bounded: bool = True
    logarithmic: bool = False

    def title(self) -> str | None:
        """Its name spelt out."""
        return None

    def signature(self, keys: Sequence[Any]) -> str | None:
        """The settings that someone needs to get the same score."""
        return None

    def statistics(self, key: Any, response: Any) -> Sequence[float] | float:
        """For one item. The score of a single number is its mean."""
        raise NotImplementedError

    def value(self, totals: Floats) -> float:
        """NaN where it is not defined. The totals need not be whole numbers."""
        return float(totals[0] / totals[1]) if totals[1] else math.nan

    def details(self, totals: Floats) -> dict[str, float]:
        """Counts to report beside the score."""
        return {}

    def table(self, keys: Sequence[Any], responses: Sequence[Any]) -> Floats:
        """(items, statistics)."""
        # Many items hold the very same key and response, such as one of a few labels; each pair is scored once.
        first, second = (pd.factorize(np.fromiter(map(id, items), np.int64))[0] for items in (keys, responses))
        _, distinct, place = np.unique(first * len(keys) + second, return_index=True, return_inverse=True)
        try:
            table = np.array([self.statistics(keys[k], responses[k]) for k in distinct.tolist()], dtype=float)[place]
        except Exception as error:
            raise DialexpError(
                f"The measure {type(self).__name__} failed ({explained(error)}). Its statistics() must give "
                "equally many numbers for every item, also for an empty response."
            ) from error
        return table if table.ndim > 1 else np.column_stack([table, np.ones(len(table))])

    def merit(self, value: float) -> float:
        """From 0 at `worst` to 1 at `best`."""
        return float(np.clip((value - self.worst) / (self.best - self.worst), 0, 1))

    @property
    def bounds(self) -> tuple[float, float] | None:
        return (min(self.best, self.worst), max(self.best, self.worst)) if self.bounded else None
