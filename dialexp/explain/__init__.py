"""What accounts for the gap? The second of a comparison's three calls."""

from dialexp.explain.explaining import Explained, explain

__all__ = ["Explained", "explain"]
