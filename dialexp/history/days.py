"""A value per dialogue as a series of days, with what is no change taken out: the weekday, and the mix of segments."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy

from dialexp.arrays import Floats, Ints
from dialexp.dataset.properties import SIZE_NAMES
from dialexp.io.names import first_of
from dialexp.stats.changes import Series

WEEK, FEWEST_WEEKS = 7, 3
WEEKDAYS_DIFFER = 0.05  # the p-value from which on their effects are taken out
MEDIAN_SQUARED_STEP = 2 * scipy.special.chdtri(1, 0.5)  # between two independent days of variance 1
SHARE_NAME = re.compile("(?i)success|accuracy|pass|correct|solved|rate(?![a-z])|share|ratio|percent")
ROWS_PER_DAY = 1.5  # on average, up to which rows may be summaries of days
CLEARLY_BETTER = 6  # twice the log-likelihood that a field must gain as the size
SWEEPS = 20  # of fitting days and segments in turn


@dataclass(frozen=True)
class Days:
    """`dates` are those with a value. The other arrays have an entry for each of them."""

    dates: pd.DatetimeIndex
    means: Floats
    sizes: Floats
    variance: float  # between the dialogues of a day; 0 if that is not known

    @classmethod
    def of(cls, dates: pd.Series, values: pd.Series, sizes: pd.Series | None = None) -> "Days":
        """The mean of each day's values. With `sizes`, each row sums up that many dialogues."""
        rows = pd.DataFrame({"date": dates, "value": values, "size": 1.0 if sizes is None else sizes}).dropna()
        rows = rows[rows["size"] > 0]
        totals = rows.assign(value=rows["value"] * rows["size"]).groupby("date").sum()
        means = totals["value"] / totals["size"]
        if sizes is None:
            variance = ((rows["value"] - rows["date"].map(means)) ** 2).sum() / max(len(rows) - len(means), 1)
        elif is_share(values, sizes):
            variance = np.prod([rate := totals["value"].sum() / totals["size"].sum(), 1 - rate])
        else:  # as if days differed only by sampling
            steps = means.diff() ** 2 / (1 / totals["size"] + 1 / totals["size"].shift())
            variance = 2 * np.nan_to_num(steps.median()) / MEDIAN_SQUARED_STEP
        return cls(pd.DatetimeIndex(means.index), means.to_numpy(), totals["size"].to_numpy(), float(variance))

    def level(self, first: int, last: int) -> float:
        return float(np.average(self.means[first:last], weights=self.sizes[first:last]))

    def series(self) -> Series:
        """A day with few dialogues counts for less, but never in proportion, since days also differ for real."""
        sampling = self.variance / self.sizes
        weekdays = self._weekday_effects()
        values = self.means if weekdays is None else self.means - weekdays
        total = np.median(np.diff(values) ** 2) / MEDIAN_SQUARED_STEP
        variances = sampling + max(total - np.median(sampling), np.median(sampling) / 2)
        weights = variances.mean() / variances if variances.all() else np.ones(len(values))
        return Series(values, weights, float((weights * sampling).mean()), 0 if weekdays is None else WEEK - 1)

    def _weekday_effects(self) -> Floats | None:
        """Measured against the days around, so that a change of level does not count."""
        means = pd.Series(self.means, self.dates)
        by_weekday = (means - means.rolling("7D", center=True).median()).groupby(self.dates.day_of_week)
        ranks = [part for _, part in by_weekday if len(part) >= FEWEST_WEEKS]
        if len(ranks) < 2 or not np.ptp(np.concatenate(ranks)) or scipy.stats.kruskal(*ranks).pvalue > WEEKDAYS_DIFFER:
            return None
        effects = by_weekday.transform(lambda part: scipy.stats.trim_mean(part, 0.2))
        return np.asarray(effects - effects.mean())


def is_share(values: pd.Series, sizes: pd.Series | None = None) -> bool:
    """Whether the values are yes or no, or shares of dialogues. A cost of 0.002 is neither."""
    known = values.dropna()
    if not known.between(0, 1).all():
        return False
    counts = None if sizes is None else (known * sizes).dropna()
    are_counts = counts is not None and counts.median() >= 1 and np.allclose(counts, counts.round(), atol=0.01, rtol=0)
    return bool(known.isin([0, 1]).all() or SHARE_NAME.search(str(values.name)) or are_counts)


def size_field(dates: pd.Series, values: pd.Series, fields: pd.DataFrame) -> str | None:
    """For a table whose rows sum up days, the field with their numbers of dialogues.

    It holds whole numbers, and has a usual name or is small just on the days that stray most.
    """
    if len(dates) > ROWS_PER_DAY * dates.nunique() or values.dropna().isin([0, 1]).all():
        return None
    whole = [
        name for name, column in fields.select_dtypes(float).items() if (column % 1 == 0).all() and column.min() >= 0
    ]
    if named := first_of(SIZE_NAMES, whole):
        return named
    order = dates[values.notna()].sort_values(kind="stable").index
    squares = values[order].diff() ** 2

    def misfit(sizes: pd.Series) -> float:
        """Minus twice the log-likelihood of the steps between rows, if their variances follow from these sizes."""
        spread = (1 / sizes[order].clip(lower=1)).rolling(2).sum()
        return float(np.log(spread * ((squares / spread).mean() or 1)).sum())

    best = min(whole, key=lambda name: misfit(fields[name]), default=None)
    return best if best and dates.is_unique and misfit(fields[best]) + CLEARLY_BETTER < misfit(0 * values + 1) else None


def due_to_mix(dates: pd.Series, values: pd.Series, segments: pd.DataFrame) -> pd.Series:
    """How far each dialogue's segments put it above the average, as measured within days."""
    rest, effects = values - values.mean(), pd.Series(0.0, values.index)
    labels: list[Ints] = [pd.factorize(column)[0] for _, column in segments.items()]
    days = pd.factorize(dates)[0]
    for _ in range(SWEEPS):
        rest -= rest.groupby(days).transform("mean")
        for of_field in labels:
            effect = rest.groupby(of_field).transform("mean").fillna(0)
            rest, effects = rest - effect, effects + effect
    return effects - effects.mean()
