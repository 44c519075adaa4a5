"""One version's outcomes, the patterns in its failures, its weakest segments and its performance functions."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from dialexp.arrays import Bools
from dialexp.comparison import MOST_MARKED, Comparison, signature
from dialexp.dataset.excerpt import Excerpt
from dialexp.diagnosis.describing import EXAMPLES, PatternDescriber
from dialexp.diagnosis.patterns import PatternSearch
from dialexp.diagnosis.performance import performance_function
from dialexp.diagnosis.segments import segment_levels
from dialexp.errors import listing
from dialexp.explain.accounting import crashes
from dialexp.explain.policy import policy_for
from dialexp.explain.profiles import threshold_of
from dialexp.explain.sampling import Marked, in_order, take_sample
from dialexp.io.paths import natural
from dialexp.model.contrast import Contrast
from dialexp.model.notices import Notice, quotes_in, skip_counts, texts, warning
from dialexp.progress import step
from dialexp.results.comparison import Analysed, Side
from dialexp.results.dialogue_table import dialogue_table
from dialexp.results.explanation import ExplanationResult, Level, OneVersion
from dialexp.results.gaps import Scale
from dialexp.verdict.levels import levels
from dialexp.verdict.repeats import are_repeated, passes_by_task, reliability


@dataclass
class Diagnosis:
    """A contrast of one side. Of the `comparison` it takes the features, the policy, alpha and the seed."""

    contrast: Contrast
    comparison: Comparison
    most_patterns: int

    def run(self) -> Analysed[ExplanationResult]:
        """The result, with its table of dialogues and their transcripts."""
        whole, alpha, seed = self.contrast, self.comparison.alpha, self.comparison.seed
        excerpt = Excerpt.of(whole, seed)
        contrast = excerpt.contrast
        policy, early_only = (
            policy_for(contrast, self.comparison.policy),
            getattr(self.comparison.features, "early_only", False),
        )
        # Nothing tells whether a category was fixed beforehand, so it is both a feature and a segment.
        segmented = replace(whole, segments=pd.concat([whole.segments, whole.categories], axis=1))
        with step("Extracting features"):
            features = self.comparison.extract(contrast)
        notices, marked = [*contrast.notices, *features.notices], dict[str, Marked]()
        result, failures = self._empty(len(features), signature(contrast, policy)), list[Bools]()
        result.data.sampled = excerpt.sampled
        for outcome in contrast.outcomes:
            level, failed = self._level(outcome)
            failed = failed[excerpt.rows]
            search = PatternSearch(contrast, features, outcome, 1 if level.above else -1, policy, early_only)
            with threadpool_limits(1), step(f"Looking for patterns in {outcome}"):
                found = search.patterns(alpha, self.most_patterns)
                uncovered = failed & ~np.any([np.zeros(len(failed), bool), *(one.has for one in found)], axis=0)
                leads = search.leads(found) if 2 * uncovered.sum() > failed.sum() else []
                describe = PatternDescriber(search, failed, marked)
                result.defined += describe.defined()
                rows = list(describe.patterns([*found, *leads]))
                model = (
                    None
                    if level.binary
                    else performance_function(contrast, features, outcome, search.giveaways, alpha, seed)
                )
            examples = contrast.dialogues["id"][uncovered].head(EXAMPLES).tolist()
            in_sample = failed.sum() if excerpt.sampled else None
            result.outcomes.append(replace(level, uncovered=uncovered.sum(), examples=examples, sampled=in_sample))
            result.patterns += rows[: len(found)]
            result.leads += rows[len(found) :]
            result.segments += segment_levels(segmented, outcome, search.way, alpha)
            result.models |= {outcome: model} if model else {}
            notices += _set_aside(search, [one.j for one in found])
            failures.append(failed)
        result = replace(
            result, warnings=texts(notices, "warning"), notes=texts(notices, "note"), quotes=quotes_in(notices)
        )
        shown = [example.id for row in [*result.patterns, *result.leads] for example in row.transcripts]
        order = in_order(contrast, [contrast.dialogues["id"].isin(shown), *failures], seed)
        table = dialogue_table(segmented, {name: excerpt.spread(own.values) for name, own in marked.items()})
        reworded = [own.feature._replace(marker=None) for own in marked.values() if own.feature.spoken]
        sample = take_sample(contrast, order, list(marked.values())[:MOST_MARKED])
        return Analysed(result, table, excerpt.placed(sample), features.spoken + reworded)

    def _empty(self, features: int, read_and_tested: str) -> ExplanationResult:
        contrast = self.contrast
        data = OneVersion(
            simulated=contrast.simulated,
            fingerprint=contrast.fingerprint(),
            skipped=skip_counts(contrast.notices),
            read_as=dict(contrast.read_as),
            signature=read_and_tested,
            features=features,
            version=Side.of(contrast, 0),
        )
        lists: dict[str, Any] = {
            name: [] for name in ("outcomes", "patterns", "leads", "defined", "segments", "warnings", "notes", "quotes")
        }
        return ExplanationResult(data=data, alpha=self.comparison.alpha, models={}, crashes=crashes(contrast), **lists)

    def _level(self, outcome: str) -> tuple[Level, Bools]:
        """The outcome's level, and its failures: for a number, the runs that are worse than the median.

        Where it is not known what is better, they are the rarer label, or the side with the longer tail.
        """
        contrast, scale, y = self.contrast, Scale.of(self.contrast, outcome), self.contrast.outcomes[outcome]
        above = scale.lower_is_better if scale.directed else not y.skew() < 0
        below_the_median = y[y < y.median()].max() if y.median() > y.min() else y.min() - (y.nunique() == 1)
        threshold = 0.0 if scale.binary else min(threshold_of(y.to_numpy()), y.max()) if above else below_the_median
        failed = (y > threshold if above else y <= threshold).to_numpy() & (scale.binary or y.nunique() > 1)
        mean = levels(contrast, outcome, np.arange(len(y)), self.comparison.alpha)
        counts = passes_by_task(contrast, outcome, np.full(len(y), not contrast.uneven))
        is_repeated = are_repeated(counts)
        level = Level(
            **vars(scale),
            mean=y.mean(),
            interval=mean.intervals[outcome],
            dialogues=y.count(),
            threshold=threshold,
            above=above,
            failures=failed.sum(),
            uncovered=failed.sum(),
            examples=[],
            repeats=reliability(counts) if is_repeated else None,
            never_passed=sorted(counts.index[counts["passes"] == 0], key=natural) if is_repeated else None,
        )
        return level, failed


def _set_aside(search: PatternSearch, named: list[int]) -> Iterator[Notice]:
    """A warning of the features that follow the outcome too closely to be a pattern."""
    aside = [search.features.about[j] for j in search.giveaways if j not in named]
    if names := [feature.description for feature in aside if not feature.behaviour and not feature.is_word]:
        said = f"These all but give {search.outcome} away, as a record of it would, and so are no patterns: "
        yield warning("giveaway", f"{said}{listing(names, 3)}.")
