"""The calls of voice agents' platforms, with the times at which each party spoke."""
