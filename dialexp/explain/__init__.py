"""Is the gap real, which differences matter, and how much."""
