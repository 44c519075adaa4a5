"""Hands a sweep's jobs to Hydra's launcher, and sees them through when a process is killed."""

import shutil
import traceback
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from dialexp import credentials, progress
from dialexp.errors import explained
from dialexp.runner.command import Command, quote
from dialexp.sweep.records import Record, read_records

if TYPE_CHECKING:
    from dialexp.runner.sweep_job import SweepJob

KILLED = "It ended without a word, as when killed for lack of memory or time. Give it more, and set resume=true."


@dataclass
class Launch:
    command: Command
    job: "SweepJob"
    planned: list[list[str]]
    interrupted: bool = False  # by the user
    abandoned: list[Record] = field(default_factory=list)  # attempts that were made again

    def run(self) -> list[Record]:
        """Every job's record."""
        error = None
        try:
            with progress.shown(animated=False):
                self._run_all()
        except KeyboardInterrupt:
            self.interrupted = True
        except Exception as stopped:
            error = credentials.public(explained(stopped))
        finally:
            with suppress(OSError):
                shutil.rmtree(self.job.folder / ".cache")
        records = self._records()
        for record in records:
            if record.status == "running":
                record.status, record.error = ("interrupted", None) if self.interrupted else ("failed", KILLED)
            elif record.status == "not run":
                record.error = error
        return records

    def _run_all(self) -> None:
        """When a worker dies, joblib ends all the others. Run alone, the jobs that were under way show whose it was."""
        waiting = self._records()
        while waiting:
            try:
                self._attempt(waiting)
                return
            except BrokenExecutor:
                numbers = {record.number for record in waiting}
                ended = [record for record in self._records() if record.number in numbers and record.under_way]
                if not ended:
                    raise
            for record in ended:
                self.abandoned.append(record)
                with suppress(BrokenExecutor):
                    self._attempt([record])
            waiting = [record for record in self._records() if record.status == "not run"]

    def _attempt(self, records: list[Record]) -> None:
        job = replace(self.job, only=frozenset(record.number for record in records))
        overrides = [*self.command.anchored, f"hydra.sweep.dir={quote(str(job.folder))}"]
        try:
            self.command.hydra.multirun(self.command.config_name, job, overrides, with_log_configuration=False)
        except (Exception, KeyboardInterrupt) as stopped:
            _see_through(_submitted(stopped), wait=not isinstance(stopped, KeyboardInterrupt))
            raise

    def _records(self) -> list[Record]:
        sweep = self.job.sweep
        reported = {record.number: record for record in read_records(self.job.folder) if record.sweep == sweep}
        return [reported.get(number, Record(number, own, sweep)) for number, own in enumerate(self.planned)]


def _submitted(stopped: BaseException) -> list[Any]:
    """A cluster's jobs. The launcher gives up at the first that is killed, and only its frame knows the others."""
    frames = (frame for frame, _ in traceback.walk_tb(stopped.__traceback__))
    own = (frame.f_locals for frame in frames if "submitit_launcher" in frame.f_globals.get("__name__", ""))
    return next((names["jobs"] for names in own if "jobs" in names), [])


def _see_through(jobs: list[Any], *, wait: bool) -> None:
    """Whatever is not waited for is cancelled, also on Ctrl-C during the wait."""
    try:
        if wait:
            for job in jobs:
                job.wait()
    finally:
        for job in jobs:
            if not job.done():
                job.cancel(check=False)
