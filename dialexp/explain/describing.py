"""A tested feature as a record of the result, with its examples."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from dialexp.arrays import Floats, Ints
from dialexp.explain import caveats
from dialexp.explain.candidates import is_associated
from dialexp.explain.clusters import FeatureGroup
from dialexp.explain.evidence import Evidence
from dialexp.explain.phrases import phrase_of
from dialexp.explain.profiles import curve, pick_examples, profile, threshold_of
from dialexp.explain.transcripts import side_by_side
from dialexp.model.contrast import Contrast
from dialexp.model.feature import Feature
from dialexp.results.records import Interval
from dialexp.results.statements import Difference, Finding, Statement, Transcript

EXAMPLES = 5  # ids of dialogues with a fault or a lead


@dataclass(frozen=True)
class Describer:
    """Makes the records for one outcome's features."""

    contrast: Contrast
    evidence: Evidence
    outcome: str

    def difference(self, j: int, *, with_phrase: bool = False) -> Difference:
        """Feature j's means and tests."""
        evidence, feature, x = self.evidence, self.evidence.features.about[j], self.evidence.raw(j)
        phrase = None
        if with_phrase and feature.is_word:
            phrase = phrase_of(
                self.contrast, feature, evidence.rows[(x > 0) & (evidence.side == (evidence.shift[j] > 0))]
            )
        baseline, alternate = evidence.means(j)
        return Difference(
            outcome=self.outcome,
            feature=feature.name,
            family=feature.family,
            description=feature.description + (f", as in “{phrase}”" if phrase else ""),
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

    def statement(self, j: int, q: float) -> Statement:
        """A fault or a lead. Its examples are from the side where it is more common, the worst first."""
        evidence, x, is_fault = self.evidence, self.evidence.raw(j), self.evidence.features.about[j].fault
        having = np.flatnonzero((evidence.side == (evidence.shift[j] > 0)) & (x > np.nanmean(x)))
        better = evidence.better
        return Statement(
            **vars(self.difference(j, with_phrase=True)),
            q=q,
            threshold=threshold_of(x),
            only_new=not (is_fault or is_associated(evidence, j)),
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
