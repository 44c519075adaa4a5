"""Hands a sweep's jobs to Hydra's launcher, and sees them through when a process is killed."""

import shutil
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from dialexp import progress
from dialexp.errors import explained
from dialexp.runner.cluster import Cluster
from dialexp.runner.command import Command
from dialexp.runner.hydra_internals import quote
from dialexp.sweep.job_records import JobRecord, read_records

if TYPE_CHECKING:
    from dialexp.runner.sweep_job import SweepJob

KILLED = "It ended without a word, as when killed for lack of memory or time. Give it more, and set resume=true."


@dataclass
class Launch:
    command: Command
    job: "SweepJob"
    cluster: Cluster | None = None
    error: str | None = None  # that stopped the launcher or the sweeper
    interrupted: bool = False  # by the user

    def run(self) -> list[JobRecord]:
        """Every job's record."""
        try:
            with progress.shown(animated=False):
                self._run_all()
        except KeyboardInterrupt:
            self.interrupted = True
        except Exception as stopped:
            self.error = explained(stopped)
        finally:
            with suppress(OSError):
                shutil.rmtree(self.job.cache)
        records = self._records()
        for record in records:
            if record.status == "running":
                record.status, record.error = ("interrupted", None) if self.interrupted else ("failed", KILLED)
            elif record.status == "not run":
                record.error = self.error
        return records

    def _run_all(self) -> None:
        """When a worker dies, joblib ends all the others. Run alone, the jobs that were under way show whose it was."""
        if not (waiting := self._records()):
            self._attempt([])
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
                with suppress(BrokenExecutor):
                    self._attempt([record])
            waiting = [record for record in self._records() if record.status == "not run"]

    def _attempt(self, records: list[JobRecord]) -> None:
        job = replace(self.job, only=frozenset(record.number for record in records))
        # Optuna would take a swept group's anchor for its only value.
        given = self.command.anchored if job.planned else self.command.overrides
        overrides = [*given, f"hydra.sweep.dir={quote(str(job.folder))}"]
        earlier = self.cluster.job_ids() if self.cluster else set()
        try:
            self.command.hydra.multirun(self.command.config_name, job, overrides, with_log_configuration=False)
        except (Exception, KeyboardInterrupt) as stopped:
            if self.cluster:
                self.cluster.see_through(
                    self.cluster.job_ids() - earlier, wait=not isinstance(stopped, KeyboardInterrupt)
                )
            raise

    def _records(self) -> list[JobRecord]:
        sweep = self.job.sweep
        reported = {record.number: record for record in read_records(self.job.folder) if record.sweep == sweep}
        planned = {number: JobRecord(number, overrides, sweep) for number, overrides in enumerate(self.job.planned)}
        return [record for _, record in sorted((planned | reported).items())]
