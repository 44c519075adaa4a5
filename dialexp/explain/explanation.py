"""All that is said of one outcome: its gap, findings, faults, leads and other differences."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from dialexp.arrays import Bools, Floats
from dialexp.errors import counted, listing
from dialexp.explain import caveats, headline
from dialexp.explain.accounting import accounting
from dialexp.explain.clusters import FeatureGroup
from dialexp.explain.describing import Describer
from dialexp.explain.evidence import weigh
from dialexp.explain.faults import first_of_same_runs
from dialexp.explain.policy import Policy
from dialexp.explain.profiles import threshold_of
from dialexp.explain.search import LISTED_FAULTS, LISTED_LEADS, Search
from dialexp.explain.shares import Shares
from dialexp.features.matrix import Features
from dialexp.model.contrast import Contrast
from dialexp.model.feature import Feature
from dialexp.model.notices import Notice, warning
from dialexp.results.gaps import Gap
from dialexp.results.statements import Defined, Difference, Finding, Named, Statement
from dialexp.stats.multiplicity import benjamini_hochberg

LISTED = 8  # of each kind of difference that is no finding
WITH_TRANSCRIPTS = 30  # findings


@dataclass
class Explanation:
    """The parts of one outcome's explanation. Each is computed when it is first needed."""

    contrast: Contrast
    features: Features  # gains the unions of phrases that the search forms
    measured: Gap
    policy: Policy
    alpha: float
    seed: int
    early_only: bool = False  # whether a finding must be known within the first steps
    preferred: Collection[str] = ()  # see `Search`

    def __post_init__(self) -> None:
        self.outcome, contrast = self.measured.outcome, self.contrast
        evidence = weigh(contrast, self.features, self.outcome, self.policy)
        if not self.measured.directed and self.measured.clear_difference > 0:  # explain it as if it were a loss
            evidence = replace(evidence, better=-1)
        self.giveaways = caveats.giveaways(contrast, evidence, self.measured.binary)

        def is_allowed(j: int) -> bool:
            return not self.early_only or caveats.is_early(contrast, evidence, j)

        self.search = Search(evidence, self.measured, self.alpha, set(self.giveaways), is_allowed, self.preferred)
        self.evidence, self.features = self.search.evidence, self.search.evidence.features
        self.describe = Describer(contrast, self.evidence, self.outcome)

    @cached_property
    def _in_order(self) -> list[headline.Mention]:
        return headline.causes_first(self.search, self.describe.can_be_named) if self.policy.causes_first else []

    @cached_property
    def named(self) -> list[headline.Mention]:
        """What the opening sentences name. A finding after another must be an error, or have a clear part."""
        if not self.policy.causes_first:
            return headline.largest_first(self.search, self._findings, self.describe.can_be_named)
        named = list[headline.Mention]()
        for entry in self._in_order:
            is_first = all(earlier.kind == "fault" for earlier in named)
            is_an_error = self.features.about[entry.j].family == "error"
            if is_first or is_an_error or entry.kind != "finding" or self._findings[entry.j].is_clear:
                named.append(entry)
        return named

    @cached_property
    def answer(self) -> list[Named]:
        """The same, as records."""
        return list(self.describe.named(self.named, self.measured))

    @cached_property
    def shares(self) -> Shares:
        """The gap's parts. With `causes_first`, those that the answer names take theirs first."""
        first = [j for kind, j in self._in_order if kind != "lead"]
        return Shares(self.search, first, self.seed)

    @cached_property
    def gap(self) -> Gap:
        """The measured gap, with its accounting and the part that stays unexplained."""
        gap, split = replace(self.measured, accounting=accounting(self.contrast, self.measured)), self.shares.split
        return gap.leaving(split.unexplained, split.unexplained_interval) if split else gap

    @cached_property
    def findings(self) -> list[Finding]:
        """Those that the answer names, in its order, and then the others."""
        named = [j for kind, j in self.named if kind == "finding"]
        return [self._findings[j] for j in dict.fromkeys([*named, *self._findings])]

    @cached_property
    def _findings(self) -> dict[int, Finding]:
        """The largest contribution first. All giveaways come last, as one, and get no share."""
        shares, given_away = self.shares, self.search.given_away
        parts: list[tuple[FeatureGroup, float, Any]] = []
        if split := shares.split:
            parts += zip(shares.clusters, split.contributions, split.intervals, strict=True)
        parts.sort(key=lambda part: -round(abs(part[1]), 12))
        parts += [(given_away, 0.0, (0.0, 0.0))] if given_away else []
        return {
            cluster.representative: self.describe.finding(
                cluster,
                self.unchanged,
                contribution=contribution,
                interval=tuple(interval),
                curved=cluster.representative in shares.bends,
                giveaway=cluster is given_away,
                with_transcripts=rank < WITH_TRANSCRIPTS or cluster.representative in shares.first,
            )
            for rank, (cluster, contribution, interval) in enumerate(parts)
        }

    @cached_property
    def faults(self) -> list[Statement]:
        """The faults that rose; before them, if the alternate is better, those that fell."""
        return [self.describe.statement(j, q) for j, q in self.search.faults.items()]

    @cached_property
    def leads(self) -> list[Statement]:
        """What falls short of a finding."""
        return [self.describe.statement(j, q) for j, q in self.search.leads.items()]

    @cached_property
    def changed_most(self) -> list[Statement]:
        """The change that the answer names, if it names one."""
        return [self.describe.statement(j, self.search.changes[j]) for kind, j in self.named if kind == "change"]

    def defined(self) -> Iterator[Defined]:
        """Every feature of the user's own. Its own two tests tell its kind, unless it is a finding or a lead."""
        evidence, names = self.evidence, self.features.names
        for feature, values, judged, _ in self.features.own:
            j, own = names.index(feature.name) if feature.name in names else None, values[evidence.rows]
            sides = [own[(evidence.side == side) & ~np.isnan(own)] for side in (0, 1)]
            yield Defined(
                outcome=self.outcome,
                feature=feature.name,
                description=feature.description,
                unit=feature.unit,
                baseline=sides[0].mean() if len(sides[0]) else None,
                alternate=sides[1].mean() if len(sides[1]) else None,
                known=list(map(len, sides)),
                threshold=threshold_of(own),
                shift_p=None if j is None else evidence.shift_p[j],
                tie=None if j is None else evidence.association[j],
                tie_p=None if j is None else evidence.association_p[j],
                q=None if j is None else self.search.q[j],
                kind="untested" if j is None else self._kind_of_own(j),
                judged=judged,
            )

    def _kind_of_own(self, j: int) -> str:
        if self.kinds[j] == "finding" or j in self.search.leads:
            return "lead" if j in self.search.leads else "finding"
        changed, associated = (p[j] <= self.alpha for p in (self.evidence.shift_p, self.evidence.association_p))
        return ("unclear" if associated else "changed_only") if changed else "outcome_only" if associated else "neither"

    def others(self, kind: str) -> list[Difference]:
        """The clearest features that are `changed_only`, or `outcome_only`."""
        return [self.describe.difference(j) for j in self._clearest(kind)[:LISTED]]

    def behaviours(self) -> list[Difference]:
        """The faults, and then the other things that runs do more or less often; each set of runs once."""
        changed = [*self.search.faults, *self._clearest("changed_only")[:LISTED]]
        own = [j for j in changed if self.features.about[j].behaviour and not self.features.about[j].traffic]
        return list(map(self.describe.difference, first_of_same_runs(self.evidence, own)))

    @property
    def unlisted(self) -> dict[str, int]:
        """How many of each kind were cut from its list."""
        cut = {kind: len(self._clearest(kind)[LISTED:]) for kind in ("changed_only", "outcome_only")}
        return cut | {
            "faults": sum(max(len(found) - LISTED_FAULTS, 0) for found in self.search.all_faults),
            "leads": len(self.search.all_leads[LISTED_LEADS:]),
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
        members = [
            j for cluster in filter(None, [*self.search.clusters, self.search.given_away]) for j in cluster.members
        ]
        found: Bools = np.isin(np.arange(len(changed)), members)
        return np.select(
            [found, changed & associated, changed, associated],
            ["finding", "unclear", "changed_only", "outcome_only"],
            "neither",
        )

    def notices(self) -> Iterator[Notice]:
        """Warnings of giveaways, and of findings for which there was no room."""
        if self.giveaways:
            about = (self.features.about[j] for j in self.giveaways)
            (name, first), *alike = {f.family if f.family == f.column else f.measure: f for f in about}.items()
            is_field = first.family == first.column
            what = name if is_field else f"The measure of {first.description.rstrip(',')}"
            fields = [name for name, other in alike if other.family == other.column]
            others = listing(fields, 4) if len(fields) == len(alike) else f"{len(alike):,} more"
            yield warning(
                "giveaway",
                f"{what}{f' (like {others})' * bool(alike)} all but gives away the outcome {self.outcome}. It "
                "seems to record the outcome or to follow from it, so it gets no share of the gap. dataset.exclude "
                "leaves it out.",
                *[first.description.rstrip(",")] * (first.spoken and not is_field),
            )
        if self.search.overflow:
            more = counted(self.search.overflow, "weaker feature")
            said = (
                f"Only {len(self.search.clusters)} findings are kept for {self.outcome}; {more} also passed both tests."
            )
            yield warning("too_many_findings", said)
