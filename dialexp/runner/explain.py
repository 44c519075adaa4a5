"""The job that explains one version."""

from omegaconf import DictConfig

from dialexp.comparison import Comparison
from dialexp.dataset.alone import alone
from dialexp.dataset.roles import resolve_roles
from dialexp.diagnosis.diagnosis import Diagnosis
from dialexp.model.corpus import Corpus
from dialexp.model.notices import note
from dialexp.result import Result
from dialexp.runner.command import own_options
from dialexp.runner.hydra_internals import current_job
from dialexp.runner.job import begin, finished, reading
from dialexp.runner.parts import build_features


def run_explain(config: DictConfig, program: list[str]) -> Result:
    """Find what goes with the failures in the config's log, inside Hydra's job."""
    run, folder = begin(config, program)
    comparison = Comparison(build_features(config), seed=config.seed, alpha=config.alpha, policy=config.policy)
    with reading(config) as (logs, settings):
        corpus = (
            logs
            if isinstance(logs, Corpus)
            else resolve_roles(logs, settings, needs_outcome=True, defines=comparison.defines)
        )
        version = alone(corpus, settings).noting(note("own_option", said) for said in own_options(current_job()))
    return finished(Diagnosis(version, comparison, config.max_patterns).run(), run, folder)
