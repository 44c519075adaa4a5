"""Which features pass both tests, and which of those say the same thing."""

from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np

from dialexp.arrays import Floats, Ints
from dialexp.explain.evidence import Evidence
from dialexp.features.table import Features
from dialexp.stats.contributions import within_sides
from dialexp.stats.multiplicity import adafilter
from dialexp.stats.slopes import tamed

# Correlations within the systems. A feature joins a finding if it is a NEAR_DUPLICATE of the lead, if all leads
# together make it REDUNDANT, or if it is an ECHO of them: alike, and with no tie of its own beyond OWN_TIE_Z.
NEAR_DUPLICATE, REDUNDANT, ECHO, OWN_TIE_Z = 0.7, 0.95, 0.5, 2.6
MAX_LEADS = 100


@dataclass
class Cluster:
    lead: int
    q: float
    related: list[int] = field(default_factory=list)

    @property
    def members(self) -> list[int]:
        return [self.lead, *self.related]


def find_clusters(
    features: Features, evidence: Evidence, y: Floats, side: Ints, preferred: Collection[int], alpha: float
) -> tuple[list[Cluster], int]:
    """The findings, and how many more features passed than `MAX_LEADS` findings can hold.

    `y` and `side` are for the evidence's rows. A lead is one of the `preferred` features if possible,
    else the one with the strongest evidence.
    """
    q = adafilter(evidence.shift_p, evidence.tie_p)
    weaker = evidence.weaker_p
    passed = sorted(np.flatnonzero(q <= alpha).tolist(), key=lambda j: (j not in preferred, float(f"{weaker[j]:.6g}")))
    clusters: list[Cluster] = []
    by_measure: dict[tuple[str, bool, bool], Cluster] = {}
    leads, basis = np.empty((2, min(len(passed), MAX_LEADS), len(evidence.rows)))
    overflow, rest = 0, _direction(y[:, None], side)
    for j in passed:
        direction = _direction(features.values([j])[evidence.rows], side)
        count = len(clusters)
        likeness = abs(leads[:count] @ direction)
        own = direction - (basis[:count] @ direction) @ basis[:count]
        measure = (features.about[j].measures, bool(evidence.shift[j] > 0), bool(evidence.tie[j] > 0))
        if measure in by_measure:
            by_measure[measure].related.append(j)
        elif clusters and (likeness.max() >= NEAR_DUPLICATE or _adds_nothing(own * np.sign(evidence.tie[j]), rest)):
            by_measure[measure] = clusters[likeness.argmax()]
            by_measure[measure].related.append(j)
        elif count < MAX_LEADS:
            clusters.append(by_measure.setdefault(measure, Cluster(j, float(q[j]))))
            leads[count], basis[count] = direction, own / np.linalg.norm(own)
            rest = rest - (rest @ basis[count]) * basis[count]
        else:
            overflow += 1
    return _standing(clusters, evidence, alpha), overflow


def _direction(column: Floats, side: Ints) -> Floats:
    """A column within the systems, as a vector of length 1."""
    centred = within_sides(tamed(column), side)[:, 0]
    return np.asarray(centred / (np.linalg.norm(centred) or 1))


def _adds_nothing(own: Floats, rest: Floats) -> bool:
    """`own` and `rest` are the parts of a feature and of the outcome that the leads do not account for.

    The feature is signed to rise with the outcome. A tie that turns round beside its lead is no tie of its own.
    """
    likeness = max(1 - float(own @ own), 0) ** 0.5
    tied = own @ rest > OWN_TIE_Z * np.linalg.norm(own * rest)
    return bool(likeness >= REDUNDANT or (likeness >= ECHO and not tied))


def _standing(clusters: list[Cluster], evidence: Evidence, alpha: float) -> list[Cluster]:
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
