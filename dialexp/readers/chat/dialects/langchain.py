"""LangChain's messages, which name their speaker in `type` and may hold another dialect's parts."""

from dialexp.readers.chat.dialects import openai
from dialexp.readers.chat.message import Message, Raw


def message(raw: Raw) -> Message | None:
    if "role" in raw:
        return None
    saved = raw.get("kwargs") if raw.get("type") == "constructor" else raw.get("data")
    fields = raw | saved if isinstance(saved, dict) else raw
    if fields.get("type") not in openai.ROLES or isinstance(fields.get("message"), dict):
        return None
    calls = [*(fields.get("tool_calls") or []), *(fields.get("invalid_tool_calls") or [])]
    usage = fields.get("usage") or fields.get("usage_metadata")
    return openai.message(fields | {"role": fields["type"], "tool_calls": calls, "usage": usage})
