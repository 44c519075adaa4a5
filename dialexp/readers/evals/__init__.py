"""The logs of evaluation harnesses, in which each run has a task and a score."""
