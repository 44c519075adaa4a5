"""The paper's protocol: selectors along a λ grid, cross-validated and tested."""

from dialexp.selection.calibrated import CalibratedTests
from dialexp.selection.folds import Folds
from dialexp.selection.grids import FixedGrid, RelativeGrid
from dialexp.selection.selectors import Jedi, Majority, SameTask, Serena
from dialexp.selection.significance import PaperTests

__all__ = [
    "CalibratedTests",
    "FixedGrid",
    "Folds",
    "Jedi",
    "Majority",
    "PaperTests",
    "RelativeGrid",
    "SameTask",
    "Serena",
]
