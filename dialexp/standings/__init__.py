"""Three or more versions: their order, and how each differs from a reference."""
