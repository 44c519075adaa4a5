"""Lets the jobs of a sweep parse the same logs once."""

import pickle
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from dialexp.dataset.file_dataset import FileDataset
from dialexp.dataset.logs import Logs
from dialexp.io.paths import write_whole


def read_once(dataset: FileDataset, folder: Path) -> Logs:
    """The first job reads while the others wait. `folder` must be the sweep's own, since pickles run code."""
    file = folder / (key := dataset.reading_key())
    with FileLock(file.with_suffix(".lock")):
        if not file.exists():
            logs = dataset.read()
            # A log that grew meanwhile is not the one that the key stands for; a full disk only costs time.
            if dataset.reading_key() == key:
                with suppress(OSError):
                    write_whole(file, pickle.dumps(logs))
            return logs
    kept: Logs = pickle.loads(file.read_bytes())
    return kept
