"""The lines of Claude Code's sessions. Many that have the user's role were never typed by the user."""

from dialexp.readers.chat.dialects import openai
from dialexp.readers.chat.message import Message, Raw, is_injected
from dialexp.settings import as_list

ASIDES = ("isMeta", "isSidechain", "isCompactSummary", "isApiErrorMessage")
INTERRUPTED = "[Request interrupted by user"
NOTICES = (INTERRUPTED, "Caveat: The messages below were generated", "This session is being continued from a previous")


def message(raw: Raw) -> Message | None:
    """The message in a line. An aside gives an empty one."""
    if "uuid" not in raw or not isinstance(inner := raw.get("message"), dict) or "content" not in inner:
        return None
    if any(map(raw.get, ASIDES)) or inner.get("model") == "<synthetic>":
        return Message("system")
    if inner.get("role") == "user":
        inner = inner | {"content": [part for part in as_list(inner["content"]) if not _is_the_programs(part)]}
        if not inner["content"]:
            return Message("system")
    return openai.message(inner | {"timestamp": raw.get("timestamp")})


def _is_the_programs(part: object) -> bool:
    text = part.get("text") if isinstance(part, dict) else part
    return isinstance(text, str) and (is_injected(text) or text.startswith(NOTICES))
