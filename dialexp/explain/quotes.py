"""The words that are typical of some runs. A quote that few of them hold would describe nothing."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from dialexp.arrays import Ints
from dialexp.features.phrases import TOKEN, says_something, token_line
from dialexp.masking.contacts import CONTACT
from dialexp.model.columns import take_rows
from dialexp.model.contrast import Contrast
from dialexp.model.feature import Feature

USUAL_SHARE = 1 / 3  # of the runs that must hold the quote
TIMES_AS_USUAL = 3  # as in the runs without the feature
BRIEF = 20  # characters, below which a quote is a scrap unless nearly all of the runs hold it
FEWEST_RUNS = 3
LONGEST = 16  # tokens
MOST_RUNS = 60  # that are searched for quotes
MOST_COUNTED = 20  # of the quotes found in those, which are then counted in all runs
LOOKED_AT = 1000  # characters at each end of a run's texts
JSON_SIGNS = re.compile(r'"?[,{\[]?\s*"[\w -]+": ?\[?"?|", "|"[}\]]|\\n')


class Quote(NamedTuple):
    """Words as they stand in the logs, and how many of the runs hold them."""

    text: str
    runs: int


def typical_quote(
    contrast: Contrast, feature: Feature, having: Ints, lacking: Ints, holding: list[str]
) -> Quote | None:
    """The longest words that are usual where the feature shows, and on each side far less usual without it.

    If any terms are given as `holding`, the quote holds one of them.
    """
    place = _Place.of(contrast, feature, searched := _some(having))
    shown = [_quotable(texts) for _, texts in place.texts(searched, only_marked=True).groupby(level=0)]
    others = [
        place.texts(_some(lacking[contrast.side[lacking] == side], 4 * MOST_RUNS))
        .groupby(level=0)
        .agg("\n".join)
        .tolist()
        for side in (0, 1)
    ]
    scored, lines = [], {line.strip() for text in shown for line in text.split("\n")}
    for text, runs in _recurring(shown, max(USUAL_SHARE * len(searched), FEWEST_RUNS)):
        holds = not holding or any(token_line(term)[2:-2] in token_line(text) for term in holding)
        if holds and (says_something(text) or (text in lines and text.isalpha() and not holding)):
            elsewhere = max(sum(text in other for other in side) / max(len(side), FEWEST_RUNS) for side in others)
            if (own := runs / len(searched)) >= TIMES_AS_USUAL * elsewhere and (len(text) >= BRIEF or own >= 0.8):
                scored.append(((own - elsewhere) * len(text) ** 2, text))
    texts = place.texts(having)
    for _, text in sorted(scored, reverse=True)[:MOST_COUNTED]:
        if (runs := texts.index[texts.str.contains(text, regex=False)].nunique()) >= USUAL_SHARE * len(having):
            return Quote(text, runs)
    return None


def _some(rows: Ints, most: int = MOST_RUNS) -> Ints:
    return rows.take(np.linspace(0, len(rows), min(len(rows), most), endpoint=False).astype(int))


class _Place(NamedTuple):
    """The columns in which a feature shows, and the rows of their table in which it does for some runs."""

    table: pd.DataFrame
    columns: list[str]
    marked: Ints

    @classmethod
    def of(cls, contrast: Contrast, feature: Feature, runs: Ints) -> "_Place":
        if feature.column:
            return cls(
                pd.DataFrame({"dialogue": range(len(contrast)), "text": contrast.properties[feature.column]}),
                ["text"],
                runs,
            )
        turns, calls = (np.flatnonzero(table["dialogue"].isin(runs)) for table in (contrast.turns, contrast.calls))
        marks = feature.marks(turns, calls)
        if marks.calls is not None:
            return cls(contrast.calls, ["arguments", "result"], calls[marks.calls])
        is_last = ~contrast.turns["dialogue"].iloc[turns].duplicated(keep="last")
        marked = turns[is_last if marks.turns is None else marks.turns]
        return cls(contrast.turns, ["text" if marks.by_user else "system_text"], marked)

    def texts(self, runs: Ints, *, only_marked: bool = False) -> pd.Series:
        """Those of these runs, by their run."""
        rows = self.marked if only_marked else np.flatnonzero(self.table["dialogue"].isin(runs))
        own = take_rows(self.table.filter(["dialogue", *self.columns]), rows).set_index("dialogue")
        return pd.concat([pd.Series(dtype="str"), *(column.astype("str") for _, column in own.items())]).dropna()


def _quotable(texts: pd.Series) -> str:
    """One run's texts, a line each. No quote crosses JSON's keys, or a contact, whose part could not be masked."""
    whole = JSON_SIGNS.sub("\n", CONTACT.sub("\n", "\n".join(texts)[: 20 * LOOKED_AT]))
    return whole if len(whole) <= 2 * LOOKED_AT else f"{whole[:LOOKED_AT]}\n{whole[-LOOKED_AT:]}"


def _recurring(texts: list[str], fewest: float) -> Iterator[tuple[str, int]]:
    """The stretches within a line that this many texts hold, from a word to a word, with their counts."""
    spans = [[found.span() for found in TOKEN.finditer(text)] for text in texts]
    starts = [(number, place) for number, own in enumerate(spans) for place in range(len(own))]
    for length in range(LONGEST):
        places = defaultdict(list)
        for number, place in starts:
            if place + length < len(own := spans[number]):
                places[texts[number][own[place][0] : own[place + length][1]]].append((number, place))
        starts = []
        for text, found in places.items():
            if len(found) >= fewest and "\n" not in text and (runs := len({number for number, _ in found})) >= fewest:
                starts += found
                if text[0].isalnum() and text[-1].isalnum():
                    yield text, runs
