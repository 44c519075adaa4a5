import gc
import logging
import os
import shutil
import signal
from pathlib import Path

import pytest
from hypothesis import Phase, settings

from dialexp.cli import execute
from dialexp.io.mlflow_store import Store
from dialexp.tracking.local_store import open_client

# A shell's background job ignores Ctrl-C, and the runs that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
os.environ["MLFLOW_MODEL_CATALOG_URI"] = ""

# As the command line does: looking for garbage among the imports' objects takes a good part of a test's time.
gc.set_threshold(1_000_000)

# Without shrinking, a failure is reported in seconds.
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=20, phases=[Phase.generate])
settings.load_profile("seeded")

# Resolved before any test changes the working folder.
DATA = Path(os.environ["DIALEXP_DATA"]).resolve() if os.environ.get("DIALEXP_DATA") else None


def pytest_collection_modifyitems(items):
    """A real store, a browser and public data each take seconds."""
    for item in items:
        if {"empty_database", "browser", "data"} & set(item.fixturenames):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session")
def data():
    if DATA is None:
        pytest.skip("set DIALEXP_DATA to the folder of public data (see docs/development.md)")
    return DATA


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def cli(capsys):
    """The command line in this process: (exit status, output, errors)."""

    def call(*arguments):
        capsys.readouterr()
        handlers = list(logging.root.handlers)
        status = execute(list(map(str, arguments)))
        logging.root.handlers = handlers  # Hydra's would write to this test's streams, once they are closed
        return status, *capsys.readouterr()

    return call


@pytest.fixture(scope="session")
def empty_database(tmp_path_factory):
    store = Store.at(str(tmp_path_factory.mktemp("store")))
    open_client(store)
    return store.database


@pytest.fixture
def store(empty_database):
    """A client of mlruns/ in the working folder, copied from an empty one to save the time of creating it."""
    Path("mlruns").mkdir()
    shutil.copy(empty_database, "mlruns")
    return open_client(Store.at(None))


@pytest.fixture(scope="session")
def browser():
    if not shutil.which("chromium"):
        pytest.skip("needs chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-quic"])
        yield chromium
        chromium.close()
