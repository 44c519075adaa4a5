"""Warnings of settings that the data suggests and the user may have forgotten."""

import re

import pandas as pd

from dialexp.corpus import Corpus, Remarks
from dialexp.errors import listing
from dialexp.readers import cells
from dialexp.readers.logs import Logs, squeezed
from dialexp.settings import DatasetSettings

USUALLY_BAD = re.compile(r"(?i)cost|price|latenc|duration|tokens|error|escalat|abandon|churn|complain|fail")
USUALLY_SHARED = re.compile(r"(?:^|\.)(?:user|caller|customer|client|account|speaker|task|ticket)(?:id)?$")


def direction(outcomes: pd.DataFrame, settings: DatasetSettings, remarks: Remarks) -> None:
    if settings.lower_is_better is None and not settings.success_labels:
        for name in filter(USUALLY_BAD.search, outcomes):
            remarks.warnings.append(f"More {name} counts as better. If less is, set dataset.lower_is_better={name}.")


def groups(logs: Logs, settings: DatasetSettings) -> None:
    if settings.group:
        return
    for name in logs.fields:
        if USUALLY_SHARED.search(squeezed(name)):
            values = cells.text(logs.fields[name]).dropna()
            if 10 <= values.nunique() <= 0.8 * len(values):
                logs.remarks.warnings.append(
                    f"{len(values):,} dialogues share {values.nunique():,} values of {name}, yet count as "
                    f"independent, which can give false findings. Set dataset.group={name}."
                )


def coverage(corpus: Corpus) -> list[str]:
    """A system that ran only some of another's tasks may have been spared the hard ones."""
    if (numbers := corpus.groups) is None:
        return []
    sides = [numbers[corpus.side == place].tolist() for place in range(len(corpus.systems))]
    ran = list(map(set, sides))
    # A small sample of callers has fewer dialogues of each.
    runs = [len(side) / max(len(own), 1) for side, own in zip(sides, ran, strict=True)]
    widest = max(range(len(ran)), key=lambda place: len(ran[place]))
    return [
        f"{name} has only {len(own & ran[widest]):,} of the {len(ran[widest]):,} groups of {corpus.systems[widest]}. "
        "If the others are easier or harder, the two are not comparable; run both on the same."
        for name, own, often in zip(corpus.systems, ran, runs, strict=True)
        if often >= 0.8 * runs[widest]
        and len(own - ran[widest]) <= 0.05 * len(own)
        and len(own) <= 0.9 * len(ran[widest])
    ]


def segmenting(corpus: Corpus) -> list[str]:
    """A log that cuts one utterance into several inflates the turns and shrinks all that is counted per turn."""
    turns = corpus.turns
    if "system_text" not in turns:
        return []
    inner = turns["dialogue"].duplicated(keep="last") & turns["dialogue"].duplicated()
    shares = turns["system_text"].isna()[inner].groupby(corpus.side[turns["dialogue"][inner]]).mean()
    if len(shares) < 2 or shares.max() == 1 or shares.max() - shares.min() < 0.15:
        return []
    said = listing(f"{share:.0%} in {corpus.systems[place]}" for place, share in shares.items())
    return [
        f"The share of user inputs without the system's part differs: {said}. If one log cuts utterances into "
        "pieces, join them first: findings on turns would show only that."
    ]
