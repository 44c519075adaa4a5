"""Where an MLflow store is, and how to talk to it quietly."""

import os
import re
import socket
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from http.client import HTTPException
from pathlib import Path
from urllib.parse import quote, unquote, urlparse
from urllib.request import url2pathname, urlopen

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
REMOTE = re.compile(r"(?!file:)[a-z][\w+.-]+://|arn:|databricks(-uc)?$", re.IGNORECASE)
# A host and port, a scheme without its slashes, an IP address, or anything with a query. C:\\runs is none of them.
ADDRESS_LIKE = re.compile(r"[^/\\]{2,}:|(localhost|\d+(\.\d+){3})(/|$)|.*\?\w+=")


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
    def at(cls, uri: str | None, key: str = "tracking.uri") -> "Store":
        """Only what cannot be an address is taken for a folder. `key` is the setting, for messages."""
        uri = uri or "mlruns"
        if sqlite := re.fullmatch(r"sqlite(?:\+\w+)?:///([^?]*)(\?.*)?", uri):
            store = cls.local(Path(unquote(sqlite[1]).removeprefix("file:")))
            return replace(store, uri=store.uri + (sqlite[2] or ""))
        if uri.startswith("file:") and not urlparse(uri).query:
            uri = url2pathname(urlparse(uri).path)
        elif REMOTE.match(uri):
            return cls(credentials.public(uri))
        elif ADDRESS_LIKE.match(uri) and not Path(uri).is_dir():
            shown = credentials.public(f"http://{uri.split(':/')[-1].lstrip('/')}")
            raise DialexpError(f"{key} is neither a whole address nor a plain folder. For a server, write {shown}.")
        return cls.local(Path(uri) if uri.endswith((".db", ".sqlite")) else Path(uri) / "mlflow.db")

    @classmethod
    def local(cls, database: Path) -> "Store":
        database = database.expanduser().resolve()
        return cls("sqlite:///" + re.sub("[%?]", lambda sign: quote(sign[0]), database.as_posix()), database)

    @property
    def is_database(self) -> bool:
        return self.database is not None or urlparse(self.uri).scheme.partition("+")[0] in DATABASE_PORTS

    @property
    def read_only_uri(self) -> str:
        """Of a store on this disk. SQLAlchemy unquotes the path once, and SQLite again."""
        assert self.database is not None
        return f"sqlite:///{self.database.as_uri().replace('%', '%25')}?mode=ro&uri=true"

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
