"""The sentences that a sweep's summary takes from its jobs' results."""

from dataclasses import replace
from pathlib import Path

from dialexp.report import answer
from dialexp.report.views import as_sentences
from dialexp.results.comparison import ComparisonResult
from dialexp.results.sharing import WithoutExamples
from dialexp.results.stored import AnyResult, StoredResult
from dialexp.results.sweep import SweepResult


def first_results(summary: SweepResult, folder: Path) -> dict[str, AnyResult]:
    """The result of each setting's first job, by the setting's name."""
    folders = {job.number: folder / str(job.folder) for job in summary.jobs}
    return {row.name: StoredResult.load(folders[row.jobs[0]]).record for row in summary.settings if row.jobs}


def without_examples(summary: SweepResult, folder: Path) -> tuple[SweepResult, dict[str, AnyResult]]:
    """The summary and each setting's first result, for a tracking server."""
    redaction = WithoutExamples()
    results = {name: redaction(result) for name, result in first_results(summary, folder).items()}
    return redaction(with_answers(summary, results)), {redaction.text(name): row for name, row in results.items()}


def with_answers(summary: SweepResult, results: dict[str, AnyResult]) -> SweepResult:
    """The summary with the sentences of these first results."""
    answers = {
        name: answer.answer(result) if isinstance(result, ComparisonResult) else [as_sentences(result)]
        for name, result in results.items()
    }
    return replace(summary, settings=[replace(row, answer=answers.get(row.name, [])) for row in summary.settings])
