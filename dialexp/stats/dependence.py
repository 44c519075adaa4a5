"""How the dialogues of two sides depend on one another. Every test takes this from one place."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from dialexp.arrays import Bools, Ints, numbered

# Pairing holds if no more than this share of the sides' weight is without a counterpart in its cluster.
MAX_IMBALANCE = 0.1


@dataclass(frozen=True)
class Design:
    """Attributes:
    kind: `independent`; `clustered` if dialogues share something, such as a caller; or `paired` if both
        sides have the same clusters, such as tasks.
    clusters: each dialogue's cluster, numbered from 0, unless they are independent.
    crossed: whether most dialogues are in a cluster that both sides have, so that clusters can cancel noise.
    """

    kind: Literal["independent", "clustered", "paired"] = "independent"
    clusters: Ints | None = None
    crossed: bool = False

    @classmethod
    def of(cls, side: Ints, clusters: Ints | None, *, are_tasks: bool = False) -> "Design":
        """Targets that both sides ran pair them. Other clusters do so only if each is as common on both sides."""
        if clusters is None or len(np.unique(clusters)) == len(clusters):
            return cls()
        clusters = numbered(clusters, len(side))
        crossed = bool(on_both_sides(clusters, side).mean() > 0.5)
        weight = (2 * side - 1) / np.bincount(side)[side]
        balanced = abs(np.bincount(clusters, weight)).sum() <= MAX_IMBALANCE * abs(weight).sum()
        return cls("paired" if balanced or (crossed and are_tasks) else "clustered", clusters, crossed)

    @property
    def paired(self) -> bool:
        return self.kind == "paired"

    def take(self, rows: Ints) -> "Design":
        """The same design for some of the dialogues."""
        return self if self.clusters is None else replace(self, clusters=numbered(self.clusters[rows], len(rows)))


def on_both_sides(clusters: Ints, side: Ints) -> Bools:
    """For each dialogue, whether both sides have its cluster."""
    return np.isin(clusters, np.intersect1d(clusters[side == 0], clusters[side == 1]))
