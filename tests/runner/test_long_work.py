"""Long work tells how far it has come, gives the same on one core, and ends in one line when it is cut short."""

import io
import subprocess
import sys
import time
from contextlib import redirect_stderr
from pathlib import Path

import pytest
from helpers import EXAMPLES, QUICK, quick

from dialexp import parallel, progress
from dialexp.features import material

# Runs the command line, with Ctrl-C at the moment when a library is imported.
WHILE_IMPORTING = """
import signal, sys
class Interrupter:
    def find_spec(self, name, *rest):
        if name == {library!r}:
            signal.raise_signal(signal.SIGINT)
sys.meta_path.insert(0, Interrupter())
from dialexp.cli import main
main()
"""


def errors_of(script, *arguments):
    ended = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True, timeout=120)
    return ended.returncode, [line for line in ended.stderr.splitlines() if not line.endswith("...")]


@pytest.mark.parametrize("library", ["rich", "hydra", "pandas", "numba"])
@pytest.mark.slow
def test_ctrl_c_during_the_imports_is_one_line(library):
    script = WHILE_IMPORTING.format(library=library)
    assert errors_of(script, *QUICK) == (1, ["Interrupted."])


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limit on a process's memory")
@pytest.mark.slow
def test_running_out_of_memory_is_one_line():
    Path("calls.csv").write_text("system,success,a,b\n" + "old,1,0.5,0.25\nnew,0,0.75,1.5\n" * 4_000_000)
    script = """
import resource, dialexp.runner.job, dialexp.cli
taken = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (taken + 2**29,) * 2)
dialexp.cli.main()
"""
    status, lines = errors_of(script, *QUICK, "dataset=table", "dataset.path=calls.csv")
    assert (status, len(lines)) == (1, 1)
    assert lines[0].startswith("Error: Out of memory. Give fewer dialogues")


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limit on a process's memory")
def test_memory_that_ends_in_small_objects_ends_the_run():
    """With none left, CPython tries for ever to enter a handler that stands late in a function."""
    script = f"""
import collections, itertools, resource, dialexp.cli, dialexp.runner.dispatch
def rows():
    {"number = 1000; " * 200}
    try:
        while True:
            yield (number := number + 1)
    except ValueError:
        pass
def dispatch(arguments):
    kept = [None] * 2**25
    taken = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (taken + 2**28,) * 2)
    dialexp.memory.stop_before_the_limit()
    collections.deque(map(kept.__setitem__, itertools.count(), rows()), 0)
dialexp.runner.dispatch.dispatch = dispatch
dialexp.cli.main()
"""
    status, lines = errors_of(script)
    assert (status, [line[:20] for line in lines]) == (1, ["Error: Out of memory"])


def test_a_slow_step_tells_how_far_it_has_come(monkeypatch):
    monkeypatch.setattr(progress, "SLOW_SECONDS", 0.01)
    monkeypatch.setattr(progress, "SECONDS_BETWEEN_LINES", 0.01)
    lines, deadline = [f"Counting: {done} of 3 sheep...\n" for done in range(3)], time.monotonic() + 60
    # capsys would lose what the other thread prints while it is read.
    with redirect_stderr(io.StringIO()) as printed, progress.shown(), progress.step("Counting"):
        for line in progress.counting(lines, 3, "sheep"):
            while line not in printed.getvalue() and time.monotonic() < deadline:
                time.sleep(0.001)
    assert "".join(lines) in printed.getvalue()


@pytest.mark.slow
def test_threads_change_no_result(monkeypatch):
    chats = ["dataset=chat", f"dataset.path=[{EXAMPLES}/old.jsonl,{EXAMPLES}/new.jsonl]", "dataset.outcome=solved"]
    monkeypatch.setattr(parallel, "_has_cores", lambda: False)
    alone = quick(*chats).to_dict()
    monkeypatch.setattr(parallel, "_has_cores", lambda: True)
    monkeypatch.setattr(material, "MANY_ROWS", 0)
    monkeypatch.setattr("dialexp.selection.evaluation.Evaluation.runs_in_threads", True)
    assert quick(*chats).to_dict() | {"run": None} == alone | {"run": None}
