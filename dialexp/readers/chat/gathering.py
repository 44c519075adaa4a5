"""Many conversations as the tables of `Logs`."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from operator import attrgetter
from typing import Any

import pandas as pd

from dialexp.dataset.logs import Logs
from dialexp.model.corpus import CALL_TYPES
from dialexp.model.notices import Notice
from dialexp.readers.chat.conversation import Conversation, Turn

BATCH = 20_000  # rows that are held as Python objects before their text moves into Arrow


@dataclass(frozen=True)
class Dialogue:
    index: dict[str, Any]  # its row of `Logs.index`
    fields: dict[str, Any]
    conversation: Conversation


def gather(entries: Iterable[Dialogue | Notice]) -> Logs:
    """The turns' times stay as they were logged."""
    turns = _Rows([column.name for column in fields(Turn)], {"dialogue": "int64", "text": "str", "system_text": "str"})
    calls = _Rows(list(CALL_TYPES)[1:], CALL_TYPES)
    index: list[dict[str, Any]] = []
    logged_fields, notices = [], []
    # Most dialogues have the same long prompt, which is held once.
    prompts, prompt_numbers = dict[str, int](), list[int]()
    for entry in entries:
        if isinstance(entry, Notice):
            notices.append(entry)
            continue
        conversation = entry.conversation
        turns.add(len(index), conversation.turns)
        calls.add(len(index), conversation.calls)
        unread = {"unread": len(conversation.unknown), "unread_kinds": tuple(dict.fromkeys(conversation.unknown))}
        crashed = bool(entry.index.get("crashed") or not (conversation.turns or entry.index.get("unlogged")))
        index.append(entry.index | {"crashed": crashed, "cut": conversation.cut} | unread)
        prompt_numbers.append(prompts.setdefault(conversation.prompt, len(prompts)))
        logged_fields.append(conversation.totals() | entry.fields)
    all_turns = turns.table()
    return Logs(
        pd.DataFrame(logged_fields, dtype=object),
        pd.DataFrame(index).assign(prompt=pd.Categorical.from_codes(prompt_numbers, list(prompts))),
        all_turns[[name for name in all_turns if name == "dialogue" or all_turns[name].notna().any()]],
        calls.table(),
        notices=tuple(notices),
    )


class _Rows:
    """A table that grows by the turns or the calls of one dialogue at a time."""

    def __init__(self, names: list[str], types: Mapping[str, str]) -> None:
        self.names, self.types, self.values_of = names, types, attrgetter(*names)
        self.rows: list[tuple[Any, ...]] = []
        self.batches: list[pd.DataFrame] = []

    def add(self, dialogue: int, items: Iterable[Any]) -> None:
        self.rows += [(dialogue, *self.values_of(item)) for item in items]
        if len(self.rows) >= BATCH:
            self._flush()

    def table(self) -> pd.DataFrame:
        if self.rows or not self.batches:
            self._flush()
        return pd.concat(self.batches, ignore_index=True)

    def _flush(self) -> None:
        self.batches.append(pd.DataFrame(self.rows, columns=["dialogue", *self.names]).astype(self.types))
        self.rows = []
