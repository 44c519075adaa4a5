"""A single run, from a composed config to MLflow."""

from typing import TYPE_CHECKING

from omegaconf import DictConfig

from dialexp import credentials
from dialexp.progress import step
from dialexp.runner.checks import check_composed
from dialexp.runner.command import Command
from dialexp.tracking.tracker import Tracker

if TYPE_CHECKING:
    from dialexp.result import Result


def run_single(command: Command, config: DictConfig, *, aloud: bool = False) -> "Result":
    """With `aloud`, the result is printed as soon as it is on disk, so it is seen even if tracking fails."""
    check_composed(config)
    with step("Starting"):
        from dialexp.report import terminal
        from dialexp.runner.job import run_job

    with credentials.remembered(command.secrets):
        result: Result = command.run(lambda own: run_job(own, command))
        if aloud:
            terminal.show(result)
        if config.tracking.enabled:
            tracker = Tracker(config.tracking.uri, config.tracking.experiment)
            with step("Logging to MLflow (a new store takes about 10 s)"):
                tracker.log(result)
            if aloud:
                terminal.say("MLflow", tracker.directions(result.name))
    return result
