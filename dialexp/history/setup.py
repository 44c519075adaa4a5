"""The days on which the prompt, the tools, the model or a setting changed."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise

import numpy as np
import pandas as pd

from dialexp.arrays import Ints
from dialexp.explain.setup import NEARLY_ALL, Aspect, aspects, steady
from dialexp.model.corpus import Corpus
from dialexp.results.setup import DatedSetupChange

FEWEST = 10  # dialogues in a row that must share a set-up, or it may be chance


def setup_by_day(corpus: Corpus, dates: pd.Series) -> list[DatedSetupChange]:
    """In order. A change that was rolled out over several days is dated to the first."""
    days = {f"{day:%Y-%m-%d}": rows for day, rows in sorted(dates.groupby(dates).indices.items())}
    varying = (aspect for aspect in aspects(corpus) if aspect.values.nunique(dropna=False) > 1)
    return sorted((change for aspect in varying for change in _changes(aspect, days)), key=lambda change: change.at)


def _changes(aspect: Aspect, days: dict[str, Ints]) -> Iterator[DatedSetupChange]:
    shares = {day: aspect.shares(rows) for day, rows in days.items()}
    # What holds for a single day, such as the date in a prompt, is no set-up.
    days_with = Counter(part for own in shares.values() for part in steady(own or {}))
    lasting = {part for part, count in days_with.items() if count > 1 or aspect.what != "prompt"}
    states = {
        day: own and frozenset(lasting.intersection(steady(own)))
        for day, own in shares.items()
        if not any(1 - NEARLY_ALL < share < NEARLY_ALL for part, share in (own or {}).items() if part in lasting)
    }
    stretches = [list(stretch) for _, stretch in groupby(states, states.get)]
    rows = {stretch[-1]: np.concatenate([days[day] for day in stretch]) for stretch in stretches}
    following = dict(pairwise(days))
    for before, after in pairwise(last for last in rows if len(rows[last]) >= FEWEST):
        yield from (
            DatedSetupChange(at=following[before], **vars(change))
            for change in aspect.changes(rows[before], rows[after], {})
        )
