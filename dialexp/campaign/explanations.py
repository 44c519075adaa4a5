"""How each dialogue system differs from a reference system."""

from dataclasses import replace
from typing import Any

from dialexp.campaign.participants import Aliases
from dialexp.campaign.tasks.dialogue import Dialogue
from dialexp.comparison import Comparison
from dialexp.dataset.sides import contrast
from dialexp.errors import DialexpError
from dialexp.model.results import Compared

BULKY = ("transcripts", "distribution")


def against_reference(
    task: Dialogue, reference: str, comparison: Comparison, aliases: Aliases
) -> tuple[list[dict[str, Any]], dict[str, Compared]]:
    """A short row per system, and its whole comparison by name. The level is divided by their number."""
    comparison = replace(comparison, alpha=comparison.alpha / (len(task.corpus.versions) - 1))
    notices = tuple(
        replace(notice, text=aliases.within(notice.text), quotes=tuple(map(aliases.within, notice.quotes)))
        for notice in task.as_logged.notices
    )
    corpus = replace(task.as_logged, notices=notices)
    rows, whole = [], {}
    for name in sorted(set(corpus.versions) - {reference}, key=aliases.of):
        row: dict[str, Any] = {"reference": aliases.of(reference), "participant": aliases.of(name), "error": None}
        sides = {aliases.of(version): corpus.rows_of(version) for version in (reference, name)}
        try:
            whole[aliases.of(name)] = compared = comparison.run(contrast(corpus, sides, task.roles))
            row |= {
                key: getattr(compared, key)
                for key in ("data", "alpha", "gaps", "answer", "segments", "warnings", "quotes")
            }
            for kind in ("findings", "faults", "leads"):
                row[kind] = [
                    {key: value for key, value in vars(said).items() if key not in BULKY}
                    for said in getattr(compared, kind)
                ]
        except DialexpError as error:
            row["error"] = str(error)
        rows.append(row)
    return rows, whole
