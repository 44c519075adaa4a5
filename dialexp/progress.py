"""Says what is going on while it is slow. Silent unless the command line turns it on."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from rich.console import Console
from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

from dialexp.errors import printable

SLOW_SECONDS = 1.5
_style: ContextVar[str | None] = ContextVar("progress", default=None)


@contextmanager
def shown(*, animated: bool = True) -> Iterator[None]:
    token = _style.set("spinner" if animated and sys.stderr.isatty() else "lines")
    try:
        yield
    finally:
        _style.reset(token)


@contextmanager
def step(label: str) -> Iterator[None]:
    """A spinner in a terminal; elsewhere one line, once the step has proved slow."""
    if _style.get() == "spinner":
        columns = SpinnerColumn(), TextColumn("{task.description}", markup=False), TimeElapsedColumn()
        with Progress(*columns, console=Console(stderr=True), transient=True) as spinner:
            spinner.add_task(label, total=None)
            yield
    elif _style.get() == "lines":
        timer = threading.Timer(SLOW_SECONDS, print, [f"{label}..."], {"file": sys.stderr, "flush": True})
        timer.start()
        try:
            yield
        finally:
            timer.cancel()
    else:
        yield


def warn(message: str) -> None:
    """For what cannot wait until the result is shown."""
    if _style.get():
        print(f"Warning: {printable(message)}", file=sys.stderr, flush=True)
