"""Names for the array types that modules pass around, and the numbering of groups."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
# A two-dimensional NumPy array or a SciPy sparse array.
Matrix: TypeAlias = Any


def numbered(groups: Ints | None, rows: int) -> Ints:
    """Group numbers from 0 without gaps. With no groups, each row is its own."""
    return np.arange(rows) if groups is None else np.unique(groups, return_inverse=True)[1]
