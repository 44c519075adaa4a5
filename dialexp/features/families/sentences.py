"""Sentences that the system says in many dialogues, such as a fixed apology or a fallback."""

from collections.abc import Iterator

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from dialexp.features.behaviour import behaviour, by_term
from dialexp.features.material import Material
from dialexp.features.matrix import Block
from dialexp.features.templates import PARTICULAR, templates_of
from dialexp.model.columns import in_batches
from dialexp.model.feature import TERM, Stage

ORDER = 5
MEASURES = ()
SENTENCE = behaviour(
    "sentence", f"in which the system says “{TERM}”", Stage.SENTENCE, "text", source="turns", spoken=True, fixed=True
)
ENDS = r"[.!?。！？]+(?:\s+|$)|[。！？\n]"
SHORTEST = 15  # characters, so that a lone "Okay" is left to the words


def extract(material: Material) -> Iterator[Block]:
    """A feature for each sentence that the system says more than once, with its particulars left out."""
    if not material.shows_behaviour or "system_text" not in material.turns:
        return
    sentences = pd.concat(map(_sentences, in_batches(material.turns["system_text"])))
    sentences = sentences[sentences.duplicated(keep=False)]
    numbers, distinct = pd.factorize(sentences)
    yield by_term(material, SENTENCE, templates_of(pd.Series(distinct)).take(numbers).set_axis(sentences.index))


def _sentences(replies: pd.Series) -> pd.Series:
    """By the row of their turn."""
    texts = pa.chunked_array(pa.array(replies, pa.large_string())).combine_chunks()
    split = pc.split_pattern_regex(pc.replace_substring_regex(texts, PARTICULAR, "0"), ENDS)
    rows = replies.index[pc.list_parent_indices(split).to_numpy()]
    sentences = pd.Series(pd.array(split.flatten(), "str"), rows).str.strip(" *-#")
    return sentences[sentences.str.len() >= SHORTEST]
