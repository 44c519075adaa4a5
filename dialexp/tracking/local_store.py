"""Opening a store for writing, so that one on this disk survives crashes, crowds and moves."""

import logging
import re
import sqlite3
import uuid
from contextlib import AbstractContextManager, closing, nullcontext
from pathlib import Path
from typing import Any

from filelock import FileLock

from dialexp import credentials
from dialexp.io.mlflow_schema import copy_of, refusal, schema_of, upgrade
from dialexp.io.mlflow_store import Store

OURS = re.compile(r"/artifacts/(dialexp-[0-9a-f]{32})$")


def lock(store: Store) -> AbstractContextManager[Any]:
    """A lock that keeps other processes from creating or upgrading a local store at the same time."""
    if store.database is None:
        return nullcontext()
    store.database.parent.mkdir(parents=True, exist_ok=True)
    return FileLock(f"{store.database}.lock")


def open_client(store: Store) -> Any:
    """MLflow's client, after creating the store if need be. Call it under `lock`."""
    from mlflow import MlflowClient

    logging.getLogger("mlflow.store.db.utils").setLevel(logging.ERROR)
    if store.database is not None and (not store.database.exists() or not store.database.stat().st_size):
        _create(store.database)
    if store.database is not None and Path(f"{store.database}-journal").exists():
        _roll_back(store.database)
    schema = schema_of(store)
    if schema == "older" and store.database and _is_ours(store.database):
        _upgrade(store, store.database)
    elif schema not in ("current", "empty"):
        raise refusal(store, schema, "tracking.uri")
    if store.database is not None and schema != "empty":
        _follow_move(store.database)
    return MlflowClient(credentials.whole(store.uri))


def new_artifact_folder(store: Store) -> str | None:
    """Where a new experiment of a local store keeps its artifacts; None for a server."""
    if store.database is not None:
        return (store.database.parent / "artifacts" / f"dialexp-{uuid.uuid4().hex}").as_uri()
    return None


def _create(database: Path) -> None:
    """A half-built database never opens again, so it gets its name only when it is whole."""
    from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore

    for leftover in database.parent.glob(".building-*"):
        leftover.unlink()
    building = database.with_name(f".building-{uuid.uuid4().hex}.db")
    SqlAlchemyStore(Store.local(building).uri, (database.parent / "artifacts").as_uri()).engine.dispose()
    building.replace(database)


def _roll_back(database: Path) -> None:
    """SQLite undoes a write that was cut short at the next read, but only by a connection that may write."""
    with closing(sqlite3.connect(database, timeout=20)) as connection:
        connection.execute("SELECT count(*) FROM sqlite_master")


def _is_ours(database: Path) -> bool:
    """Whether every experiment in it is one that dialexp made, so that no other program's MLflow depends on it."""
    with closing(sqlite3.connect(database, timeout=20)) as connection:
        folders = connection.execute("SELECT artifact_location FROM experiments WHERE experiment_id != 0").fetchall()
    return bool(folders) and all(OURS.search(folder or "") for (folder,) in folders)


def _upgrade(store: Store, database: Path) -> None:
    """On a copy, since an interrupted migration never opens again either."""
    building = database.with_name(f".building-{uuid.uuid4().hex}.db")
    upgrade(copy_of(store, building))
    building.replace(database)


def _follow_move(database: Path) -> None:
    """MLflow stores artifact folders as absolute paths, which go stale when the project moves."""
    with closing(sqlite3.connect(database, timeout=20)) as connection, connection:
        for number, old in connection.execute("SELECT experiment_id, artifact_location FROM experiments").fetchall():
            ours = OURS.search(old or "")
            if ours and old != (new := (database.parent / "artifacts" / ours[1]).as_uri()):
                connection.execute(
                    "UPDATE experiments SET artifact_location = ? WHERE experiment_id = ?", (new, number)
                )
                moved = "UPDATE runs SET artifact_uri = replace(artifact_uri, ?, ?) WHERE experiment_id = ?"
                connection.execute(moved, (old, new, number))
