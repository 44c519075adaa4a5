"""How each dialogue system differs from a reference system."""

from dataclasses import replace

from dialexp.campaign.participants import Aliases
from dialexp.campaign.tasks.dialogue import Dialogue
from dialexp.comparison import Comparison
from dialexp.dataset.sides import contrast
from dialexp.errors import DialexpError
from dialexp.results.campaign import ExplainedPair, Pair
from dialexp.results.comparison import Compared, ComparisonResult


def against_reference(
    task: Dialogue, reference: str, comparison: Comparison, aliases: Aliases
) -> tuple[list[ExplainedPair | Pair], dict[str, Compared]]:
    """A short row per system, and its whole comparison by the name of its page. They share alpha."""
    comparison = replace(comparison, alpha=comparison.alpha / (len(task.corpus.versions) - 1))
    notices = tuple(
        replace(notice, text=aliases.within(notice.text), quotes=tuple(map(aliases.within, notice.quotes)))
        for notice in task.as_logged.notices
    )
    corpus = replace(task.as_logged, notices=notices)
    rows: list[ExplainedPair | Pair] = []
    whole: dict[str, Compared] = {}
    for number, name in enumerate(sorted(set(corpus.versions) - {reference}, key=aliases.of), 1):
        pair = Pair(reference=aliases.of(reference), participant=aliases.of(name), error=None)
        sides = {aliases.of(version): corpus.rows_of(version) for version in (reference, name)}
        page = f"comparison-{number}.html"
        try:
            whole[page] = comparison.run(contrast(corpus, sides, task.roles))
            rows.append(_in_short(pair, whole[page].result, page))
        except DialexpError as error:
            rows.append(replace(pair, error=str(error)))
    return rows, whole


def _in_short(pair: Pair, result: ComparisonResult, page: str) -> ExplainedPair:
    """A comparison's answer without its transcripts and histograms."""
    return ExplainedPair(
        **vars(pair),
        data=result.data,
        alpha=result.alpha,
        gaps=result.gaps,
        answer=result.answer,
        changed_most=result.changed_most,
        segments=result.segments,
        findings=[replace(row, transcripts=[], distribution=None) for row in result.findings],
        faults=[replace(row, transcripts=[]) for row in result.faults],
        leads=[replace(row, transcripts=[]) for row in result.leads],
        warnings=result.warnings,
        quotes=result.quotes,
        report=page,
    )
