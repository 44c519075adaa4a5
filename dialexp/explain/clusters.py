"""Which features pass both tests, and which of those say the same thing."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from dialexp.arrays import Floats
from dialexp.explain.categories import telling_value
from dialexp.explain.evidence import Evidence
from dialexp.stats.contributions import direction
from dialexp.stats.tails import winsorised

# Correlations within the systems. A feature joins a finding if it is a NEAR_DUPLICATE of the lead, if the features
# so far make it REDUNDANT, or if it has no tie of its own beyond OWN_TIE_Z and only ECHOes them.
NEAR_DUPLICATE, REDUNDANT, ECHO, OWN_TIE_Z = 0.7, 0.95, 0.5, 2.6
MAX_FITTED = 100


@dataclass
class FeatureGroup:
    lead: int
    q: float
    related: list[int] = field(default_factory=list)
    fitted: list[int] = field(default_factory=list)  # the members that add something to those before them

    @property
    def members(self) -> list[int]:
        return [self.lead, *self.related]


def find_clusters(
    evidence: Evidence, passed: Sequence[int], q: Floats, better: int, alpha: float
) -> tuple[list[FeatureGroup], int]:
    """The findings among the features that `passed`, and how many more there are than `MAX_FITTED` can hold.

    Of features that say the same, the first leads. `better` is 1 if more of the outcome is, else -1.
    """
    helps = evidence.shift * evidence.tie > 0
    clusters: list[FeatureGroup] = []
    by_measure: dict[tuple[object, bool, bool], FeatureGroup] = {}
    leads = np.empty((min(len(passed), MAX_FITTED), len(evidence.rows)))
    model, overflow = _Model(direction(winsorised(evidence.y), evidence.cells), len(leads)), 0
    telling = {j: telling_value(evidence, j, better) for j in passed}
    for j in dict.fromkeys(k for complement in passed for k in (telling[complement], complement)):
        column = evidence.direction(j) * np.sign(evidence.tie[j])
        likeness, adds = abs(leads[: len(clusters)] @ column), model.would_gain(column)
        feature = evidence.features.about[j]
        # A tool that one side omits is one that the other adds, so only the pull on the gap tells those apart.
        measure = (feature.subject, bool(helps[j]), bool(feature.topic or evidence.shift[j] > 0))
        home = by_measure.get(measure) or next(
            (c for c in clusters if telling.get(j, j) != j and telling[j] in c.members), None
        )
        if home is None and clusters:
            nearest = clusters[likeness.argmax()]
            # Two alike that pull the gap opposite ways, each by itself, are two findings.
            alike = likeness.max() >= NEAR_DUPLICATE and not (adds and helps[j] != helps[nearest.lead])
            home = nearest if alike or (not adds and model.echoed_by(column)) else None
        if home is not None:
            home.related.append(j)
        elif model.has_room:
            home, adds, leads[len(clusters)] = (
                FeatureGroup(j, min(float(q[k]) for k in passed if j in (k, telling[k]))),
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
    return _standing(clusters, evidence, alpha), overflow


class _Model:
    """The outcome, fitted by one column after another. Columns have length 1 and rise with the outcome."""

    def __init__(self, outcome: Floats, room: int) -> None:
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
        """A tie that turns round beside the others is no tie of its own."""
        remainder = self._unexplained(column)
        return bool(
            remainder @ remainder > 1 - REDUNDANT**2
            and remainder @ self.rest > OWN_TIE_Z * np.linalg.norm(remainder * self.rest)
        )

    def echoed_by(self, column: Floats) -> bool:
        """Whether the model accounts for much of the column, or of its tie."""
        remainder = self._unexplained(column)
        return bool(remainder @ remainder <= 1 - ECHO**2 or remainder @ self.rest < ECHO * (column @ self.outcome))

    def _unexplained(self, column: Floats) -> Floats:
        return np.asarray(column - (self.basis[: self.size] @ column) @ self.basis[: self.size])


def _standing(clusters: list[FeatureGroup], evidence: Evidence, alpha: float) -> list[FeatureGroup]:
    """Copies of a true finding count as many discoveries and so lower the bar for false ones.

    Each finding after the first must therefore also pass with every finding counted once.
    """
    smaller, best = np.minimum(evidence.shift_p, evidence.tie_p), []
    for cluster in clusters:
        best.append(evidence.weaker_p[cluster.members].min())
        smaller[cluster.lead], smaller[cluster.related] = smaller[cluster.members].min(), np.inf
    ranked = np.sort(best)
    rate = ranked * np.searchsorted(np.sort(smaller), ranked, "right") / np.arange(1, len(ranked) + 1)
    bar = ranked[rate <= alpha].max(initial=ranked.min(initial=1))
    return [cluster for cluster, p in zip(clusters, best, strict=True) if p <= bar]
