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
STANDARDISED = "_z"
MOST = 0.9  # of the ratings, whose raters must have rated several systems
UNEVEN = 0.1  # the sum over the raters of how far their shares of two systems' ratings differ


@dataclass(kw_only=True)
class Ratings(RatingsSettings, JudgedTask):
    found: list[Entrant] = field(default_factory=list, init=False)

    def key(self, alpha: float, seed: int) -> Key:
        """The items of `gold`, or else all that anyone has ratings for."""
        ratings, fields, notices = self._all_ratings()
        rated_items = dict.fromkeys(sorted(ratings["item"].unique()), 1)
        key = super().key(alpha, seed) if self.gold else Key(rated_items, fields)
        if not self.same_items and ratings.groupby("item")["system"].nunique().min() < ratings["system"].nunique():
            said = "Scored each system on the items that it has ratings for; task.same_items changes that."
            notices.append(note("other_items", said))
        standardised = self._standardised(ratings)
        every = pd.concat([ratings, standardised])
        for name, rows in ratings.groupby("system", sort=False):
            first, *more = rows["file"].unique()
            self.found.append(
                Entrant(name, first, partial(self._per_item, every[every["system"] == name], key), tuple(more))
            )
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
        self._add_standardised(ratings, standardised, notices)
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

    def _standardised(self, ratings: pd.DataFrame) -> pd.DataFrame:
        """Each rating in standard deviations from its rater's mean, as in WMT; none unless that helps."""
        named = ratings.dropna(subset="rater")
        by_rater = named.groupby(["criterion", "rater"])
        # A rater who heard one system only would make that one average.
        compares = len(named) == len(ratings) and (by_rater["system"].transform("nunique") > 1).mean() >= MOST
        if self.standardise and not compares:
            raise DialexpError(
                "task.standardise needs each rating's rater, and raters who rated several systems. Set task.rater."
            )
        if not (compares and _are_uneven(named) if self.standardise is None else self.standardise):
            return ratings.iloc[:0]
        mean, spread = (by_rater["rating"].transform(how) for how in ("mean", "std"))
        scores = ((named["rating"] - mean) / spread.where(spread > 0)).fillna(0)
        return named.assign(criterion=named["criterion"] + STANDARDISED, rating=scores)

    def _add_standardised(self, ratings: pd.DataFrame, standardised: pd.DataFrame, notices: list[Notice]) -> None:
        """Their measures come first, so that they rank."""
        if standardised.empty:
            return
        added = {}
        for name, mean in self.means.items():
            own = ratings[ratings["criterion"] == name]
            middle, spread = own["rating"].mean(), own.groupby("rater")["rating"].std().mean()
            worst, best = ((end - middle) / (spread if spread > 0 else 1) for end in (mean.worst, mean.best))
            added[name + STANDARDISED] = Mean(name + STANDARDISED, worst, best, False, f"{name}, standardised by rater")
        said = "Ranked by ratings that are standardised by rater; task.standardise=false keeps them as they are."
        notices += [note("standardised", said)] * (not self.standardise)
        self.means = added | self.means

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
        return pd.concat(ratings, ignore_index=True), constant_fields(others, others.index), notices

    def _per_item(self, ratings: pd.DataFrame, key: Key, checking: Checking) -> Answers:
        """Each item weighs the same, however many people rated it, and however often."""
        answers: Answers = {}
        for (item, criterion), mean in ratings.groupby(["item", "criterion"])["rating"].mean().items():
            answers.setdefault(item, {})[criterion] = (mean, 1)
        return self.completed(answers, key)


def _are_uneven(ratings: pd.DataFrame) -> bool:
    """Whether a harsh rater would cost one system more than another."""
    shares = pd.crosstab(ratings["rater"].to_numpy(), ratings["system"].to_numpy(), normalize="columns")
    return bool((shares.max(axis=1) - shares.min(axis=1)).sum() > UNEVEN)


def _fail(error: DialexpError, checking: Checking) -> Answers:
    raise error
