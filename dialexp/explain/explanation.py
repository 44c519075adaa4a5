"""The gap, the findings and the other differences of one outcome."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from dialexp.arrays import Bools, Floats
from dialexp.errors import counted, listing
from dialexp.explain import caveats
from dialexp.explain.clusters import Cluster, find_clusters
from dialexp.explain.evidence import weigh
from dialexp.explain.gaps import measure_gap
from dialexp.explain.profiles import curve, pick_examples, profile
from dialexp.explain.transcripts import transcript
from dialexp.features.matrix import Features
from dialexp.model.contrast import Contrast
from dialexp.model.feature import Feature
from dialexp.model.notices import Notice, warning
from dialexp.model.results import Difference, Finding, Gap, Interval
from dialexp.selection.stability import Choice
from dialexp.stats.contributions import Split, split_gap
from dialexp.stats.curves import bends
from dialexp.stats.multiplicity import adafilter, benjamini_hochberg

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
    early_only: bool = False

    def __post_init__(self) -> None:
        self.evidence = evidence = weigh(self.contrast, self.features, self.outcome)
        self.rows, self.y, self.side = evidence.rows, evidence.y, evidence.side
        self.giveaways = caveats.giveaways(self.contrast, evidence, self.contrast.is_binary(self.outcome))
        self.q = adafilter(evidence.shift_p, evidence.tie_p)
        # JEDI's choices lead, and then the strongest evidence; rounded, so that copies keep their order.
        passed = np.flatnonzero(self.q <= self.alpha).tolist()
        passed.sort(key=lambda j: (j not in self.choice.features, float(f"{evidence.weaker_p[j]:.6g}")))
        passed = [j for j in passed if not self.early_only or caveats.is_early(self.contrast, evidence, j)]
        self.telltales = [j for j in passed if j in self.giveaways]
        causes = [j for j in passed if j not in self.giveaways]
        better = -1 if self.outcome in self.contrast.lower_is_better else 1
        self.clusters, self.overflow = find_clusters(evidence, causes, self.q, better, self.alpha)

    @cached_property
    def bends(self) -> dict[int, Floats]:
        """For each lead whose effect is clearly curved, the columns that let its line bend."""
        evidence, weights = self.evidence, self.evidence.design.weights(self.side)
        leads = [cluster.lead for cluster in self.clusters]
        found = {j: bends(evidence.column(j), self.y, evidence.cells, weights) for j in leads}
        return {j: columns for j, columns in found.items() if columns is not None}

    @cached_property
    def split(self) -> Split | None:
        if not self.clusters:
            return None
        columns = [
            [
                *map(self.evidence.column, cluster.fitted),
                *(self.bends[cluster.lead].T if cluster.lead in self.bends else []),
            ]
            for cluster in self.clusters
        ]
        X = np.column_stack([column for of_cluster in columns for column in of_cluster])
        owners = np.repeat(np.arange(len(columns)), list(map(len, columns)))
        return split_gap(X, owners, self.y, self.side, self.evidence.design, self.alpha, self.seed)

    def gap(self) -> Gap:
        gap = measure_gap(self.contrast, self.outcome, self.alpha)
        if self.split is None:
            return gap
        return replace(
            gap, unexplained=self.split.unexplained, unexplained_interval=tuple(self.split.unexplained_interval)
        )

    def findings(self) -> list[Finding]:
        """The largest contribution first. What only gives the outcome away comes last, as one, and gets no share."""
        shown, findings = WITH_TRANSCRIPTS if self.transcripts else 0, []
        if split := self.split:
            findings = [
                self._finding(self.clusters[k], split.contributions[k], tuple(split.intervals[k]), rank < shown)
                for rank, k in enumerate(np.argsort(-abs(split.contributions).round(12), kind="stable"))
            ]
        if self.telltales:
            lead, *related = self.telltales
            findings.append(
                self._finding(Cluster(lead, float(self.q[lead]), related), 0.0, (0.0, 0.0), self.transcripts)
            )
        return findings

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
        found: Bools = np.isin(
            np.arange(len(changed)), [*self.telltales, *(j for cluster in self.clusters for j in cluster.members)]
        )
        return np.select(
            [found, changed & tied, changed, tied], ["finding", "unclear", "changed_only", "outcome_only"], "neither"
        )

    def notices(self) -> Iterator[Notice]:
        if self.giveaways:
            given = (self.features.about[j] for j in self.giveaways)
            names = listing(dict.fromkeys(f.family if f.family == f.column else f.measure for f in given), 5)
            yield warning(
                "giveaway",
                f"{names} all but gives away the outcome {self.outcome}. It seems to record the outcome or to follow "
                "from it, so it gets no share of the gap. dataset.exclude leaves it out.",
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
            early=caveats.is_early(self.contrast, self.evidence, j),
            early_related=[about[k].name for k in cluster.related if caveats.is_early(self.contrast, self.evidence, k)],
            giveaway=j in self.giveaways,
            one_sided=caveats.is_one_sided(self.evidence, j),
            stands_in_for=caveats.stands_in_for(self.evidence, j, self.unchanged),
            observed=self.evidence.observed[j],
            selected_by_jedi=j in self.choice.features,
            stability=self.choice.stability(cluster.members),
            examples=self.contrast.dialogues["id"].iloc[self.rows[picked]].tolist(),
            transcripts=[transcript(self.contrast, about[j], self.rows[k], x[k], self.y[k]) for k in shown],
            distribution=profile(x[seen], self.y[seen], self.side[seen]),
            curve=curve(x[seen], self.y[seen], self.side[seen]) if j in self.bends else None,
            contribution=contribution,
            interval=interval,
        )
