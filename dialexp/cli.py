"""The command line's start and end. It imports next to nothing, so that Ctrl-C is heeded from the first moment."""

import gc
import io
import os
import signal
import sys
import threading
import traceback
from collections.abc import Sequence

from dialexp import memory
from dialexp.errors import DialexpError, explained, is_out_of_memory, printable, without_credentials

_interrupted = threading.Event()


def main() -> None:
    """Run the command line, and exit with its status."""
    signal.signal(signal.SIGTERM, _interrupt)
    if signal.getsignal(signal.SIGINT) is not signal.SIG_IGN:
        signal.signal(signal.SIGINT, _interrupt)
    sys.unraisablehook, sys.excepthook = _interrupt_again, _print_traceback
    memory.stop_before_the_limit()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    # Nearly all of a small run's objects come from imports and live to its end: looking for garbage is wasted.
    gc.set_threshold(1_000_000)
    # Once it has freed so large a block, glibc reuses the memory of smaller arrays, and does not ask the system anew.
    bytes(30 * 2**20)
    # A thread that comes back from Arrow or the solver would else wait 5 ms each time for one that runs Python.
    sys.setswitchinterval(0.0002)
    # Idle, the threads of NumPy and SciPy would else spin for a while before they sleep.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
    status = execute(sys.argv[1:])
    gc.freeze()
    sys.exit(status)


def execute(arguments: Sequence[str]) -> int:
    """The exit status: 0 when done, 1 on failure, 3 if a gate tripped."""
    try:
        from dialexp import progress
        from dialexp.runner.dispatch import dispatch

        with progress.shown():
            return dispatch(arguments)
    except (Exception, KeyboardInterrupt) as error:
        # A library that is interrupted while it loads may raise any error in its place.
        if isinstance(error, KeyboardInterrupt) or _interrupted.is_set():
            said = "Interrupted."
        elif os.environ.get("HYDRA_FULL_ERROR") == "1":
            raise
        elif isinstance(error, DialexpError | OSError) or is_out_of_memory(error):
            said = f"Error: {printable(explained(error))}"
        else:
            raise
    print(said, file=sys.stderr)
    return 1


def _print_traceback(kind: object, error: BaseException, trace: object) -> None:
    print(without_credentials("".join(traceback.format_exception(error))), end="", file=sys.stderr)


def _interrupt(number: int, frame: object) -> None:
    _interrupted.set()
    raise KeyboardInterrupt


def _interrupt_again(lost: "sys.UnraisableHookArgs") -> None:
    """Within a destructor or a callback, Python would print the interruption and go on."""
    if lost.exc_type is KeyboardInterrupt:
        threading.Timer(0.05, signal.raise_signal, [signal.SIGTERM]).start()
    elif not _interrupted.is_set():
        sys.__unraisablehook__(lost)
