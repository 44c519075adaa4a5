"""Each job's record. Jobs may run on other machines, so they report through files."""

import json
from collections import defaultdict
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from dialexp.io.paths import write_whole

HELD_OUT = ".held_out.npz"


@dataclass
class JobRecord:
    number: int
    overrides: list[str]
    sweep: str  # tells this sweep's records from an earlier one's in the same folder
    status: str = "not run"  # or running, finished, failed, interrupted
    folder: str | None = None  # relative to the sweep's
    key: str | None = None  # of the data, settings and code
    reused: bool = False
    error: str | None = None
    run: str | None = None  # in MLflow, until that run is closed
    objective: float | None = None
    unlogged: str | None = None  # why it is not in MLflow

    @property
    def under_way(self) -> bool:
        """Computing, or still logging its result."""
        return self.status == "running" or bool(self.run and not self.unlogged)

    def varied(self, swept: dict[str, str]) -> list[str]:
        """The overrides that tell this job from the others."""
        return [override for override in self.overrides if override.partition("=")[0].lstrip("+") in swept]

    def save(self, sweep: Path) -> None:
        """On a full disk the job just reads as unfinished."""
        with suppress(OSError):
            (sweep / ".jobs").mkdir(exist_ok=True)
            write_whole(sweep / ".jobs" / f"{self.number}.json", json.dumps(asdict(self)))


def read_records(sweep: Path, number: int | None = None) -> list[JobRecord]:
    """The readable records of the jobs in a sweep's folder, or of one of them."""
    records = []
    for file in sweep.glob(f".jobs/{'*' if number is None else number}.json"):
        with suppress(OSError, ValueError, TypeError):
            records.append(JobRecord(**json.loads(file.read_bytes())))
    return records


def finished_near(sweep: Path) -> dict[str, Path]:
    """The folders of the finished jobs of this sweep's folder and those beside it, by key."""
    folders = sorted(jobs.parent for jobs in sweep.parent.glob("*/.jobs"))
    return {
        record.key: folder / record.folder
        for folder in folders
        for record in read_records(folder)
        if record.status == "finished" and record.key and record.folder
    }


def swept_keys(jobs: list[list[str]]) -> dict[str, str]:
    """The keys that vary between jobs, each with its values."""
    values: dict[str, dict[str, None]] = defaultdict(dict)
    for overrides in jobs:
        for key, value in as_pairs(overrides).items():
            values[key][value] = None
    return {key: ",".join(taken) for key, taken in values.items() if len(taken) > 1}


def as_pairs(overrides: list[str]) -> dict[str, str]:
    """Each override's value by its key."""
    return {key.lstrip("+"): value for key, _, value in (override.partition("=") for override in overrides)}
