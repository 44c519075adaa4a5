"""Dialogue systems as participants, scored by their dialogues' outcomes."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from dialexp.campaign.inputs import Checking
from dialexp.campaign.tasks.base import Answers, Entrant, Key
from dialexp.campaign.tasks.judgements import JudgedTask, Mean, constant_fields
from dialexp.dataset import doubts
from dialexp.dataset.scoring import with_an_outcome, with_failures_filled_in
from dialexp.errors import DialexpError, listing
from dialexp.model.corpus import Corpus
from dialexp.model.notices import note
from dialexp.settings import DatasetSettings, DialogueSettings


@dataclass(kw_only=True)
class Dialogue(DialogueSettings, JudgedTask):
    """An item is a group of dialogues, or a dialogue if there are no groups."""

    LISTS_ITEMS = False
    # The runner reads these.
    as_logged: Corpus = field(init=False)
    roles: DatasetSettings = field(init=False, default_factory=DatasetSettings)
    first: str = field(init=False)  # the system that was given first, or the older of a usual pair

    @cached_property
    def corpus(self) -> Corpus:
        """The dialogues that can be scored. A comparison must also know of the others."""
        return with_an_outcome(with_failures_filled_in(self.as_logged, self.roles.missing))

    def key(self, alpha: float, seed: int) -> Key:
        corpus = self.corpus
        if len(corpus.versions) < 2:
            raise DialexpError(
                f"The data has one system only ({listing(corpus.versions)}). Set dataset.system, or give several paths."
            )
        for name, column in corpus.outcomes.items():
            ends = (0, 1) if corpus.is_binary(name) else (column.min(), max(column.max(), column.min() + 1e-9))
            worst, best = ends[::-1] if name in corpus.lower_is_better else ends
            self.means[name] = Mean(name, worst, best, corpus.is_binary(name))
        notices = list(corpus.notices)
        fields = constant_fields(corpus.properties.select_dtypes("category"), self._items())
        sides = corpus.dialogues["version"].groupby(self._items(), sort=False)
        if self.same_items is None:
            fewest = self._items().groupby(corpus.version_numbers).nunique().min()
            self.same_items = bool(corpus.has("task") and (sides.nunique() > 1).sum() > fewest / 2)
            if self.same_items and sides.nunique().min() < len(corpus.versions):
                notices.append(note("same_items", "Each system was to run every task; task.same_items changes that."))
        if self.same_items and self._items().is_unique:
            raise DialexpError("task.same_items needs to know which dialogues had the same task. Set dataset.task.")
        if not self.same_items:
            notices += doubts.coverage(corpus)
        return Key((sides.size() / sides.nunique()).to_dict(), fields, simulated=corpus.simulated, notices=notices)

    def entrants(self, key: Key) -> list[Entrant]:
        return [
            Entrant(name, None, partial(self._outcomes, place, key)) for place, name in enumerate(self.corpus.versions)
        ]

    def trivial(self, known: Sequence[Any], wanted: Sequence[Any], rng: np.random.Generator) -> dict[str, list[Any]]:
        return {"the worst outcome in every dialogue": self._at(wanted, [0] * len(wanted))}

    def digest(self, key: Key) -> str:
        return self.corpus.fingerprint()

    def item_name(self) -> str:
        return "group" if self.corpus.has("task") or self.corpus.has("group") else "dialogue"

    def _items(self) -> pd.Series:
        units = [unit for unit in ("group", "task") if self.corpus.has(unit)]
        return (
            self.corpus.labels(units[0]).str.lower() if units else self.corpus.dialogues.index.to_series().astype("str")
        )

    def _outcomes(self, place: int, key: Key, checking: Checking) -> Answers:
        by_item = self.corpus.outcomes[self.corpus.version_numbers == place].groupby(self._items())
        totals, counts = by_item.sum().to_dict("index"), by_item.count().to_dict("index")
        answers = {item: {name: (sums[name], counts[item][name]) for name in sums} for item, sums in totals.items()}
        return self.completed(answers, key)
