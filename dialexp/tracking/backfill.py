"""`dialexp log`: puts runs that are only on disk into MLflow."""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from dialexp import credentials
from dialexp.io.folder import SUMMARY, RunFolder
from dialexp.progress import step
from dialexp.report.files import files_of
from dialexp.report.terminal import say
from dialexp.results.stored import StoredResult
from dialexp.results.sweep import SweepResult
from dialexp.tracking.entries import Entry, job_name
from dialexp.tracking.results import entry_of, sweep_entry
from dialexp.tracking.tracker import Tracker
from dialexp.tracking.ui import parse_tracking


def log_later(arguments: Sequence[str]) -> int:
    """Carry out `dialexp log`, and give its exit status."""
    parser = argparse.ArgumentParser(
        "dialexp log", description="Log finished runs or sweeps to MLflow, by default where they were meant to go."
    )
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    options, given = parse_tracking(parser, arguments)
    with credentials.remembered([given.get("uri", "")]):
        for folder in options.folders:
            folder = folder.resolve() if folder.is_dir() else folder.resolve().parent
            entry, meant = _entry(folder)
            tracker = Tracker(
                credentials.public(given.get("uri", meant["uri"]) or "") or None,
                given.get("experiment", meant["experiment"]),
            )
            with step("Logging to MLflow"):
                said = f"{folder} is logged already" if tracker.holds(str(folder)) else tracker.log(entry)
            say("MLflow", said)
    return 0


def _entry(folder: Path) -> tuple[Entry, dict[str, Any]]:
    """The run that a folder holds, and its settings for tracking."""
    result = StoredResult.load(folder)
    if isinstance(result.record, SweepResult):
        return _sweep(result.record, folder), result.record.tracking
    if not all((folder / name).exists() for name in ["report.html", *(f"{name}.csv" for name in result.tables())]):
        files = files_of(result)  # the run was cut short while it wrote them
        RunFolder(folder).write(
            {name: files[name] for name in files if name == SUMMARY or not (folder / name).exists()}
        )
    entry = _timed(entry_of(result), folder / ".hydra" / "config.yaml", folder / "results.json")
    return entry, result.record.run.config["tracking"]


def _timed(entry: Entry, first: Path, last: Path) -> Entry:
    """A run lasted from the first file that it wrote to the last."""
    ended = last.stat().st_mtime
    return replace(entry, started=min(first.stat().st_mtime, ended) if first.exists() else ended, ended=ended)


def _sweep(summary: SweepResult, folder: Path) -> Entry:
    entry = _timed(sweep_entry(summary, folder), folder / "0" / ".hydra" / "config.yaml", folder / "summary.json")
    for job in summary.jobs:
        child, result = Entry("", tags={"error": job.error or job.status}, status="FAILED"), None
        if job.status == "finished" and job.folder:
            child, result = (
                _entry(folder / job.folder)[0],
                StoredResult.load(folder / job.folder),
            )
        entry.children.append(replace(child, name=job_name(job.overrides, summary.swept, result)))
    return entry
