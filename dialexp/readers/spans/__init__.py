"""Traces: one tree of spans, and a map into it for each convention."""
