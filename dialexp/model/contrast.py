"""Two sets of dialogues that are compared."""

from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np
import pandas as pd

from dialexp.arrays import Ints
from dialexp.model.corpus import Corpus
from dialexp.stats.dependence import Design

ROLES = ("baseline", "alternate")


@dataclass(frozen=True, eq=False, repr=False)
class Contrast(Corpus):
    """A corpus of just two versions, the baseline first, and the design that all tests on it follow."""

    @classmethod
    def of(cls, corpus: Corpus) -> "Contrast":
        """`Corpus.regrouped` makes two versions of any two sets of rows."""
        assert len(corpus.versions) == len(ROLES)
        return cls(**{attribute.name: getattr(corpus, attribute.name) for attribute in fields(Corpus)})

    @property
    def systems(self) -> tuple[str, ...]:
        """The names of the baseline and the alternate."""
        return self.versions

    @property
    def side(self) -> Ints:
        """For each dialogue, 0 if it is the baseline's and 1 if it is the alternate's."""
        return self.version_numbers

    @cached_property
    def design(self) -> Design:
        """The clusters are the groups if dialogues share any, else the tasks."""
        by_group = self.has("group") and not self.labels("group").is_unique
        labels = self.labels("group" if by_group else "task")
        are_tasks = labels.equals(self.labels("task"))
        return Design.of(self.side, np.asarray(pd.factorize(labels)[0]), are_tasks=are_tasks)

    @property
    def groups(self) -> Ints | None:
        """Each dialogue's cluster, or None if they are independent."""
        return self.design.clusters
