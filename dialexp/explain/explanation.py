"""The gap, the findings and the other differences of one outcome."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from dialexp.arrays import Bools, Floats
from dialexp.errors import counted, listing
from dialexp.explain import caveats
from dialexp.explain.clusters import Cluster, find_clusters
from dialexp.explain.evidence import Evidence, weigh
from dialexp.explain.profiles import pick_examples, profile
from dialexp.explain.transcripts import transcript
from dialexp.features.matrix import Features
from dialexp.model.contrast import Contrast
from dialexp.model.feature import Feature
from dialexp.model.notices import Notice, warning
from dialexp.model.results import Difference, Finding, Gap, Interval
from dialexp.selection.stability import Choice
from dialexp.stats.contributions import Split, split_gap
from dialexp.stats.gaps import gap
from dialexp.stats.multiplicity import benjamini_hochberg

LISTED = 8  # of each kind of difference that is no finding
WITH_TRANSCRIPTS = 30  # findings


@dataclass
class Explanation:
    contrast: Contrast
    features: Features
    outcome: str
    choice: Choice
    alpha: float
    seed: int
    transcripts: bool = True

    def __post_init__(self) -> None:
        self.evidence: Evidence = weigh(self.contrast, self.features, self.outcome)
        self.rows, self.y, self.side = self.evidence.rows, self.evidence.y, self.evidence.side
        self.clusters, self.overflow = find_clusters(self.evidence, self.choice.features, self.alpha)
        self.giveaways = caveats.giveaways(self.contrast, self.evidence, self.contrast.is_binary(self.outcome))

    @cached_property
    def split(self) -> Split | None:
        if not self.clusters:
            return None
        X = np.column_stack([self.evidence.column(j) for cluster in self.clusters for j in cluster.fitted])
        owners = np.repeat(np.arange(len(self.clusters)), [len(cluster.fitted) for cluster in self.clusters])
        return split_gap(X, owners, self.y, self.side, self.evidence.design.clusters, self.alpha, self.seed)

    def gap(self) -> Gap:
        binary = self.contrast.is_binary(self.outcome)
        found = gap(self.y, self.side, self.evidence.design, binary, self.alpha)
        return Gap(
            outcome=self.outcome,
            **vars(found),
            significant=found.p < self.alpha,
            unexplained=self.split.unexplained if self.split else found.difference,
            unexplained_interval=tuple(self.split.unexplained_interval) if self.split else found.interval,
            binary=binary,
            lower_is_better=self.outcome in self.contrast.lower_is_better,
            dialogues=np.bincount(self.side).tolist(),
        )

    def findings(self) -> list[Finding]:
        """The largest contribution first."""
        if (split := self.split) is None:
            return []
        shown = WITH_TRANSCRIPTS if self.transcripts else 0
        return [
            self._finding(self.clusters[k], split.contributions[k], tuple(split.intervals[k]), rank < shown)
            for rank, k in enumerate(np.argsort(-abs(split.contributions), kind="stable"))
        ]

    def others(self, kind: str) -> list[Difference]:
        return [self._difference(j) for j in self._clearest(kind)]

    def _clearest(self, kind: str) -> list[int]:
        """Of the features that are `changed_only` or `outcome_only`, one per property."""
        strength = abs(self.evidence.shift if kind == "changed_only" else self.evidence.tie)
        strength = (strength * np.sqrt(self.evidence.observed)).round(9)
        seen, listed = {self.features.about[j].measure for j in np.flatnonzero(self.kinds == "finding")}, []
        for j in sorted(np.flatnonzero(self.kinds == kind), key=lambda j: -strength[j]):
            if self.features.about[j].measure not in seen:
                seen.add(self.features.about[j].measure)
                listed.append(int(j))
            if len(listed) == LISTED:
                break
        return listed

    @cached_property
    def unchanged(self) -> dict[Feature, Floats]:
        """The directions of the features that a finding may stand in for."""
        chosen = [j for j in self._clearest("outcome_only") if j not in self.giveaways]
        return {self.features.about[j]: self.evidence.direction(j) for j in chosen}

    @cached_property
    def kinds(self) -> Any:
        """Each feature's kind: `finding`, `changed_only`, `outcome_only`, `unclear` or `neither`."""
        changed, tied = (benjamini_hochberg(p) <= self.alpha for p in (self.evidence.shift_p, self.evidence.tie_p))
        found: Bools = np.isin(np.arange(len(changed)), [j for cluster in self.clusters for j in cluster.members])
        return np.select(
            [found, changed & tied, changed, tied], ["finding", "unclear", "changed_only", "outcome_only"], "neither"
        )

    def notices(self) -> Iterator[Notice]:
        if self.giveaways:
            given = (self.features.about[j] for j in self.giveaways)
            names = listing(dict.fromkeys(f.family if f.family == f.column else f.measure for f in given), 5)
            yield warning(
                "giveaway",
                f"{names} all but gives away the outcome {self.outcome}. If it records the outcome or follows "
                "from it, it explains nothing and hides what does: leave it out with dataset.exclude.",
            )
        if self.overflow:
            more = counted(self.overflow, "weaker feature")
            said = f"Only {len(self.clusters)} findings are kept for {self.outcome}; {more} also passed both tests."
            yield warning("too_many_findings", said)

    def _difference(self, j: int) -> Difference:
        feature, x, evidence = self.features.about[j], self.evidence.raw(j), self.evidence
        return Difference(
            outcome=self.outcome,
            feature=feature.name,
            family=feature.family,
            description=feature.description,
            unit=feature.unit,
            baseline=np.nanmean(x[self.side == 0]),
            alternate=np.nanmean(x[self.side == 1]),
            rose=evidence.shift[j] > 0,
            shift_p=evidence.shift_p[j],
            tie=evidence.tie[j],
            tie_p=evidence.tie_p[j],
            traffic=feature.traffic,
        )

    def _finding(self, cluster: Cluster, contribution: float, interval: Interval, with_transcripts: bool) -> Finding:
        j, about = cluster.lead, self.features.about
        x = self.evidence.raw(j)
        seen = ~np.isnan(x)
        picked = pick_examples(x, self.y, self.side, self.evidence.shift[j], self.evidence.tie[j])
        shown = picked if with_transcripts else []
        return Finding(
            **vars(self._difference(j)),
            related=[about[k].name for k in cluster.related],
            q=cluster.q,
            early=about[j].early,
            early_related=[about[k].name for k in cluster.related if about[k].early],
            giveaway=not set(self.giveaways).isdisjoint(cluster.members),
            one_sided=caveats.is_one_sided(self.evidence, j),
            stands_in_for=caveats.stands_in_for(self.evidence, j, self.unchanged),
            observed=self.evidence.observed[j],
            selected_by_jedi=j in self.choice.features,
            stability=self.choice.stability(cluster.members),
            examples=self.contrast.dialogues["id"].iloc[self.rows[picked]].tolist(),
            transcripts=[transcript(self.contrast, about[j], self.rows[k], x[k], self.y[k]) for k in shown],
            distribution=profile(x[seen], self.y[seen], self.side[seen]),
            contribution=contribution,
            interval=interval,
        )
