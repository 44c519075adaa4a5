"""What a finding looks like in the data: its distribution, and dialogues that show it."""

from typing import Any

import numpy as np

from dialexp.arrays import Floats, Ints
from dialexp.model.contrast import ROLES
from dialexp.stats.tails import winsorised

BINS, STRETCHES = 12, 7


def profile(x: Floats, y: Floats, side: Ints) -> dict[str, Any]:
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
    threshold = min(np.median(x), levels[-2])
    sides = {}
    for number, role in enumerate(ROLES):
        on_side = side == number
        halves = {name: y[on_side & half] for name, half in (("low", x <= threshold), ("high", x > threshold))}
        sides[role] = {
            "shares": np.bincount(place[on_side], minlength=len(lower)) / on_side.sum(),
            **{
                name: {"dialogues": len(part), "outcome": part.mean() if len(part) else None}
                for name, part in halves.items()
            },
        }
    return {"from": lower, "binned": len(levels) > BINS, "threshold": threshold, **sides}


def curve(x: Floats, y: Floats, side: Ints) -> list[dict[str, Any]]:
    """The outcome in each stretch of the feature, with about as many dialogues in each."""
    stretch = np.searchsorted(np.unique(np.quantile(x, np.linspace(0, 1, STRETCHES + 1)[1:-1])), x)
    return [
        {"from": x[inside].min(), "to": x[inside].max(), "outcome": y[inside].mean()}
        | {role: (inside & (side == number)).sum() / (side == number).sum() for number, role in enumerate(ROLES)}
        for inside in (stretch == number for number in np.unique(stretch))
    ]


def pick_examples(x: Floats, y: Floats, side: Ints, shift: float, tie: float) -> list[int]:
    """A dialogue per system that fits the pattern: high on the side where the feature is higher, low on the other."""
    picked = []
    for number in (0, 1):
        sign = 1 if (shift > 0) == bool(number) else -1
        rows = np.flatnonzero((side == number) & ~np.isnan(x))
        for lean in (sign * x, sign * np.sign(tie) * y):
            beyond = lean[rows] > np.mean(lean[rows])
            rows = rows[beyond] if beyond.any() else rows
        picked.append(int(rows[np.argsort(x[rows], kind="stable")[len(rows) // 2]]))
    return picked
