"""What the search for patterns found, as records with their examples."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from dialexp.arrays import Bools, Floats
from dialexp.diagnosis.patterns import Parting, PatternSearch
from dialexp.explain.evidence import known_values
from dialexp.explain.profiles import pick_examples
from dialexp.explain.sampling import Marked
from dialexp.explain.transcripts import side_by_side
from dialexp.model.feature import Feature
from dialexp.results.explanation import Pattern

EXAMPLES = 5


@dataclass
class PatternDescriber:
    """Makes one outcome's records. `marked` gains each feature that it describes."""

    search: PatternSearch
    failed: Bools  # a flag per dialogue
    marked: dict[str, Marked]

    def patterns(self, found: list[Parting]) -> Iterator[Pattern]:
        """A failure counts for the first of them that it shows."""
        search, covered = self.search, np.zeros(len(self.failed), bool)
        for one in found:
            feature, values = search.features.about[one.j], known_values(search.features, one.j, search.contrast)
            yield self._pattern(one, _as_runs(feature, one), values, covered)
            covered = covered | one.has

    def defined(self) -> Iterator[Pattern]:
        """Every feature of the user's own, unless it is the outcome."""
        known = self.search.contrast.outcomes[self.search.outcome].notna().to_numpy()
        for feature, values, judged, quotes in self.search.features.own:
            self.marked[feature.name] = Marked(feature, values, quotes)
            if feature.name != self.search.outcome:
                one = self.search.own(feature.name, np.where(known, values, np.nan))
                row = self._pattern(one, _as_runs(feature, one), values, np.zeros(len(known), bool))
                row.judged = judged
                yield row

    def _pattern(self, one: Parting, feature: Feature, values: Floats, covered: Bools) -> Pattern:
        search, contrast, is_tested = self.search, self.search.contrast, one.j >= 0
        y, quote = contrast.outcomes[search.outcome], search.quote(one) if is_tested else None
        self.marked.setdefault(feature.name, Marked(feature, values))
        shown, others = self._examples(one, values, y), ~one.has & ~np.isnan(values) & y.notna().to_numpy()
        return Pattern(
            outcome=search.outcome,
            feature=feature.name,
            description=feature.description,
            family=feature.family,
            unit=feature.unit,
            threshold=one.threshold,
            above=one.above,
            runs=one.has.sum(),
            failures=(one.has & self.failed).sum(),
            further=(one.has & ~covered).sum(),
            covers=(one.has & self.failed & ~covered).sum(),
            share_of_others=pd.Series(self.failed)[others & ~covered].mean(),
            mean=y[one.has].mean(),
            mean_of_others=y[others].mean(),
            q=one.q,
            within_tasks=search.holds_within_tasks(one.j) if is_tested else None,
            giveaway=one.j in search.giveaways,
            symptom=is_tested and search.is_symptom(one.j),
            quote=quote.text if quote else None,
            quoted=quote.runs if quote else None,
            examples=contrast.dialogues["id"][one.has & self.failed & ~covered].head(EXAMPLES).tolist(),
            transcripts=side_by_side(contrast, feature, shown, values[shown], y.to_numpy()[shown]),
        )

    def _examples(self, one: Parting, values: Floats, y: pd.Series) -> np.ndarray:
        """A good run without it and a failure with it, of one task where there is any."""
        rows = np.flatnonzero(~np.isnan(values) & y.notna() & (one.has == self.failed))
        if len(set(self.failed[rows])) < 2:
            return rows[:0]
        failed, tasks = self.failed[rows] * 1, pd.factorize(self.search.contrast.labels("task"))[0][rows]
        return rows[pick_examples(failed * 1.0, failed * 1.0, failed, tasks, 1, 1)]


def _as_runs(feature: Feature, one: Parting) -> Feature:
    """The feature, worded as the runs that have the pattern."""
    noun, _, rest = (wording := feature.wording.rstrip(",")).partition(" ")
    if not feature.is_yes_or_no and (one.threshold or not one.above):
        return feature._replace(wording=f"runs {'high' if one.above else 'low'} in {wording}")
    if noun in ("runs", "dialogues"):
        lacking = f"without {rest.removeprefix('with ')}" if rest.startswith("with ") else f"other than those {rest}"
        return feature._replace(wording=wording if one.above else f"{noun} {lacking}")
    is_noun_phrase = wording.endswith("dialogues") and one.above
    return feature._replace(
        wording=wording if is_noun_phrase else f"runs {'with' if one.above else 'without'} {wording}"
    )
