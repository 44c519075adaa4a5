"""Turn properties: those that the log states, and those that follow from its text and times."""

import numpy as np
import pandas as pd

from dialexp.corpus import TEXTS, TIMES, Corpus
from dialexp.features.tokens import Counts


def turn_properties(corpus: Corpus, counts: dict[str, Counts]) -> pd.DataFrame:
    """A column per property that the log gives anywhere. A stated property wins over a derived one."""
    turns = corpus.turns
    stated = {name: turns[name] for name in turns if name not in (*TEXTS, *TIMES, "dialogue")}
    derived = _timing(turns, corpus.system_first) | _wording(turns, counts)
    values = {name: column for name, column in (derived | stated).items() if column.notna().any()}

    if "words" in values and "utterance_length" in values:
        length = values["utterance_length"]
        values.setdefault("words_per_minute", 60 * values["words"] / length.where(length > 0))
    if corpus.system_first and "repeated_replies" in values:
        values.setdefault("reprompts", values["repeated_replies"] * _same_as_last(turns))
    if "reprompts" in values:
        asked_again = values["reprompts"].groupby(turns["dialogue"]).shift(-1, fill_value=0)
        values.setdefault("failed_prompts", asked_again.where(values["reprompts"].notna()))
    if "failed_prompts" in values:
        values["failed_prompt_rate"] = values["failed_prompts"]
    return pd.DataFrame(values, index=turns.index, dtype=float, copy=False)


def _timing(turns: pd.DataFrame, system_first: bool) -> dict[str, pd.Series]:
    if not turns.columns.isin(TIMES).any():
        return {}
    times = turns.reindex(columns=list(TIMES))
    neighbour = times.groupby(turns["dialogue"]).shift(-1 if system_first else 1)
    prompt, reply = (times, neighbour) if system_first else (neighbour, times)
    # Differences of large clock readings carry rounding noise, which must not pose as variation.
    lead = (times["user_start"] - prompt["system_end"]).round(4)
    first, last = ("system_start", "user_end") if system_first else ("user_start", "system_end")
    return {
        "turn_length": (times[last] - times[first]).round(4),
        **(
            {}
            if system_first
            else {"latency": (times["system_end"] - times["user_end"].fillna(times["user_start"])).round(4)}
        ),
        "utterance_length": (times["user_end"] - times["user_start"]).round(4),
        "barge_ins": (lead < 0).astype(float).where(lead.notna()),
        "barge_in_seconds": (-lead).clip(lower=0),
        "machine_user_pause": lead.clip(lower=0),
        "user_machine_pause": (reply["system_start"] - times["user_end"]).round(4).clip(lower=0),
    }


def _wording(turns: pd.DataFrame, counts: dict[str, Counts]) -> dict[str, pd.Series]:
    def total(family: str) -> pd.Series:
        return pd.Series(counts[family].matrix.sum(axis=1), dtype=float).where(counts[family].logged)

    values = {}
    if "word" in counts:
        values["words"] = total("word")
        values["unique_words"] = pd.Series(np.diff(counts["word"].matrix.indptr)).where(counts["word"].logged)
        values["repeated_words"] = values["words"] - values["unique_words"]
    if "tool" in counts:
        values["tool_calls"] = total("tool")
    if "system_word" in counts:
        replies = turns["system_text"]
        seen = pd.DataFrame({"dialogue": turns["dialogue"], "reply": pd.factorize(replies)[0]}).duplicated()
        values["reply_words"] = total("system_word")
        values["questions"] = replies.str.count(r"[?？؟]+(?:\W|$)|？").astype(float)
        values["repeated_replies"] = (seen & (replies != "")).astype(float).where(replies.notna())
    return values


def _same_as_last(turns: pd.DataFrame) -> pd.Series:
    return turns["system_text"] == turns.groupby("dialogue")["system_text"].shift()
