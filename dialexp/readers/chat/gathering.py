"""Many conversations as the tables of `Logs`."""

import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from math import inf
from operator import attrgetter
from typing import Any

import pandas as pd

from dialexp.model.corpus import CALL_TYPES
from dialexp.model.notices import Notice
from dialexp.readers.chat.conversation import Conversation, Turn
from dialexp.readers.logs import Logs

TURN_TYPES = {"dialogue": "int64", "text": "str", "system_text": "str"}
BATCH = 10_000  # rows that are held as Python objects before their text moves into Arrow


@dataclass(frozen=True)
class LoggedDialogue:
    index: dict[str, Any]  # its row of `Logs.index`
    fields: dict[str, Any]
    conversation: Conversation


class Gathering:
    """Dialogues on their way into tables. The turns' times stay as they were logged."""

    def __init__(self, entries: Iterable["LoggedDialogue | Notice | Gathering"], most: float = inf) -> None:
        """It stops taking entries once it has more than `most` dialogues."""
        self.turns = _Rows([column.name for column in fields(Turn)], TURN_TYPES)
        self.calls = _Rows(list(CALL_TYPES)[1:], CALL_TYPES)
        self.index: list[dict[str, Any]] = []
        self.fields: list[dict[str, Any]] = []
        self.notices: list[Notice] = []
        self.prompts: list[str] = []
        for entry in entries:
            if isinstance(entry, Notice):
                self.notices.append(entry)
            elif isinstance(entry, Gathering):
                self._extend(entry)
            else:
                self._add(entry)
            if len(self.index) > most:
                break
        self.turns.flush()
        self.calls.flush()

    def _add(self, dialogue: LoggedDialogue) -> None:
        conversation, index = dialogue.conversation, dialogue.index
        self.turns.add(len(self.index), conversation.turns)
        self.calls.add(len(self.index), conversation.calls)
        unread = {"unread": len(conversation.unknown), "unread_kinds": tuple(dict.fromkeys(conversation.unknown))}
        rare = {name: value for name in ("lost", "tools") if (value := getattr(conversation, name))}
        crashed = bool(index.get("crashed") or not (conversation.turns or index.get("unlogged")))
        self.index.append(index | {"crashed": crashed, "cut": conversation.cut} | unread | rare)
        self.prompts.append(sys.intern(conversation.prompt))  # most have the same long one, which is held once
        settings = {f"request.{name}": value for name, value in conversation.settings.items()}
        self.fields.append(conversation.totals() | settings | dialogue.fields)

    def _extend(self, other: "Gathering") -> None:
        self.turns.extend(len(self.index), other.turns)
        self.calls.extend(len(self.index), other.calls)
        self.index += other.index
        self.fields += other.fields
        self.notices += other.notices
        self.prompts += map(sys.intern, other.prompts)


def gather(entries: Iterable[LoggedDialogue | Notice | Gathering]) -> Logs:
    """The logs that these dialogues make, as tables."""
    gathered = Gathering(entries)
    turns, prompts = (
        gathered.turns.table(),
        {text: number for number, text in enumerate(dict.fromkeys(gathered.prompts))},
    )
    prompt = pd.Categorical.from_codes([prompts[text] for text in gathered.prompts], list(prompts))
    index = pd.DataFrame(gathered.index).assign(prompt=prompt)
    return Logs(
        pd.DataFrame(gathered.fields, dtype=object),
        index.astype({"tools": "category"}) if "tools" in index else index,
        turns[[name for name in turns if name == "dialogue" or turns[name].notna().any()]],
        gathered.calls.table(),
        notices=tuple(gathered.notices),
    )


class _Rows:
    """A table that grows by the turns or the calls of one dialogue at a time."""

    def __init__(self, names: list[str], types: Mapping[str, str]) -> None:
        self.names, self.types, self.values_of = names, types, attrgetter(*names)
        self.rows: list[tuple[Any, ...]] = []
        self.owners: list[int] = []
        self.batches: list[pd.DataFrame] = []

    def add(self, dialogue: int, items: list[Any]) -> None:
        self.rows += map(self.values_of, items)
        self.owners += [dialogue] * len(items)
        if len(self.rows) >= BATCH:
            self.flush()

    def extend(self, dialogues_before: int, other: "_Rows") -> None:
        self.flush()
        self.batches += [batch.assign(dialogue=batch["dialogue"] + dialogues_before) for batch in other.batches]

    def flush(self) -> None:
        if self.rows:
            self.batches.append(self._batch())
        self.rows, self.owners = [], []

    def table(self) -> pd.DataFrame:
        return pd.concat(self.batches or [self._batch()], ignore_index=True)

    def _batch(self) -> pd.DataFrame:
        batch = pd.DataFrame(self.rows, columns=self.names)
        batch.insert(0, "dialogue", self.owners)
        return batch.astype(self.types)
