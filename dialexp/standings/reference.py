"""Each version compared with a reference."""

from collections.abc import Mapping
from dataclasses import fields, replace

from dialexp.arrays import Ints
from dialexp.comparison import Comparison
from dialexp.dataset.sides import contrast
from dialexp.errors import DialexpError
from dialexp.model.corpus import Corpus
from dialexp.progress import step
from dialexp.results.comparison import Answer, Compared, ComparisonResult
from dialexp.results.standings import ExplainedPair, Pair
from dialexp.settings import DatasetSettings


def against_reference(
    corpus: Corpus, versions: Mapping[str, Ints], comparison: Comparison, settings: DatasetSettings, page: str
) -> tuple[list[ExplainedPair | Pair], dict[str, Compared]]:
    """A short row per version after the first, and its whole comparison by its `page`, in which {} is its number.

    The comparisons share alpha.
    """
    reference, *others = versions
    comparison = replace(comparison, alpha=comparison.alpha / len(others))
    rows: list[ExplainedPair | Pair] = []
    whole: dict[str, Compared] = {}
    for number, name in enumerate(others, 1):
        pair, own_page = Pair(reference=reference, participant=name, error=None), page.format(number)
        try:
            with step(f"Comparing {name} with {reference}"):
                sides = contrast(corpus, {reference: versions[reference], name: versions[name]}, settings)
                whole[own_page] = comparison.run(sides)
            rows.append(_in_short(pair, whole[own_page].result, own_page))
        except DialexpError as error:
            rows.append(replace(pair, error=str(error)))
    return rows, whole


def _in_short(pair: Pair, result: ComparisonResult, page: str) -> ExplainedPair:
    """A comparison's answer without its transcripts and histograms."""
    answer = {part.name: getattr(result, part.name) for part in fields(Answer)}
    answer["findings"] = [replace(row, distribution=None) for row in result.findings]
    for kind in ("findings", "faults", "leads", "changed_most"):
        answer[kind] = [replace(row, transcripts=[]) for row in answer[kind]]
    return ExplainedPair(**vars(pair), **answer, warnings=result.warnings, quotes=result.quotes, report=page)
