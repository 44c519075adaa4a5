"""The transcripts of a long log, which wait on disk until some of them are needed."""

import hashlib
import pickle
import tempfile
import weakref
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from dialexp.arrays import Ints
from dialexp.model.columns import content_of, rows_within

# A longer log's transcripts are shelved, and a sample of about this size explains it.
MOST_TRANSCRIPTS = 20_000
NUMBER, TURNS, CALLS = "shelved", "shelved_turns", "shelved_calls"  # the columns that a shelved dialogue has for them


class Transcripts(NamedTuple):
    """Of some dialogues, as in `Corpus`."""

    turns: pd.DataFrame
    calls: pd.DataFrame
    prompts: pd.Series  # one per dialogue

    def take(self, rows: Ints) -> "Transcripts":
        """Those of these dialogues, in this order."""
        turns, calls = (rows_within(table, rows, len(self.prompts)) for table in (self.turns, self.calls))
        return Transcripts(turns, calls, self.prompts.iloc[rows].reset_index(drop=True))


class _Place(NamedTuple):
    start: int
    size: int
    unpacked: int
    dialogues: int
    tools: dict[str, int]


class Shelf:
    """Batches of transcripts in a temporary file, which has no name and ends with the process.

    `finish` is applied to the turns that are taken out.
    """

    def __init__(self, finish: Callable[[pd.DataFrame], pd.DataFrame]) -> None:
        self.finish, self._places = finish, list[_Place]()
        self._open()

    def __len__(self) -> int:
        return sum(place.dialogues for place in self._places)

    @property
    def tools(self) -> Counter[str]:
        """How often each was called."""
        return sum((Counter(place.tools) for place in self._places), Counter())

    def put(self, batch: Transcripts) -> None:
        """Add these dialogues, which get the next numbers."""
        self._places.append(self._written(batch))

    def rewrite(self, change: Callable[[Transcripts], Transcripts]) -> None:
        """Replace each batch by what `change` makes of it."""
        for number, old in enumerate(map(self._read, self._places)):
            new = change(old)
            if not all(part.equals(before) for part, before in zip(new, old, strict=True)):
                self._places[number] = self._written(new)

    def take(self, numbers: Ints) -> Transcripts:
        """The transcripts of these dialogues, in this order."""
        parts, taken = list(self._parts(np.unique(numbers))), 0
        for k, part in enumerate(parts):
            turns, calls = (table.assign(dialogue=table["dialogue"] + taken) for table in (part.turns, part.calls))
            parts[k], taken = Transcripts(turns, calls, part.prompts), taken + len(part.prompts)
        joined = Transcripts(*(pd.concat(tables, ignore_index=True) for tables in zip(*parts, strict=True)))
        turns, calls, prompts = joined.take(np.searchsorted(np.unique(numbers), numbers))
        return Transcripts(self.finish(turns), calls, prompts.astype("category"))

    @cached_property
    def digest(self) -> bytes:
        """Of all turns and calls."""
        digest = hashlib.sha256()
        for batch in map(self._read, self._places):
            for _, column in [*batch.turns.items(), *batch.calls.items()]:
                digest.update(content_of(column))
        return digest.digest()

    def _parts(self, rising: Ints) -> Iterator[Transcripts]:
        first = 0
        for place in self._places:
            own = rising[(rising >= first) & (rising < first + place.dialogues)] - first
            if len(own) or not first:
                yield self._read(place).take(own)
            first += place.dialogues

    def _open(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    def _written(self, batch: Transcripts) -> _Place:
        content, start = pickle.dumps(batch, pickle.HIGHEST_PROTOCOL), self._file.seek(0, 2)
        size = self._file.write(pa.compress(content, "zstd"))
        return _Place(start, size, len(content), len(batch.prompts), batch.calls["tool"].value_counts().to_dict())

    def _packed(self, place: _Place) -> bytes:
        self._file.seek(place.start)
        return self._file.read(place.size)

    def _read(self, place: _Place) -> Transcripts:
        batch: Transcripts = pickle.loads(pa.decompress(self._packed(place), place.unpacked, "zstd"))
        return batch

    def __getstate__(self) -> tuple[Any, ...]:
        """For a sweep's cache. What was rewritten, such as a credential, is left behind."""
        return self.finish, [(place, self._packed(place)) for place in self._places]

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.finish, self._places = state[0], []
        self._open()
        for place, packed in state[1]:
            self._places.append(place._replace(start=self._file.tell()))
            self._file.write(packed)
