"""How the user speaks and is understood: the rest of the paper's Table 2."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from dialexp.features.material import PER_TURN, SECONDS, SHARE_OF_TURNS, Material, Pooling
from dialexp.features.matrix import Block, Column
from dialexp.features.windows import Part
from dialexp.model.corpus import TIMES
from dialexp.model.feature import Feature

ORDER = 40
_paper = partial(Feature, source="turns", paper=True)
REPROMPTS = _paper("reprompts", "re-prompted turns", "turns")
PER_SCOPE = (
    _paper("parse_errors", "parse errors", PER_TURN),
    Feature("asr_confidence", "the recogniser's confidence", "score", "turns"),
    Feature("slu_confidence", "the parser's confidence", "score", "turns"),
    _paper("unrecognized_words", "unrecognised words", PER_TURN),
    _paper("words", "the number of the user's words", PER_TURN, tier="text"),
    _paper("repeated_words", "words that the user repeats within a turn", PER_TURN, tier="text"),
    _paper("unique_words", "the user's distinct words", PER_TURN, tier="text"),
    _paper("turn_length", "the length of a turn", SECONDS),
    _paper("words_per_minute", "the user's speaking rate", "words per minute"),
    _paper("failed_prompt_rate", "prompts that had to be asked again", SHARE_OF_TURNS),
    _paper("failed_prompts", "the number of prompts that had to be asked again", "prompts"),
    _paper("utterance_length", "the length of the user's utterance", SECONDS),
    _paper("barge_ins", "prompts that the user interrupts", SHARE_OF_TURNS),
    _paper("barge_in_seconds", "the time that the user talks over the system", SECONDS),
    _paper("machine_user_pause", "the pause before the user speaks", SECONDS),
    _paper("user_machine_pause", "the pause before the system speaks", SECONDS),
    _paper("power_mean", "the user's mean audio power", "as logged"),
    _paper("power_max", "the user's peak audio power", "as logged"),
    _paper("power_sd", "the variation of the user's audio power", "as logged"),
)
MEASURES = (REPROMPTS, *PER_SCOPE)
KNOWN_AFTER_THE_REPLY = ("turn_length", "user_machine_pause")
DECIMALS = 4  # differences of large clock readings carry rounding noise, which must not pose as variation


def extract(material: Material) -> Iterator[Block]:
    """The measures of the user's speech and of the pauses, in each scope."""
    contrast, owner = material.contrast, material.turns["dialogue"]
    derived = _timing(material.turns, contrast.system_first) | _wording(material)
    words, seconds = (material.stated(name, derived.get(name)) for name in ("words", "utterance_length"))
    if words is not None and seconds is not None:
        derived["words_per_minute"] = 60 * words / seconds.where(seconds > 0)
    if (reprompts := material.stated("reprompts", _same_prompt_again(material))) is not None:
        derived["failed_prompts"] = reprompts.groupby(owner).shift(-1, fill_value=0).where(reprompts.notna())
        if REPROMPTS.name not in contrast.properties:
            yield Column(REPROMPTS, reprompts.groupby(owner).sum(min_count=1).reindex(range(len(contrast))).to_numpy())
    derived["failed_prompt_rate"] = material.stated("failed_prompts", derived.get("failed_prompts"))
    for feature in PER_SCOPE:
        name = feature.family
        part: Part = "reply" if name in KNOWN_AFTER_THE_REPLY else "input"
        values = material.stated(name, derived.get(name))
        pooling: Pooling = "sum" if name == "failed_prompts" else "mean"
        yield from material.per_turn(feature, values, part, pooling, low=name.endswith("confidence"))


def _timing(turns: pd.DataFrame, system_first: bool) -> dict[str, pd.Series]:
    if not turns.columns.isin(TIMES).any():
        return {}
    times = turns.reindex(columns=list(TIMES))
    neighbour = times.groupby(turns["dialogue"]).shift(-1 if system_first else 1)
    prompt, reply = (times, neighbour) if system_first else (neighbour, times)
    silence = (times["user_start"] - prompt["system_end"]).round(DECIMALS)
    first, last = ("system_start", "user_end") if system_first else ("user_start", "system_end")
    return {
        "turn_length": (times[last] - times[first]).round(DECIMALS),
        "utterance_length": (times["user_end"] - times["user_start"]).round(DECIMALS),
        "barge_ins": (silence < 0).astype(float).where(silence.notna()),
        "barge_in_seconds": (-silence).clip(lower=0),
        "machine_user_pause": silence.clip(lower=0),
        "user_machine_pause": (reply["system_start"] - times["user_end"]).round(DECIMALS).clip(lower=0),
    }


def _wording(material: Material) -> dict[str, pd.Series]:
    if not (counts := material.words.get("text")):
        return {}
    distinct = pd.Series(np.diff(counts.matrix.indptr)).where(counts.logged)
    return {"words": counts.totals(), "unique_words": distinct, "repeated_words": counts.totals() - distinct}


def _same_prompt_again(material: Material) -> pd.Series | None:
    if not material.contrast.system_first or "system_text" not in material.turns:
        return None
    prompts = material.turns["system_text"]
    again = (prompts == prompts.groupby(material.turns["dialogue"]).shift()) & (prompts != "")
    return again.astype(float).where(prompts.notna())
