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
from dialexp.report.files import write_files
from dialexp.result import Result
from dialexp.results.comparison import ComparisonResult
from dialexp.results.records import Run
from dialexp.results.sharing import Redaction
from dialexp.runner.checks import check, plain
from dialexp.runner.folders import note_failure
from dialexp.runner.hydra_internals import current_job
from dialexp.runner.job import begin, compare_sides, finished, is_rerun, load_sides
from dialexp.runner.kinds import job_for, kind_of
from dialexp.runner.parts import build_comparison
from dialexp.selection.held_out import HeldOut
from dialexp.sweep.job_records import HELD_OUT, JobRecord, read_records
from dialexp.sweep.objective import number_at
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
    planned: list[list[str]]  # each job's overrides; none if the sweeper chooses them as it goes
    swept: dict[str, str]  # the keys that vary, each with its values
    parent: str | None  # the sweep's MLflow run
    finished: dict[str, Path]  # earlier jobs that may be reused, by key
    only: frozenset[int] = frozenset()  # the planned jobs to run; Hydra always launches all

    @property
    def cache(self) -> Path:
        """The folder in which its jobs share what they read."""
        return self.folder / f".cache-{self.sweep}"

    def __call__(self, config: DictConfig) -> float | None:
        """Run the job, and give its objective."""
        hydra = current_job()
        number = int(hydra.job.num)
        if self.planned and number not in self.only:
            return None
        overrides = self.planned[number] if is_rerun() and self.planned else list(hydra.overrides.task)
        record = JobRecord(number, overrides, self.sweep, "running")
        record.folder = os.path.relpath(hydra.runtime.output_dir, self.folder)
        varied = record.varied(self.swept)
        tracker = Tracker(config.tracking.uri, config.tracking.experiment)
        entry = Entry(job_name(record.overrides, self.swept), status="FAILED")
        home = RunFolder(Path(hydra.runtime.output_dir))
        try:
            if self.parent:
                with _noting_failure(record):
                    if (cut_short := self._open_run(number)) is not None:
                        tracker.finish(cut_short, Entry(entry.name, status="KILLED"))
                    record.run = tracker.start(Entry(entry.name, tags={PARENT: self.parent}))
            record.save(self.folder)
            run, _ = begin(config, self.program)
            check(config)
            entry.params = params_of(Redaction()(run))
            result = self._written(config, run, home, record)
            if objective := config.get("objective"):
                record.objective = number_at(result, objective)
            entry, record.status = entry_of(result), "finished"
            entry.name = job_name(record.overrides, self.swept, result)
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
            line = f"[{number + 1}{f'/{len(self.planned)}' * bool(self.planned)}] {' '.join(varied)}: {state}"
            print(printable(without_credentials(line)), file=sys.stderr, flush=True)
        return record.objective

    def _open_run(self, number: int) -> str | None:
        """That of this job's earlier attempt, as when its node died and the cluster started it again."""
        earlier = (own for own in read_records(self.folder, number) if own.sweep == self.sweep)
        return next((own.run for own in earlier), None)

    def _written(self, config: DictConfig, run: Run, home: RunFolder, record: JobRecord) -> Result:
        """The job's result, with its files in place."""
        kept: list[HeldOut] = []
        if kind_of(config) == "comparison":
            comparison = build_comparison(config, run.choices["selector"])
            with _withholding_errors(config):
                sides, settings = load_sides(config, comparison, self.cache if config.report.transcripts else None)
            if isinstance(sides, Contrast):
                result, kept = self._compared(config, comparison, sides, run, home.path, record)
            home.clear()  # not sooner, since the result may be this folder's earlier one
            if not isinstance(sides, Contrast):
                result = compare_sides(sides, comparison, settings, run, home.path)
        else:
            home.clear()
            with _withholding_errors(config):
                result = job_for(config)(config, self.program)
        write_files(result, {HELD_OUT: kept[0].as_npz()} if kept else {})
        return result

    def _compared(
        self, config: DictConfig, comparison: Comparison, contrast: Contrast, run: Run, folder: Path, record: JobRecord
    ) -> tuple[Result, list[HeldOut]]:
        """The result, and the selector's held-out scores if it was cross-validated."""
        settings = {
            key: value for key, value in plain(config).items() if key not in ("tracking", "resume", "objective")
        }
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
def _withholding_errors(config: DictConfig) -> Iterator[None]:
    """An error may quote the logs, and a sweep keeps it in files."""
    try:
        yield
    except DialexpError:
        if config.report.transcripts:
            raise
        raise DialexpError(PRIVATE_ERROR) from None


@contextmanager
def _noting_failure(record: JobRecord) -> Iterator[None]:
    """Trouble with MLflow does not cost a job its result."""
    try:
        yield
    except DialexpError as error:
        record.unlogged = str(error)
