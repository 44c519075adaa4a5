"""Which version each skipped record belonged to, as far as that can be told."""

from collections import Counter

from dialexp.io.cells import folded
from dialexp.io.options import Broken
from dialexp.readers.logs import Logs


def broken_by_version(logs: Logs) -> dict[str | None, int]:
    """By its file if that holds one version only, else by the one version that it names. None is for the rest."""
    broken = [notice for notice in logs.notices if isinstance(notice, Broken)]
    if not broken:
        return {}
    in_file = logs.index.groupby("file")["version"].unique() if "file" in logs.index else {}
    counts: Counter[str | None] = Counter()
    for record in broken:
        possible = list(in_file.get(record.file, logs.index["version"].unique()))
        if len(possible) > 1:
            values = set(map(folded, record.values))
            possible = [version for version in possible if folded(version) in values]
        counts[possible[0] if len(possible) == 1 else None] += 1
    return dict(counts)
