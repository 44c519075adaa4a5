"""The few features that cover most failures. Each is sought among the runs that the earlier ones leave."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from dialexp.arrays import Bools, Floats, Ints
from dialexp.explain import caveats
from dialexp.explain.evidence import Evidence, known_values, weigh
from dialexp.explain.policy import AGENT, Policy
from dialexp.explain.profiles import threshold_of
from dialexp.explain.quotes import Quote, typical_quote
from dialexp.explain.ranking import is_bare
from dialexp.features.matrix import Features
from dialexp.model.contrast import Contrast
from dialexp.model.feature import Stage
from dialexp.stats.cautious import association_within_tasks
from dialexp.stats.contributions import direction

MOST_LEADS = 2
MOST_TRIED = 100  # of the features that pass in one step, the strongest
CUTS = np.linspace(0.05, 0.95, 19)  # the quantiles at which a measure may be parted


class Parting(NamedTuple):
    """The runs on one side of a feature's threshold."""

    j: int
    threshold: float
    above: bool
    has: Bools  # a flag per dialogue
    q: float | None


@dataclass
class PatternSearch:
    """The search for one outcome. `way` is 1 if its failures are its high values, and -1 if they are its low ones."""

    contrast: Contrast
    features: Features
    outcome: str
    way: int
    policy: Policy
    early_only: bool = False

    @cached_property
    def overall(self) -> Evidence:
        """Every feature's test on all runs."""
        return weigh(self.contrast, self.features, self.outcome, self.policy)

    @cached_property
    def giveaways(self) -> list[int]:
        """The features that all but tell the outcome."""
        return caveats.giveaways(self.contrast, self.overall, self.contrast.is_binary(self.outcome))

    def patterns(self, alpha: float, most: int) -> list[Parting]:
        """What the system did comes first. Counts and lengths, which tend to follow from failing, get the rest."""
        found = list[Parting]()
        for symptoms in (False, True):
            while len(found) < most and (one := self._next(found, alpha, symptoms=symptoms, within_tasks=True)):
                found.append(one)
        return found

    def leads(self, patterns: list[Parting]) -> list[Parting]:
        """What falls short of a pattern among the other runs, also for lack of evidence within tasks."""
        found, rate = list(patterns), self.policy.lead_rate
        for symptoms in (False, True):
            while len(found) < len(patterns) + MOST_LEADS and (
                one := self._next(found, rate, symptoms=symptoms, within_tasks=False)
            ):
                found.append(one)
        return found[len(patterns) :]

    def own(self, name: str, values: Floats) -> Parting:
        """A feature of the user's own, with its uncorrected p-value. Its number is -1 if it could not be tested."""
        j, threshold = self.features.names.index(name) if name in self.features.names else -1, threshold_of(values)
        return Parting(j, threshold, True, values > threshold, None if j < 0 else self.overall.association_p[j])

    def _next(self, earlier: list[Parting], rate: float, *, symptoms: bool, within_tasks: bool) -> Parting | None:
        """The strongest feature among the runs without an earlier one, or a more legible one for the same runs."""
        evidence = self._among_the_rest(earlier)
        q = _q_values(evidence, rank=len(earlier) + 1)
        passed = [j for j in np.flatnonzero(q <= rate).tolist() if self.is_symptom(j) == symptoms]
        passed = [j for j in passed if self._could_be_named(evidence, j) and all(j != own.j for own in earlier)]
        passed = sorted(passed, key=lambda j: -self._strength(evidence, j))[:MOST_TRIED]
        passed = [j for j in passed if not within_tasks or self._is_no_mark_of_hard_tasks(evidence, j)]
        for group in self._same_runs(evidence, passed):
            for one in (self._parted(evidence, j, min(q[j], 1)) for j in group):
                if not is_bare(self.features.about[one.j]) or self.quote(one):
                    return one
        return None

    def _among_the_rest(self, earlier: list[Parting]) -> Evidence:
        key = tuple(one.j for one in earlier)
        if key not in self._tested:
            rest = self.contrast.outcomes.mask(pd.Series(np.any([one.has for one in earlier], axis=0)), axis=0)
            self._tested[key] = weigh(replace(self.contrast, outcomes=rest), self.features, self.outcome, self.policy)
        return self._tested[key]

    @cached_property
    def _tested(self) -> dict[tuple[int, ...], Evidence]:
        return {(): self.overall}

    def is_symptom(self, j: int) -> bool:
        """Whether it is an agent's count, length or lone word. A table's column may be anything."""
        feature = self.features.about[j]
        is_measure = feature.stage == Stage.SYMPTOM and feature.source != "properties"
        return (self.policy.causes_first and is_measure) or is_bare(feature)

    def _could_be_named(self, evidence: Evidence, j: int) -> bool:
        """No segment is a pattern, nor a record of the outcome, nor the lack of a text or of a fault."""
        feature, is_present = self.features.about[j], evidence.association[j] * self.way > 0
        if feature.column in self.contrast.segments or feature.reads_outcome > is_present:
            return False
        if self.early_only and not caveats.is_early(self.contrast, self.overall, j):
            return False
        if j in self.giveaways and not (feature.behaviour and is_present and feature.stage != Stage.SYMPTOM):
            return False
        return bool(is_present or not (feature.fault or (feature.spoken and feature.stage != Stage.ACTION)))

    def _strength(self, evidence: Evidence, j: int) -> float:
        """Wording, and what runs lack, tell less of what to fix."""
        feature = self.features.about[j]
        is_lack = feature.behaviour and evidence.association[j] * self.way < 0
        weight = self.policy.symptom_weight ** ((feature.stage == Stage.PHRASE) + is_lack)
        return float(round(abs(evidence.association[j]) * np.sqrt(evidence.observed[j]) * weight, 9))

    def _same_runs(self, evidence: Evidence, ranked: list[int]) -> Iterator[list[int]]:
        """The strongest feature's group first. Each begins with a cause before a symptom, and a long phrase."""
        about, left = self.features.about, ranked
        directions = {j: evidence.direction(j)[evidence.some_rows] for j in ranked}

        def legibility(j: int) -> tuple[bool, Stage, float]:
            length = len(about[j].term or "") if about[j].stage == Stage.PHRASE else 1
            return evidence.association[j] * self.way < 0, about[j].stage, -self._strength(evidence, j) * length

        while left:
            first = directions[left[0]]
            alike = [j for j in left if abs(directions[j] @ first) >= self.policy.near_duplicate * (first @ first)]
            yield sorted(alike, key=legibility)
            left = [j for j in left[1:] if j not in alike]

    def _parted(self, evidence: Evidence, j: int, q: float) -> Parting:
        """A measure is parted where that tells the failures best, and a word by whether it occurs."""
        x, above = evidence.raw(j), bool(evidence.association[j] * self.way > 0)
        known = ~np.isnan(x)
        x, y, cells = x[known], direction(evidence.y, evidence.cells)[known], evidence.cells[known]
        cuts = [0.0] if self.features.about[j].is_word else np.unique([x.min(), *np.quantile(x, CUTS, method="lower")])
        threshold = float(max(cuts, key=lambda cut: round(abs(float(direction((x > cut) * 1.0, cells) @ y)), 9)))
        values = known_values(self.features, j, self.contrast)
        has = (values > threshold if above else values <= threshold) & self.contrast.outcomes[self.outcome].notna()
        return Parting(j, threshold, above, np.asarray(has), q)

    @cached_property
    def repeated_tasks(self) -> Ints | None:
        """Each dialogue's task, if most tasks have several runs."""
        tasks = np.asarray(pd.factorize(self.contrast.labels("task"))[0])
        return tasks if np.median(np.bincount(tasks)) >= 2 else None

    def holds_within_tasks(self, j: int, evidence: Evidence | None = None) -> bool | None:
        """Whether it also goes with failure among the runs of one task; None if the runs cannot tell."""
        if self.repeated_tasks is None:
            return None
        evidence = evidence or self.overall
        z = association_within_tasks(evidence.column(j), evidence.y, evidence.side, self.repeated_tasks[evidence.rows])
        return bool(z * np.sign(evidence.association[j]) >= self.policy.within_z)

    def _is_no_mark_of_hard_tasks(self, evidence: Evidence, j: int) -> bool:
        """A fault that a task's runs either all have or all lack cannot be checked, but is bad in itself."""
        if self.repeated_tasks is None or self.holds_within_tasks(j, evidence):
            return True
        varies = pd.Series(evidence.raw(j)).groupby(self.repeated_tasks[evidence.rows]).nunique() > 1
        return bool(self.features.about[j].fault and not varies.any())

    def quote(self, one: Parting) -> Quote | None:
        """What is typical of its runs. A measure has none, and nor has a lack."""
        feature = self.features.about[one.j]
        if not one.above or not (feature.behaviour or feature.is_word):
            return None
        having, lacking = np.flatnonzero(one.has), np.flatnonzero(~one.has)
        return typical_quote(self.contrast, feature, having, lacking, feature.terms * is_bare(feature))


def _q_values(evidence: Evidence, rank: int) -> Floats:
    """As Benjamini and Hochberg give them to the discovery of this rank, since copies of one count once.

    Each tier has its share of the rate, and the user's own features have half. Identical columns are one test.
    """
    assert AGENT.tiers
    tiers, q = np.array([feature.tier for feature in evidence.features.about]), np.ones(len(evidence.association))
    shares = {tier: share for tier, share in {**AGENT.tiers, "own": 1.0}.items() if tier in tiers}
    for tier, share in shares.items():
        tests = np.count_nonzero(np.unique(abs(evidence.association[tiers == tier]).round(10)))
        q[tiers == tier] = evidence.association_p[tiers == tier] * max(tests / rank, 1) * sum(shares.values()) / share
    return q
