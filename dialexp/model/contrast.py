"""Two sets of dialogues that are compared."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from dialexp.arrays import Ints
from dialexp.model.corpus import ROLES, Corpus
from dialexp.stats.dependence import StudyDesign

LONG_STRETCH = 140  # days on each side, from which on weeks are the unit, since slow drifts then matter more


class Obstacle(NamedTuple):
    """Why two sides cannot be compared on an outcome. `why` follows "since", and may go on with the remedy."""

    kind: Literal["other_scale", "other_judge", "sample_ratio", "unequal_rows", "unclear_mix"]
    why: str


@dataclass(frozen=True, eq=False, repr=False)
class Contrast(Corpus):
    """A corpus of just two versions, the baseline first, and the design that all tests on it follow.

    A version that is looked at alone is a baseline without an alternate.

    Attributes:
        by_task: whether it holds only tasks that both sides ran.
        by_time: whether the sides came one after the other, so that days are clusters too.
        uneven: the segments whose mix differs between the sides.
        unfiltered: the sides before any dialogue was left out, without their turns.
        obstacles: by outcome, why the sides cannot be compared on it.
    """

    by_task: bool = False
    by_time: bool = False
    uneven: tuple[str, ...] = ()
    unfiltered: "Contrast | None" = None
    obstacles: Mapping[str, Obstacle] = field(default_factory=dict)

    @classmethod
    def of(cls, corpus: Corpus, **more: Any) -> "Contrast":
        """`Corpus.regrouped` makes two versions of any two sets of rows."""
        assert len(corpus.versions) <= len(ROLES)
        return cls(**{attribute.name: getattr(corpus, attribute.name) for attribute in fields(Corpus)}, **more)

    @property
    def side(self) -> Ints:
        """For each dialogue, 0 if it is the baseline's and 1 if it is the alternate's."""
        return self.version_numbers

    @cached_property
    def design(self) -> StudyDesign:
        """The clusters are the groups if dialogues share any, else the tasks."""
        tasks, groups = (np.asarray(pd.factorize(self.labels(unit))[0]) for unit in ("task", "group"))
        clusters = groups if groups.max() + 1 < len(groups) else tasks
        strata = self.segments.groupby(list(self.uneven)).ngroup().to_numpy() if self.uneven else None
        design = StudyDesign.of(self.side, clusters, tasks if self.by_task else None)
        return replace(design, days=self._days() if self.by_time else None, strata=strata)

    @property
    def groups(self) -> Ints | None:
        """Each dialogue's cluster, or None if they are independent."""
        return self.design.clusters

    def _days(self) -> Ints:
        """The day on which the sides meet is two."""
        days = self.dialogues["time"].dt.tz_localize(None).to_numpy("datetime64[D]").astype(np.int64)
        long = min(len(np.unique(days[self.side == side])) for side in (0, 1)) >= LONG_STRETCH
        return np.unique(2 * (days // 7 if long else days) + self.side, return_inverse=True)[1]

    @cached_property
    def fixed_order(self) -> Ints:
        """The rows in an order that does not depend on that of the logs: by id, or else by what they hold."""
        ids = self.dialogues["id"]
        if not self.numbered:
            return np.lexsort((pd.factorize(ids, sort=True)[0], ids.str.len(), self.side))
        facts = pd.concat(
            [self.dialogues[["task", "group", "time"]], self.outcomes, self.properties], axis=1, ignore_index=True
        )
        numbers = facts.select_dtypes(float)  # as places in their range, so that their unit does not matter
        facts[numbers.columns] = ((numbers - numbers.min()) / (numbers.max() - numbers.min())).round(9)
        digest = pd.util.hash_pandas_object(facts, index=False).to_numpy().copy()
        for table in (self.turns, self.calls):
            # A text's length stands in for it, since hashing a million would take seconds.
            sizes = {name: column.str.len() if column.dtype == "str" else column for name, column in table.items()}
            rows = pd.DataFrame(sizes | {"dialogue": table.groupby("dialogue").cumcount()})
            np.add.at(digest, table["dialogue"].to_numpy(), pd.util.hash_pandas_object(rows, index=False).to_numpy())
        return np.lexsort((digest, self.side))
