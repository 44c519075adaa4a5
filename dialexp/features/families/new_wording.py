"""Replies in words that only one side uses. A claim that is worded anew each time is too rare in any one wording."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import pandas as pd
import regex
from scipy import sparse

from dialexp.arrays import Bools
from dialexp.features.behaviour import behaviour, by_term
from dialexp.features.families.sentences import ENDS
from dialexp.features.material import Material
from dialexp.features.matrix import Block
from dialexp.features.templates import templates_of
from dialexp.features.tokens import tokenise
from dialexp.model.feature import TERM, Stage

ORDER = 7
MEASURES = ()
NEW = behaviour(
    "new_wording",
    f"in which the system says something that the other side never does, as in “{TERM}”,",
    Stage.REPLY,
    source="turns",
    spoken=True,
    fixed=True,
    topic="style",
)
FEWEST_TASKS = 3  # in which a word must recur
COMMON = 0.25  # of a side's runs; a word in more of them is tested by itself
TOGETHER = 2  # such words make a sentence new
LOOKED_AT = 2000  # replies, for the example


def extract(material: Material) -> Iterator[Block]:
    """The replies that hold several words which the other side never uses."""
    if not material.shows_behaviour or material.is_alone or not (counts := material.words.get("system_text")):
        return
    is_new = _one_sided_words(material)
    words = {word for word, new in zip(counts.terms, is_new, strict=True) if new}
    replies = material.turns["system_text"][(counts.matrix[:, is_new] > 0).sum(axis=1) >= TOGETHER]
    sentences = replies.map(lambda reply: _new_sentence(reply, words)).dropna().astype("str")
    if examples := Counter(templates_of(sentences.head(LOOKED_AT)).dropna().sort_values()).most_common(1):
        yield by_term(material, NEW, pd.Series(examples[0][0], sentences.index, "str"))


def _one_sided_words(material: Material) -> Bools:
    contrast, counts = material.contrast, material.words["system_text"]
    # Only the words that one side never says can count, and those are few.
    side_of_turn = contrast.side[material.turns["dialogue"]]
    uses = np.array([side_of_turn == side for side in (0, 1)], np.float32) @ counts.matrix
    candidates = np.flatnonzero(uses.min(axis=0) == 0)
    said = material.membership(material.turns, counts.logged) @ counts.matrix[:, candidates] > 0
    runs = np.stack([said[contrast.side == side].sum(axis=0) for side in (0, 1)])
    # The runs of one task repeat its own words, and so count once.
    task_of_run = pd.factorize(contrast.labels("task"))[0]
    of_task = sparse.csr_array((np.ones(len(contrast)), (task_of_run, np.arange(len(contrast)))))
    tasks = (of_task @ said > 0).sum(axis=0)
    is_rare = (runs <= COMMON * np.bincount(contrast.side)[:, None]).all(axis=0)
    is_word = np.array([counts.terms[j].isalpha() for j in candidates], bool)
    return np.isin(np.arange(len(counts.terms)), candidates[is_word & is_rare & (tasks >= FEWEST_TASKS)])


def _new_sentence(reply: str, words: set[str]) -> str | None:
    sentences = (sentence.strip(" *-#") for sentence in regex.split(ENDS, reply))
    return next((sentence for sentence in sentences if len(words.intersection(tokenise(sentence))) >= TOGETHER), None)
