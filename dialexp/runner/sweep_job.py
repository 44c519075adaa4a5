"""One job of a sweep. It never raises, since Hydra would then hide the other jobs' failures."""

import hashlib
import json
import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from omegaconf import DictConfig

from dialexp import credentials
from dialexp.errors import DialexpError, explained, printable
from dialexp.io.paths import write_whole
from dialexp.model.contrast import Contrast
from dialexp.report.files import write_files
from dialexp.result import Result
from dialexp.runner.checks import check
from dialexp.runner.hydra_internals import current_job
from dialexp.runner.job import begin, load_contrast
from dialexp.runner.parts import build_comparison
from dialexp.selection.held_out import HeldOut
from dialexp.sweep.job_records import HELD_OUT, Record
from dialexp.tracking.entries import PARENT, Entry, comparison_entry, job_name, params_of
from dialexp.tracking.tracker import Tracker

PRIVATE_ERROR = (
    "The logs could not be read. The reason may quote them, so it is not kept: run this job alone to see it."
)


@dataclass
class SweepJob:
    """Launchers pickle this, also to disk, so it holds no credentials."""

    program: list[str]
    sweep: str
    folder: Path
    jobs: int
    swept: dict[str, str]  # the keys that vary, each with its values
    parent: str | None  # the sweep's MLflow run
    finished: dict[str, Path]  # earlier jobs that may be reused, by key
    only: frozenset[int] = frozenset()  # the numbers of the jobs to run; Hydra always launches all

    def __call__(self, config: DictConfig) -> None:
        hydra = current_job()
        if int(hydra.job.num) not in self.only:
            return
        record = Record(int(hydra.job.num), list(hydra.overrides.task), self.sweep, "running")
        record.folder = os.path.relpath(hydra.runtime.output_dir, self.folder)
        varied = record.varied(self.swept)
        tracker = Tracker(config.tracking.uri, config.tracking.experiment)
        entry = Entry(job_name(record.overrides, self.swept), status="FAILED")
        try:
            if self.parent:
                with _noting_failure(record):
                    record.run = tracker.start(Entry(entry.name, tags={PARENT: self.parent}))
            record.save(self.folder)
            check(config)
            run, folder = begin(config, self.program)
            entry.params = params_of(run)
            result = self._result(config, run, folder, record)
            write_files(result)
            entry, record.status = comparison_entry(result), "finished"
            entry.name = job_name(record.overrides, self.swept, result)
        except KeyboardInterrupt:
            record.status, entry.status = "interrupted", "KILLED"
            raise
        except (Exception, SystemExit) as error:
            record.status, record.error = "failed", credentials.public(explained(error))
            entry.tags["error"] = record.error
            with suppress(OSError):
                write_whole(self.folder / record.folder / "error.txt", credentials.public(traceback.format_exc()))
        finally:
            record.save(self.folder)
            if record.run:
                with _noting_failure(record):
                    tracker.finish(record.run, entry)
                    record.run = None
                record.save(self.folder)
            state = "reused" if record.reused else record.status
            print(
                printable(f"[{record.number + 1}/{self.jobs}] {' '.join(varied)}: {state}"), file=sys.stderr, flush=True
            )

    def _contrast(self, config: DictConfig) -> Contrast:
        """The cache holds transcripts, and an error may quote them; a sweep keeps both in files."""
        if config.report.transcripts:
            return load_contrast(config, self.folder / ".cache")
        try:
            return load_contrast(config)
        except DialexpError:
            raise DialexpError(PRIVATE_ERROR) from None

    def _result(self, config: DictConfig, run: dict[str, Any], folder: Path, record: Record) -> Result:
        comparison = build_comparison(config, run["choices"]["selector"])
        contrast = self._contrast(config)
        settings = {key: value for key, value in run["config"].items() if key not in ("tracking", "resume")}
        essence = [settings, run["choices"]["selector"], run["version"], contrast.fingerprint(), repr(contrast.notices)]
        record.key = run["key"] = hashlib.sha256(json.dumps(essence, sort_keys=True).encode()).hexdigest()[:32]
        if record.key in self.finished:
            with suppress(DialexpError, OSError):
                earlier = Result.load(self.finished[record.key])
                if earlier["run"].get("key") == record.key:
                    HeldOut.load(self.finished[record.key] / HELD_OUT).save(folder / HELD_OUT)
                    record.reused = True
                    return earlier.again(run, folder)
        compared = comparison.run(contrast, lambda held_out: held_out.save(folder / HELD_OUT))
        return Result.of(compared, run, folder)


@contextmanager
def _noting_failure(record: Record) -> Iterator[None]:
    """Trouble with MLflow does not cost a job its result."""
    try:
        yield
    except DialexpError as error:
        record.unlogged = credentials.public(str(error))
