"""LangChain's messages, which name their speaker in `type` and may hold another dialect's parts."""

from dialexp.readers.chat.dialects import openai
from dialexp.readers.chat.message import Message, Raw


def reply(response: Raw) -> list[Raw] | None:
    """The message of a result's first generation."""
    generations = response.get("generations")
    while isinstance(generations, list) and generations:
        generations = generations[0]
    if not isinstance(generations, dict):
        return None
    return [generations.get("message") or {"role": "assistant", "content": generations.get("text")}]


def message(raw: Raw) -> Message | None:
    """A message that LangChain serialised."""
    if "role" in raw:
        return None
    saved = raw.get("kwargs") if raw.get("type") == "constructor" else raw.get("data")
    fields = raw | saved if isinstance(saved, dict) else raw
    if raw.get("type") == "constructor":  # the type is in the class's name, such as AIMessageChunk
        fields = fields | {"type": str(raw.get("id", [""])[-1]).partition("Message")[0].lower()}
        fields["id"] = saved.get("id") if isinstance(saved, dict) else None
    if str(fields.get("type")).endswith("MessageChunk"):
        fields = fields | {"type": fields["type"].removesuffix("MessageChunk").lower()}
    if fields.get("type") not in openai.ROLES or isinstance(fields.get("message"), dict):
        return None
    calls = [*(fields.get("tool_calls") or []), *(fields.get("invalid_tool_calls") or [])]
    usage = fields.get("usage") or fields.get("usage_metadata")
    return openai.message(fields | {"role": fields["type"], "tool_calls": calls, "usage": usage})
