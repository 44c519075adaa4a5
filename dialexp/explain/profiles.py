"""What a finding looks like in the data: its distribution, and dialogues that show it."""

from typing import Any

import numpy as np
import pandas as pd

from dialexp.arrays import Bools, Floats, Ints
from dialexp.corpus import Corpus
from dialexp.features.catalogue import FAMILY_COLUMNS
from dialexp.features.table import Feature, Features
from dialexp.features.tokens import tokenise
from dialexp.stats.tails import tamed

BINS = 12
SHOWN_TURNS, SHOWN_CHARACTERS = 8, 400
ROLES = ("baseline", "alternate")


def profile(x: Floats, y: Floats, side: Ints) -> dict[str, Any]:
    """A histogram per system, and the mean outcome on either side of the feature's median. No NaN."""
    levels = np.unique(x)
    if len(levels) <= BINS:
        lower, place = levels, np.searchsorted(levels, x)
    else:
        low, high = np.quantile(tamed(x), [0.005, 0.995])
        low, high = (low, high) if low < high else (levels[0], levels[-1])
        unit = 10.0 ** np.floor(np.log10((high - low) / BINS))
        width = next(unit * k for k in (1, 2, 5, 10, 20) if unit * k * BINS >= high - low)
        width = max(width, 1) if (levels % 1 == 0).all() else width
        lower = width * np.arange(low // width, high // width + 1)
        place = np.searchsorted(lower[1:], x + 1e-6 * width, "right")
    threshold = min(np.median(x), levels[-2])
    sides = {}
    for number, role in enumerate(ROLES):
        own = side == number
        halves = {name: y[own & half] for name, half in (("low", x <= threshold), ("high", x > threshold))}
        sides[role] = {
            "shares": np.bincount(place[own], minlength=len(lower)) / own.sum(),
            **{
                name: {"dialogues": len(part), "outcome": part.mean() if len(part) else None}
                for name, part in halves.items()
            },
        }
    return {"from": lower, "binned": len(levels) > BINS, "threshold": threshold, **sides}


def pick_examples(x: Floats, y: Floats, side: Ints, shift: float, tie: float) -> list[int]:
    """A dialogue per system that fits the pattern: high on the side where the feature is higher, low on the other."""
    picked = []
    for number in (0, 1):
        sign = 1 if (shift > 0) == bool(number) else -1
        own = np.flatnonzero((side == number) & ~np.isnan(x))
        for lean in (sign * x, sign * np.sign(tie) * y):
            beyond = lean[own] > np.mean(lean[own])
            own = own[beyond] if beyond.any() else own
        picked.append(int(own[np.argsort(x[own], kind="stable")[len(own) // 2]]))
    return picked


def transcript(corpus: Corpus, features: Features, feature: Feature, row: int) -> dict[str, Any]:
    """The turns around those that matter for the feature, which are marked."""
    start, end = np.searchsorted(corpus.turns["dialogue"], [row, row + 1])
    turns = corpus.turns.iloc[start:end]
    marked, values = _marks(turns, features.per_turn, feature)
    first = max(min(int(marked.argmax()) - 1, len(turns) - SHOWN_TURNS), 0) if marked.any() else 0
    shown = []
    for k in range(first, min(first + SHOWN_TURNS, len(turns))):
        said = {
            name: _cut(turns.iloc[k].get(column))
            for name, column in (("user", "text"), ("system", "system_text"), ("tools", "tools"))
        }
        shown.append({"turn": k + 1, **said, "marked": marked[k], "value": values[k]})
    texts = corpus.properties.select_dtypes("str").iloc[row]
    return {
        "turns": shown,
        "length": len(turns),
        "system_first": corpus.system_first,
        "texts": {name: _cut(text) for name, text in texts.items()},
    }


def _marks(turns: pd.DataFrame, per_turn: pd.DataFrame, feature: Feature) -> tuple[Bools, Floats]:
    family, _, term = feature.measures.partition(":")
    values, marked = np.full(len(turns), np.nan), np.zeros(len(turns), bool)
    if term and FAMILY_COLUMNS.get(family) in turns:
        split = tokenise if family.endswith("word") else str.splitlines
        marked = np.array([term in split(text) for text in turns[FAMILY_COLUMNS[family]].fillna("")], bool)
    elif feature.measures in per_turn:
        everywhere = per_turn[feature.measures]
        values = everywhere[turns.index].to_numpy()
        # Low confidence is the event; for everything else it is a high value.
        marked = values < everywhere.mean() if feature.measures.endswith("confidence") else values > everywhere.mean()
    if feature.window:
        marked = marked & (np.arange(len(turns)) < feature.window)
    if feature.scope.startswith("state:"):
        marked = marked & (turns["state"] == feature.scope.removeprefix("state:")).to_numpy()
    return marked, values


def _cut(text: Any) -> str | None:
    if not isinstance(text, str):
        return None
    return text if len(text) <= SHOWN_CHARACTERS else text[: SHOWN_CHARACTERS - 1] + "…"
