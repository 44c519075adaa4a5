"""The words that the user and the system say."""

from collections.abc import Iterator
from functools import cache, partial

import numpy as np
import pandas as pd

from dialexp.arrays import Ints
from dialexp.features.material import PER_TURN, Material
from dialexp.features.matrix import Block
from dialexp.features.tokens import tokenise, without_parts_of_contacts
from dialexp.model.feature import SHARE_OF_DIALOGUES, TERM, Feature, Marker, Marks, Stage

ORDER = 30
_word = partial(Feature, source="turns", spoken=True, tier="text", stage=Stage.WORD)
MEASURES = (
    USER := _word("word", f"the user's use of “{TERM}”", PER_TURN, paper=True),
    SYSTEM := _word("system_word", f"the system's use of “{TERM}”", SHARE_OF_DIALOGUES, topic="style"),
)


def extract(material: Material) -> Iterator[Block]:
    """A system greets once per dialogue. Averaged over the turns, such a word would only measure the length."""
    words = {name: without_parts_of_contacts(counts, material.turns[name]) for name, counts in material.words.items()}
    for window in material.windows:
        if counts := words.get("text"):
            pattern = USER._replace(marker=_marker(material.turns["text"]))
            yield material.per_term(pattern, counts, window, "input", "mean")
        if counts := words.get("system_text"):
            pattern = SYSTEM._replace(marker=_marker(material.turns["system_text"]))
            yield material.per_term(pattern, counts, window, "reply", "any")


def _marker(texts: pd.Series) -> Marker:
    words_of = cache(tokenise)  # many words are marked in the same turns

    def mark(word: str, turn_rows: Ints, _: Ints) -> Marks:
        return Marks(
            turns=np.array([word in words_of(text) for text in texts.iloc[turn_rows].fillna("").tolist()], bool)
        )

    return mark
