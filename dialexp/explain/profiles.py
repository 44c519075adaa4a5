"""What a finding looks like in the data: its distribution, and dialogues that show it."""

import numpy as np

from dialexp.arrays import Bools, Floats, Ints
from dialexp.results.statements import CurvePoint, Distribution, Half, Histogram
from dialexp.stats.tails import winsorised

BINS = 12  # of a histogram, at most
RANGES = 7  # of a curve


def threshold_of(x: Floats) -> float:
    """The median, unless no value is above it. For yes or no, it parts the two."""
    levels = np.unique(x[~np.isnan(x)])
    return float(min(np.nanmedian(x), levels[-2])) if len(levels) > 1 else 0.0


def profile(x: Floats, y: Floats, side: Ints) -> Distribution:
    """A histogram per system, and the mean outcome on either side of the feature's median."""
    levels = np.unique(x)
    if len(levels) <= BINS:
        lower, place = levels, np.searchsorted(levels, x)
    else:
        low, high = np.quantile(winsorised(x), [0.005, 0.995])
        low, high = (low, high) if low < high else (levels[0], levels[-1])
        unit = 10.0 ** np.floor(np.log10((high - low) / BINS))
        width = next(unit * k for k in (1, 2, 5, 10, 20) if unit * k * BINS >= high - low)
        width = max(width, 1) if (levels % 1 == 0).all() else width
        lower = width * np.arange(low // width, high // width + 1)
        place = np.searchsorted(lower[1:], x + 1e-6 * width, "right")
    threshold = threshold_of(x)

    def half(rows: Bools) -> Half:
        return Half(dialogues=rows.sum(), outcome=y[rows].mean() if rows.any() else None)

    baseline, alternate = (
        Histogram(
            shares=(np.bincount(place[on_side], minlength=len(lower)) / on_side.sum()).tolist(),
            low=half(on_side & (x <= threshold)),
            high=half(on_side & (x > threshold)),
        )
        for on_side in (side == 0, side == 1)
    )
    return Distribution(
        from_=lower.tolist(), binned=len(levels) > BINS, threshold=threshold, baseline=baseline, alternate=alternate
    )


def curve(x: Floats, y: Floats, side: Ints) -> list[CurvePoint]:
    """The outcome in each range of the feature, with about as many dialogues in each."""
    stretch = np.searchsorted(np.unique(np.quantile(x, np.linspace(0, 1, RANGES + 1)[1:-1])), x)
    return [
        CurvePoint(
            from_=x[inside].min(),
            to=x[inside].max(),
            outcome=y[inside].mean(),
            baseline=inside[side == 0].mean(),
            alternate=inside[side == 1].mean(),
        )
        for inside in (stretch == number for number in np.unique(stretch))
    ]


def pick_examples(x: Floats, y: Floats, side: Ints, task: Ints, shift: float, association: float) -> list[int]:
    """A dialogue per system that fits the pattern: high on the side where the feature is higher, low on the other.

    They are of one task where there is any that both sides ran.
    """
    picked: list[int] = []
    higher, known = int(shift > 0), ~np.isnan(x)
    for number, sign in ((higher, 1), (1 - higher, -1)):
        rows = np.flatnonzero((side == number) & known)
        fits = [sign * values > np.mean(sign * values[rows]) for values in (x, np.sign(association) * y)]
        if picked:
            wishes = [task == task[picked[0]], *fits]
        else:
            mates = known & (side != number)
            wishes = [fits[0], np.isin(task, task[mates]), fits[1]]
            wishes += [np.isin(task, task[mates & ~fits[0]]), np.isin(task, task[mates & ~fits[0] & ~fits[1]])]
        for wish in wishes:
            rows = rows[wish[rows]] if wish[rows].any() else rows
        picked.append(int(rows[np.argsort(x[rows], kind="stable")[len(rows) // 2]]))
    return sorted(picked, key=lambda row: side[row])
