"""How the dialogues of two sides depend on one another. Every test takes this from one place."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from dialexp.arrays import Bools, Floats, Ints, numbered

# Pairing holds if no more than this share of the sides' weight is without a counterpart in its cluster.
MAX_IMBALANCE = 0.1
FEWEST_DAYS = 5  # on each side, to tell a change from the usual difference between days


@dataclass(frozen=True)
class StudyDesign:
    """Each array has a number per dialogue, counted from 0.

    Attributes:
        kind: `independent`; `clustered` if dialogues share something, such as a caller; or `paired` if both
            sides have the same clusters, such as tasks.
        clusters: what dialogues share, unless they are independent. A fold never splits one.
        crossed: whether most dialogues are in a cluster that both sides have, so that clusters can cancel noise.
        tasks: set if both sides ran the same ones. The sides are then compared task by task.
        days: in order of time, if the sides are before and after a moment. They only ever make a test more cautious.
        strata: the segments whose mix differs between the sides, if any does. Tests compare within them.
    """

    kind: Literal["independent", "clustered", "paired"] = "independent"
    clusters: Ints | None = None
    crossed: bool = False
    tasks: Ints | None = None
    days: Ints | None = None
    strata: Ints | None = None

    @classmethod
    def of(cls, side: Ints, clusters: Ints | None, tasks: Ints | None = None) -> "StudyDesign":
        """Shared tasks pair the sides. Other clusters do so only if each is as common on both."""
        if clusters is None or len(np.unique(clusters)) == len(clusters):
            return cls()
        clusters = numbered(clusters, len(side))
        crossed = bool(on_both_sides(clusters, side).mean() > 0.5)
        weight = same_mix_weights(side, None)
        balanced = abs(np.bincount(clusters, weight)).sum() <= MAX_IMBALANCE * abs(weight).sum()
        return cls("paired" if balanced or tasks is not None else "clustered", clusters, crossed, tasks)

    @property
    def paired(self) -> bool:
        return self.kind == "paired"

    @property
    def has_other_clusters(self) -> bool:
        """Whether dialogues share something beside their shared tasks, such as a caller."""
        return self.tasks is not None and self.clusters is not None and not np.array_equal(self.tasks, self.clusters)

    def take(self, rows: Ints) -> "StudyDesign":
        """The same design for some of the dialogues."""
        names = [name for name in ("clusters", "tasks", "days", "strata") if getattr(self, name) is not None]
        return replace(self, **{name: numbered(getattr(self, name)[rows], len(rows)) for name in names})  # type: ignore[arg-type]

    def cells(self, side: Ints) -> Ints:
        """The sets of dialogues within which a feature's association with the outcome is measured."""
        return side if self.strata is None else numbered(2 * self.strata + side, len(side))

    def weights(self, side: Ints) -> Floats:
        """Their product with any column is the alternate's mean less the baseline's, like with like."""
        return same_mix_weights(side, self.tasks if self.strata is None else self.strata)

    def has_too_few_days(self, side: Ints) -> bool:
        return self.days is not None and min(len(np.unique(self.days[side == k])) for k in (0, 1)) < FEWEST_DAYS


def on_both_sides(clusters: Ints, side: Ints) -> Bools:
    """For each dialogue, whether both sides have its cluster."""
    return np.isin(clusters, np.intersect1d(clusters[side == 0], clusters[side == 1]))


def same_mix_weights(side: Ints, blocks: Ints | None) -> Floats:
    """Weights that add up to -1 on the baseline and to 1 on the alternate, with the same mix of blocks on both.

    The mix is Mantel and Haenszel's, in which a block counts by how well it can compare the sides.
    """
    blocks = np.zeros(len(side), int) if blocks is None else blocks
    centred = side - (np.bincount(blocks, side) / np.maximum(np.bincount(blocks), 1))[blocks]
    return np.asarray(centred / (centred @ centred or 1))
