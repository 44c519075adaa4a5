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
from dialexp.errors import DialexpError, listing
from dialexp.io.names import needed
from dialexp.io.sources import unpacked_name
from dialexp.model.notices import Notice, note, warning
from dialexp.results.campaign import RaterAgreement
from dialexp.settings import RatingsSettings, as_list

MAX_LEVELS = 200  # of a scale for which agreement is computed


@dataclass(kw_only=True)
class Ratings(RatingsSettings, JudgedTask):
    found: list[Entrant] = field(default_factory=list, init=False)

    def key(self, alpha: float, seed: int) -> Key:
        """The items of `gold`, or else all that anyone has ratings for."""
        ratings, fields, notices = self._all_ratings()
        rated_items = dict.fromkeys(sorted(ratings["item"].unique()), 1)
        key = super().key(alpha, seed) if self.gold else Key(rated_items, fields)
        if self.same_items is None:
            apart = ratings["system"].nunique() > 1 == ratings.groupby("item")["system"].nunique().max()
            self.same_items = not apart
            if apart:
                notices.append(note("other_items", "No two systems share an item, so each is scored on its own items."))
        for name, rows in ratings.groupby("system", sort=False):
            first, *more = rows["file"].unique()
            self.found.append(Entrant(name, first, partial(self._per_item, rows, key), tuple(more)))
            rated = rows.groupby("criterion")["item"].nunique().reindex(ratings["criterion"].unique(), fill_value=0)
            if len(sparse := rated.index[rated < rows["item"].nunique()]):
                said = f"Some items of {name} have no rating of {listing(sparse)}; its mean is of the others."
                notices.append(warning("unrated_items", said))
        criteria = ratings["criterion"].unique()
        lower = [needed(name, criteria, "task.lower_is_better") for name in as_list(self.lower_is_better)]
        coefficients = []
        for name, rows in ratings.groupby("criterion", sort=False):
            worst, best = self.scale[::-1] if name in lower else self.scale
            self.means[name] = Mean(name, worst, best)
            labels = rows.dropna().pivot_table(index=["system", "item"], columns="rater", values="rating")
            if (labels.count(axis=1) > 1).any() and rows["rating"].nunique() <= MAX_LEVELS:
                coefficients += agreement(labels, name, None, alpha, seed)
        key.agreement = RaterAgreement(coefficients=coefficients, disputed=[]) if coefficients else None
        key.notices += notices
        return key

    def read_key(self, path: Path, checking: Checking) -> Key:
        table = ItemTable.read(path, checking, self.id)
        return Key(
            dict.fromkeys(table.ids, 1),
            table.fields(),
            rows=table.table.values.set_axis(table.ids),
            spellings=table.spellings(),
        )

    def entrants(self, key: Key) -> list[Entrant]:
        return self.found

    def trivial(self, known: Sequence[Any], wanted: Sequence[Any], rng: np.random.Generator) -> dict[str, list[Any]]:
        return {"the middle of the scale": self._at(wanted, [0.5] * len(wanted))}

    def _all_ratings(self) -> tuple[pd.DataFrame, pd.DataFrame, list[Notice]]:
        """The valid files' ratings, and the fields that are the same in all rows of an item."""
        ratings, fields, notices = [], [], []
        for file in self.submitted():
            checking = self.checking()
            try:
                sheet = Sheet.read(file, self, checking)
            except DialexpError as error:
                self.found.append(Entrant(unpacked_name(file).stem, file, partial(_fail, error)))
                continue
            ratings.append(sheet.ratings.assign(file=file))
            fields.append(sheet.fields)
            notices += checking.notices
        if self.found and not ratings:
            self.found[0].read(self.checking())
        if not ratings:
            raise DialexpError("There are no ratings. Add 'task.submissions=[FILE,FILE]', or a folder.")
        others = pd.concat(fields)
        return pd.concat(ratings), constant_fields(others, others.index), notices

    def _per_item(self, ratings: pd.DataFrame, key: Key, checking: Checking) -> Answers:
        """Each item weighs the same, however many people rated it."""
        answers: Answers = {}
        for (item, criterion), mean in ratings.groupby(["item", "criterion"])["rating"].mean().items():
            answers.setdefault(item, {})[criterion] = (mean, 1)
        return self.completed(answers, key)


def _fail(error: DialexpError, checking: Checking) -> Answers:
    raise error
