"""One job: builds the parts that its config names, runs them, and hands the result on."""

import re
import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from omegaconf import DictConfig

from dialexp.comparison import Comparison
from dialexp.dataset.roles import choose_sides
from dialexp.errors import DialexpError
from dialexp.io.folder import RunFolder
from dialexp.masking.secrets import Masker, masked
from dialexp.model.contrast import Contrast
from dialexp.model.corpus import Corpus
from dialexp.model.feature import Feature
from dialexp.model.notices import note
from dialexp.progress import step
from dialexp.readers import read
from dialexp.readers.auto import advising
from dialexp.readers.cache import read_once
from dialexp.readers.logs import Logs
from dialexp.report.files import write_files
from dialexp.result import Result
from dialexp.results.comparison import Analysed, Compared
from dialexp.results.records import Run
from dialexp.results.sharing import WithoutWords
from dialexp.runner.checks import plain
from dialexp.runner.command import RERUN, importable, own_options, setting
from dialexp.runner.folders import mask_settings
from dialexp.runner.hydra_internals import current_job
from dialexp.runner.parts import build, build_comparison
from dialexp.runner.presets import with_preset
from dialexp.settings import DatasetSettings, FileSettings, SimulatedSettings
from dialexp.standings.standings import Standings
from dialexp.version import code_version


@contextmanager
def reading(config: DictConfig, cache: Path | None = None) -> Iterator[tuple[Logs | Contrast, DatasetSettings]]:
    """The dataset's logs and its settings. A dataset of the user's own gives its two sides instead."""
    with step("Reading the logs"):
        dataset = with_preset(build(config.dataset, "dataset"))
        with advising(dataset):
            if isinstance(dataset, Contrast):
                yield dataset, DatasetSettings()
            elif isinstance(dataset, FileSettings | SimulatedSettings):
                yield (
                    read_once(dataset, cache) if cache and isinstance(dataset, FileSettings) else read(dataset),
                    dataset,
                )
            else:
                raise DialexpError(f"dataset gave a {type(dataset).__name__}. Return dialexp.make_corpus(...) instead.")


def load_sides(config: DictConfig, comparison: Comparison, cache: Path | None = None) -> tuple[Corpus, DatasetSettings]:
    """The versions that the config's dataset compares. `cache` is a folder in which a sweep's jobs share logs."""
    with reading(config, cache) as (logs, settings):
        return logs if isinstance(logs, Contrast) else choose_sides(logs, settings, comparison.defines), settings


def describe(config: DictConfig, choices: Any, command: str | None) -> Run:
    """How a result came about."""
    chosen = {group: option for group, option in choices.items() if option and not group.startswith(("hydra", "job"))}
    # A config that a run saved has no groups left, only their parts.
    for group in ("dataset", "selector", "task"):
        if group not in chosen and config.get(group):
            chosen[group] = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", config[group]._target_.rpartition(".")[2]).lower()
    run = {"choices": chosen, "command": command, "config": plain(config), "version": code_version()}
    return Run(**Masker().data(run))


def finished(analysed: Analysed[Any], run: Run, folder: Path | None = None) -> Result:
    """The result, with as much of its dialogues as the settings allow."""
    return privacy_step(run, analysed.spoken)(Result.of(analysed, run, folder))


def compare_sides(
    sides: Corpus,
    comparison: Comparison,
    settings: DatasetSettings,
    run: Run,
    folder: Path | None,
    answered: Callable[[Result], None] | None = None,
) -> Result:
    """The comparison of two versions, or the standings of more. The latter write their comparisons into the folder."""
    if isinstance(sides, Contrast):
        early = (lambda compared: answered(finished(compared, run))) if answered else None
        return finished(comparison.run(sides, answered=early), run, folder)
    analysed, comparisons = Standings(sides, comparison, settings).run()
    private = privacy_step(run, analysed.spoken)
    if folder:
        write_children(folder, {str(Path(page).parent): own for page, own in comparisons.items()}, run, private)
    return private(Result.of(analysed, run, folder))


def write_children(
    folder: Path, comparisons: Mapping[str, Compared], run: Run, private: Callable[[Result], Result]
) -> dict[str, Result]:
    """Write each comparison into the folder of its name, and give their results."""
    results = {name: private(Result.of(compared, run, folder / name)) for name, compared in comparisons.items()}
    RunFolder(folder).write({}, children=results)
    for child in results.values():
        write_files(child)
    return results


def privacy_step(run: Run, spoken: Sequence[Feature]) -> Callable[[Result], Result]:
    """What `report.transcripts` does to each of a run's finished results."""
    return (lambda result: result) if run.config["report"]["transcripts"] else WithoutWords(spoken).whole


def begin(config: DictConfig, program: list[str]) -> tuple[Run, Path]:
    """The description and the folder of the job that Hydra has just started."""
    hydra = current_job()
    importable(hydra)
    command = shlex.join([*program, *(text for text in hydra.overrides.task if not text.startswith("resume="))])
    folder = Path(hydra.runtime.output_dir)
    saved = [folder / str(hydra.output_subdir) / f"{name}.yaml" for name in ("config", "overrides", "hydra")]
    mask_settings(saved, contacts=not config.report.transcripts)
    return describe(config, hydra.runtime.choices, command), folder


def is_rerun() -> bool:
    """Whether the job's config is a saved one."""
    return bool(current_job().job.config_name == RERUN)


def run_job(config: DictConfig, program: list[str], answered: Callable[[Result], None] | None = None) -> Result:
    """Compare the config's versions, inside Hydra's job. `answered` gets the answer on two of them before the rest."""
    run, folder = begin(config, program)
    comparison = build_comparison(config, run.choices["selector"])
    sides, settings = load_sides(config, comparison)
    sides = sides.noting(note("own_option", said) for said in own_options(current_job()))
    is_auto = config.dataset.get("_target_") == "dialexp.readers.Auto" and not is_rerun()
    if isinstance(sides, Contrast) and is_auto and settings.answer == config.dataset.get("answer"):
        run.command = masked(shlex.join([*program, *spelled_out(sides, list(current_job().overrides.task))]))
    return compare_sides(sides, comparison, settings, run, folder, answered)


def spelled_out(contrast: Contrast, overrides: list[str]) -> list[str]:
    """The overrides of dataset=auto with all that it took, so that later logs are read in the same way."""
    taken = {key: value for key, value in contrast.read_as.items() if key in ("system", "outcome", "task", "group")}
    taken |= {} if contrast.by_task else {"task": None}
    taken |= {"group": None} if taken.get("group") in contrast.properties else {}  # named, it would be no feature
    given = {override.partition("=")[0] for override in overrides}
    roles = [
        setting(f"dataset.{key}", value)
        for key, value in taken.items()
        if (value or key == "system") and f"dataset.{key}" not in given
    ]
    others = [override for override in overrides if override != "dataset=auto"]
    return [f"dataset={contrast.read_as['format']}", *others, *roles]
