"""A campaign's job."""

import shlex
import shutil
from dataclasses import replace
from functools import cache
from typing import Any

from omegaconf import DictConfig

from dialexp.campaign.campaign import Campaign
from dialexp.campaign.example import write_example
from dialexp.campaign.published import as_published, scoring_settings
from dialexp.campaign.tasks.dialogue import Dialogue
from dialexp.campaign.tasks.transcription import Transcription
from dialexp.comparison import Comparison
from dialexp.dataset.roles import first_version, resolve_roles
from dialexp.errors import DialexpError
from dialexp.io.folder import RunFolder
from dialexp.masking.secrets import Masker
from dialexp.model.corpus import Corpus
from dialexp.progress import warn
from dialexp.result import Result
from dialexp.results.records import Run
from dialexp.results.sharing import rewritten
from dialexp.runner.checks import plain
from dialexp.runner.command import own_options
from dialexp.runner.hydra_internals import current_job
from dialexp.runner.job import begin, is_rerun, privacy_step, reading
from dialexp.runner.parts import build, build_comparison
from dialexp.settings import CampaignSettings, CoherenceSettings, DatasetSettings, SplitSettings

COMPARISON_GROUPS = ("dataset", "features", "judge", "selector", "lambdas", "cv", "significance")
# Settings that may hold a participant's name.
TELLING = (
    "anonymous",
    "received",
    "task.submissions",
    "task.reference",
    "dataset.path",
    "dataset.where",
    "dataset.baseline",
)


def run_campaign(config: DictConfig, program: list[str]) -> Result:
    """Carry out one step of the config's campaign, inside Hydra's job."""
    run, folder = begin(config, program)
    given = [text.lstrip("+~").partition("=")[0] for text in current_job().overrides.task]
    own, differing = plain(config), list[str]()
    if not is_rerun():
        own, run.choices["task"], differing = as_published(own, run.choices["task"], given)
    run.config = Masker().data(own)
    nested: dict[str, Any] = {
        "splits": SplitSettings(**run.config["splits"]),
        "coherence": CoherenceSettings(**run.config["coherence"]),
    }
    settings = CampaignSettings(**run.config | nested)
    task = build(own["task"], "task", "entrants")
    comparison = None
    for name, measure in task.scoring().items():
        if not hasattr(measure, "merit"):
            raise DialexpError(
                f"task.measures.{name} is no measure. Give it the _target_ of a dialexp.campaign.Measure."
            )
    if isinstance(task, Dialogue):
        comparison = build_comparison(config, run.choices["selector"])
        task.as_logged, task.roles, task.first = _all_systems(config, comparison)
    else:
        for group in COMPARISON_GROUPS:
            run.config.pop(group, None)
            run.choices.pop(group, None)
        if isinstance(task, Transcription) and not (task.gold or task.submissions or task.items):
            task = replace(task, **write_example(folder, settings.seed))  # type: ignore[arg-type]
    if settings.anonymous:
        _withhold(run)
        shutil.rmtree(folder / ".hydra", ignore_errors=True)

    campaign = Campaign(task, settings, folder, comparison, scoring_settings(run.config, run.choices["task"]))
    result = campaign.run()
    result.warnings += [f"{key} is not as in the publication, so the scores may differ from its." for key in differing]
    result.notes += own_options(current_job())
    private = privacy_step(run, [f for compared in campaign.comparisons.values() for f in compared.spoken])
    for page, compared in campaign.comparisons.items():
        RunFolder(folder).write({page: private(Result.of(compared, run)).to_html()})
    for name, alias in campaign.aliases.names.items():
        warn(f"{name} appears as {alias}. No file says so.")
    # Keys and responses are scored as they are, so what the result quotes of them is masked here.
    return private(Result(replace(rewritten(result, cache(Masker().text)), run=run), folder))


def _all_systems(config: DictConfig, comparison: Comparison) -> tuple[Corpus, DatasetSettings, str]:
    """The dialogues, the settings for comparing two systems, and the system that comes first."""
    with reading(config) as (logs, settings):
        roles = DatasetSettings(task=settings.task, missing=settings.missing)
        if isinstance(logs, Corpus):
            return logs, roles, logs.versions[0]
        return resolve_roles(logs, settings, defines=comparison.defines), roles, first_version(logs, settings)


def _withhold(run: Run) -> None:
    for key in TELLING:
        group, _, name = key.rpartition(".")
        owner = run.config.get(group, {}) if group else run.config
        owner |= {name: "withheld"} if owner.get(name) else {}
    keys = [(word, word.partition("=")[0]) for word in shlex.split(run.command or "")]
    run.command = shlex.join(f"{key}=withheld" if key.lstrip("+").startswith(TELLING) else word for word, key in keys)
