"""Says what is going on while it is slow, and how far it has come. Silent unless the command line turns it on."""

import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TypeVar

from rich.console import Console
from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

from dialexp.errors import printable

Item = TypeVar("Item")
SLOW_SECONDS, SECONDS_BETWEEN_LINES = 1.5, 10


@dataclass
class _Step:
    label: str
    reached: str = ""

    def __str__(self) -> str:
        return f"{self.label}: {self.reached}" if self.reached else self.label


_style: ContextVar[str | None] = ContextVar("progress", default=None)
_current: ContextVar[_Step | None] = ContextVar("step", default=None)


@contextmanager
def shown(*, animated: bool = True) -> Iterator[None]:
    """Within it, the steps of long work are printed."""
    token = _style.set("spinner" if animated and sys.stderr.isatty() else "lines")
    try:
        yield
    finally:
        _style.reset(token)


@contextmanager
def step(label: str) -> Iterator[None]:
    """A spinner in a terminal; elsewhere a line once the step has proved slow, and more as it gets on."""
    state, style = _Step(label), _style.get()
    token = _current.set(state)
    try:
        with _spinner(state) if style == "spinner" else _lines(state) if style else nullcontext():
            yield
    finally:
        _current.reset(token)


def reached(done: float, total: float, unit: str) -> None:
    """Shows beside the current step, as in `3 of 5 folds`."""
    if state := _current.get():
        state.reached = f"{done:,.0f} of {total:,.0f} {unit}"


def counting(items: Iterable[Item], total: int, unit: str) -> Iterator[Item]:
    """The same items, while the current step shows how many are done."""
    reached(0, total, unit)
    for number, item in enumerate(items, 1):
        yield item
        reached(number, total, unit)


@contextmanager
def _spinner(state: _Step) -> Iterator[None]:
    columns = SpinnerColumn(), TextColumn("{task.fields[state]}", markup=False), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True) as spinner:
        spinner.add_task("", total=None, state=state)
        yield


@contextmanager
def _lines(state: _Step) -> Iterator[None]:
    ended = threading.Event()

    def tell() -> None:
        pause, last = SLOW_SECONDS, ""
        while not ended.wait(pause):
            if (line := str(state)) != last:
                print(f"{line}...", file=sys.stderr, flush=True)
            pause, last = SECONDS_BETWEEN_LINES, line

    threading.Thread(target=tell, daemon=True).start()
    try:
        yield
    finally:
        ended.set()


def tell(message: str) -> None:
    """For what cannot wait until the result is shown."""
    if _style.get():
        print(printable(message), file=sys.stderr, flush=True)


def warn(message: str) -> None:
    """The same, as a warning."""
    tell(f"Warning: {message}")
