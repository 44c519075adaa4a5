"""Logs of events, each of which holds a message under `message`."""

from dialexp.readers.chat.dialects import ask
from dialexp.readers.chat.message import Message, Raw


def message(raw: Raw) -> Message | None:
    """The message that an event wraps."""
    if not isinstance(inner := raw.get("message"), dict):
        return None
    beside = {key: value for key, value in raw.items() if key != "message"}
    unwrapped: Message | None = ask(
        "message", beside | inner | {"type": inner.get("type") if "lc" in inner else raw.get("type")}
    )
    return unwrapped
