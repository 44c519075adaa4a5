"""A database store's schema. MLflow migrates any database that it opens, even to read, so this looks first."""

import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Literal

from dialexp import credentials
from dialexp.errors import DialexpError
from dialexp.io.mlflow_store import Store

Schema = Literal["empty", "foreign", "older", "current", "newer"]


def schema_of(store: Store) -> Schema:
    """Relative to the MLflow that is installed here. A server minds its own database."""
    if not store.is_database:
        return "current"
    import mlflow.store.db_migrations as migrations
    import sqlalchemy
    from alembic.script import ScriptDirectory

    engine = sqlalchemy.create_engine(store.read_only_uri if store.database else credentials.whole(store.uri))
    try:
        with engine.connect() as connection:
            tables = set(sqlalchemy.inspect(connection).get_table_names())
            if not {"experiments", "runs", "alembic_version"} <= tables:
                return "foreign" if tables else "empty"
            revision = connection.execute(sqlalchemy.text("SELECT version_num FROM alembic_version")).scalar()
    finally:
        engine.dispose()
    scripts = ScriptDirectory(str(Path(migrations.__file__).parent))
    if revision == scripts.get_current_head():
        return "current"
    return "older" if revision in {script.revision for script in scripts.walk_revisions()} else "newer"


def upgrade(store: Store) -> None:
    """Bring the store's database to the installed MLflow's schema."""
    from mlflow.db import commands

    commands.main(["upgrade", store.uri], standalone_mode=False)


def copy_of(store: Store, file: Path) -> Store:
    """Through SQLite, which also brings what is still in the write-ahead log."""
    assert store.database is not None
    with (
        closing(sqlite3.connect(f"{store.database.as_uri()}?mode=ro", uri=True)) as source,
        closing(sqlite3.connect(file)) as copy,
    ):
        source.backup(copy)
    return Store.local(file)


@contextmanager
def unchanged(store: Store, key: str) -> Iterator[str]:
    """A URI by which the store can be read, and stays as it is. An older one on this disk is read from a copy."""
    schema = schema_of(store)
    if schema == "current":
        yield store.read_only_uri if store.database else credentials.whole(store.uri)
    elif schema == "older" and store.database:
        folder = tempfile.mkdtemp()
        try:
            upgrade(copy := copy_of(store, Path(folder, "mlflow.db")))
            yield copy.uri
        finally:
            shutil.rmtree(folder, ignore_errors=True)
    else:
        raise refusal(store, schema, key)


def refusal(store: Store, schema: Schema, key: str) -> DialexpError:
    """The error for a database that cannot be used as it is."""
    if schema == "older":
        return DialexpError(
            f"{store.uri} was made by an older MLflow, which an upgrade would lock out, so it is left as it is. "
            f"Set {key} to its server, or back it up and run: mlflow db upgrade {store.uri} ."
        )
    if schema == "newer":
        return DialexpError(
            f"{store.uri} was made by a newer MLflow. Set {key} to its server, or run: pip install -U mlflow ."
        )
    return DialexpError(f"{store.uri} is not a database of MLflow's, and is left as it is. Correct {key}.")
