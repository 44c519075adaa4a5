"""Nothing is lost: crowds, interruptions, moves, dead servers and full disks."""

import base64
import contextlib
import os
import resource
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from helpers import QUICK, process, runs_in

import dialexp
from dialexp.io.mlflow_store import Store
from dialexp.io.paths import write_whole
from dialexp.tracking.local_store import open_client
from dialexp.tracking.ui import free_port

pytestmark = pytest.mark.slow


def stop_when(condition, how, *arguments):
    """Signal a run and its helpers, as a terminal does, as soon as `condition` holds."""
    command = [sys.executable, "-m", "dialexp", "significance=none", *arguments]
    with subprocess.Popen(
        command, start_new_session=True, stderr=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True
    ) as run:
        while not condition():
            assert run.poll() is None, "the run ended before the moment came"
            time.sleep(0.002)
        os.killpg(run.pid, how)
        assert "Traceback" not in run.communicate()[1]
    assert run.returncode != 0


def exists(pattern):
    return lambda: any(Path().glob(pattern))


@pytest.mark.long
def test_a_crowd_succeeds_after_a_kill_while_the_store_was_created():
    stop_when(exists("mlruns/.building-*"), signal.SIGKILL)
    assert not Path("mlruns/mlflow.db").exists()
    with ThreadPoolExecutor(3) as pool:
        done = list(pool.map(lambda seed: process(f"seed={seed}", "significance=none"), range(3)))
    assert [run.returncode for run in done] == [0] * 3, done
    assert [run.info.status for run in runs_in(open_client(Store.at(None)))] == ["FINISHED"] * 3
    assert len(list(Path("outputs").glob("*/report.html"))) >= 3


def test_interruptions_leave_earlier_runs_whole_and_never_read_as_finished(store):
    earlier = dialexp.run(["significance=none"])
    stop_when(exists("a/.hydra"), signal.SIGINT, "hydra.run.dir=a")
    stop_when(lambda: len(list(Path("mlruns").glob("artifacts/*/*"))) > 1, signal.SIGKILL, "hydra.run.dir=b")
    stop_when(exists("c/1/.hydra"), signal.SIGINT, "-m", "seed=range(6)", "hydra.sweep.dir=c")
    dialexp.run(["significance=none"])

    first, killed, sweep, done, *stopped, last = runs_in(store)
    assert [run.info.status for run in (first, killed, sweep, done, last)] == [
        "FINISHED",
        "RUNNING",
        "KILLED",
        "FINISHED",
        "FINISHED",
    ]
    assert all(run.info.status != "FINISHED" for run in stopped)
    assert (
        dialexp.Result.load(store.download_artifacts(first.info.run_id, "results.json")).to_dict() == earlier.to_dict()
    )
    assert all(dialexp.Result.load(file)["gaps"] for file in Path().rglob("results.json") if "mlruns" not in file.parts)
    assert "1 of 6 jobs finished" in Path("c/summary.md").read_text()


def test_a_file_is_never_half_written():
    def limited():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    write_whole(Path("results.json"), "earlier")
    code = "from dialexp.io.paths import *; write_whole(Path('results.json'), 'x' * 5000)"
    assert b"too large" in subprocess.run([sys.executable, "-c", code], preexec_fn=limited, capture_output=True).stderr
    assert [(file.name, file.read_text()) for file in Path().iterdir()] == [("results.json", "earlier")]


def test_a_moved_project_shows_its_artifacts_and_takes_new_runs(empty_database, monkeypatch):
    old, new = Path("old").resolve(), Path("né 100% moved").resolve()
    (old / "mlruns").mkdir(parents=True)
    shutil.copy(empty_database, old / "mlruns")
    monkeypatch.chdir(old)
    dialexp.run(["significance=none"])
    old.rename(new)
    dialexp.run(["significance=none"])
    client = open_client(Store.at(None))
    assert [
        "report.html" in [file.path for file in client.list_artifacts(run.info.run_id)] for run in runs_in(client)
    ] == [True] * 2
    assert [path.name for path in new.parent.iterdir()] == [new.name]


@pytest.mark.parametrize(
    ("arguments", "runs"), [(["hydra.run.dir=out"], 1), (["-m", "seed=0,1", "hydra.sweep.dir=out"], 3)]
)
def test_a_dead_server_costs_no_result_and_no_password(cli, store, arguments, runs):
    uri = f"tracking.uri=http://ann:p=s3cret@127.0.0.1:{free_port(0)}/?token=s3cret"
    status, printed, errors = cli(uri, "significance=none", *arguments)
    assert status == 1
    assert errors.startswith("Warning: MLflow at http://127.0.0.1")
    assert f"dialexp log {Path('out').resolve()}" in errors
    assert "s3cret" not in printed + errors + "".join(
        f.read_text(errors="ignore") for f in Path("out").rglob("*") if f.is_file()
    )
    for _ in range(2):
        assert cli("log", "out", "tracking.uri=mlruns")[0] == 0
        assert [run.info.status for run in runs_in(store)] == ["FINISHED"] * runs


def test_a_server_that_hangs_is_given_up(monkeypatch):
    monkeypatch.setattr("dialexp.io.mlflow_store.PATIENCE", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as silent, pytest.raises(dialexp.DialexpError, match="does not answer"):
        Store.at(f"http://127.0.0.1:{silent.getsockname()[1]}").check_reachable()


def test_credentials_from_a_config_file_reach_the_server_and_nothing_else():
    offered = []

    class Guard(BaseHTTPRequestHandler):
        def do_GET(self):
            offered.append(self.headers["Authorization"])
            self.send_error(401)

    with HTTPServer(("127.0.0.1", 0), Guard) as guard:
        threading.Thread(target=guard.serve_forever).start()
        Path("mine/tracking").mkdir(parents=True)
        Path("mine/tracking/team.yaml").write_text(
            f"defaults: [mlflow, _self_]\nuri: http://ann:s3cret@127.0.0.1:{guard.server_port}"
        )
        with contextlib.ExitStack() as stack:
            stack.callback(guard.shutdown)
            done = process("--config-dir", "mine", "tracking=team", "significance=none")
    assert done.returncode == 1
    assert f"Basic {base64.b64encode(b'ann:s3cret').decode()}" in offered
    assert "s3cret" not in done.stdout + done.stderr + "".join(
        f.read_text() for f in Path("outputs").rglob("*.*") if f.is_file()
    )


def test_a_full_disk_is_named_and_the_results_can_be_logged_later(store, cli):
    def nearly_full():
        """Enough for the run's files, but not for the database."""
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))

    dialexp.run(QUICK)  # so that the solver's cache is written
    done = process("significance=none", "lambdas.steps=8", "hydra.run.dir=out", preexec_fn=nearly_full)
    assert (done.returncode, "Traceback" in done.stderr) == (1, False)
    assert "disk" in done.stderr
    assert "dialexp log" in done.stderr
    assert cli("log", "out")[0] == 0
    assert runs_in(store)[-1].info.status == "FINISHED"


def test_a_default_run_opens_no_connection(store):
    Path("spy").mkdir()
    Path("spy/sitecustomize.py").write_text(
        "import os, sys\n"
        "def note(event, details):\n"
        "    if event in ('socket.connect', 'socket.getaddrinfo', 'socket.sendto', 'started'):\n"
        f"        print(event, file=open({str(Path('events').resolve())!r}, 'a'), flush=True)\n"
        "sys.addaudithook(note)\n"
        "sys.audit('started')\n"
    )
    # MLflow keeps its telemetry off by itself where it sees that it is being tested.
    unset = ("MLFLOW", "PYTEST", "CI")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(unset)}
    assert process(env=environment | {"PYTHONPATH": str(Path("spy").resolve())}).returncode == 0
    assert Path("events").read_text().split() == ["started", "started"]


def test_the_compiled_solver_is_cached_when_the_package_cannot_be_written_to():
    Path("site").mkdir()
    shutil.copy(Path(dialexp.__file__).parent / "solver/jit.py", "site")
    Path("site/kernel.py").write_text("from jit import compiled\n@compiled\ndef twice(x):\n    return 2 * x")
    # Files in place of the folders block even root.
    for blocked in ("site/__pycache__", "home"):
        Path(blocked).touch()
    environment = os.environ | {
        "HOME": "home",
        "XDG_CACHE_HOME": "home",
        "TMPDIR": str(Path.cwd()),
        "PYTHONPATH": "site",
    }
    code = "from kernel import twice; twice(1); print(len(twice.stats.cache_hits))"
    assert [subprocess.check_output([sys.executable, "-c", code], env=environment).strip() for _ in range(2)] == [
        b"0",
        b"1",
    ]
