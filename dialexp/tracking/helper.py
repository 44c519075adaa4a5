"""Logging from a second process, which imports MLflow and opens the store while the run computes."""

import gc
import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any

from dialexp.errors import DialexpError, explained
from dialexp.tracking.entries import Entry
from dialexp.tracking.tracker import Tracker


@contextmanager
def helper(tracker: Tracker) -> Iterator[Callable[[Entry], str]]:
    """A function that does what `tracker.log` does."""
    command = [sys.executable, "-m", __name__, tracker.uri or "", tracker.experiment]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True) as process:

        def log(entry: Entry) -> str:
            lines = process.communicate(json.dumps(asdict(entry)))[0].splitlines()
            said = (
                json.loads(lines[-1]) if lines and process.returncode in (0, 2) else "Logging to MLflow was cut short."
            )
            if process.returncode:
                raise DialexpError(said)
            return str(said)

        try:
            yield log
        finally:
            process.kill()


def _entry(fields: dict[str, Any]) -> Any:
    return Entry(**fields) if isinstance(fields.get("children"), list) else fields


def _serve(uri: str, experiment: str) -> None:
    gc.disable()
    status, tracker = 0, Tracker(uri or None, experiment)
    try:
        _ = tracker.opened
        said = tracker.log(json.load(sys.stdin, object_hook=_entry))
    except (DialexpError, OSError) as error:
        status, said = 2, explained(error)
    print(f"\n{json.dumps(said)}", flush=True)
    os._exit(status)  # all is written, and unloading MLflow takes a second


if __name__ == "__main__":
    _serve(*sys.argv[1:])
