"""Lets the jobs of a sweep parse the same logs once."""

import hashlib
import pickle
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from filelock import FileLock

from dialexp.io.paths import expand, files_in, write_whole
from dialexp.readers.auto import format_of
from dialexp.readers.logs import Logs
from dialexp.readers.reading import read
from dialexp.settings import FileSettings
from dialexp.version import code_version

# Settings that act only after reading, so that jobs which differ in them can share one reading.
LATER = (
    "baseline",
    "alternate",
    "where",
    "sample",
    "seed",
    "exclude",
    "lower_is_better",
    "segments",
    "missing",
    "writes",
)


def read_once(settings: FileSettings, folder: Path) -> Logs:
    """What `read` gives. The first job reads while the others wait. Pickles run code, so `folder` must be private."""
    file = folder / (key := _key(settings))
    with FileLock(file.with_suffix(".lock")):
        if not file.exists():
            logs = read(settings)
            # A log that grew meanwhile is not the one that the key stands for; a full disk only costs time.
            if _key(settings) == key:
                with suppress(OSError):
                    write_whole(file, pickle.dumps(logs))
            return logs
    kept: Logs = pickle.loads(file.read_bytes())
    return kept


def _key(settings: FileSettings) -> str:
    """A digest of all that `read` depends on: the code, the settings, and the files' names and content."""
    format = format_of(settings).name
    later = (*LATER, "split_at") if format == "dstc" else LATER
    given = {name: value for name, value in asdict(settings).items() if name not in later}
    digest = hashlib.sha256(repr((code_version(), settings.FORMAT, given)).encode())
    # A store of traces may be the one that the sweep logs to, so its jobs share the first one's view of it.
    paths = [] if format == "mlflow_traces" else expand(settings.path, "dataset.path")
    for file in (file for path in paths + expand(settings.join, "dataset.join") for file in files_in(path)):
        with file.open("rb") as stream:
            digest.update(str(file).encode(errors="replace") + hashlib.file_digest(stream, "sha256").digest())
    return digest.hexdigest()
