"""People's ratings of each system's output, on several criteria."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from dialexp.campaign.annotation import agreement
from dialexp.campaign.inputs import Checking, ItemTable
from dialexp.campaign.tasks.base import Answers, Entrant, Key
from dialexp.campaign.tasks.judgements import JudgedTask, Mean, constant_fields
from dialexp.campaign.tasks.sheets import Sheet
from dialexp.corpus import Remarks
from dialexp.errors import DialexpError, listing
from dialexp.readers.logs import needed
from dialexp.readers.sources import unpacked_name
from dialexp.settings import RatingsSettings, as_list

MAX_LEVELS = 200  # of a scale for which agreement is computed


@dataclass(kw_only=True)
class Ratings(RatingsSettings, JudgedTask):
    found: list[Entrant] = field(default_factory=list, init=False)

    def key(self, remarks: Remarks, alpha: float, seed: int) -> Key:
        """The items of `gold`, or else all that anyone has ratings for."""
        ratings, fields = self._all_ratings(remarks)
        if self.gold:
            key = super().key(remarks, alpha, seed)
        else:
            key = Key(dict.fromkeys(sorted(ratings["item"].unique()), 1), fields)
        if self.same_items is None:
            apart = ratings["system"].nunique() > 1 == ratings.groupby("item")["system"].nunique().max()
            self.same_items = not apart
            if apart:
                remarks.notes.append("No two systems share an item, so each is scored on its own items.")
        for name, own in ratings.groupby("system", sort=False):
            first, *more = own["file"].unique()
            self.found.append(Entrant(name, first, partial(self._per_item, own, key), tuple(more)))
            rated = own.groupby("criterion")["item"].nunique().reindex(ratings["criterion"].unique(), fill_value=0)
            if len(sparse := rated.index[rated < own["item"].nunique()]):
                remarks.warnings.append(
                    f"Some items of {name} have no rating of {listing(sparse)}; its mean is of the others."
                )
        criteria = ratings["criterion"].unique()
        lower = [needed(name, criteria, "task.lower_is_better") for name in as_list(self.lower_is_better)]
        coefficients = []
        for name, own in ratings.groupby("criterion", sort=False):
            worst, best = self.scale[::-1] if name in lower else self.scale
            self.means[name] = Mean(name, worst, best)
            labels = own.dropna().pivot_table(index=["system", "item"], columns="rater", values="rating")
            if (labels.count(axis=1) > 1).any() and own["rating"].nunique() <= MAX_LEVELS:
                coefficients += agreement(labels, name, None, alpha, seed)
        key.agreement = {"coefficients": coefficients, "disputed": []} if coefficients else None
        return key

    def read_key(self, path: Path, reading: Checking) -> Key:
        table = ItemTable.read(path, reading, self.id)
        return Key(
            dict.fromkeys(table.ids, 1),
            table.fields(),
            rows=table.table.cells.set_axis(table.ids),
            spellings=table.spellings(),
        )

    def entrants(self, key: Key) -> list[Entrant]:
        return self.found

    def trivial(self, known: Sequence[Any], wanted: Sequence[Any], rng: np.random.Generator) -> dict[str, list[Any]]:
        return {"the middle of the scale": self._at(wanted, [0.5] * len(wanted))}

    def _all_ratings(self, remarks: Remarks) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The valid files' ratings, and the fields that are the same in all rows of an item."""
        ratings, fields = [], []
        for file in self.submitted():
            reading = self.reading(remarks)
            try:
                sheet = Sheet.read(file, self, reading)
            except DialexpError as error:
                self.found.append(Entrant(unpacked_name(file).stem, file, partial(_fail, error)))
                continue
            ratings.append(sheet.ratings.assign(file=file))
            fields.append(sheet.fields)
        if self.found and not ratings:
            self.found[0].read(self.reading(remarks))
        if not ratings:
            raise DialexpError("There are no ratings. Add 'task.submissions=[FILE,FILE]', or a folder.")
        others = pd.concat(fields)
        return pd.concat(ratings), constant_fields(others, others.index)

    def _per_item(self, ratings: pd.DataFrame, key: Key, reading: Checking) -> Answers:
        """Each item weighs the same, however many people rated it."""
        answers: Answers = {}
        for (item, criterion), mean in ratings.groupby(["item", "criterion"])["rating"].mean().items():
            answers.setdefault(item, {})[criterion] = (mean, 1)
        return self.completed(answers, key)


def _fail(error: DialexpError, reading: Checking) -> Answers:
    raise error
