"""One long log: the days on which each outcome's level changed, and a comparison across each."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy import special

from dialexp.comparison import Comparison
from dialexp.dataset.sides import contrast
from dialexp.errors import DialexpError
from dialexp.history.behaviour import new_behaviour
from dialexp.history.days import Days, due_to_mix
from dialexp.history.findings import Findings
from dialexp.model.corpus import Corpus
from dialexp.model.notices import note, warning
from dialexp.progress import step
from dialexp.results.comparison import Compared
from dialexp.results.gaps import Reason
from dialexp.results.history import Change, Day, Outcome
from dialexp.settings import DatasetSettings
from dialexp.stats import changes as search
from dialexp.stats.dependence import FEWEST_DAYS
from dialexp.stats.tails import winsorised

RETURNS = 0.6  # of an incident's size, by which the level must come back for it to have ended
MOST_COMPARISONS, MOST_DIALOGUES = 12, 10_000  # the second on each side of one
CHOSEN = (
    "This moment was chosen from the data, as the one with the largest gap. That flatters the gap, its interval and "
    "its p-value; the history's own p-value allows for the search."
)


@dataclass
class Timeline:
    corpus: Corpus
    comparison: Comparison
    settings: DatasetSettings
    sizes: pd.Series | None
    window: int

    def __post_init__(self) -> None:
        self.dates = self.corpus.dialogues["time"].dt.tz_localize(None).dt.normalize()

    def run(self) -> Findings:
        found = Findings()
        with step("Searching for changes"):
            for name in self.corpus.outcomes:
                self._search(name, found)
        with step("Searching for new behaviour"):
            found.behaviour, found.spoken = new_behaviour(self.corpus, self.dates, found.changes, self.comparison)
        largest = sorted(found.changes, key=lambda change: (not change.recent, change.kind == "recovery", change.p))
        for change in sorted(largest[:MOST_COMPARISONS], key=lambda change: change.at):
            self._explain(change, found)
        for change in largest[MOST_COMPARISONS:]:
            change.error = (
                f"Only {MOST_COMPARISONS} changes are explained. For this one, compare with dataset.split_at."
            )
        found.changes.sort(key=lambda change: change.at)
        return found

    def _search(self, name: str, found: Findings) -> None:
        values = self.corpus.outcomes[name]
        days, share = Days.of(self.dates, values, self.sizes), bool(values.dropna().between(0, 1).all())
        facts = Outcome(name=name, binary=share, lower_is_better=name in self.corpus.lower_is_better, detectable=None)
        if len(days.dates) < 2 * FEWEST_DAYS:
            found.undecided.append(Reason(outcome=name, kind="too_few_days"))
            found.outcomes.append(replace(facts, days=_as_rows(days, [])))
            return
        # One enormous cost must not make a day stand out. A day's summary is left as it is.
        tested = values if share or len(days.dates) == values.count() else pd.Series(winsorised(values.to_numpy()))
        mix = due_to_mix(self.dates, tested, self.corpus.segments) if len(self.corpus.segments.columns) else 0 * tested
        alike = self._changes(Days.of(self.dates, tested - mix, self.sizes))
        shown = Days.of(self.dates, values - mix, self.sizes)
        found.changes += _with_incidents(self._described(name, shown, alike.changes))
        edges = [change.day for change in alike.changes]
        if mix.abs().max() > 0:
            plain, of_mix = (
                self._changes(Days.of(self.dates, tested, self.sizes)).changes,
                Days.of(self.dates, mix, self.sizes),
            )
            for raw, whole, part in zip(
                plain, self._described(name, days, plain), self._described(name, of_mix, plain), strict=True
            ):
                is_mostly_mix = (part.after - part.before) / (whole.after - whole.before) > 0.5
                if is_mostly_mix and not any(raw.interval[0] <= edge <= raw.interval[1] for edge in edges):
                    found.mix_changes.append(replace(whole, kind="mix"))
                    edges.append(raw.day)
            fields = " and ".join(self.corpus.segments)
            found.notices.append(note("same_mix", f"Changes and their levels are those at one mix of {fields}."))
        found.outcomes.append(replace(facts, detectable=alike.detectable, days=_as_rows(days, edges)))
        recent = self.dates > self.dates.max() - pd.Timedelta(days=self.window)
        if values[recent].notna().mean() < values[~recent].notna().mean() / 2:
            found.undecided.append(Reason(outcome=name, kind="lost_outcomes"))

    def _changes(self, days: Days) -> search.Found:
        return search.find_changes(days.series(), self.comparison.alpha, self.comparison.seed)

    def _described(self, name: str, days: Days, changes: list[search.Break]) -> list[Change]:
        edges = [0, *(change.day for change in changes), len(days.dates)]
        levels = [days.level(first, last) for first, last in pairwise(edges)]
        dates, better = days.dates.strftime("%Y-%m-%d"), -1 if name in self.corpus.lower_is_better else 1
        return [
            Change(
                outcome=name,
                at=dates[change.day],
                interval=(dates[change.interval[0]], dates[change.interval[1]]),
                before=before,
                after=after,
                p=change.p,
                kind="step",
                least=max(abs(after - before) - special.ndtri(1 - self.comparison.alpha / 2) * change.error, 0),
                worse=better * (after - before) < 0,
                recent=(self.dates.max() - days.dates[change.day]).days < self.window,
                comparison=None,
                error=None,
            )
            for change, (before, after) in zip(changes, pairwise(levels), strict=True)
        ]

    def _explain(self, change: Change, found: Findings) -> None:
        edges = [other.at for other in found.changes if other.outcome == change.outcome]
        first = max((edge for edge in edges if edge < change.at), default=self.dates.min())
        end = min((edge for edge in edges if edge > change.at), default=self.dates.max() + pd.Timedelta(days=1))
        stretches = [
            np.flatnonzero(self.dates.between(*ends, "left")) for ends in ((first, change.at), (change.at, end))
        ]
        try:
            with step(f"Explaining {change.at}"):
                compared = self._compare(change, stretches)
        except DialexpError as error:
            change.error = str(error)
            return
        change.comparison = f"change-{len(found.comparisons) + 1}"
        found.comparisons[change.comparison] = compared

    def _compare(self, change: Change, stretches: list[np.ndarray]) -> Compared:
        rng, notices = np.random.default_rng(self.comparison.seed), [warning("chosen_moment", CHOSEN)]
        if max(map(len, stretches)) > MOST_DIALOGUES:
            notices.append(note("sampled", f"At most {MOST_DIALOGUES:,} dialogues of each stretch were drawn by lot."))
        drawn = [np.sort(rng.choice(rows, min(len(rows), MOST_DIALOGUES), replace=False)) for rows in stretches]
        by_day = min(self.dates.iloc[rows].nunique() for rows in drawn) >= FEWEST_DAYS
        if not by_day:
            said = "One stretch has too few days to allow for how days differ, so a finding may be one day's oddity."
            notices.append(warning("short_stretch", said))
        # The other stretches' skipped records are not this comparison's losses.
        corpus = replace(
            self.corpus, outcomes=self.corpus.outcomes[[change.outcome]], broken={}, notices=tuple(notices)
        )
        sides = dict(zip((f"before {change.at}", f"from {change.at}"), drawn, strict=True))
        settings = replace(self.settings, split_at=change.at if by_day else None)
        return self.comparison.run(contrast(corpus, sides, settings))


def _with_incidents(changes: list[Change]) -> list[Change]:
    """A change that the next one undoes was an incident."""
    for one, following in pairwise(changes):
        size, back = one.after - one.before, following.before - following.after
        if one.kind == "step" and size and RETURNS < back / size < 1 / RETURNS:
            one.kind, following.kind = "incident", "recovery"
    return changes


def _as_rows(days: Days, edges: list[int]) -> list[Day]:
    stretches = list(pairwise(sorted({0, *edges, len(days.dates)})))
    levels = np.repeat([days.level(*ends) for ends in stretches], [last - first for first, last in stretches])
    rows = {"date": days.dates.strftime("%Y-%m-%d"), "mean": days.means, "dialogues": days.sizes, "level": levels}
    return list(map(Day.from_json, pd.DataFrame(rows).to_dict("records")))
