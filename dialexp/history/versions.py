"""Many versions in a row: each one's outcomes, and which steps between neighbours are real."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from dialexp.comparison import Comparison
from dialexp.dataset.sides import contrast
from dialexp.errors import DialexpError
from dialexp.history.findings import Findings
from dialexp.model.contrast import Contrast
from dialexp.model.corpus import Corpus
from dialexp.model.notices import warning
from dialexp.progress import step
from dialexp.results.comparison import Compared
from dialexp.results.gaps import CLEAR, Estimate, Gap, Reason
from dialexp.results.history import Change, Neighbours, NewBehaviour, Outcome, Step
from dialexp.results.setup import DatedSetupChange
from dialexp.settings import DatasetSettings
from dialexp.stats.dependence import FEWEST_DAYS
from dialexp.stats.multiplicity import holm
from dialexp.verdict.levels import levels

WHY_UNCLEAR = {
    "lost_outcomes": "outcomes were lost unequally",
    "too_few_days": f"one of them ran for under {FEWEST_DAYS} days, too few to know how days differ",
    "not_measured": "one of them all but lacks it",
}
TOLD = 3  # of the things that a version began or ceased to do


class Attempt(NamedTuple):
    """The comparison of two versions in a row, or why there is none."""

    names: tuple[str, str]
    compared: Compared | None
    error: str | None

    @property
    def gaps(self) -> dict[str, Gap]:
        """The gaps that could be measured, by outcome."""
        return {gap.outcome: gap for gap in self.compared.result.gaps} if self.compared else {}


@dataclass
class Versions:
    corpus: Corpus
    comparison: Comparison
    settings: DatasetSettings
    order: list[str]
    window: int

    def run(self) -> Findings:
        alpha = self.comparison.alpha
        found = Findings(versions=[levels(self.corpus, name, self.corpus.rows_of(name), alpha) for name in self.order])
        pairs = [self._pair(names) for names in pairwise(self.order)]
        for name in self.corpus.outcomes:
            reach = [gap.detectable for pair in pairs if (gap := pair.gaps.get(name)) and gap.detectable]
            found.outcomes.append(
                Outcome(
                    name=name,
                    binary=self.corpus.is_binary(name),
                    lower_is_better=name in self.corpus.lower_is_better,
                    detectable=float(np.median(reach)) if reach else None,
                )
            )
        adjusted = {
            name: holm(np.array([gap.at_same_mix.p if (gap := pair.gaps.get(name)) else 1.0 for pair in pairs]))
            for name in self.corpus.outcomes
        }
        for k, pair in enumerate(pairs):
            self._add(found, pair, {name: p[k] for name, p in adjusted.items()}, recent=k >= len(pairs) - self.window)
        return found

    def _pair(self, names: tuple[str, str]) -> Attempt:
        try:
            with step(f"Comparing {names[0]} and {names[1]}"):
                return Attempt(names, self.comparison.run(self._contrast(names)), None)
        except DialexpError as error:
            return Attempt(names, None, str(error))

    def _contrast(self, names: tuple[str, str]) -> Contrast:
        sides = {name: self.corpus.rows_of(name) for name in names}
        return contrast(replace(self.corpus, notices=()), sides, self.settings)

    def _add(self, found: Findings, pair: Attempt, adjusted: dict[str, float], *, recent: bool) -> None:
        (old, new), compared = pair.names, pair.compared
        folder = f"step-{len(found.neighbours) + 1}" if compared else None
        steps = {name: _step(gap, adjusted[name], self.comparison.alpha) for name, gap in pair.gaps.items()}
        for name in adjusted:
            gap = pair.gaps.get(name)
            is_lacking = self.corpus.outcomes[name].iloc[self.corpus.rows_of(new)].count() < 2
            lost = is_lacking or (gap and gap.missing and gap.missing.unequal)
            if not gap or gap.undecided or lost:
                why = Reason(
                    outcome=name, kind=(gap and gap.undecided) or ("lost_outcomes" if lost else "not_measured")
                )
                cause = (gap and gap.obstacle) or pair.error or WHY_UNCLEAR[why.kind]
                found.notices.append(
                    warning("undecided_step", f"From {old} to {new}, {name} may be misjudged: {cause.rstrip('.')}.")
                )
                found.undecided += [why] * recent
            if gap and steps[name].verdict in CLEAR:
                estimate = replace(steps[name], p=adjusted[name])
                found.changes.append(_change(gap, estimate, new, folder, recent=recent))
            elif gap and gap.verdict == "no_gap" != gap.verdict_overall:
                estimate = replace(
                    steps[name], difference=gap.difference, interval=gap.interval, p=gap.p, verdict=gap.verdict_overall
                )
                found.mix_changes.append(
                    replace(_change(gap, estimate, new, folder, recent=recent), kind="mix", same_mix=False)
                )
        selection = compared.result.selection if compared else None
        found.neighbours.append(
            Neighbours(
                baseline=old,
                alternate=new,
                distance=selection.distance if selection else None,
                gaps=list(steps.values()),
                comparison=folder,
                error=pair.error,
            )
        )
        if folder and compared:
            found.comparisons[folder] = compared
            found.setup += [DatedSetupChange(at=new, **vars(change)) for change in compared.result.setup]
            if all(change.at != new for change in found.changes):
                found.behaviour += [
                    NewBehaviour(
                        at=new,
                        feature=row.feature,
                        description=row.description,
                        before=row.baseline,
                        after=row.alternate,
                    )
                    for row in {row.feature: row for row in compared.behaviours}.values()
                ][:TOLD]


def _change(gap: Gap, estimate: Estimate, at: str, folder: str | None, *, recent: bool) -> Change:
    return Change(
        outcome=gap.outcome,
        at=at,
        interval=(at, at),
        before=gap.baseline,
        after=gap.baseline + estimate.difference,
        p=estimate.p,
        kind="step",
        least=min(map(abs, estimate.interval)),
        verdict=estimate.verdict,
        worse=estimate.verdict == "worse",
        recent=recent,
        same_mix=bool(gap.same_mix),
        comparison=folder,
        error=None,
    )


def _step(gap: Gap, adjusted_p: float, alpha: float) -> Step:
    """The gap at the same mix. It keeps its verdict only if it is still significant among all steps."""
    estimate, tasks = gap.at_same_mix, gap.tasks if gap.tasks and gap.tasks.paired else None
    return Step(
        outcome=gap.outcome,
        difference=estimate.difference,
        interval=estimate.interval,
        p=estimate.p,
        adjusted_p=adjusted_p,
        verdict=gap.verdict if adjusted_p < alpha or gap.undecided else "no_gap",
        undecided=gap.undecided,
        lost=tasks.lost if tasks else None,
        won=tasks.won if tasks else None,
    )
