"""`dialexp ui`: MLflow's own interface on this project's store."""

import argparse
import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, NoReturn

from dialexp import credentials
from dialexp.errors import DialexpError, suggestion
from dialexp.io.mlflow_store import QUIET
from dialexp.progress import step
from dialexp.settings import TrackingSettings
from dialexp.tracking.tracker import RUN_LIST, Tracker

HOST, FIRST_PORT, START_SECONDS = "127.0.0.1", 5000, 180


def serve(arguments: Sequence[str]) -> int:
    """Carry out `dialexp ui`, and give its exit status."""
    parser = argparse.ArgumentParser("dialexp ui", description="Browse the runs in MLflow.")
    parser.add_argument("--port", type=int, help=f"default: the first free one from {FIRST_PORT}")
    options, given = parse_tracking(parser, arguments)
    tracking = TrackingSettings(**given)
    tracker = Tracker(tracking.uri, tracking.experiment)
    if tracker.store.database and not tracker.store.database.exists():
        raise DialexpError(
            f"There are no runs in {tracker.store.database.parent}. Run dialexp here first, or add tracking.uri=..."
        )
    if hasattr(signal, "SIGHUP"):
        signal.signal(signal.SIGHUP, signal.default_int_handler)
    with credentials.remembered([tracking.uri or ""]), suppress(KeyboardInterrupt):
        with step("Opening the store"):
            _, experiment = tracker.opened
        if tracker.store.uri.startswith("http"):
            print(f"Runs: {RUN_LIST.format(tracker.store.uri.rstrip('/'), experiment)}")
            return 0
        port = free_port(options.port)
        with server(credentials.whole(tracker.store.uri), port) as process:
            print(f"Runs: {RUN_LIST.format(f'http://{HOST}:{port}', experiment)}\nCtrl-C stops the server.", flush=True)
            return int(process.wait() != 0)
    return 0


def parse_tracking(
    parser: argparse.ArgumentParser, arguments: Sequence[str]
) -> tuple[argparse.Namespace, dict[str, Any]]:
    """The command's options, and the `tracking.` settings among its arguments."""

    def refuse(message: str) -> NoReturn:
        raise DialexpError(f"{message}. See {parser.prog} --help.")

    parser.error = refuse  # type: ignore[method-assign]
    parser.epilog = "Also takes tracking.uri=URI and tracking.experiment=NAME."
    keys, values, rest = ("tracking.uri", "tracking.experiment"), {}, []
    for argument in arguments:
        key, equals, value = argument.partition("=")
        if key in keys:
            values[key.removeprefix("tracking.")] = value
        elif equals and key.startswith("tracking"):
            raise DialexpError(f"{parser.prog} has no setting {key}. {suggestion(key, keys)}")
        else:
            rest.append(argument)
    return parser.parse_args(rest), values


def free_port(wanted: int | None) -> int:
    """The wanted port if it is free; without one, the first free port from the usual one on."""
    for port in [wanted] if wanted is not None else range(FIRST_PORT, FIRST_PORT + 100):
        with suppress(OSError, OverflowError), socket.create_server((HOST, port)) as probe:
            return int(probe.getsockname()[1])
    raise DialexpError(f"Port {wanted or FIRST_PORT} is not free. Choose another with --port.")


@contextmanager
def server(uri: str, port: int, *options: str) -> Iterator["subprocess.Popen[bytes]"]:
    """An MLflow server that answers. One worker and no job runner save it 50 s and 1.8 GB."""
    settings = {"MLFLOW_BACKEND_STORE_URI": uri, "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    command = [
        sys.executable,
        "-m",
        "mlflow",
        "server",
        "--host",
        HOST,
        "--port",
        str(port),
        "--workers",
        "1",
        *options,
    ]
    with tempfile.TemporaryFile() as log:
        # With Docker on its PATH, the server would call it.
        environment = {**os.environ, **QUIET, **settings, "PATH": os.path.dirname(sys.executable)}  # noqa: PTH120
        process = subprocess.Popen(command, env=environment, stdout=log, stderr=log, start_new_session=True)
        try:
            with step("Starting MLflow's server"):
                deadline = time.monotonic() + START_SECONDS
                while not _listens(port):
                    if process.poll() is not None or time.monotonic() > deadline:
                        log.seek(0)
                        raise DialexpError(
                            f"MLflow's server did not start: {log.read().decode(errors='replace')[-300:]}"
                        )
                    time.sleep(0.2)
            yield process
        finally:
            # The server's worker is a process of its own.
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGTERM) if hasattr(os, "killpg") else process.terminate()
            process.wait()


def _listens(port: int) -> bool:
    with suppress(OSError), socket.create_connection((HOST, port), timeout=1):
        return True
    return False
