"""A value per dialogue from SQL over the corpus's tables. A query can read nothing else, and write nothing."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import pyarrow as pa

from dialexp.arrays import Floats
from dialexp.errors import DialexpError
from dialexp.model.corpus import Corpus

if TYPE_CHECKING:
    import duckdb

SEALED: dict[str, str | bool | int | float | list[str]] = {
    "enable_external_access": False,
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,  # or a query could name the program's variables
    "threads": 1,  # so that sums and orders are the same in every run
    "lock_configuration": True,
}


def check(key: str, query: str) -> None:
    """Refuse all but one well-formed SELECT."""
    try:
        import duckdb
    except ImportError:
        raise DialexpError(f"{key}.sql needs an extra. In dialexp's folder, run: pip install '.[sql]'") from None
    try:
        with duckdb.connect(config=SEALED) as connection:
            kinds = [statement.type.name for statement in connection.extract_statements(query)]
    except duckdb.Error as error:
        raise _failure(key, error) from None
    if kinds != ["SELECT"]:
        raise DialexpError(f"{key}.sql must be one SELECT that gives the columns dialogue and value.")


def queried(corpus: Corpus, key: str, query: str) -> Floats:
    """Each dialogue's `value`. One that the query leaves out has 0 if all values are yes or no, and else none."""
    import duckdb

    facts = corpus.dialogues[["id", "task", "group", "time", "crashed"]]
    dialogues = pd.concat([facts, corpus.properties, corpus.segments, corpus.categories], axis=1)
    dialogues = dialogues.loc[:, ~dialogues.columns.duplicated()].assign(dialogue=range(len(corpus)))
    turns = corpus.turns.assign(turn=corpus.turns.groupby("dialogue").cumcount())
    try:
        with duckdb.connect(config=SEALED) as connection:
            for name, table in {"dialogues": dialogues, "turns": turns, "calls": corpus.calls}.items():
                connection.register(name, pa.Table.from_pandas(table, preserve_index=False))
            rows = connection.sql(query)
            if not {"dialogue", "value"} <= set(rows.columns):
                raise DialexpError(f"{key}.sql gives {', '.join(rows.columns)}, but must give dialogue and value.")
            is_flag = str(rows.types[rows.columns.index("value")]) == "BOOLEAN"
            found = rows.select("dialogue::BIGINT AS dialogue, value::DOUBLE AS value").limit(len(corpus) + 1).df()
    except duckdb.Error as error:
        raise _failure(key, error) from None
    if found["dialogue"].duplicated().any() or not found["dialogue"].isin(range(len(corpus))).all():
        raise DialexpError(
            f"{key}.sql must give at most one row for each dialogue, by its number. Add GROUP BY dialogue."
        )
    values = found.set_index("dialogue")["value"].astype(float)
    is_flag = is_flag or bool((values == 1).all())
    return np.asarray(values.reindex(range(len(corpus)), fill_value=0.0 if is_flag else np.nan))


def _failure(key: str, error: "duckdb.Error") -> DialexpError:
    cause = " ".join(str(error).split("\n\n")[0].split())[:300].rstrip(".")
    return DialexpError(
        f"{key}.sql failed: {cause}. It can read the tables dialogues, turns and calls, and no file. "
        "dataset.include adds a field to dialogues."
    )
