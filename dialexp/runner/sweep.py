"""Many jobs, with one parent run and one summary whatever happens to them."""

import shlex
import uuid
from pathlib import Path
from typing import TYPE_CHECKING

from hydra.errors import HydraException
from omegaconf import DictConfig

from dialexp import credentials, progress
from dialexp.errors import DialexpError
from dialexp.io.folder import RunFolder
from dialexp.masking.secrets import Masker
from dialexp.runner.checks import check_composed
from dialexp.runner.cluster import Cluster
from dialexp.runner.command import Command
from dialexp.runner.folders import mask_settings, one_run, remove_jobs
from dialexp.runner.hydra_internals import jobs_of_sweep, parse_overrides
from dialexp.runner.launch import Launch
from dialexp.sweep.job_records import JobRecord, as_pairs, finished_near, swept_keys
from dialexp.tracking.entries import Entry, job_name
from dialexp.tracking.tracker import Tracker
from dialexp.version import code_version

if TYPE_CHECKING:
    from dialexp.results.sweep import SweepResult


def run_sweep(command: Command, config: DictConfig) -> int:
    """Run all jobs, write their summary, and give the exit status."""
    folder, unlogged = Path(config.hydra.sweep.dir).resolve(), None
    with credentials.remembered(command.secrets):
        with one_run(folder, command, config):
            planned, swept = _plan(command, config)
            with progress.step("Loading libraries"):
                from dialexp.report.terminal import say
                from dialexp.runner.sweep_job import SweepJob
                from dialexp.tracking.results import sweep_entry

            earlier = finished_near(folder) if config.get("resume") else {}
            job = SweepJob(command.program, uuid.uuid4().hex, folder, planned, swept, None, earlier)
            job.cache.mkdir(mode=0o700, parents=True)
            tracker = Tracker(config.tracking.uri, config.tracking.experiment)
            try:
                with progress.step("Opening MLflow (a new store takes about 10 s)"):
                    job.parent = tracker.start(Entry("sweep")) if config.tracking.enabled else None
            except DialexpError as error:
                unlogged = error
                progress.warn(f"{error} The sweep goes on, and its results will be on disk.")

            launch = Launch(command, job, _cluster(config, folder))
            if not (records := launch.run()):
                if job.parent:
                    tracker.finish(job.parent, Entry("sweep", status="FAILED"))
                raise DialexpError(f"The sweeper began no job: {launch.error or 'it was interrupted'}")
            remove_jobs(folder, but=[job.sweep])
            saved = [folder / "multirun.yaml", *folder.glob(".jobs/*.json")]
            mask_settings(saved, contacts=not config.report.transcripts)
            summary = _summarise(records, folder, command, config)
        say("Report", folder / "report.html")
        entry = sweep_entry(summary, folder)
        unlogged = unlogged or next((DialexpError(record.unlogged) for record in records if record.unlogged), None)
        try:
            if job.parent:
                _close(tracker, records, job.swept)
                entry.status = "KILLED" if launch.interrupted else "FAILED" if unlogged else entry.status
                tracker.finish(job.parent, entry)
                say("MLflow", tracker.directions(entry))
        except DialexpError as error:
            unlogged = error
    if unlogged:
        raise Tracker.later(unlogged, folder)
    return 1 if entry.status != "FINISHED" else 3 if summary.tripped else 0


def _summarise(records: list[JobRecord], folder: Path, command: Command, config: DictConfig) -> "SweepResult":
    """Shows the summary, writes its files and returns it."""
    from dialexp.report import sweep as report
    from dialexp.report import sweep_answers
    from dialexp.report.files import files_of
    from dialexp.results.sharing import Redaction, rewritten
    from dialexp.results.stored import StoredResult
    from dialexp.sweep.summary import summarise

    about = {
        "command": shlex.join(
            [*command.program, *(command.overrides[1:] if command.labels else ["-m", *command.overrides])]
        ),
        "objective": config.get("objective"),
        "direction": _direction(config),
        "version": code_version(),
        "alpha": config.alpha,
        "tracking": dict(config.tracking),
    }
    # The jobs' results are masked already, but not their settings.
    mask = Masker().text if config.report.transcripts else Redaction().text
    summary = rewritten(summarise(records, folder, **about), mask)
    results = sweep_answers.first_results(summary, folder)
    summary = sweep_answers.with_answers(summary, results)
    report.show(summary)
    RunFolder(folder).write(files_of(StoredResult(summary, folder), results))
    return summary


def _cluster(config: DictConfig, folder: Path) -> Cluster | None:
    launcher = str(config.hydra.runtime.choices["hydra/launcher"])
    if not launcher.startswith("submitit"):
        return None
    config = config.copy()
    config.hydra.sweep.dir = str(folder)  # as the jobs will see it, and not with the time of this moment
    return Cluster(launcher, config.hydra.launcher.submitit_folder)


def _close(tracker: Tracker, records: list[JobRecord], swept: dict[str, str]) -> None:
    """The runs that their jobs left open."""
    for record in records:
        if record.run:
            tags = {"error": record.error} if record.error else {}
            tracker.finish(record.run, Entry(job_name(record.overrides, swept), tags=tags, status="FAILED"))


def _direction(config: DictConfig) -> str | None:
    """minimize or maximize, if the sweeper has one."""
    direction = config.hydra.sweeper.get("direction")
    return direction and str(getattr(direction, "name", direction))


def _plan(command: Command, config: DictConfig) -> tuple[list[list[str]], dict[str, str]]:
    """Each job's overrides, unless the sweeper chooses them as it goes; and the keys that vary, with their values.

    A mistake that would fail every job is refused before any starts.
    """
    if config.get("step", "score") != "score" or config.get("anonymous"):
        raise DialexpError("Only step=score without anonymous can be swept. Run this campaign on its own, without -m.")
    params = [f"{key}={value}" for key, value in (config.hydra.sweeper.get("params") or {}).items()]
    try:
        overrides = parse_overrides([*params, *config.hydra.overrides.task], command.hydra.config_loader)
        planned = jobs_of_sweep(overrides) if config.hydra.runtime.choices["hydra/sweeper"] == "basic" else None
    except HydraException as error:
        raise DialexpError(f"The sweep is not valid: {' '.join(str(error).split())}") from None
    searched = as_pairs([str(override.input_line) for override in overrides if override.is_sweep_override()])
    swept = searched if planned is None else swept_keys(command.labels or planned)
    for key in swept:
        if key.split(".")[0] in ("tracking", "resume", "experiment", "objective", "step", "anonymous"):
            raise DialexpError(f"{key} must be the same for all jobs of a sweep. Give it one value.")
    on_cluster = config.hydra.runtime.choices["hydra/launcher"] == "submitit_slurm"
    if on_cluster and config.tracking.enabled and Tracker(config.tracking.uri, "").store.database:
        raise DialexpError(
            "A cluster's jobs cannot share mlruns/ safely. Set tracking.uri to a server, or tracking=none."
        )
    if planned is None:
        _check_objective(command, config)
        return [], swept
    mistakes = []
    for job_config in [command.load(job) for job in planned]:
        try:
            check_composed(job_config)
            return command.labels or planned, swept
        except DialexpError as error:
            mistakes.append(error)
    raise mistakes[0] if mistakes else DialexpError("The sweep has no jobs. Check its ranges and globs.")


def _check_objective(command: Command, config: DictConfig) -> None:
    if not config.get("objective"):
        raise DialexpError(
            "This sweeper needs a number to optimise. Name one in results.json, as in "
            "objective=selection.accuracy.success hydra.sweeper.direction=maximize."
        )
    is_default = _direction(config) == "minimize" and "hydra.sweeper.direction" not in as_pairs(command.overrides)
    if is_default and config.objective.startswith("selection."):
        raise DialexpError(
            f"The sweeper would look for the lowest {config.objective}. Add hydra.sweeper.direction=maximize; "
            "or, if that is meant, hydra.sweeper.direction=minimize."
        )
