"""The system's replies: their length, their repetition, and what they take in time and money."""

from collections.abc import Iterator

import pandas as pd

from dialexp.features.material import PER_TURN, SECONDS, SHARE_OF_TURNS, Material
from dialexp.features.matrix import Block
from dialexp.model.corpus import TIMES
from dialexp.model.feature import Feature

ORDER = 60
MEASURES = (
    Feature("reply_words", "the length of the system's reply", "words", "turns", tier="text", topic="length"),
    Feature("questions", "questions that the system asks", PER_TURN, "turns", tier="text"),
    Feature("repeated_replies", "replies that repeat an earlier one", SHARE_OF_TURNS, "turns"),
    Feature("latency", "the time until the system's reply", SECONDS, "turns"),
    Feature("input_tokens", "input tokens", PER_TURN, "turns"),
    Feature("output_tokens", "output tokens", PER_TURN, "turns"),
    Feature("cost", "cost", PER_TURN, "turns"),
)


def extract(material: Material) -> Iterator[Block]:
    """The measures of the system's replies, in each scope."""
    turns, derived = material.turns, {}
    if counts := material.words.get("system_text"):
        replies = turns["system_text"]
        derived["reply_words"] = counts.totals()
        derived["questions"] = replies.str.count(r"[?？؟]+(?:\W|$)|？").astype(float)
        derived["repeated_replies"] = _repeats(replies, turns["dialogue"]).astype(float).where(replies.notna())
    if not material.contrast.system_first:
        times = turns.reindex(columns=list(TIMES))
        derived["latency"] = (times["system_end"] - times["user_end"].fillna(times["user_start"])).round(4)
    for feature in MEASURES:
        yield from material.per_turn(feature, material.stated(feature.family, derived.get(feature.family)), "reply")


def _repeats(replies: pd.Series, dialogues: pd.Series) -> pd.Series:
    """Only replies of equal length are compared, which spares a copy of all the texts."""
    lengths = replies.str.len()
    may_repeat = pd.DataFrame({"dialogue": dialogues, "length": lengths}).duplicated(keep=False) & (lengths > 0)
    candidates = pd.DataFrame({"dialogue": dialogues[may_repeat], "reply": pd.factorize(replies[may_repeat])[0]})
    return candidates.duplicated().reindex(replies.index, fill_value=False)
