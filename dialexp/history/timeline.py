"""One long log: the days on which each outcome's level changed, and a comparison across each."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy import special

from dialexp.arrays import Floats
from dialexp.comparison import Comparison
from dialexp.dataset.sides import contrast
from dialexp.errors import DialexpError, counted
from dialexp.history.behaviour import new_behaviour, of_each_day
from dialexp.history.days import Days, due_to_mix, is_share
from dialexp.history.findings import Findings
from dialexp.history.setup import setup_by_day
from dialexp.model.corpus import Corpus
from dialexp.model.notices import note, warning
from dialexp.progress import step
from dialexp.results.comparison import Compared
from dialexp.results.gaps import Reason, verdict_of
from dialexp.results.history import Change, Day, Outcome
from dialexp.settings import DatasetSettings
from dialexp.stats import changes as search
from dialexp.stats.dependence import FEWEST_DAYS
from dialexp.stats.tails import winsorised
from dialexp.stats.trends import Trend, find_trend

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
        # Days that have dialogues are counted, so that neither weekly rows nor a stray date empty the window.
        self.recent_from = self.dates.drop_duplicates().nlargest(self.window).min()

    def run(self) -> Findings:
        found = Findings()
        with step("Searching for changes"):
            for name in self.corpus.outcomes:
                self._search(name, found)
        with step("Searching for new behaviour"):
            self._look_inside(found)
        largest = sorted(found.changes, key=lambda change: (not change.recent, change.kind == "recovery", change.p))
        for change in sorted(largest[:MOST_COMPARISONS], key=lambda change: change.at):
            self._explain(change, found)
        for change in largest[MOST_COMPARISONS:]:
            change.error = (
                f"Only {MOST_COMPARISONS} changes are explained. For this one, compare with dataset.split_at."
            )
        found.changes.sort(key=lambda change: change.at)
        return found

    def _look_inside(self, found: Findings) -> None:
        corpus, dates = of_each_day(self.corpus, self.dates, self.comparison.seed)
        found.setup = setup_by_day(corpus, dates)
        found.behaviour, found.spoken = new_behaviour(corpus, dates, found.changes, self.comparison)

    def _search(self, name: str, found: Findings) -> None:
        values = self.corpus.outcomes[name]
        share = is_share(values, self.sizes)
        # One enormous cost must not make a day stand out, nor move a level. A day's summary is left as it is.
        if not share and self.dates[values.notna()].duplicated().any() and self.sizes is None:
            pulled_in = pd.Series(winsorised(values.to_numpy()), name=name)
            if wild := int((pulled_in - values).abs().gt(0).sum()):
                limits = f"{pulled_in.min():.3g} to {pulled_in.max():.3g}"
                said = f"Pulled {counted(wild, 'extreme value')} of {name} in to the range from {limits}."
                found.notices.append(note("pulled_in", said))
            values = pulled_in
        days = Days.of(self.dates, values, self.sizes)
        facts = Outcome(name=name, binary=share, lower_is_better=name in self.corpus.lower_is_better, detectable=None)
        if len(days.dates) < 2 * FEWEST_DAYS:
            found.undecided.append(Reason(outcome=name, kind="too_few_days"))
            found.outcomes.append(replace(facts, days=_as_rows(days, [], None)))
            return
        mix = due_to_mix(self.dates, values, self.corpus.segments) if len(self.corpus.segments.columns) else 0 * values
        shown = Days.of(self.dates, (values - mix).rename(name), self.sizes)
        alike = self._changes(shown)
        trend = find_trend(shown.series(), alike.changes, self.comparison.alpha, self.comparison.seed)
        steps = [change for change in alike.changes if not trend or change.day <= trend.start]
        found.changes += _with_incidents(self._described(name, shown, steps, trend))
        edges = [change.day for change in steps]
        found.changes += [self._trend(name, shown, edges, trend)] if trend else []
        if mix.abs().max() > 0:
            plain, of_mix = self._changes(days).changes, Days.of(self.dates, mix, self.sizes)
            for raw, whole, part in zip(
                plain, self._described(name, days, plain), self._described(name, of_mix, plain), strict=True
            ):
                is_mostly_mix = (part.after - part.before) / (whole.after - whole.before) > 0.5
                if is_mostly_mix and not any(raw.interval[0] <= edge <= raw.interval[1] for edge in edges):
                    found.mix_changes.append(replace(whole, kind="mix", same_mix=False))
                    edges.append(raw.day)
        found.outcomes.append(
            replace(
                facts, detectable=alike.detectable if np.ptp(days.means) else None, days=_as_rows(days, edges, trend)
            )
        )
        recent = self.dates >= self.recent_from
        if values[recent].notna().mean() < values[~recent].notna().mean() / 2:
            found.undecided.append(Reason(outcome=name, kind="lost_outcomes"))

    def _changes(self, days: Days) -> search.Found:
        return search.find_changes(days.series(), self.comparison.alpha, self.comparison.seed)

    def _described(self, name: str, days: Days, steps: list[search.Break], trend: Trend | None = None) -> list[Change]:
        levels, dates = _levels(days, [step.day for step in steps], trend), days.dates.strftime("%Y-%m-%d")
        return [
            replace(
                self._change(name, levels[step.day - 1], levels[step.day], step.error, step.p),
                at=dates[step.day],
                interval=(dates[step.interval[0]], dates[step.interval[1]]),
                recent=days.dates[step.day] >= self.recent_from,
            )
            for step in steps
        ]

    def _trend(self, name: str, days: Days, edges: list[int], trend: Trend) -> Change:
        """It is always recent, since it goes on to the last day."""
        levels, at = _levels(days, edges, trend), f"{days.dates[trend.start]:%Y-%m-%d}"
        change = self._change(name, levels[trend.start], levels[-1], trend.error, trend.p)
        return replace(change, kind="trend", at=at, interval=(at, at))

    def _change(self, name: str, before: float, after: float, error: float, p: float) -> Change:
        """A step between two levels, as yet without its date."""
        lower, judged = name in self.corpus.lower_is_better, self.corpus.is_judged(name)
        verdict = verdict_of([after - before] * 2, lower_is_better=lower, judged=judged)
        return Change(
            outcome=name,
            at="",
            interval=(),
            before=before,
            after=after,
            p=p,
            kind="step",
            least=max(abs(after - before) - special.ndtri(1 - self.comparison.alpha / 2) * error, 0),
            verdict=verdict,
            worse=verdict == "worse",
            recent=True,
            same_mix=bool(len(self.corpus.segments.columns)),
            comparison=None,
            error=None,
        )

    def _explain(self, change: Change, found: Findings) -> None:
        edges = [other.at for other in found.changes if other.outcome == change.outcome]
        first = max((edge for edge in edges if edge < change.at), default=self.dates.min())
        end = min((edge for edge in edges if edge > change.at), default=self.dates.max() + pd.Timedelta(days=1))
        # A trend is explained by its second half against what came before.
        middle = pd.Series([pd.Timestamp(change.at), self.dates.max()]).mean()
        at = f"{middle:%Y-%m-%d}" if change.kind == "trend" else change.at
        stretches = [np.flatnonzero(self.dates.between(*ends, "left")) for ends in ((first, at), (at, end))]
        try:
            with step(f"Explaining {change.at}"):
                compared = self._compare(replace(change, at=at), stretches)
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
        if self.sizes is not None or not (self.dates.duplicated().any() or len(corpus.turns)):
            corpus = replace(corpus, read_as={**corpus.read_as, "row": "day" if self.dates.is_unique else "row"})
        sides = dict(zip((f"before {change.at}", f"from {change.at}"), drawn, strict=True))
        pair = contrast(corpus, sides, replace(self.settings, split_at=change.at))
        return self.comparison.run(replace(pair, by_time=by_day))


def _with_incidents(changes: list[Change]) -> list[Change]:
    """A change that the next one undoes was an incident."""
    for one, following in pairwise(changes):
        size, back = one.after - one.before, following.before - following.after
        if one.kind == "step" and size and RETURNS < back / size < 1 / RETURNS:
            one.kind, following.kind = "incident", "recovery"
    return changes


def _levels(days: Days, edges: list[int], trend: Trend | None) -> Floats:
    """Each day's level: the mean between the steps around it, tilted by the trend."""
    tilt = trend.slope * np.maximum(np.arange(len(days.dates)) - trend.start, 0) if trend else 0.0
    stretches, level = (
        list(pairwise(sorted({0, *edges, len(days.dates)}))),
        replace(days, means=days.means - tilt).level,
    )
    return np.asarray(np.repeat([level(*ends) for ends in stretches], np.diff(stretches).ravel()) + tilt)


def _as_rows(days: Days, edges: list[int], trend: Trend | None) -> list[Day]:
    rows = zip(days.dates.strftime("%Y-%m-%d"), days.means, days.sizes, _levels(days, edges, trend), strict=True)
    return [Day(date=date, mean=mean, dialogues=size, level=level) for date, mean, size, level in rows]
