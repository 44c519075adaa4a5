"""ShareGPT's messages, as data for fine-tuning has them."""

from dialexp.io.json_records import unpacked
from dialexp.readers.chat.dialects import openai
from dialexp.readers.chat.message import Message, Raw
from dialexp.settings import as_list


def message(raw: Raw) -> Message | None:
    """A message with `from` and `value`."""
    if not raw.keys() >= {"from", "value"}:
        return None
    if raw["from"] == "function_call":
        return openai.message({"role": "assistant", "tool_calls": as_list(unpacked(raw["value"]))})
    return openai.message(
        {"role": raw.get("role") or raw["from"].replace("observation", "tool"), "content": raw["value"]}
    )
