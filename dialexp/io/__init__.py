"""Paths, bytes, archives, JSON, tables, numbers and dates. Nothing here knows of dialogues."""
