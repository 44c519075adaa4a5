"""All that is said of one outcome: its gap, findings, faults, leads and other differences."""

from collections.abc import Collection, Iterator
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
from dialexp.explain.faults import find_faults, first_of_same_runs
from dialexp.explain.headline import Candidate, headline
from dialexp.explain.policy import Policy
from dialexp.features.matrix import Features
from dialexp.model.contrast import Contrast
from dialexp.model.feature import Feature
from dialexp.model.notices import Notice, warning
from dialexp.results.gaps import Gap
from dialexp.results.statements import Difference
from dialexp.stats.contributions import Split, after_the_earlier, split_gap
from dialexp.stats.curves import bends
from dialexp.stats.multiplicity import benjamini_hochberg

LISTED = 8  # of the faults, and of each kind of difference that is no finding
LEADS = 3  # that are listed
WITH_TRANSCRIPTS = 30  # findings


@dataclass
class Explanation:
    """The parts of one outcome's explanation. Each is computed when it is first needed."""

    contrast: Contrast
    features: Features
    measured: Gap
    policy: Policy
    alpha: float
    seed: int
    early_only: bool = False  # whether a finding must be known within the first steps
    preferred: Collection[str] = ()  # see `candidates.ranked`

    def __post_init__(self) -> None:
        self.outcome = self.measured.outcome
        self.evidence = weigh(self.contrast, self.features, self.outcome, self.policy)
        if not self.measured.directed and self.measured.clear_difference > 0:  # explain it as if it were a loss
            self.evidence = replace(self.evidence, better=-1)
        self.giveaways = caveats.giveaways(self.contrast, self.evidence, self.measured.binary)
        self.q = candidates.q_values(self.evidence)
        passed = self._passing(self.alpha)
        self.passed_giveaways = [j for j in passed if j in self.giveaways]
        causes = [j for j in passed if j not in self.giveaways]
        self.clusters, self.overflow = find_clusters(self.evidence, causes, self.q, self.alpha)
        self.describe = Describer(self.contrast, self.evidence, self.outcome)

    def _passing(self, rate: float) -> list[int]:
        """The features that pass every test at this false discovery rate, ranked."""
        evidence, policy = self.evidence, self.policy
        least_z = policy.finding_z if rate < policy.lead_rate else policy.lead_z
        passed = [
            j for j in np.flatnonzero(self.q <= rate).tolist() if candidates.holds_within_tasks(evidence, j, least_z)
        ]
        passed = [j for j in passed if not self.early_only or caveats.is_early(self.contrast, evidence, j)]
        return candidates.ranked(evidence, passed, self.preferred)

    @cached_property
    def bends(self) -> dict[int, Floats]:
        """For each representative whose effect is clearly curved, the columns that let its line bend."""
        evidence, weights = self.evidence, self.evidence.design.weights(self.evidence.side)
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
        evidence = self.evidence
        columns = [
            [
                *map(evidence.column, cluster.fitted),
                *(self.bends[cluster.representative].T if cluster.representative in self.bends else []),
            ]
            for cluster in self.clusters
        ]
        X = np.column_stack([column for of_cluster in columns for column in of_cluster])
        owners = np.repeat(np.arange(len(columns)), list(map(len, columns)))
        if self.policy.causes_first:  # a symptom must not take the share of its cause
            stages = np.array([candidates.stage_of(evidence, cluster.representative) for cluster in self.clusters])
            X = after_the_earlier(X, stages[owners], evidence.cells)
        return split_gap(X, owners, evidence.y, evidence.side, evidence.design, self.alpha, self.seed)

    @cached_property
    def gap(self) -> Gap:
        """The measured gap, with its accounting and the part that stays unexplained."""
        gap = replace(self.measured, accounting=accounting(self.contrast, self.outcome))
        if self.split is None:
            return gap
        rest, ends = self.split.unexplained, list(self.split.unexplained_interval)
        if same := gap.same_mix:
            of_mix = gap.difference - same.difference
            same = replace(same, unexplained=rest - of_mix, unexplained_interval=[end - of_mix for end in ends])
        return replace(gap, unexplained=rest, unexplained_interval=ends, same_mix=same)

    @cached_property
    def findings(self) -> list[Candidate]:
        """The findings, the largest contribution first. All giveaways come last, as one, and get no share."""
        parts = (
            list(zip(self.clusters, self.split.contributions, self.split.intervals, strict=True)) if self.split else []
        )
        parts.sort(key=lambda part: -round(abs(part[1]), 12))
        if self.passed_giveaways:
            parts.append(
                (
                    FeatureGroup(
                        self.passed_giveaways[0], float(self.q[self.passed_giveaways[0]]), self.passed_giveaways[1:]
                    ),
                    0.0,
                    (0.0, 0.0),
                )
            )
        return [
            Candidate(
                "finding",
                cluster.representative,
                self.describe.finding(
                    cluster,
                    self.unchanged,
                    contribution=contribution,
                    interval=tuple(interval),
                    curved=cluster.representative in self.bends,
                    giveaway=cluster.representative in self.giveaways,
                    with_transcripts=rank < WITH_TRANSCRIPTS,
                ),
            )
            for rank, (cluster, contribution, interval) in enumerate(parts)
        ]

    @cached_property
    def faults(self) -> list[Candidate]:
        """The faults that rose; before them, if the alternate is better, those that fell."""
        return [
            Candidate("fault", j, self.describe.statement(j, q))
            for found in self._all_faults
            for j, q in found[:LISTED]
        ]

    @cached_property
    def _all_faults(self) -> list[list[tuple[int, float]]]:
        ways = {"better": (-1, 1), "rose": (1, -1), "fell": (1, -1)}.get(self.measured.verdict, (1,))
        return [list(find_faults(self.evidence, self.alpha, way).items()) for way in ways]

    @cached_property
    def leads(self) -> list[Candidate]:
        """What would be a further finding at a laxer rate. Only where there is a gap, and in its direction."""
        shown = [(cluster.representative, cluster.q) for cluster in self._all_leads[:LEADS]]
        return [Candidate("lead", j, self.describe.statement(j, q)) for j, q in shown]

    @cached_property
    def _all_leads(self) -> list[FeatureGroup]:
        evidence, way, rate = self.evidence, self.measured.clear_difference, self.policy.lead_rate
        if not way or self.alpha >= rate:
            return []
        found = [j for cluster in self.clusters for j in cluster.members]
        told = {*found, *self.giveaways, *(entry.j for entry in self.faults)}
        more = [
            j for j in self._passing(rate) if j not in told and evidence.shift[j] * evidence.association[j] * way > 0
        ]
        clusters, _ = find_clusters(evidence, [*found, *more], self.q, rate)
        return [cluster for cluster in clusters if cluster.representative in more]

    @cached_property
    def answer(self) -> list[Candidate]:
        """What the opening sentences name."""
        causes = [entry for entry in self.findings if entry.j not in self.giveaways]
        return headline(self.evidence, self.gap, [*causes, *self.faults, *self.leads])

    def others(self, kind: str) -> list[Difference]:
        """The clearest features that are `changed_only`, or `outcome_only`."""
        return [self.describe.difference(j) for j in self._clearest(kind)[:LISTED]]

    def behaviours(self) -> list[Difference]:
        """The faults, and then the other things that runs do more or less often; each set of runs once."""
        changed = [*(entry.j for entry in self.faults), *self._clearest("changed_only")[:LISTED]]
        own = [j for j in changed if self.features.about[j].behaviour and not self.features.about[j].traffic]
        return list(map(self.describe.difference, first_of_same_runs(self.evidence, own)))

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
        about, strength = (
            self.features.about,
            abs(self.evidence.shift if kind == "changed_only" else self.evidence.association),
        )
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
        changed, associated = (
            benjamini_hochberg(p) <= self.alpha for p in (self.evidence.shift_p, self.evidence.association_p)
        )
        members = [*self.passed_giveaways, *(j for cluster in self.clusters for j in cluster.members)]
        found: Bools = np.isin(np.arange(len(changed)), members)
        return np.select(
            [found, changed & associated, changed, associated],
            ["finding", "unclear", "changed_only", "outcome_only"],
            "neither",
        )

    def notices(self) -> Iterator[Notice]:
        """Warnings of giveaways, and of findings for which there was no room."""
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
