"""People's ratings of each system's output, on several criteria."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from dialexp.campaign.annotation import RATER_NAMES, agreement
from dialexp.campaign.inputs import Checking, ItemTable
from dialexp.campaign.tasks.base import Answers, Entrant, Key
from dialexp.campaign.tasks.judgements import JudgedTask, Mean
from dialexp.corpus import Remarks
from dialexp.errors import DialexpError, listing
from dialexp.readers import cells
from dialexp.readers.logs import first_of, needed
from dialexp.readers.properties import ID_NAME
from dialexp.readers.sources import unpacked_name
from dialexp.settings import RatingsSettings, as_list

NO_CRITERIA = ("trial", "order", "position", "block", "round")
MAX_LEVELS = 200  # of a scale for which agreement is computed


@dataclass(kw_only=True)
class Ratings(RatingsSettings, JudgedTask):
    found: list[Entrant] = field(default_factory=list, init=False)

    def key(self, remarks: Remarks, alpha: float, seed: int) -> Key:
        """The items of `gold`, or else all that anyone has ratings for."""
        tables = []
        for file in self.submitted():
            try:
                table = self._ratings(file, self.reading(remarks))
            except DialexpError as error:
                self.found.append(Entrant(unpacked_name(file).stem, file, partial(_fail, error)))
                continue
            tables.append(table.assign(file=file))
        if not tables:
            for entrant in self.found:
                entrant.read(self.reading(remarks))
            raise DialexpError("There are no ratings. Add 'task.submissions=[FILE,FILE]', or a folder.")
        ratings = pd.concat(tables)
        lower = [str(name).casefold() for name in as_list(self.lower_is_better)]
        for name, own in ratings.groupby("system", sort=False):
            first, *more = own["file"].unique()
            self.found.append(Entrant(name, first, partial(_per_item, own), tuple(more)))
            rated = own.groupby("criterion")["item"].nunique().reindex(ratings["criterion"].unique(), fill_value=0)
            if len(sparse := rated.index[rated < own["item"].nunique()]):
                remarks.warnings.append(
                    f"Some items of {name} have no rating of {listing(sparse)}; its mean is of the others."
                )
        coefficients = []
        for name, own in ratings.groupby("criterion", sort=False):
            worst, best = self.scale[:: -1 if name.casefold() in lower else 1]
            self.means[name] = Mean(name, worst, best)
            labels = own.dropna().pivot_table(index=["system", "item"], columns="rater", values="rating")
            if labels.shape[1] > 1 and own["rating"].nunique() <= MAX_LEVELS:
                coefficients += agreement(labels, name, None, alpha, seed)
        for name in as_list(self.lower_is_better):
            needed(name, self.means, "task.lower_is_better")
        key = (
            super().key(remarks, alpha, seed) if self.gold else Key(dict.fromkeys(sorted(ratings["item"].unique()), 1))
        )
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
        return {
            "the middle of the scale": self._at(wanted, [0.5] * len(wanted)),
            "random ratings": self._at(wanted, rng.random(len(wanted))),
        }

    def _ratings(self, file: Path, reading: Checking) -> pd.DataFrame:
        """A row per system, item, rater and criterion."""
        table = ItemTable.read(file, reading, self.id, RATER_NAMES)
        columns = table.table.cells
        system, rater, criterion = (
            first_of(names, columns)
            for names in (["system", "participant", "model", "condition"], RATER_NAMES, ["criterion"])
        )
        rows = pd.DataFrame(
            {"item": table.ids, "system": cells.labels(columns[system]) if system else unpacked_name(file).stem}
        )
        rows["rater"] = cells.labels(columns[rater]) if rater else None
        spare = [
            name
            for name in columns
            if name not in (table.id_column, system, rater, criterion)
            and not ID_NAME.search(name)
            and not first_of(NO_CRITERIA, [name])
        ]
        values = {name: cells.numbers(columns[name], table.table.decimal, "task") for name in spare}
        numeric = [name for name in spare if values[name].count() > cells.filled(columns[name]).count() / 2]
        chosen = (
            [needed(name, spare, "task.criteria") for name in as_list(self.criteria)]
            if self.criteria and not criterion
            else numeric
        )
        if not chosen or (criterion and len(chosen) > 1):
            raise DialexpError(
                f"{file} needs a column of numbers per criterion, or one beside 'criterion'; it has {listing(columns)}."
            )
        for name in chosen:
            for row in rows.index[
                (cells.filled(columns[name]).notna() & ~values[name].between(*self.scale)) | rows["system"].isna()
            ]:
                wrong = f"its {name} is '{columns[name][row]}', outside task.scale={self.scale}"
                reading.broken(
                    table.table.origin["place"][row], "it has no system" if pd.isna(rows["system"][row]) else wrong
                )
        again = rows.assign(criterion=columns[criterion] if criterion else "").duplicated() & rows["rater"].notna()
        for place in table.table.origin["place"][again]:
            reading.broken(
                place, "this rater has rated this item before; if for another system, name that column 'system'"
            )
        reading.conclude()
        named = {name: cells.labels(columns[criterion]).str.lower() if criterion else name.lower() for name in chosen}
        return pd.concat(rows.assign(criterion=named[name], rating=values[name]) for name in chosen).dropna(
            subset="rating"
        )


def _per_item(ratings: pd.DataFrame, reading: Checking) -> Answers:
    """Each item weighs the same, however many people rated it."""
    answers: Answers = {}
    for (item, criterion), mean in ratings.groupby(["item", "criterion"])["rating"].mean().items():
        answers.setdefault(item, {})[criterion] = (mean, 1)
    return answers


def _fail(error: DialexpError, reading: Checking) -> Answers:
    raise error
