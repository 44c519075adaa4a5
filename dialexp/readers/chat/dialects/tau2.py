"""tau2-bench, whose results may come in bundles, and whose simulated user has tools too. Those are not the agent's."""

from dialexp.readers.chat.dialects import openai
from dialexp.readers.chat.message import Message, Raw


def message(raw: Raw) -> Message | None:
    """The agent's results in a tool message. The simulated user's own calls and results give an empty message."""
    role = raw.get("role")
    if role == "user" and raw.get("tool_calls") and not raw.get("content"):
        return Message("system")
    if role == "tool" and (raw.get("tool_messages") or raw.get("requestor") == "user"):
        results = raw.get("tool_messages") or [raw]
        return Message(
            "tool", pieces=[openai.result(result) for result in results if result.get("requestor") != "user"]
        )
    return None
