"""A store that is someone else's stays as it is. The older one was written by MLflow 3.8.1, with simulated traces."""

import lzma
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from helpers import CASES, runs_in

import dialexp
from dialexp import DialexpError
from dialexp.io.mlflow_store import Store
from dialexp.tracking.tracker import Tracker


def execute(database, statement):
    with closing(sqlite3.connect(database)) as connection, connection:
        connection.execute(statement)


def files():
    return {file: file.read_bytes() for file in Path("theirs").rglob("*") if file.suffix != ".lock"}


@pytest.fixture
def older():
    Path("theirs").mkdir()
    Path("theirs/mlflow.db").write_bytes(lzma.decompress((CASES / "mlflow-3.8.1.db.xz").read_bytes()))
    return files()


@pytest.mark.slow
def test_an_older_store_is_read_and_stays_as_it_is(older):
    corpus = dialexp.load("theirs")
    assert (corpus.versions, corpus.outcomes["success"].sum()) == (("new", "old"), 4)
    assert corpus.turns["text"].tolist() == [f"where is order {number}" for number in range(8)]
    assert files() == older


@pytest.mark.slow
def test_logging_to_an_older_store_stops_with_the_upgrade_command(cli, older):
    status, _, errors = cli("tracking.uri=theirs", "significance=none", "hydra.run.dir=out")
    assert (status, "mlflow db upgrade sqlite:///" in errors, "dialexp log" in errors) == (1, True, True)
    assert (dialexp.Result.load("out")["gaps"][0]["significant"], files()) == (True, older)


@pytest.mark.slow
def test_an_older_store_that_holds_only_our_runs_is_upgraded(older):
    ours = Store.at("theirs").database.parent / f"artifacts/dialexp-{'0' * 32}"
    execute("theirs/mlflow.db", f"UPDATE experiments SET artifact_location = '{ours.as_uri()}' WHERE name = 'bot'")
    dialexp.run(["tracking.uri=theirs", "significance=none"])
    assert [run.info.status for run in runs_in(Tracker("theirs", "dialexp").opened[0])] == ["FINISHED"]


@pytest.mark.slow
def test_a_database_that_is_not_mlflows_gains_no_table():
    Path("theirs").mkdir()
    execute("theirs/shop.db", "CREATE TABLE orders (id)")
    before = files()
    for use in (lambda: dialexp.load("theirs/shop.db"), lambda: Tracker("theirs/shop.db", "dialexp").opened):
        with pytest.raises(DialexpError, match="not a database of MLflow's"):
            use()
    assert files() == before


@pytest.mark.parametrize("uri", ["localhost:5000", "127.0.0.1:5000/mlflow", "http:/localhost:5000", "runs?timeout=3"])
@pytest.mark.slow
def test_half_an_address_is_no_folder(cli, uri):
    status, _, errors = cli(f"tracking.uri={uri}")
    assert (status, "For a server, write http://" in errors, list(Path().iterdir())) == (1, True, [])


def test_arns_and_queries_are_passed_on():
    for uri in ("arn:aws:sagemaker:region:0:mlflow-tracking-server/name", "databricks", "postgresql://host/runs?x=1"):
        assert Store.at(uri) == Store(uri)
    store = Store.at("sqlite:///runs.db?timeout=30")
    assert (store.database, store.uri.endswith("/runs.db?timeout=30")) == (Path("runs.db").resolve(), True)
