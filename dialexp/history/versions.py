"""Many versions in a row: each one's outcomes, and which steps between neighbours are real."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from dialexp.comparison import Comparison
from dialexp.dataset.sides import contrast
from dialexp.errors import DialexpError
from dialexp.explain.gaps import measure_gap
from dialexp.history.findings import Findings
from dialexp.model.contrast import Contrast
from dialexp.model.corpus import Corpus
from dialexp.model.history import Change, Neighbours, NewBehaviour, Outcome, Version
from dialexp.model.notices import warning
from dialexp.model.results import Compared, Gap
from dialexp.progress import step
from dialexp.settings import DatasetSettings
from dialexp.stats.dependence import FEWEST_DAYS
from dialexp.stats.means import mean_interval
from dialexp.stats.multiplicity import holm

TOLD = 3  # of the things that a version began or ceased to do


@dataclass
class Pair:
    names: tuple[str, str]
    gaps: dict[str, Gap]
    compared: Compared | None
    error: str | None


@dataclass
class Versions:
    corpus: Corpus
    comparison: Comparison
    settings: DatasetSettings
    order: list[str]
    window: int

    def run(self) -> Findings:
        found = Findings(versions=list(map(self._version, self.order)))
        pairs = [self._pair(names) for names in pairwise(self.order)]
        for name in self.corpus.outcomes:
            reach = [gap.detectable for pair in pairs if (gap := pair.gaps.get(name)) and gap.detectable]
            facts = {"binary": self.corpus.is_binary(name), "lower_is_better": name in self.corpus.lower_is_better}
            found.outcomes.append(Outcome(name=name, **facts, detectable=np.median(reach) if reach else None))  # type: ignore[arg-type]
        adjusted = {
            name: holm(np.array([(gap.same_mix or gap).p if (gap := pair.gaps.get(name)) else 1.0 for pair in pairs]))
            for name in self.corpus.outcomes
        }
        for k, pair in enumerate(pairs):
            self._add(found, pair, {name: p[k] for name, p in adjusted.items()}, recent=k >= len(pairs) - self.window)
        return found

    def _version(self, name: str) -> Version:
        rows, corpus = self.corpus.rows_of(name), self.corpus
        units = pd.factorize(corpus.labels("group" if corpus.has("group") else "task"))[0][rows]
        outcomes = corpus.outcomes.iloc[rows]
        intervals = {
            outcome: mean_interval(values.to_numpy(), units, corpus.is_binary(outcome), self.comparison.alpha)
            for outcome, values in outcomes.items()
        }
        return Version(name=name, dialogues=len(rows), outcomes=outcomes.mean().to_dict(), intervals=intervals)

    def _pair(self, names: tuple[str, str]) -> Pair:
        """Where there is too little to explain, the gap may still be measured."""
        gaps = {}
        for outcome in self.corpus.outcomes:
            try:
                gaps[outcome] = measure_gap(self._contrast(names, [outcome]), outcome, self.comparison.alpha)
            except DialexpError:
                continue
        try:
            with step(f"Comparing {names[0]} and {names[1]}"):
                return Pair(
                    names, gaps, self.comparison.run(self._contrast(names, list(gaps or self.corpus.outcomes))), None
                )
        except DialexpError as error:
            return Pair(names, gaps, None, str(error))

    def _contrast(self, names: tuple[str, str], outcomes: list[str]) -> Contrast:
        """Versions that ran on different days differ by those days too."""
        sides = {name: self.corpus.rows_of(name) for name in names}
        old, new = (self.corpus.dialogues["time"].iloc[rows] for rows in sides.values())
        in_turn = old.notna().all() and new.notna().all() and old.max() <= new.min()
        by_day = in_turn and min(times.dt.normalize().nunique() for times in (old, new)) >= FEWEST_DAYS
        corpus = replace(self.corpus, outcomes=self.corpus.outcomes[outcomes], notices=())
        return contrast(corpus, sides, replace(self.settings, split_at=str(new.min()) if by_day else None))

    def _add(self, found: Findings, pair: Pair, adjusted: dict[str, float], *, recent: bool) -> None:
        old, new = pair.names
        folder = f"step-{len(found.neighbours) + 1}" if pair.compared else None
        for name, p in adjusted.items():
            gap = pair.gaps.get(name)
            is_lacking = self.corpus.outcomes[name].iloc[self.corpus.rows_of(new)].count() < 2
            if (
                why := "lost_outcomes"
                if is_lacking or (gap and gap.missing and gap.missing.unequal)
                else gap and gap.undecided
            ):
                said = f"From {old} to {new}, outcomes of {name} were lost unequally, so that step may be misjudged."
                found.notices.append(warning("undecided_step", said))
                found.undecided += [{"outcome": name, "kind": why}] * recent
            if gap and p < self.comparison.alpha and gap.clear_difference:
                found.changes.append(_change(gap, new, p, folder, pair.error, recent=recent))
            elif gap and gap.same_mix and gap.significant and not gap.clear_difference and not gap.undecided:
                found.mix_changes.append(
                    replace(
                        _change(replace(gap, same_mix=None), new, gap.p, folder, pair.error, recent=recent), kind="mix"
                    )
                )
        distance = pair.compared.selection["distance"] if pair.compared else None
        gaps = [_step(gap, adjusted[name]) for name, gap in pair.gaps.items()]
        found.neighbours.append(
            Neighbours(baseline=old, alternate=new, distance=distance, gaps=gaps, comparison=folder, error=pair.error)
        )
        if folder and pair.compared:
            found.comparisons[folder] = pair.compared
            if all(change.at != new for change in found.changes):
                found.behaviour += _new_behaviour(pair.compared, new)


def _change(gap: Gap, at: str, p: float, folder: str | None, error: str | None, *, recent: bool) -> Change:
    estimate = gap.same_mix or gap
    return Change(
        outcome=gap.outcome,
        at=at,
        interval=(at, at),
        before=gap.baseline,
        after=gap.baseline + estimate.difference,
        p=p,
        kind="step",
        least=min(map(abs, estimate.interval)),
        worse=(estimate.difference > 0) == gap.lower_is_better,
        recent=recent,
        comparison=folder,
        error=error,
    )


def _step(gap: Gap, adjusted_p: float) -> dict[str, Any]:
    estimate, tasks = gap.same_mix or gap, gap.tasks if gap.tasks and gap.tasks.paired else None
    return {
        **{"outcome": gap.outcome, "difference": estimate.difference, "interval": estimate.interval, "p": estimate.p},
        **{"adjusted_p": adjusted_p, "undecided": gap.undecided},
        **{"lost": tasks.lost if tasks else None, "won": tasks.won if tasks else None},
    }


def _new_behaviour(compared: Compared, at: str) -> list[NewBehaviour]:
    """Faults and new messages, and else what the runs do more or less often."""
    rows = {row.feature: row for row in [*compared.faults, *compared.changed_only] if row.runs and not row.traffic}
    distinct = {tuple(row.runs or ()): row for row in reversed(rows.values())}
    return [
        NewBehaviour(at=at, feature=row.feature, description=row.description, before=row.baseline, after=row.alternate)
        for row in [row for row in rows.values() if distinct[tuple(row.runs or ())] is row][:TOLD]
    ]
