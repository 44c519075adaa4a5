"""Dialogue systems as participants, scored by their dialogues' outcomes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from dialexp.campaign.inputs import Checking
from dialexp.campaign.tasks.base import Answers, Entrant, Key
from dialexp.campaign.tasks.judgements import JudgedTask, Mean, constant_fields
from dialexp.corpus import Corpus, Remarks
from dialexp.errors import DialexpError, listing
from dialexp.readers import doubts
from dialexp.settings import DialogueSettings

TASK_NAME = re.compile("(?i)task|item|problem|question|scenario|case")


@dataclass(kw_only=True)
class Dialogue(DialogueSettings, JudgedTask):
    """An item is a group of dialogues, or a dialogue if there are no groups."""

    LISTS_ITEMS = False
    corpus: Corpus = field(init=False)  # the runner reads it
    group_field: str | None = field(default=None, init=False)

    def key(self, remarks: Remarks, alpha: float, seed: int) -> Key:
        corpus = self.corpus
        if len(corpus.systems) < 2:
            raise DialexpError(
                f"The data has one system only ({listing(corpus.systems)}). Set dataset.system, or give several paths."
            )
        for name, column in corpus.outcomes.items():
            ends = (0, 1) if corpus.is_binary(name) else (column.min(), max(column.max(), column.min() + 1e-9))
            worst, best = ends[::-1] if name in corpus.lower_is_better else ends
            self.means[name] = Mean(name, worst, best, corpus.is_binary(name))
        remarks.add(corpus.remarks)
        fields = constant_fields(corpus.properties.select_dtypes("category"), self._items())
        sides = corpus.dialogues["system"].groupby(self._items(), sort=False)
        if self.same_items is None:
            fewest = self._items().groupby(corpus.side).nunique().min()
            self.same_items = bool(
                TASK_NAME.search(self.group_field or "") and (sides.nunique() > 1).sum() > fewest / 2
            )
            if self.same_items and sides.nunique().min() < len(corpus.systems):
                remarks.notes.append(f"Each system was to run every {self.group_field}; task.same_items changes that.")
        if self.same_items and corpus.groups is None:
            raise DialexpError("task.same_items needs to know which dialogues had the same task. Set dataset.group.")
        if not self.same_items:
            remarks.warnings += doubts.coverage(corpus)
        return Key((sides.size() / sides.nunique()).to_dict(), fields, simulated=corpus.simulated)

    def entrants(self, key: Key) -> list[Entrant]:
        return [
            Entrant(name, None, partial(self._outcomes, place, key)) for place, name in enumerate(self.corpus.systems)
        ]

    def trivial(self, known: Sequence[Any], wanted: Sequence[Any], rng: np.random.Generator) -> dict[str, list[Any]]:
        return {"the worst outcome in every dialogue": self._at(wanted, [0] * len(wanted))}

    def digest(self, key: Key) -> str:
        return self.corpus.fingerprint()

    def item_name(self) -> str:
        return "group" if "group" in self.corpus.dialogues else "dialogue"

    def _items(self) -> pd.Series:
        dialogues = self.corpus.dialogues
        return dialogues["group"].str.lower() if "group" in dialogues else dialogues.index.to_series().astype("str")

    def _outcomes(self, place: int, key: Key, reading: Checking) -> Answers:
        own = self.corpus.outcomes[self.corpus.side == place].groupby(self._items())
        totals, counts = own.sum().to_dict("index"), own.count().to_dict("index")
        answers = {item: {name: (own[name], counts[item][name]) for name in own} for item, own in totals.items()}
        return self.completed(answers, key)
