"""Each finding's part of the gap: counted in tasks where the sides share them, and else fitted."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dialexp.arrays import Bools, Floats
from dialexp.explain.clusters import FeatureGroup
from dialexp.explain.counting import count_gap
from dialexp.explain.profiles import threshold_of
from dialexp.explain.search import Search
from dialexp.features.families.dialogues import CRASHED
from dialexp.stats.contributions import Split, after_the_earlier, split_gap
from dialexp.stats.curves import bends


@dataclass
class Shares:
    """The split of one gap. The features that are `first` get what they share with later ones."""

    search: Search
    first: list[int]
    seed: int

    @cached_property
    def clusters(self) -> list[FeatureGroup]:
        """The findings, in the order of the split's parts."""
        places = {j: place for place, j in enumerate(self.first)}
        return sorted(self.search.clusters, key=lambda cluster: places.get(cluster.representative, len(places)))

    @cached_property
    def is_counted(self) -> bool:
        """Whether tasks are counted. A measure, such as a pause, does not appear in a task, and needs a slope."""
        evidence = self.search.evidence
        return evidence.design.tasks is not None and evidence.features.about[self._order[0]].is_yes_or_no

    @cached_property
    def _order(self) -> list[int]:
        return list(dict.fromkeys([*self.first, *(cluster.representative for cluster in self.clusters)]))

    @cached_property
    def bends(self) -> dict[int, Floats]:
        """For each representative whose effect is clearly curved, the columns that let its line bend."""
        evidence = self.search.evidence
        weights = evidence.design.weights(evidence.side)
        found = {
            c.representative: bends(evidence.column(c.representative), evidence.y, evidence.cells, weights)
            for c in self.clusters
        }
        return {j: columns for j, columns in found.items() if columns is not None}

    @cached_property
    def split(self) -> Split | None:
        """The gap's parts; None without any finding."""
        if not self.clusters:
            return None
        split = self._counted() if self.is_counted else self._fitted()
        bounds = np.array([self._bound(cluster.representative) for cluster in self.clusters])
        if self.is_counted:  # tasks that changed against a finding's own direction are none of its doing
            pulls = np.array([self.search.evidence.pull(cluster.representative) for cluster in self.clusters])
            bounds[pulls * split.contributions < 0] = 0
        return split.within(bounds)

    def _counted(self) -> Split:
        """A task with a crash, or with something that is named without a share, goes to no later finding."""
        evidence, shared = self.search.evidence, [cluster.representative for cluster in self.clusters]
        order = self._order
        causes, is_shared = list(map(self._has, order)), [j in shared for j in order]
        if CRASHED not in (evidence.features.about[j] for j in order):
            causes, is_shared = [evidence.crashed, *causes], [False, *is_shared]
        return count_gap(evidence, causes, is_shared, self.search.alpha)

    def _has(self, j: int) -> Bools:
        values = self.search.evidence.raw(j)
        return values > threshold_of(values)

    def _fitted(self) -> Split:
        evidence = self.search.evidence
        columns = [
            [
                *map(evidence.column, cluster.fitted),
                *(self.bends[cluster.representative].T if cluster.representative in self.bends else []),
            ]
            for cluster in self.clusters
        ]
        X = np.column_stack([column for of_cluster in columns for column in of_cluster])
        owners = np.repeat(np.arange(len(columns)), list(map(len, columns)))
        X = after_the_earlier(X, np.minimum(owners, len(self.first)), evidence.cells)
        return split_gap(X, owners, evidence.y, evidence.side, evidence.design, self.search.alpha, self.seed)

    def _bound(self, j: int) -> float:
        """What is yes or no can at most turn each run that gained it from the best outcome to the worst."""
        evidence = self.search.evidence
        if not evidence.features.about[j].is_yes_or_no:
            return np.inf
        at_same_mix = evidence.design.weights(evidence.side) @ np.nan_to_num(evidence.raw(j))
        change = np.ptp(evidence.means(j)) if evidence.design.strata is None else abs(at_same_mix)
        return float(change * np.ptp(evidence.y))
