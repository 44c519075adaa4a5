"""Ends a run shortly before it reaches a limit on its memory, such as that of `ulimit -v`.

CPython needs a little memory to enter an `except` or a `with` block's exit. With none left, it tries again for ever,
and handles no signal.
"""

import atexit
import signal
import sys
from pathlib import Path

SPARE = 64 * 2**20  # bytes; more than Python can fill with small objects between two checks
CHECK_EVERY = 0.02  # seconds of processor time


def stop_before_the_limit() -> None:
    """Raises an error in the main thread, once, when less than `SPARE` is left. Only Linux enforces such limits."""
    if sys.platform != "linux" or not (usage := Path("/proc/self/statm")).exists():
        return
    import resource

    # By their column in that file.
    limits = {0: resource.getrlimit(resource.RLIMIT_AS)[0], 5: resource.getrlimit(resource.RLIMIT_DATA)[0]}
    limits = {column: limit for column, limit in limits.items() if limit != resource.RLIM_INFINITY}

    def check(number: int, frame: object) -> None:
        pages = usage.read_bytes().split()
        if any(int(pages[column]) * resource.getpagesize() > limit - SPARE for column, limit in limits.items()):
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
            # A parser may take a bare MemoryError for a text that is nested too deeply, and go on.
            raise RuntimeError("the limit on memory is reached") from MemoryError()

    if limits:
        signal.signal(signal.SIGVTALRM, check)
        signal.setitimer(signal.ITIMER_VIRTUAL, CHECK_EVERY, CHECK_EVERY)
        atexit.register(signal.setitimer, signal.ITIMER_VIRTUAL, 0)
