"""Gives the fields of a log their roles: version, outcome, task, group and features."""
