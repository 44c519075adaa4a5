"""A result as files and on the terminal. Nothing here computes a statistic."""
