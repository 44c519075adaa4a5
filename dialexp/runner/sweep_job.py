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

from omegaconf import DictConfig

from dialexp.comparison import Comparison
from dialexp.errors import DialexpError, explained, printable, without_credentials
from dialexp.io.folder import RunFolder
from dialexp.masking.contacts import without_contacts
from dialexp.model.contrast import Contrast
from dialexp.model.corpus import Corpus
from dialexp.report.files import write_files
from dialexp.result import Result
from dialexp.results.comparison import ComparisonResult
from dialexp.results.records import Run
from dialexp.results.sharing import Redaction
from dialexp.runner.checks import check, plain
from dialexp.runner.folders import note_failure
from dialexp.runner.hydra_internals import current_job
from dialexp.runner.job import begin, finished, load_sides
from dialexp.runner.parts import build_comparison
from dialexp.selection.held_out import HeldOut
from dialexp.settings import DatasetSettings
from dialexp.sweep.job_records import HELD_OUT, JobRecord
from dialexp.tracking.entries import PARENT, Entry, job_name, params_of
from dialexp.tracking.results import entry_of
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

    @property
    def cache(self) -> Path:
        """The folder in which its jobs share what they read."""
        return self.folder / f".cache-{self.sweep}"

    def __call__(self, config: DictConfig) -> None:
        hydra = current_job()
        if int(hydra.job.num) not in self.only:
            return
        record = JobRecord(int(hydra.job.num), list(hydra.overrides.task), self.sweep, "running")
        record.folder = os.path.relpath(hydra.runtime.output_dir, self.folder)
        varied = record.varied(self.swept)
        tracker = Tracker(config.tracking.uri, config.tracking.experiment)
        entry = Entry(job_name(record.overrides, self.swept), status="FAILED")
        home = RunFolder(Path(hydra.runtime.output_dir))
        try:
            if self.parent:
                with _noting_failure(record):
                    record.run = tracker.start(Entry(entry.name, tags={PARENT: self.parent}))
            record.save(self.folder)
            run, folder = begin(config, self.program)
            check(config)
            entry.params = params_of(Redaction()(run))
            result, kept = self._result(config, run, folder, record)
            home.clear()  # not sooner, since the result may be this folder's earlier one
            write_files(result, {HELD_OUT: kept[0].as_npz()} if kept else {})
            entry, record.status = entry_of(result), "finished"
            entry.name = job_name(record.overrides, self.swept, result.expect(ComparisonResult))
        except KeyboardInterrupt:
            record.status, entry.status = "interrupted", "KILLED"
            raise
        except (Exception, SystemExit) as error:
            record.status, record.error = "failed", explained(error)
            entry.tags["error"] = record.error
            trace = without_credentials(traceback.format_exc())
            with suppress(OSError, DialexpError):
                home.clear()
                home.write({"error.txt": trace if config.report.transcripts else without_contacts(trace)})
            note_failure(home, error, quoting=config.report.transcripts)
        finally:
            record.save(self.folder)
            if record.run:
                with _noting_failure(record):
                    tracker.finish(record.run, entry)
                    record.run = None
                record.save(self.folder)
            state = "reused" if record.reused else record.status
            line = f"[{record.number + 1}/{self.jobs}] {' '.join(varied)}: {state}"
            print(printable(without_credentials(line)), file=sys.stderr, flush=True)

    def _sides(self, config: DictConfig, comparison: Comparison) -> tuple[Corpus, DatasetSettings]:
        """The cache holds transcripts, and an error may quote them; a sweep keeps both in files."""
        if config.report.transcripts:
            return load_sides(config, comparison, self.cache)
        try:
            return load_sides(config, comparison)
        except DialexpError:
            raise DialexpError(PRIVATE_ERROR) from None

    def _result(self, config: DictConfig, run: Run, folder: Path, record: JobRecord) -> tuple[Result, list[HeldOut]]:
        """The result, and the selector's held-out scores if it was cross-validated."""
        comparison = build_comparison(config, run.choices["selector"])
        contrast, _ = self._sides(config, comparison)
        if not isinstance(contrast, Contrast):
            raise DialexpError("A sweep's job compares two versions. Set dataset.baseline and dataset.alternate.")
        settings = {key: value for key, value in plain(config).items() if key not in ("tracking", "resume")}
        essence = [settings, run.choices["selector"], run.version, contrast.fingerprint(), repr(contrast.notices)]
        record.key = run.key = hashlib.sha256(json.dumps(essence, sort_keys=True).encode()).hexdigest()[:32]
        if record.key in self.finished:
            with suppress(DialexpError, OSError):
                earlier = Result.load(self.finished[record.key])
                found = earlier.expect(ComparisonResult)
                if found.run.key == record.key:
                    kept = [HeldOut.load(self.finished[record.key] / HELD_OUT)] if found.selection else []
                    record.reused, found.run = True, run if config.report.transcripts else Redaction()(run)
                    return Result.with_parts(found, folder, earlier.dialogues, earlier.sample), kept
        kept = []
        return finished(comparison.run(contrast, kept.append), run, folder), kept


@contextmanager
def _noting_failure(record: JobRecord) -> Iterator[None]:
    """Trouble with MLflow does not cost a job its result."""
    try:
        yield
    except DialexpError as error:
        record.unlogged = str(error)
