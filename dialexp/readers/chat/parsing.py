"""Reads what was logged through whichever adapter knows it."""

from typing import Any

from dialexp.errors import listing
from dialexp.io.options import Misfit
from dialexp.readers.calls import as_json
from dialexp.readers.chat.dialects import ask, openai
from dialexp.readers.chat.message import Call, Message, Piece, Raw, Unknown, Usage

READ = (*openai.CONTENT_KEYS, "tool_results")
USAGE_KEYS = ("usage", "usageMetadata", "usage_metadata")


def read_message(raw: Raw) -> Message:
    """Raises ValueError if it has neither a known role nor a type."""
    role, content = raw.get("role"), raw.get("content")
    # Most messages of a large log are plain, and asking every adapter would take most of the time.
    if isinstance(content, str) and role in ("user", "assistant"):
        if len(raw) == 2:
            return Message(role, None, [content])
        if len(raw) == 3 and role == "assistant" and content and raw.get("usage"):
            return Message(role, None, [content], ask("usage", raw["usage"]))
    is_openais = role in ("assistant", "tool") and raw.keys() <= openai.OWN_KEYS
    message: Message | None = openai.message(raw) if is_openais else ask("message", raw)
    if message is None:
        if raw.get("role") or "type" not in raw:
            if role:
                fix = "Name the user in 'dataset.user_labels=[...]', and all others count as the system"
                raise Misfit(f"a message has the unknown role {role!r}", fix)
            fix = "Name the keys of its speaker and its words in dataset.role and dataset.text"
            raise Misfit(f"a message has no role; its keys are {listing(raw)}", fix)
        pieces: list[Piece] = [piece for piece in _pieces([raw]) if not isinstance(piece, str)]
        return Message("assistant" if any(isinstance(piece, Call) for piece in pieces) else "tool", pieces=pieces)
    if message.role == "assistant" and not is_openais and not message.calls and not isinstance(content, list):
        message.pieces += [Unknown(key) for key, value in raw.items() if key not in READ and _holds_calls(value)]
    if message.content is None:
        return message
    inner = _pieces(message.content)
    if message.pieces and not isinstance(message.content, str | None):
        # A framework may repeat the calls among the content in a list of its own.
        listed = {(call.tool, call.id) for call in message.calls}
        inner = [piece for piece in inner if not (isinstance(piece, Call) and (piece.tool, piece.id) in listed)]
    message.content, message.pieces = None, inner + message.pieces
    return message


def read_reply(response: Any) -> list[Message]:
    """The messages in a model's response; none if it is no response."""
    return list(map(read_message, ask("reply", response) or [])) if isinstance(response, dict) else []


def usage_in(*holders: Any) -> Usage | None:
    """That which the first of these states, such as a model's response."""
    stated = (holder.get(key) for holder in holders if isinstance(holder, dict) for key in USAGE_KEYS)
    usage: Usage | None = next((ask("usage", raw) for raw in stated if raw and isinstance(raw, dict)), None)
    return usage


def result_text(content: Any) -> str | None:
    """What a tool returned, as text. Data that is no list of parts becomes JSON."""
    if content is None or isinstance(content, str):
        return content
    parts = content if isinstance(content, list) else [content]
    are_parts = all(isinstance(part, dict) and ("type" in part or part.keys() == {"text"}) for part in parts)
    if parts and are_parts and all(isinstance(piece, str) for piece in _pieces(parts)):
        return Message("tool", pieces=_pieces(parts)).text
    return as_json(content)


def _holds_calls(value: Any) -> bool:
    """Whether it lists things with a tool's name and arguments. Tools that are only offered have a description."""
    keys = value[0].keys() if isinstance(value, list) and value and isinstance(value[0], dict) else set()
    return bool(keys & set(openai.NAME_KEYS) and keys & set(openai.ARGUMENT_KEYS) and "description" not in keys)


def _pieces(content: Any) -> list[Piece]:
    if isinstance(content, str):
        return [content]
    if isinstance(content, list):
        return [piece for part in content for piece in _pieces(part)]
    if isinstance(content, dict):
        pieces: list[Piece] | None = ask("part", content)
        return [Unknown.of(content)] if pieces is None else pieces
    return [] if content is None else [str(content)]
