"""The phrase that a word stands for. A word alone, such as "before", tells nobody what to fix."""

from collections import Counter

import numpy as np

from dialexp.arrays import Ints
from dialexp.features.tokens import tokenise
from dialexp.masking.contacts import without_contacts
from dialexp.model.contrast import Contrast
from dialexp.model.feature import Feature

SHORTEST, LONGEST = 3, 7  # words of a phrase
USUAL_SHARE = 0.4  # of the word's dialogues that must hold the phrase
FEWEST_DIALOGUES = 3
MOST_DIALOGUES = 300  # that are read


def phrase_of(contrast: Contrast, feature: Feature, rows: Ints) -> str | None:
    """The longest run of words around the feature's word that is usual in these dialogues.

    An address is masked first: as loose words it could not be recognised in the result.
    """
    rows, counts = rows[:MOST_DIALOGUES], Counter[tuple[str, ...]]()
    for row in rows:
        counts.update(
            {
                run
                for text in _texts(contrast, feature, row)
                for run in _runs(tokenise(without_contacts(text)), str(feature.term))
            }
        )
    usual = [run for run, count in counts.items() if count >= max(USUAL_SHARE * len(rows), FEWEST_DIALOGUES)]
    return " ".join(max(usual, key=lambda run: (len(run), counts[run], run))) if usual else None


def _texts(contrast: Contrast, feature: Feature, row: int) -> list[str]:
    if feature.column:
        return [contrast.properties[feature.column].iloc[row]]
    texts = contrast.turns["system_text" if feature.family == "system_word" else "text"]
    return list(texts.iloc[slice(*np.searchsorted(contrast.turns["dialogue"], [row, row + 1]))].dropna())


def _runs(words: list[str], word: str) -> list[tuple[str, ...]]:
    return [
        tuple(words[start : start + length])
        for place in (place for place, said in enumerate(words) if said == word)
        for length in range(SHORTEST, LONGEST + 1)
        for start in range(max(place - length + 1, 0), min(place, len(words) - length) + 1)
    ]
