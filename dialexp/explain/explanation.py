"""All that is said of one outcome: its gap, findings, faults, leads and other differences."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from dialexp.arrays import Bools, Floats
from dialexp.errors import counted, listing
from dialexp.explain import candidates, caveats
from dialexp.explain.accounting import accounting
from dialexp.explain.clusters import FeatureGroup, find_clusters
from dialexp.explain.describing import Describer
from dialexp.explain.evidence import weigh
from dialexp.explain.faults import risen
from dialexp.explain.gaps import measure_gap
from dialexp.explain.headline import Candidate, headline
from dialexp.features.matrix import Features
from dialexp.model.contrast import Contrast
from dialexp.model.feature import Feature
from dialexp.model.notices import Notice, warning
from dialexp.model.results import Difference, Gap
from dialexp.selection.stability import Choice
from dialexp.stats.contributions import Split, after_the_earlier, split_gap
from dialexp.stats.curves import bends
from dialexp.stats.multiplicity import benjamini_hochberg

LISTED = 8  # of the faults, and of each kind of difference that is no finding
LEADS, LEAD_RATE = 3, 0.2  # how many, and their false discovery rate
WITH_TRANSCRIPTS = 30  # findings


@dataclass
class Explanation:
    contrast: Contrast
    features: Features
    outcome: str
    choice: Choice
    alpha: float
    seed: int
    early_only: bool = False

    def __post_init__(self) -> None:
        self.evidence = weigh(self.contrast, self.features, self.outcome)
        self.better = -1 if self.outcome in self.contrast.lower_is_better else 1
        self.giveaways = caveats.giveaways(self.contrast, self.evidence, self.contrast.is_binary(self.outcome))
        self.q = candidates.q_values(self.evidence)
        passed = self._passing(self.alpha)
        self.telltales = [j for j in passed if j in self.giveaways]
        causes = [j for j in passed if j not in self.giveaways]
        self.clusters, self.overflow = find_clusters(self.evidence, causes, self.q, self.better, self.alpha)
        self.describe = Describer(self.contrast, self.evidence, self.outcome)

    def _passing(self, rate: float) -> list[int]:
        """The features that pass every test at this false discovery rate, in the order in which they may lead."""
        evidence = self.evidence
        passed = [
            j
            for j in np.flatnonzero(self.q <= rate).tolist()
            if candidates.holds_within_tasks(evidence, j, strictly=rate < LEAD_RATE)
        ]
        passed = [j for j in passed if not self.early_only or caveats.is_early(self.contrast, evidence, j)]
        return candidates.in_leading_order(evidence, passed, self.choice.features, self.better)

    @cached_property
    def bends(self) -> dict[int, Floats]:
        """For each lead whose effect is clearly curved, the columns that let its line bend."""
        evidence, weights = self.evidence, self.evidence.design.weights(self.evidence.side)
        found = {c.lead: bends(evidence.column(c.lead), evidence.y, evidence.cells, weights) for c in self.clusters}
        return {j: columns for j, columns in found.items() if columns is not None}

    @cached_property
    def split(self) -> Split | None:
        if not self.clusters:
            return None
        evidence = self.evidence
        columns = [
            [*map(evidence.column, cluster.fitted), *(self.bends[cluster.lead].T if cluster.lead in self.bends else [])]
            for cluster in self.clusters
        ]
        X = np.column_stack([column for of_cluster in columns for column in of_cluster])
        owners = np.repeat(np.arange(len(columns)), list(map(len, columns)))
        if self.features.of_agents:  # a symptom must not take the share of its cause
            stages = np.array([candidates.stage_of(evidence, cluster.lead, self.better) for cluster in self.clusters])
            X = after_the_earlier(X, stages[owners], evidence.cells)
        return split_gap(X, owners, evidence.y, evidence.side, evidence.design, self.alpha, self.seed)

    @cached_property
    def gap(self) -> Gap:
        gap = replace(
            measure_gap(self.contrast, self.outcome, self.alpha), accounting=accounting(self.contrast, self.outcome)
        )
        if self.split is None:
            return gap
        return replace(
            gap, unexplained=self.split.unexplained, unexplained_interval=tuple(self.split.unexplained_interval)
        )

    @cached_property
    def findings(self) -> list[Candidate]:
        """The largest contribution first. What only gives the outcome away comes last, as one, and gets no share."""
        parts = (
            list(zip(self.clusters, self.split.contributions, self.split.intervals, strict=True)) if self.split else []
        )
        parts.sort(key=lambda part: -round(abs(part[1]), 12))
        if self.telltales:
            parts.append(
                (FeatureGroup(self.telltales[0], float(self.q[self.telltales[0]]), self.telltales[1:]), 0.0, (0.0, 0.0))
            )
        return [
            Candidate(
                "finding",
                cluster.lead,
                self.describe.finding(
                    cluster,
                    self.choice,
                    self.unchanged,
                    contribution=contribution,
                    interval=tuple(interval),
                    curved=cluster.lead in self.bends,
                    giveaway=cluster.lead in self.giveaways,
                    with_transcripts=rank < WITH_TRANSCRIPTS,
                ),
            )
            for rank, (cluster, contribution, interval) in enumerate(parts)
        ]

    @cached_property
    def faults(self) -> list[Candidate]:
        """Those that rose. Where the alternate is better, first those that fell."""
        return [
            Candidate("fault", j, self.describe.statement(j, q))
            for found in self._all_faults
            for j, q in found[:LISTED]
        ]

    @cached_property
    def _all_faults(self) -> list[list[tuple[int, float]]]:
        improved = self.gap.clear_difference * self.better > 0
        return [self._faults(way) for way in ((-1, 1) if improved else (1,))]

    def _faults(self, way: int) -> list[tuple[int, float]]:
        found = risen(self.evidence, self.alpha, way)
        about, shift = self.features.about, self.evidence.shift
        # Of those that the very same runs have, the first stands for all.
        distinct = {round(shift[j], 10): j for j in sorted(found, key=lambda j: (about[j].stage, j), reverse=True)}
        return [(j, found[j]) for j in sorted(distinct.values(), key=lambda j: (about[j].stage, found[j], j))]

    @cached_property
    def leads(self) -> list[Candidate]:
        return [
            Candidate("lead", lead.lead, self.describe.statement(lead.lead, lead.q)) for lead in self._all_leads[:LEADS]
        ]

    @cached_property
    def _all_leads(self) -> list[FeatureGroup]:
        """What would be a further finding at a laxer rate. Only where there is a gap, and in its direction."""
        evidence, way = self.evidence, self.gap.clear_difference
        if not way or self.alpha >= LEAD_RATE:
            return []
        found = [j for cluster in self.clusters for j in cluster.members]
        told = {*found, *self.giveaways, *(entry.j for entry in self.faults)}
        more = [j for j in self._passing(LEAD_RATE) if j not in told and evidence.shift[j] * evidence.tie[j] * way > 0]
        clusters, _ = find_clusters(evidence, [*found, *more], self.q, self.better, LEAD_RATE)
        return [cluster for cluster in clusters if cluster.lead in more]

    @cached_property
    def answer(self) -> list[Candidate]:
        causes = [entry for entry in self.findings if entry.j not in self.giveaways]
        return headline(self.evidence, self.gap, [*causes, *self.faults, *self.leads])

    def others(self, kind: str) -> list[Difference]:
        return [self.describe.difference(j) for j in self._clearest(kind)[:LISTED]]

    @property
    def unlisted(self) -> dict[str, int]:
        """How many of each kind were cut from its list."""
        cut = {kind: len(self._clearest(kind)[LISTED:]) for kind in ("changed_only", "outcome_only")}
        return cut | {
            "faults": sum(len(found[LISTED:]) for found in self._all_faults),
            "leads": len(self._all_leads[LEADS:]),
        }

    def _clearest(self, kind: str) -> list[int]:
        """Of the features that are `changed_only` or `outcome_only`, one per subject."""
        about, strength = self.features.about, abs(self.evidence.shift if kind == "changed_only" else self.evidence.tie)
        strength = (strength * np.sqrt(self.evidence.observed)).round(9)
        seen, listed = {about[j].subject for j in np.flatnonzero(self.kinds == "finding")}, list[int]()
        for j in sorted(np.flatnonzero(self.kinds == kind), key=lambda j: -strength[j]):
            if about[j].subject not in seen:
                seen.add(about[j].subject)
                listed.append(int(j))
        return listed

    @cached_property
    def unchanged(self) -> dict[Feature, Floats]:
        """The directions of the features that a finding may stand in for."""
        chosen = [j for j in self._clearest("outcome_only")[:LISTED] if j not in self.giveaways]
        return {self.features.about[j]: self.evidence.direction(j) for j in chosen}

    @cached_property
    def kinds(self) -> Any:
        """Each feature's kind: `finding`, `changed_only`, `outcome_only`, `unclear` or `neither`."""
        changed, tied = (benjamini_hochberg(p) <= self.alpha for p in (self.evidence.shift_p, self.evidence.tie_p))
        members = [*self.telltales, *(j for cluster in self.clusters for j in cluster.members)]
        found: Bools = np.isin(np.arange(len(changed)), members)
        return np.select(
            [found, changed & tied, changed, tied], ["finding", "unclear", "changed_only", "outcome_only"], "neither"
        )

    def notices(self) -> Iterator[Notice]:
        if self.giveaways:
            given = [self.features.about[j] for j in self.giveaways]
            first, *alike = dict.fromkeys(f.family if f.family == f.column else f.measure for f in given)
            names = f"{first} (like {listing(alike, 4)})" if alike else first
            yield warning(
                "giveaway",
                f"{names} all but gives away the outcome {self.outcome}. It seems to record the outcome or to follow "
                "from it, so it gets no share of the gap. dataset.exclude leaves it out.",
                *(f.measure[:59] for f in given if f.spoken and f.measure[:59] in names),
            )
        if self.overflow:
            more = counted(self.overflow, "weaker feature")
            said = f"Only {len(self.clusters)} findings are kept for {self.outcome}; {more} also passed both tests."
            yield warning("too_many_findings", said)
