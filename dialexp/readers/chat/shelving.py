"""A log of any length as `Logs`. Of a long one, only what the gap needs stays in memory."""

import hashlib
import sys
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from dialexp.model import shelf as shelving
from dialexp.model.columns import take_rows
from dialexp.model.corpus import TIMES, no_calls
from dialexp.model.notices import Notice
from dialexp.model.shelf import CALLS, NUMBER, TURNS, Shelf, Transcripts
from dialexp.readers.chat.gathering import Gathering, LoggedDialogue, gather
from dialexp.readers.logs import Logs

BATCHES = 4  # in as many dialogues as are held before shelving begins
LONGEST_MESSAGE = 120  # characters; a longer first message goes by its digest


def gather_shelving(entries: Iterable[LoggedDialogue | Notice | Gathering], shelf: Shelf) -> Logs:
    """What `gather` gives; but the transcripts of a long log go on this shelf."""
    remaining, most = iter(entries), shelving.MOST_TRANSCRIPTS
    logs, parts = gather([Gathering(remaining, most)]), []
    if len(logs.index) <= most:
        return logs
    while len(logs.index):
        parts.append(_shelved(logs, shelf))
        logs = gather([Gathering(remaining, most // BATCHES)])
    fields, index, turns = (
        pd.concat([getattr(part, name) for part in parts], ignore_index=True) for name in ("fields", "index", "turns")
    )
    index = index.infer_objects().astype({"tools": "category"} if "tools" in index else {})
    notices = tuple(notice for part in [*parts, logs] for notice in part.notices)
    return Logs(fields, index, turns, notices=notices, shelf=shelf)


def _shelved(logs: Logs, shelf: Shelf) -> Logs:
    first, count = len(shelf), len(logs.index)
    shelf.put(Transcripts(logs.turns, logs.calls, logs.index["prompt"]))
    turns, calls = (np.bincount(table["dialogue"], minlength=count) for table in (logs.turns, logs.calls))
    index = logs.index.drop(columns="prompt").assign(**{NUMBER: first + np.arange(count), TURNS: turns, CALLS: calls})
    outline = _outline(logs.turns)
    return replace(
        logs,
        fields=pd.DataFrame(
            {name: _held_once(column) for name, column in logs.fields.items()}, index.index, dtype=object
        ),
        index=index,
        turns=outline.assign(dialogue=outline["dialogue"] + first),
        calls=no_calls(),
    )


def _held_once(column: pd.Series) -> list[object]:
    return [sys.intern(value) if isinstance(value, str) else value for value in column.tolist()]


def _outline(turns: pd.DataFrame) -> pd.DataFrame:
    """Each dialogue's first turn, whose message may name its task, and its last if that tells when it ended."""
    is_first, is_last = (~turns["dialogue"].duplicated(keep).to_numpy() for keep in ("first", "last"))
    rows = np.flatnonzero(is_first | (is_last & turns.columns.isin(TIMES).any()))
    outline = take_rows(turns, rows)
    if "system_text" in outline:
        outline["system_text"] = outline["system_text"].str.slice(0, 0)
    if "text" in outline:
        texts = outline["text"].where(is_first[rows])
        outline["text"] = texts.map(_brief, "ignore").astype("str")
    return outline


def _brief(text: str) -> str:
    """It is not cut, since a part of a credential could not be recognised."""
    if len(text) <= LONGEST_MESSAGE:
        return text
    return f"message {hashlib.sha256(text.encode(errors='replace')).hexdigest()[:16]}"
