"""Which features are one outcome's findings, faults and leads. This gives their numbers, and no words."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from dialexp.explain import candidates
from dialexp.explain.clusters import FeatureGroup, find_clusters
from dialexp.explain.evidence import Evidence
from dialexp.explain.faults import find_faults
from dialexp.explain.ranking import is_vague_text, same_runs, size_of, stage_of
from dialexp.explain.unions import with_unions
from dialexp.model.feature import Stage
from dialexp.results.gaps import Gap
from dialexp.stats.multiplicity import benjamini_hochberg

LISTED_FAULTS, LISTED_LEADS = 8, 3
MOST_CHANGES = 50  # of the largest, among which one is named


@dataclass
class Search:
    """The search for one outcome. Its `evidence` gains the unions of phrases that it forms."""

    evidence: Evidence
    gap: Gap
    alpha: float
    giveaways: Collection[int] = ()
    is_allowed: Callable[[int], bool] = lambda _: True  # whether a feature may be named
    preferred: Collection[str] = ()  # without `causes_first`, the features that represent a finding if they can

    def __post_init__(self) -> None:
        evidence, q = self.evidence, candidates.q_values(self.evidence)
        tested = np.flatnonzero(q <= max(self.alpha, evidence.policy.lead_rate)).tolist()
        passed = list(filter(self.is_allowed, candidates.within_tasks(evidence, tested)))
        ways = {"better": (-1, 1), "rose": (1, -1), "fell": (1, -1)}.get(self.gap.verdict, (1,))
        faults = [find_faults(evidence, self.alpha, way) for way in ways]
        reworded = candidates.rewordings(evidence, [*passed, *chain(*faults)])
        about = evidence.features.about
        parts = {j for j in chain(*faults) if about[j].fault or candidates.is_harmful(evidence, j)}
        parts |= {j for j in passed if q[j] <= self.alpha and not candidates.is_only_style(evidence, j)}
        self.evidence, unions = with_unions(evidence, sorted(parts - reworded - set(self.giveaways)))
        self.q = np.append(q, q[list(unions)])
        self.passed = [k for j in passed if j not in reworded for k in {j, unions.get(j, j)}]
        # The faults that rose, with their q-values; before them, if the alternate is better, those that fell.
        self.all_faults = [{unions.get(j, j): q for j, q in found.items() if j not in reworded} for found in faults]
        groups = [group for group in self._groups if group[0] not in self.giveaways]
        # A cause comes before the symptoms of an earlier one, or it would seem to add nothing to them.
        early = [j for place, (j, *_) in enumerate(groups) if not place or stage_of(self.evidence, j) < Stage.ACTION]
        causes = [j for j in dict.fromkeys([*early, *chain(*groups)]) if j not in self.giveaways]
        self.clusters, self.overflow = find_clusters(self.evidence, causes, self.q, self.alpha)

    def _grouped(self, features: list[int]) -> list[list[int]]:
        evidence = self.evidence
        if evidence.policy.causes_first:
            return list(same_runs(evidence, {j: size_of(evidence, j) for j in features}))
        names = evidence.features.names  # p is rounded, so that copies keep their order
        ranks = {j: (names[j] not in self.preferred, float(f"{evidence.larger_p[j]:.6g}"), j) for j in features}
        return [[j] for j in sorted(features, key=lambda j: ranks[j])]

    @cached_property
    def _groups(self) -> list[list[int]]:
        """Those of the features that could be findings. A giveaway that may itself be the cause is among them."""
        sure = [j for j in self.passed if self.q[j] <= self.alpha]
        groups = self._grouped([j for j in sure if j not in self.giveaways or self.may_be_a_cause(j)])
        groups = [group for group in groups if not all(map(self._is_only_style, group))]
        if not self.evidence.policy.causes_first:
            return groups
        return groups[:1] + [group for group in groups[1:] if not is_vague_text(self.evidence, group[0])]

    def _is_only_style(self, j: int) -> bool:
        return j not in self.giveaways and candidates.is_only_style(self.evidence, j, self.gap.clear_difference)

    def may_be_a_cause(self, j: int) -> bool:
        """Whether a giveaway is something that the system did, other than its usual way to close a good run."""
        feature = self.evidence.features.about[j]
        return feature.behaviour and not (feature.term and self.evidence.helps(j))

    @cached_property
    def given_away(self) -> FeatureGroup | None:
        """The giveaways that changed, and what marks the same runs as one, as a single finding."""
        led = [j for group in self._groups if group[0] in self.giveaways for j in group]
        others = [j for j in self.passed if j in self.giveaways and self.q[j] <= self.alpha]
        members = list(dict.fromkeys([*led, *(j for group in self._grouped(others) for j in group)]))
        return FeatureGroup(members[0], float(self.q[members[0]]), members[1:]) if members else None

    @cached_property
    def faults(self) -> dict[int, float]:
        """Those that are listed."""
        return {j: q for found in self.all_faults for j, q in list(found.items())[:LISTED_FAULTS]}

    @cached_property
    def all_leads(self) -> list[FeatureGroup]:
        """What falls short of a finding, in the direction of the gap. Without a gap, only what passed the tests."""
        evidence, found = self.evidence, [j for cluster in self.clusters for j in cluster.members]
        told = {*found, *self.giveaways, *self.faults, *(self.given_away.members if self.given_away else ())}
        way = self.gap.clear_difference or -evidence.better
        more = [j for j in self.passed if j not in told and evidence.pull(j) * way > 0]
        more = [j for j in more if self.gap.clear_difference or (self.q[j] <= self.alpha and self._is_only_style(j))]
        more = [j for group in self._grouped(more) for j in group]
        clusters = find_clusters(evidence, [*found, *more], self.q, evidence.policy.lead_rate)[0] if more else []
        return [cluster for cluster in clusters if cluster.representative in more]

    @cached_property
    def leads(self) -> dict[int, float]:
        """Those that are listed, with their q-values."""
        return {cluster.representative: cluster.q for cluster in self.all_leads[:LISTED_LEADS]}

    @cached_property
    def changes(self) -> dict[int, float]:
        """What changed most, whatever the outcome, with its q-value. Only where there is a gap.

        Two models differ in their wording everywhere, so a phrase must have changed far more than anything else.
        """
        evidence, about = self.evidence, self.evidence.features.about
        q = benjamini_hochberg(evidence.shift_p)
        changed = np.flatnonzero(q <= self.alpha).tolist() if self.gap.clear_difference else []
        own = [j for j in changed if not (about[j].traffic or about[j].is_word or j in self.giveaways)]

        def rank(j: int) -> tuple[float, Stage, bool]:
            weight = evidence.policy.symptom_weight if about[j].tier == "text" and about[j].term else 1
            return -round(weight * abs(evidence.shift[j]), 1), about[j].stage, evidence.shift[j] < 0

        largest = list(filter(self.is_allowed, sorted(own, key=rank)[:MOST_CHANGES]))
        reworded = candidates.rewordings(evidence, largest)
        return {j: float(q[j]) for j in largest if j not in reworded}
