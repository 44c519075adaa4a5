"""Columns of long texts, worked on without a copy of them all."""

import ctypes
import hashlib
import platform
from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from dialexp.arrays import Ints

LARGE = 5_000_000  # bytes of a column, from which it is worth not copying
MUCH = 50_000_000  # bytes of texts, below which taking memory anew costs more than giving it back gains
JOINED = 50_000  # texts in a row, for the fingerprint; another number would give other fingerprints


def take_rows(table: pd.DataFrame, rows: Ints) -> pd.DataFrame:
    """As `table.iloc[rows]`, for which Arrow would first join all of a column's pieces into one more copy."""
    large = [name for name in table if isinstance(table[name].dtype, pd.StringDtype) and table[name].nbytes > LARGE]
    taken = table.drop(columns=large).iloc[rows]
    return taken.assign(**{name: _texts_at(table[name], rows) for name in large})[list(table)]


def _texts_at(column: pd.Series, rows: Ints) -> pd.api.extensions.ExtensionArray:
    """Some megabytes at a time, from the chunks that hold them."""
    chunks = pa.chunked_array(pa.array(column)).chunks
    firsts, pieces = np.cumsum([0, *map(len, chunks)]), []
    for part in np.array_split(rows, 1 + column.nbytes * len(rows) // len(column) // LARGE):
        rising = np.argsort(part, kind="stable")
        by_chunk = np.split(part[rising], np.searchsorted(part[rising], firsts[1:-1]))
        taken = [chunk.take(own - first) for chunk, own, first in zip(chunks, by_chunk, firsts, strict=False)]
        pieces.append(pa.concat_arrays(taken).take(np.argsort(rising)))
    return pd.array(pa.chunked_array(pieces), column.dtype)


def in_batches(column: pd.Series) -> Iterator[pd.Series]:
    """Its rows in order, some megabytes at a time. An empty column gives one empty batch."""
    size = max(len(column) * LARGE // max(column.nbytes, 1), 1)
    return (column.iloc[start : start + size] for start in range(0, max(len(column), 1), size))


def where_needed(texts: pd.Series, needed: pd.Series, change: Callable[[pd.Series], pd.Series]) -> pd.Series:
    """Applies a slow `change` only to the texts that it can change."""
    chosen = needed.to_numpy(dtype=bool, na_value=False)
    if chosen.all():
        return change(texts)
    changed = texts.array.copy()
    if chosen.any():
        changed[chosen] = change(texts[chosen]).array
    return pd.Series(changed, texts.index)


def replaced(texts: pd.Series, pattern: str, by: str) -> pd.Series:
    """With Arrow's expressions, in RE2's syntax. pandas hands many to Python, which is slow and stops other threads."""
    return pd.Series(pd.array(pc.replace_substring_regex(_in_arrow(texts), pattern, by), "str"), texts.index)


def matching(texts: pd.Series, pattern: str) -> pd.Series:
    """Whether each text holds the pattern, which is in RE2's syntax too."""
    found = pc.match_substring_regex(_in_arrow(texts), pattern).fill_null(False)
    return pd.Series(found.to_numpy(zero_copy_only=False), texts.index)


def occurrences(texts: pd.Series, pattern: str) -> pd.Series:
    """How often each text holds the pattern."""
    found = pc.count_substring_regex(_in_arrow(texts), pattern).fill_null(0)
    return pd.Series(found.to_numpy(zero_copy_only=False), texts.index)


def extracted(texts: pd.Series, pattern: str) -> pd.Series:
    """The pattern's group `found`, for the texts that hold it."""
    found = pc.struct_field(pc.extract_regex(_in_arrow(texts), pattern), "found")
    return pd.Series(pd.array(found, "str"), texts.index).dropna()


def _in_arrow(texts: pd.Series) -> pa.Array:
    return pa.array(texts.astype("str"))


def give_back_memory() -> None:
    """Or Arrow and the C library would keep all that a step needed for a moment."""
    pool = pa.default_memory_pool()
    if pool.max_memory() < MUCH:
        return
    pool.release_unused()
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def content_of(column: pd.Series) -> bytes:
    """Bytes that differ whenever the values do."""
    if column.dtype.kind in "fiub":
        return bytes(column.to_numpy(dtype=float, na_value=-np.inf).tobytes())
    digest = hashlib.sha256()
    for start in range(0, len(column), JOINED):
        for number, batch in enumerate(in_batches(column.iloc[start : start + JOINED])):
            texts = batch.astype("str").fillna("\1").tolist()
            digest.update(b"\0" * (number > 0))
            digest.update("\0".join(texts).encode(errors="replace"))
    return digest.digest()


def rows_within(table: pd.DataFrame, dialogues: Ints, total: int) -> pd.DataFrame:
    """The turns or calls of these dialogues, out of `total`. `dialogue` becomes a position in `dialogues`."""
    position = np.full(total, -1)
    position[dialogues] = np.arange(len(dialogues))
    owner = position[table["dialogue"].to_numpy(dtype=np.int64)]
    unchanged = len(owner) and owner[0] >= 0 and (np.diff(owner) >= 0).all()
    if not unchanged:
        kept = np.flatnonzero(owner >= 0)
        kept = kept[np.argsort(owner[kept], kind="stable")]
        table, owner = take_rows(table, kept), owner[kept]
    return table.assign(dialogue=owner).reset_index(drop=True)
