"""Is there a gap? The first of a comparison's three calls, and the one that always runs."""

from dialexp.verdict.measuring import Measured, measure

__all__ = ["Measured", "measure"]
