"""Independent pieces of work on two cores. The results come in the items' order, and so are the same on any machine."""

import gc
import os
import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from typing import TypeVar

from dialexp import memory

Item = TypeVar("Item")
Made = TypeVar("Made")
WORKERS = 2  # each holds a copy of the data that it works on
THREADS = 3  # one more than the cores, since a thread often waits for Python, or for the last of five folds


def in_threads(work: Callable[[Item], Made], items: Iterable[Item], *, allowed: bool = True) -> Iterator[Made]:
    """Like `map`, for work that is mostly NumPy's, Arrow's or the solver's, which let other threads run."""
    if not (allowed and _has_cores()):
        yield from map(work, items)
        return
    pool = ThreadPoolExecutor(THREADS)
    try:
        yield from pool.map(work, items) if isinstance(items, list) else _in_order(pool, work, items)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def in_processes(work: Callable[[Item], Made], items: Iterable[Item]) -> Iterator[Made]:
    """Like `map`, for long work in Python itself. Starting takes a second or two."""
    if not _has_cores():
        yield from map(work, items)
        return
    # Unlike the standard library's, these processes do not run the user's script again.
    from joblib.externals.loky import ProcessPoolExecutor

    pool = ProcessPoolExecutor(WORKERS, initializer=_begin_worker)
    try:
        yield from _in_order(pool, work, items)
    except BrokenExecutor:
        raise MemoryError("a worker was killed") from None
    finally:
        pool.shutdown(wait=True, kill_workers=True)


def _in_order(pool: Executor, work: Callable[[Item], Made], items: Iterable[Item]) -> Iterator[Made]:
    """Only a few items are taken ahead, since making them may take memory."""
    waiting = deque[Future[Made]]()
    for item in items:
        waiting.append(pool.submit(work, item))
        if len(waiting) > 3 * WORKERS:
            yield waiting.popleft().result()
    while waiting:
        yield waiting.popleft().result()


def _has_cores() -> bool:
    return (len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1) > 1


def _begin_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends it
    gc.set_threshold(200_000)
    memory.stop_before_the_limit()
