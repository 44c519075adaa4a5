"""The jobs that a submitit launcher started. The launcher itself gives up at the first one that is killed."""

import os
import re
import signal
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

SUBMITTED = "_submitted.pkl"  # submitit writes this file for each job, after the job's id


@dataclass(frozen=True)
class Cluster:
    launcher: str
    folder: str  # submitit's, in which %j stands for a job's id

    def job_ids(self) -> set[str]:
        """Of all jobs that were ever submitted with this folder."""
        fixed = Path(re.sub(r"[^/]*%[jtAa].*", "", self.folder)).expanduser()
        return {file.name.removesuffix(SUBMITTED) for file in fixed.rglob(f"*{SUBMITTED}")}

    def see_through(self, job_ids: set[str], *, wait: bool) -> None:
        """Whatever is not waited for is cancelled, also on Ctrl-C during the wait."""
        jobs = [self._job(job_id) for job_id in sorted(job_ids)]
        try:
            for job in jobs if wait else []:
                job.wait()
        finally:
            for job in jobs:
                if not job.done():
                    job.cancel(check=False)

    def _job(self, job_id: str) -> Any:
        if self.launcher == "submitit_local":
            return _LocalJob(int(job_id))
        from submitit import SlurmJob

        return SlurmJob(self.folder, job_id)


@dataclass(frozen=True)
class _LocalJob:
    """The local launcher's job is a child of this process, and its id is that child's."""

    process: int

    def wait(self) -> None:
        with suppress(ChildProcessError):
            os.waitpid(self.process, 0)

    def done(self) -> bool:
        with suppress(ChildProcessError):
            return os.waitpid(self.process, os.WNOHANG)[0] != 0
        return True

    def cancel(self, *, check: bool) -> None:
        os.kill(self.process, signal.SIGINT)
