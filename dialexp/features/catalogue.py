"""What each property means, in plain words."""

from typing import NamedTuple


class Meaning(NamedTuple):
    description: str
    unit: str
    paper: bool = False  # a row of the paper's Table 2


SHARE_OF_TURNS, SHARE_OF_DIALOGUES, PER_TURN, SECONDS = ("share of turns", "share of dialogues", "per turn", "seconds")

OF_DIALOGUES = {
    "turns": Meaning("Number of turns", "turns", True),
    "reprompts": Meaning("Re-prompted turns", "turns", True),
    "duration": Meaning("Length of the dialogue", SECONDS, True),
    "hour": Meaning("Hour of the day", "hour (0-23)", True),
    "evening": Meaning("Dialogues in the evening (18:00 to midnight)", SHARE_OF_DIALOGUES, True),
    "weekend": Meaning("Dialogues at the weekend", SHARE_OF_DIALOGUES, True),
    "weekend_night": Meaning("Dialogues on Friday or Saturday night (21:00 to 05:00)", SHARE_OF_DIALOGUES, True),
    "crashed": Meaning("Crashed dialogues", SHARE_OF_DIALOGUES),
}
# These say who came when, not what the system did.
TRAFFIC = ("hour", "evening", "weekend", "weekend_night")

OF_TURNS = {
    "parse_errors": Meaning("Parse errors", PER_TURN, True),
    "asr_confidence": Meaning("The recogniser's confidence", "score"),
    "slu_confidence": Meaning("The parser's confidence", "score"),
    "unrecognized_words": Meaning("Unrecognised words", PER_TURN, True),
    "words": Meaning("The user's words", PER_TURN, True),
    "repeated_words": Meaning("Words that the user repeats within a turn", PER_TURN, True),
    "unique_words": Meaning("The user's distinct words", PER_TURN, True),
    "turn_length": Meaning("Length of a turn", SECONDS, True),
    "words_per_minute": Meaning("The user's speaking rate", "words per minute", True),
    "failed_prompt_rate": Meaning("Prompts that had to be asked again", SHARE_OF_TURNS, True),
    "failed_prompts": Meaning("Number of prompts that had to be asked again", "prompts", True),
    "utterance_length": Meaning("Length of the user's utterance", SECONDS, True),
    "barge_ins": Meaning("Prompts that the user interrupts", SHARE_OF_TURNS, True),
    "barge_in_seconds": Meaning("Time that the user talks over the system", SECONDS, True),
    "machine_user_pause": Meaning("Pause before the user speaks", SECONDS, True),
    "user_machine_pause": Meaning("Pause before the system speaks", SECONDS, True),
    "power_mean": Meaning("The user's mean audio power", "as logged", True),
    "power_max": Meaning("The user's peak audio power", "as logged", True),
    "power_sd": Meaning("Variation of the user's audio power", "as logged", True),
    "tool_calls": Meaning("Tool calls", PER_TURN),
    "tool_errors": Meaning("Tool calls that fail", PER_TURN),
    "repeated_calls": Meaning("Tool calls that repeat an earlier one exactly", PER_TURN),
    "malformed_arguments": Meaning("Tool calls with malformed arguments", PER_TURN),
    "reply_words": Meaning("Length of the system's reply", "words"),
    "questions": Meaning("Questions that the system asks", PER_TURN),
    "repeated_replies": Meaning("Replies that repeat an earlier one", SHARE_OF_TURNS),
    "latency": Meaning("Time until the system's reply", SECONDS),
    "input_tokens": Meaning("Input tokens", PER_TURN),
    "output_tokens": Meaning("Output tokens", PER_TURN),
    "cost": Meaning("Cost", PER_TURN),
}
# The paper asks for the number of these beside their percentage; all others are averaged.
SUMMED = ("failed_prompts",)

# A family has a feature per term: `word:forbes/all`.
FAMILIES = {
    "word": Meaning("The user says “{}”", PER_TURN, True),
    "system_word": Meaning("The system says “{}”", PER_TURN),
    "tool": Meaning("Calls of the tool {}", PER_TURN),
    "in_state": Meaning("Turns in the state {}", SHARE_OF_TURNS),
}
FAMILY_COLUMNS = {"word": "text", "system_word": "system_text", "tool": "tools", "in_state": "state"}
