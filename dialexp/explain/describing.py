"""A tested feature as a record of the result, with its examples."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from dialexp.arrays import Floats, Ints
from dialexp.explain import caveats
from dialexp.explain.clusters import FeatureGroup
from dialexp.explain.evidence import Evidence
from dialexp.explain.headline import Mention
from dialexp.explain.profiles import curve, pick_examples, profile, threshold_of
from dialexp.explain.quotes import Quote, typical_quote
from dialexp.explain.ranking import is_bare, shows_any_failure
from dialexp.explain.transcripts import side_by_side
from dialexp.model.contrast import Contrast
from dialexp.model.feature import Feature
from dialexp.results.gaps import Gap
from dialexp.results.records import Interval
from dialexp.results.statements import Difference, Finding, Named, Statement, Transcript

EXAMPLES = 5  # ids of dialogues with a fault or a lead


@dataclass(frozen=True)
class Describer:
    """Makes the records for one outcome's features."""

    contrast: Contrast
    evidence: Evidence
    outcome: str
    _quotes: dict[int, Quote | None] = field(default_factory=dict)

    def difference(self, j: int, *, with_phrase: bool = False) -> Difference:
        """Feature j's means and tests. A lone word or sign is described `with_phrase` in which it usually stands."""
        evidence, feature, x = self.evidence, self.evidence.features.about[j], self.evidence.raw(j)
        phrase = quote.text if with_phrase and is_bare(feature) and (quote := self._quote(j)) else None
        baseline, alternate = evidence.means(j)
        return Difference(
            outcome=self.outcome,
            feature=feature.name,
            family=feature.family,
            description=_with_phrase(feature, phrase) if phrase else feature.description,
            phrase=phrase,
            unit=feature.unit,
            baseline=baseline,
            alternate=alternate,
            runs=np.bincount(evidence.side[x > 0], minlength=2).tolist() if feature.behaviour else None,
            rose=evidence.shift[j] > 0,
            shift_p=evidence.shift_p[j],
            tie=evidence.association[j],
            tie_p=evidence.association_p[j],
            traffic=feature.traffic,
        )

    def can_be_named(self, j: int) -> bool:
        """Whether there are words for feature j that would tell somebody what to fix."""
        return not is_bare(self.evidence.features.about[j]) or self._quote(j) is not None

    def named(self, entries: list[Mention], gap: Gap) -> Iterator[Named]:
        """The answer's entries. A task that was lost or won counts for the first cause that it shows."""
        tasks, taken = gap.tasks if gap.tasks and gap.tasks.paired else None, set[str]()
        for kind, j in entries:
            row, quote = self.difference(j, with_phrase=True), self._quote(j)
            moved = self._moved_in(j) - taken if tasks else set()
            lost, won, kept = (
                [[task for task in own if task in moved] for own in (tasks.lost, tasks.won, tasks.kept or [])]
                if tasks
                else (None, None, None)
            )
            taken |= {*(lost or ()), *(won or ())}
            yield Named(
                outcome=self.outcome,
                kind=kind,
                feature=row.feature,
                description=row.description,
                quote=quote.text if quote else None,
                quoted=quote.runs if quote else None,
                lost=lost,
                won=won,
                kept=kept,
            )

    def _moved_in(self, j: int) -> set[str]:
        """The tasks in which it appeared, if it rose; or went, if it fell."""
        evidence, x = self.evidence, self.evidence.raw(j)
        has = pd.Series(x > threshold_of(x), dtype=float).where(~np.isnan(x))
        shares = has.groupby([self.contrast.labels("task").to_numpy()[evidence.rows], evidence.side]).mean().unstack()
        return set(shares.index[(shares[1] - shares[0]) * evidence.shift[j] > 0])

    def _quote(self, j: int) -> Quote | None:
        """What is typical of the runs that have it, on the side where it is more common. A measure has none."""
        evidence, feature, x = self.evidence, self.evidence.features.about[j], self.evidence.raw(j)
        if j not in self._quotes and (feature.behaviour or feature.is_word):
            having = evidence.rows[(x > 0) & (evidence.side == (evidence.shift[j] > 0))]
            self._quotes[j] = typical_quote(
                self.contrast, feature, having, evidence.rows[x == 0], feature.terms * is_bare(feature)
            )
        return self._quotes.get(j)

    def statement(self, j: int, q: float) -> Statement:
        """A fault, a lead or a change. Its examples are from the side where it is more common, the worst first."""
        evidence, x, is_fault = self.evidence, self.evidence.raw(j), self.evidence.features.about[j].fault
        having = np.flatnonzero((evidence.side == (evidence.shift[j] > 0)) & (x > np.nanmean(x)))
        better = evidence.better
        return Statement(
            **vars(self.difference(j, with_phrase=True)),
            q=q,
            threshold=threshold_of(x),
            only_new=not (is_fault or evidence.association_p[j] <= evidence.policy.association_p),
            examples=self._ids(having[np.argsort(better * evidence.y[having], kind="stable")[:EXAMPLES]].tolist()),
            transcripts=self._transcripts(j, self._pair(j, -better if is_fault else evidence.association[j])),
        )

    def finding(
        self,
        cluster: FeatureGroup,
        unchanged: dict[Feature, Floats],
        *,
        contribution: float,
        interval: Interval,
        curved: bool,
        giveaway: bool,
        with_transcripts: bool,
    ) -> Finding:
        """A finding, as yet without what JEDI says of it."""
        evidence, j = self.evidence, cluster.representative
        names, x = evidence.features.names, evidence.raw(j)
        seen = x[~np.isnan(x)], evidence.y[~np.isnan(x)], evidence.side[~np.isnan(x)]
        picked = self._pair(j, evidence.association[j])
        return Finding(
            **vars(self.difference(j, with_phrase=True)),
            q=cluster.q,
            only_new=False,
            threshold=threshold_of(x),
            examples=self._ids(picked),
            transcripts=self._transcripts(j, picked) if with_transcripts else [],
            related=[names[k] for k in cluster.related],
            early=caveats.is_early(self.contrast, evidence, j),
            early_related=[names[k] for k in cluster.related if caveats.is_early(self.contrast, evidence, k)],
            giveaway=giveaway,
            in_any_failure=shows_any_failure(evidence, j),
            one_sided=caveats.is_one_sided(evidence, j),
            stands_in_for=caveats.stands_in_for(evidence, j, unchanged),
            observed=evidence.observed[j],
            selected_by_jedi=False,
            stability=None,
            distribution=profile(*seen),
            curve=curve(*seen) if curved else None,
            contribution=contribution,
            interval=interval,
        )

    @cached_property
    def _tasks(self) -> Ints:
        return np.asarray(pd.factorize(self.contrast.labels("task"))[0][self.evidence.rows])

    def _pair(self, j: int, association: float) -> list[int]:
        evidence = self.evidence
        return pick_examples(evidence.raw(j), evidence.y, evidence.side, self._tasks, evidence.shift[j], association)

    def _ids(self, picked: list[int]) -> list[str]:
        return list(self.contrast.dialogues["id"].iloc[self.evidence.rows[picked]])

    def _transcripts(self, j: int, picked: list[int]) -> list[Transcript]:
        evidence = self.evidence
        values = evidence.raw(j)[picked], evidence.y[picked]
        return side_by_side(self.contrast, evidence.features.about[j], evidence.rows[picked], *values)


def _with_phrase(feature: Feature, phrase: str) -> str:
    if feature.is_word:
        return f"{feature.description}, as in “{phrase}”"
    return feature._replace(term=phrase, wording=feature.wording.replace("“", "text such as “", 1)).description
