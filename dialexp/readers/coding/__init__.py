"""Coding agents: their runs on a benchmark's tasks, that benchmark's reports, and their users' sessions."""
