"""A campaign's job."""

import shlex
import shutil
from dataclasses import replace
from typing import Any

from omegaconf import DictConfig

from dialexp.campaign.campaign import Campaign
from dialexp.campaign.example import write_example
from dialexp.campaign.tasks.dialogue import Dialogue
from dialexp.campaign.tasks.transcription import Transcription
from dialexp.dataset.base import Dataset
from dialexp.dataset.scoring import with_an_outcome, with_failures_filled_in
from dialexp.errors import DialexpError
from dialexp.features.privacy import without_users_words
from dialexp.io.paths import write_whole
from dialexp.model.corpus import Corpus
from dialexp.progress import step, warn
from dialexp.result import Result
from dialexp.runner.job import begin, build, build_comparison
from dialexp.settings import CampaignSettings, CoherenceSettings, SplitSettings

COMPARISON_GROUPS = ("dataset", "features", "selector", "lambdas", "cv", "significance")
# Settings that may hold a participant's name.
TELLING = ("anonymous", "received", "task.submissions", "task.reference", "dataset.path", "dataset.where")


def run_campaign(config: DictConfig, program: list[str]) -> Result:
    run, folder = begin(config, program)
    nested = {
        "splits": SplitSettings(**run["config"]["splits"]),
        "coherence": CoherenceSettings(**run["config"]["coherence"]),
    }
    settings = CampaignSettings(**run["config"] | nested)
    task = build(config.task, "task", "entrants")
    comparison = None
    for name, measure in task.scoring().items():
        if not hasattr(measure, "merit"):
            raise DialexpError(
                f"task.measures.{name} is no measure. Give it the _target_ of a dialexp.campaign.Measure."
            )
    if isinstance(task, Dialogue):
        task.corpus = _all_systems(config)
        comparison = build_comparison(config, run["choices"]["selector"])
    else:
        for part in ("config", "choices"):
            run[part] = {key: value for key, value in run[part].items() if key not in COMPARISON_GROUPS}
        if isinstance(task, Transcription) and not (task.gold or task.submissions or task.items):
            task = replace(task, **write_example(folder / "example", settings.seed))  # type: ignore[arg-type]
    if settings.anonymous:
        _withhold(run)
        shutil.rmtree(folder / ".hydra", ignore_errors=True)

    campaign = Campaign(task, settings, folder, comparison)
    content = campaign.run()
    for number, row in enumerate(content.get("explanations") or [], 1):
        if not row["error"]:
            row["report"] = f"comparison-{number}.html"
            write_whole(
                folder / row["report"],
                Result.of(campaign.comparisons[row["participant"]], run).to_html(),
            )
    for name, alias in campaign.aliases.names.items():
        warn(f"{name} appears as {alias}. No file says so.")
    return Result(content | {"run": run}, folder)


def _all_systems(config: DictConfig) -> Corpus:
    with step("Reading the logs"):
        dataset = build(config.dataset, "dataset")
        if isinstance(dataset, Dataset):
            dataset = with_an_outcome(with_failures_filled_in(dataset.corpus(), dataset.missing))
    corpus: Corpus = dataset
    return corpus if config.report.transcripts else without_users_words(corpus)


def _withhold(run: dict[str, Any]) -> None:
    for key in TELLING:
        group, _, name = key.rpartition(".")
        owner = run["config"].get(group, {}) if group else run["config"]
        owner |= {name: "withheld"} if owner.get(name) else {}
    keys = [(word, word.partition("=")[0]) for word in shlex.split(run["command"])]
    run["command"] = shlex.join(
        f"{key}=withheld" if key.lstrip("+").startswith(TELLING) else word for word, key in keys
    )
