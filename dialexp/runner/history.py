"""A history's job."""

from dataclasses import replace

from omegaconf import DictConfig

from dialexp.comparison import Comparison
from dialexp.dataset.roles import resolve_roles
from dialexp.history.history import History
from dialexp.model.corpus import Corpus
from dialexp.report import cause_sentences
from dialexp.result import Result
from dialexp.results.comparison import ComparisonResult
from dialexp.runner.command import own_options
from dialexp.runner.hydra_internals import current_job
from dialexp.runner.job import begin, privacy_step, reading, write_children
from dialexp.runner.parts import build_comparison
from dialexp.settings import DatasetSettings, HistorySettings


def run_history(config: DictConfig, program: list[str]) -> Result:
    """Find the changes in the config's log, inside Hydra's job."""
    run, folder = begin(config, program)
    comparison = build_comparison(config, run.choices["selector"])
    corpus, roles = _corpus(config, comparison)
    history = History(corpus, comparison, roles, HistorySettings(**run.config))
    result, found = history.run()
    result.notes += own_options(current_job())
    private = privacy_step(
        run, [*found.spoken, *(f for compared in found.comparisons.values() for f in compared.spoken)]
    )
    results = write_children(folder, found.comparisons, run, private)
    for change in (change for change in result.changes if change.comparison):
        # The phrases come from the private result, in which an outcome's name may be masked.
        outcomes = [gap.outcome for gap in found.comparisons[str(change.comparison)].result.gaps]
        shown = results[str(change.comparison)].expect(ComparisonResult)
        named = shown.named(shown.gaps[outcomes.index(change.outcome)])
        change.causes = [cause_sentences.with_doubts(entry, row) for entry, row in named]
    return private(Result(replace(result, run=run), folder))


def _corpus(config: DictConfig, comparison: Comparison) -> tuple[Corpus, DatasetSettings]:
    """All versions' dialogues, with the one outcome that a comparison would take."""
    with reading(config) as (logs, settings):
        if isinstance(logs, Corpus):
            return logs, settings
        return resolve_roles(logs, settings, needs_outcome=True, defines=comparison.defines), settings
