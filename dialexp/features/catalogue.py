"""What each property means, as a phrase that can follow "a rise in"."""

import re
from typing import NamedTuple


class Meaning(NamedTuple):
    description: str
    unit: str
    paper: bool = False  # a row of the paper's Table 2
    pooled: str = "mean"  # over a scope's turns: mean, sum or any


SHARE_OF_TURNS, SHARE_OF_DIALOGUES, PER_TURN, SECONDS = ("share of turns", "share of dialogues", "per turn", "seconds")

OF_DIALOGUES = {
    "turns": Meaning("the number of turns", "turns", True),
    "reprompts": Meaning("re-prompted turns", "turns", True),
    "duration": Meaning("the length of the dialogue", SECONDS, True),
    "hour": Meaning("the hour of the day", "hour (0-23)", True),
    "evening": Meaning("dialogues in the evening (18:00 to midnight)", SHARE_OF_DIALOGUES, True),
    "weekend": Meaning("dialogues at the weekend", SHARE_OF_DIALOGUES, True),
    "weekend_night": Meaning("dialogues on Friday or Saturday night (21:00 to 05:00)", SHARE_OF_DIALOGUES, True),
    "crashed": Meaning("crashed dialogues", SHARE_OF_DIALOGUES),
}

OF_TURNS = {
    "parse_errors": Meaning("parse errors", PER_TURN, True),
    "asr_confidence": Meaning("the recogniser's confidence", "score"),
    "slu_confidence": Meaning("the parser's confidence", "score"),
    "unrecognized_words": Meaning("unrecognised words", PER_TURN, True),
    "words": Meaning("the number of the user's words", PER_TURN, True),
    "repeated_words": Meaning("words that the user repeats within a turn", PER_TURN, True),
    "unique_words": Meaning("the user's distinct words", PER_TURN, True),
    "turn_length": Meaning("the length of a turn", SECONDS, True),
    "words_per_minute": Meaning("the user's speaking rate", "words per minute", True),
    "failed_prompt_rate": Meaning("prompts that had to be asked again", SHARE_OF_TURNS, True),
    "failed_prompts": Meaning("the number of prompts that had to be asked again", "prompts", True, "sum"),
    "utterance_length": Meaning("the length of the user's utterance", SECONDS, True),
    "barge_ins": Meaning("prompts that the user interrupts", SHARE_OF_TURNS, True),
    "barge_in_seconds": Meaning("the time that the user talks over the system", SECONDS, True),
    "machine_user_pause": Meaning("the pause before the user speaks", SECONDS, True),
    "user_machine_pause": Meaning("the pause before the system speaks", SECONDS, True),
    "power_mean": Meaning("the user's mean audio power", "as logged", True),
    "power_max": Meaning("the user's peak audio power", "as logged", True),
    "power_sd": Meaning("the variation of the user's audio power", "as logged", True),
    "tool_calls": Meaning("tool calls", PER_TURN),
    "tool_errors": Meaning("tool calls that fail", PER_TURN),
    "repeated_calls": Meaning("tool calls that repeat an earlier one exactly", PER_TURN),
    "malformed_arguments": Meaning("tool calls with malformed arguments", PER_TURN),
    "reply_words": Meaning("the length of the system's reply", "words"),
    "questions": Meaning("questions that the system asks", PER_TURN),
    "repeated_replies": Meaning("replies that repeat an earlier one", SHARE_OF_TURNS),
    "latency": Meaning("the time until the system's reply", SECONDS),
    "input_tokens": Meaning("input tokens", PER_TURN),
    "output_tokens": Meaning("output tokens", PER_TURN),
    "cost": Meaning("cost", PER_TURN),
}

# A family has a feature per term: `word:forbes/all`. A system greets, or looks a user up, once per
# dialogue; averaged over the turns, such a word, tool or state would only measure the dialogue's length.
FAMILIES = {
    "word": Meaning("the user's use of “{}”", PER_TURN, True),
    "system_word": Meaning("the system's use of “{}”", SHARE_OF_DIALOGUES, pooled="any"),
    "tool": Meaning("calls of the tool {}", "per dialogue", pooled="sum"),
    "in_state": Meaning("turns in the state {}", "per dialogue", pooled="sum"),
}
FAMILY_COLUMNS = {"word": "text", "system_word": "system_text", "tool": "tools", "in_state": "state"}


def is_traffic(name: str) -> bool:
    """Whether a property says who came when, not what the system did."""
    usual = r"(is|start|call|local)?(hour|hourofday|timeofday|evening|weekend|weekendnight|weekday|dayofweek)"
    return bool(re.fullmatch(usual, re.sub(r"[\W_]", "", name).casefold()))
