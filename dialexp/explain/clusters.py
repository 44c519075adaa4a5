"""Features that say the same thing, grouped into one finding."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from dialexp.arrays import Floats
from dialexp.explain.categories import value_to_name
from dialexp.explain.evidence import Evidence
from dialexp.explain.policy import Policy
from dialexp.stats.contributions import direction
from dialexp.stats.tails import winsorised

ROUNDING = 1e-6  # what is left of a column that others already hold
MAX_FITTED = 100  # features in the model of the outcome


@dataclass
class FeatureGroup:
    """The features of one finding, which is named after its representative."""

    representative: int
    q: float
    related: list[int] = field(default_factory=list)
    fitted: list[int] = field(default_factory=list)  # the members that add something to those before them

    @property
    def members(self) -> list[int]:
        """The representative, and then the others."""
        return [self.representative, *self.related]


def find_clusters(evidence: Evidence, passed: Sequence[int], q: Floats, alpha: float) -> tuple[list[FeatureGroup], int]:
    """The findings among the features that `passed`, and how many more there are than `MAX_FITTED` can hold.

    Of features that say the same, the first is the representative.
    """
    raises = evidence.shift * evidence.association > 0
    clusters: list[FeatureGroup] = []
    by_measure: dict[tuple[object, bool, bool], FeatureGroup] = {}
    directions = np.empty((min(len(passed), MAX_FITTED), len(evidence.rows)))
    model, overflow = _Model(direction(winsorised(evidence.y), evidence.cells), len(directions), evidence.policy), 0
    to_name = {j: value_to_name(evidence, j) for j in passed}
    for j in dict.fromkeys(k for complement in passed for k in (to_name[complement], complement)):
        column = evidence.direction(j) * np.sign(evidence.association[j])
        likeness, adds = abs(directions[: len(clusters)] @ column), model.would_gain(column)
        feature = evidence.features.about[j]
        # A tool that one side omits is one that the other adds, so only the pull on the gap tells those apart.
        measure = (feature.subject, bool(raises[j]), bool(feature.topic or evidence.shift[j] > 0))
        home = by_measure.get(measure) or next(
            (c for c in clusters if to_name.get(j, j) != j and to_name[j] in c.members), None
        )
        if home is None and clusters:
            nearest = clusters[likeness.argmax()]
            # Two alike that pull the gap opposite ways, each by itself, are two findings.
            is_opposed = adds and raises[j] != raises[nearest.representative]
            is_alike = likeness.max() >= evidence.policy.near_duplicate and not is_opposed
            home = nearest if is_alike or (not adds and model.echoed_by(column)) else None
        if home is not None:
            home.related.append(j)
        elif model.has_room:
            home, adds, directions[len(clusters)] = (
                FeatureGroup(j, min(float(q[k]) for k in passed if j in (k, to_name[k]))),
                True,
                column,
            )
            clusters.append(home)
        else:
            overflow += 1
            continue
        by_measure[measure] = home
        if adds and model.has_room:
            home.fitted.append(j)
            model.add(column)
    return _significant_once(clusters, evidence, alpha), overflow


class _Model:
    """The outcome, fitted by one column after another. Columns have length 1 and rise with the outcome."""

    def __init__(self, outcome: Floats, room: int, policy: Policy) -> None:
        self.policy = policy
        self.outcome = self.rest = outcome
        self.basis, self.size = np.empty((room, len(outcome))), 0

    @property
    def has_room(self) -> bool:
        return self.size < len(self.basis)

    def add(self, column: Floats) -> None:
        remainder = self._unexplained(column)
        self.basis[self.size] = remainder = remainder / np.linalg.norm(remainder)
        self.rest, self.size = self.rest - (self.rest @ remainder) * remainder, self.size + 1

    def would_gain(self, column: Floats) -> bool:
        """Whether the column improves the fit by more than chance, with the sign that it has alone."""
        remainder = self._unexplained(column)
        return bool(
            remainder @ remainder > ROUNDING
            and remainder @ self.rest > self.policy.own_z * np.linalg.norm(remainder * self.rest)
        )

    def echoed_by(self, column: Floats) -> bool:
        """Whether the model accounts for much of the column, or of its association."""
        remainder = self._unexplained(column)
        return bool(
            remainder @ remainder <= 1 - self.policy.echo**2
            or remainder @ self.rest < self.policy.echo * (column @ self.outcome)
        )

    def _unexplained(self, column: Floats) -> Floats:
        return np.asarray(column - (self.basis[: self.size] @ column) @ self.basis[: self.size])


def _significant_once(clusters: list[FeatureGroup], evidence: Evidence, alpha: float) -> list[FeatureGroup]:
    """The first finding, and those that still pass when each finding counts as one discovery.

    Copies of a true finding count as many discoveries, and so lower the bar for false ones.
    """
    smaller, best = np.minimum(evidence.shift_p, evidence.association_p), []
    for cluster in clusters:
        best.append(evidence.larger_p[cluster.members].min())
        smaller[cluster.representative], smaller[cluster.related] = smaller[cluster.members].min(), np.inf
    ranked = np.sort(best)
    rate = ranked * np.searchsorted(np.sort(smaller), ranked, "right") / np.arange(1, len(ranked) + 1)
    bar = ranked[rate <= alpha].max(initial=ranked.min(initial=1))
    return [cluster for cluster, p in zip(clusters, best, strict=True) if p <= bar]
