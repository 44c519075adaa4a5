"""Where MLflow keeps its runs, and a local store that survives crashes, crowds and moves."""

import logging
import os
import re
import socket
import sqlite3
import ssl
import uuid
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from dataclasses import dataclass
from http.client import HTTPException
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urlparse
from urllib.request import url2pathname, urlopen

from filelock import FileLock

from dialexp import credentials
from dialexp.errors import DialexpError

QUIET = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
}
# MLflow's own defaults keep trying a dead server for minutes.
IMPATIENT = {
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "1",
    "MLFLOW_HTTP_REQUEST_BACKOFF_FACTOR": "0",
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "15",
}
PATIENCE = 4  # seconds for a server to show that it is there
DATABASE_PORTS = {"postgresql": 5432, "mysql": 3306, "mssql": 1433}
OURS = re.compile(r"/artifacts/(dialexp-[0-9a-f]{32})$")


@contextmanager
def mlflow_settings() -> Iterator[None]:
    """The user's own values win, and the environment is left as it was."""
    added = [name for name in QUIET | IMPATIENT if name not in os.environ]
    os.environ.update({name: (QUIET | IMPATIENT)[name] for name in added})
    try:
        yield
    finally:
        for name in added:
            os.environ.pop(name, None)


@dataclass(frozen=True)
class Store:
    """`uri` has no credentials. `database` is set for a store on this disk."""

    uri: str
    database: Path | None = None

    @classmethod
    def at(cls, uri: str | None) -> "Store":
        uri = uri or "mlruns"
        if uri.startswith("sqlite:///"):
            return cls.local(Path(unquote(uri.removeprefix("sqlite:///"))))
        if uri.startswith("file:"):
            uri = url2pathname(urlparse(uri).path)
        if "://" in uri or uri == "databricks":
            return cls(credentials.public(uri))
        return cls.local(Path(uri) if uri.endswith((".db", ".sqlite")) else Path(uri) / "mlflow.db")

    @classmethod
    def local(cls, database: Path) -> "Store":
        database = database.expanduser().resolve()
        return cls("sqlite:///" + re.sub("[%?]", lambda sign: quote(sign[0]), database.as_posix()), database)

    def check_reachable(self) -> None:
        """In seconds, and without importing MLflow."""
        address = urlparse(self.uri)
        try:
            if address.scheme in ("http", "https"):
                urlopen(
                    address._replace(path=address.path.rstrip("/") + "/health", query="").geturl(), timeout=PATIENCE
                ).close()
            elif port := DATABASE_PORTS.get(address.scheme.partition("+")[0]) if address.hostname else None:
                socket.create_connection((address.hostname, address.port or port), PATIENCE).close()
        except (OSError, ValueError, HTTPException) as error:
            # Refusing a stranger, or a certificate that only MLflow's settings trust, is still an answer.
            reason = getattr(error, "reason", error)
            if getattr(error, "code", 500) >= 500 and not isinstance(reason, ssl.SSLError):
                raise DialexpError(
                    f"MLflow at {self.uri} does not answer ({reason}). Start it, or correct tracking.uri."
                ) from None

    def lock(self) -> AbstractContextManager[Any]:
        if self.database is None:
            return nullcontext()
        self.database.parent.mkdir(parents=True, exist_ok=True)
        return FileLock(f"{self.database}.lock")

    def client(self) -> Any:
        """Call it under `lock`."""
        from mlflow import MlflowClient

        logging.getLogger("mlflow.store.db.utils").setLevel(logging.ERROR)
        if self.database is not None:
            if not self.database.exists() or not self.database.stat().st_size:
                _create(self.database)
            _follow_move(self.database)
        return MlflowClient(credentials.whole(self.uri))

    def new_artifact_folder(self) -> str | None:
        if self.database is not None:
            return (self.database.parent / "artifacts" / f"dialexp-{uuid.uuid4().hex}").as_uri()
        return None


def _create(database: Path) -> None:
    """A half-built database never opens again, so it gets its name only when it is whole."""
    from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore

    for leftover in database.parent.glob(".building-*"):
        leftover.unlink()
    building = database.with_name(f".building-{uuid.uuid4().hex}.db")
    SqlAlchemyStore(Store.local(building).uri, (database.parent / "artifacts").as_uri()).engine.dispose()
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
