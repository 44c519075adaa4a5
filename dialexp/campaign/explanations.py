"""How each dialogue system differs from a reference system."""

from dataclasses import replace
from typing import Any

from dialexp.campaign.participants import Aliases
from dialexp.comparison import Comparison
from dialexp.corpus import Corpus
from dialexp.errors import DialexpError
from dialexp.readers.outcomes import check_outcomes

Content = dict[str, Any]
BULKY = ("transcripts", "distribution")


def against_reference(
    corpus: Corpus, reference: str, comparison: Comparison, aliases: Aliases
) -> tuple[list[Content], dict[str, Content]]:
    """A short row per system, and its whole comparison by name. The level is divided by their number."""
    comparison = replace(comparison, alpha=comparison.alpha / (len(corpus.systems) - 1))
    rows = []
    whole = {}
    for name in sorted(set(corpus.systems) - {reference}, key=aliases.of):
        pair = replace(corpus.pair(reference, name), systems=(aliases.of(reference), aliases.of(name)))
        row: Content = {"reference": pair.systems[0], "participant": pair.systems[1], "error": None}
        try:
            check_outcomes(pair)
            whole[pair.systems[1]] = found = comparison.run(pair)
            row |= {key: found[key] for key in ("data", "alpha", "gaps", "warnings")}
            row["findings"] = [{key: own[key] for key in own if key not in BULKY} for own in found["findings"]]
        except DialexpError as error:
            row["error"] = str(error)
        rows.append(row)
    return rows, whole
