"""A single run, from a composed config to MLflow."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from omegaconf import DictConfig

from dialexp import credentials
from dialexp.errors import DialexpError
from dialexp.progress import step, warn
from dialexp.runner.checks import check_composed
from dialexp.runner.command import Command
from dialexp.runner.folders import one_run
from dialexp.runner.hydra_internals import as_if_running
from dialexp.runner.kinds import job_for, kind_of
from dialexp.tracking.entries import Entry
from dialexp.tracking.helper import helper
from dialexp.tracking.tracker import Tracker

if TYPE_CHECKING:
    from dialexp.result import Result


def run_single(command: Command, config: DictConfig, *, aloud: bool = False) -> "Result":
    """The result is shown, then written, then logged: a failure in one step loses nothing of the steps before."""
    started = time.time()
    with as_if_running(config):
        folder = Path(config.hydra.run.dir).resolve()
    with credentials.remembered(command.secrets), ExitStack() as logging:
        with one_run(folder, command, config):
            command.check_single()
            check_composed(config)
            # Releasing and validating give nothing to compare.
            is_logged = config.tracking.enabled and config.get("step", "score") == "score"
            log = logging.enter_context(_logger(config.tracking, aloud)) if is_logged else None
            with step("Loading libraries"):
                from dialexp.report import terminal, views
                from dialexp.report.files import write_files
                from dialexp.tracking.results import entry_of

                job, screen = job_for(config), views.Screen()
            if aloud and kind_of(config) == "comparison":
                job = partial(job, answered=lambda early: screen.show_answer(early.record))
            result: Result = command.run(config, lambda composed: job(composed, command.program), folder)
            if aloud:
                screen.show(result.record)
            write_files(result)
        if aloud:
            terminal.say("Report", f"{result.folder}/report.html")
        if log:
            try:
                with step("Logging to MLflow (a new store takes about 10 s)"):
                    directions = log(replace(entry_of(result), started=started, ended=time.time()))
            except DialexpError as error:
                raise Tracker.later(error, result.folder) from error
            if aloud:
                terminal.say("MLflow", directions)
    return result


@contextmanager
def _logger(tracking: DictConfig, in_helper: bool) -> Iterator[Callable[[Entry], str]]:
    """A program that runs again and again imports MLflow once; the command line hides that time in a helper."""
    tracker = Tracker(tracking.uri, tracking.experiment)
    try:
        tracker.store.check_reachable()
    except DialexpError as error:
        warn(f"{error} The run goes on, and its results will be on disk.")
        in_helper = False
    if in_helper:
        with helper(tracker) as log:
            yield log
    else:
        yield tracker.log
