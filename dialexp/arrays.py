"""Names for the array types that modules pass around."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
# A two-dimensional NumPy array or a SciPy sparse array.
Matrix: TypeAlias = Any
