"""Which tools change something. A call of one is a write."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase

from dialexp.errors import DialexpError, listing, suggestion
from dialexp.model.notices import Notice, note
from dialexp.settings import as_list

READS = re.compile(
    "get|find|list|search|read|check|fetch|lookup|look|query|retrieve|show|view|describe|count|browse|inspect|load"
    "|verify|validate|calculate|calc|compute|think|plan|ask|grep|glob|ls|cat|screenshot|summarize|translate"
    "|info|details|status|weather"
)
# These run whatever they are given, or only end the run, so their name does not tell.
GENERAL = re.compile(
    "sql|bash|shell|python|terminal|code|interpreter|execute|exec|run|computer|browser|finish|done|final|answer"
    "|respond|stop"
)
CHANGES = re.compile("add|book|cancel|change|create|delete|edit|modify|pay|refund|remove|return|send|set|update|write")


def read_writes(tools: Iterable[str], given: object) -> tuple[frozenset[str], list[Notice]]:
    """The tools that the setting names or matches, or else those whose names do not say that they only look."""
    names = sorted(tools)
    if given is None:
        writes = [name for name in names if _seems_to_write(name)]
        said = f"Guessed which tools change something (or set dataset.writes): {listing(writes, 20) or 'none'}."
        return frozenset(writes), [note("writes", said)] if names else []
    for pattern in map(str, as_list(given)):
        if not any(fnmatchcase(name, pattern) for name in names):
            raise DialexpError(f"dataset.writes: no tool is called '{pattern}'. {suggestion(pattern, names)}")
    return frozenset(name for name in names if any(fnmatchcase(name, str(pattern)) for pattern in as_list(given))), []


def _seems_to_write(tool: str) -> bool:
    """The first word that tells decides: `update_status` writes, and `get_refund` does not."""
    words = re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", "_", tool).lower())
    for word in words:
        if telling := next((kind for kind in (READS, GENERAL, CHANGES) if kind.fullmatch(word)), None):
            return telling is CHANGES
    return words not in (["submit"], ["tool"], [])
