"""What went into a traced function and what came out, in whichever framework's own shape."""

import re
from contextlib import suppress
from typing import Any

from dialexp.io.json_records import at, unpacked
from dialexp.readers.calls import as_json
from dialexp.readers.chat.message import Call, Message, Role, ToolResult, flagged
from dialexp.readers.chat.offered import offered
from dialexp.readers.chat.parsing import read_message, read_reply
from dialexp.readers.spans.tree import Span
from dialexp.settings import dotted

HISTORY_KEYS = ("messages", "input", "contents", "kwargs.messages")
# The last words of the names that a traced function gives to what was said, the likeliest first.
TEXT_NAMES = {
    "user": "question query utterance message msg input prompt text content",
    "assistant": "reply answer response choice message utterance output text content result",
}
NO_TEXT = re.compile(
    r"(?i)(id|session|version|model|status|locale|language|role|type|headers|metadata|config|system_?(prompt|message)?)$"
)
ONE_WORD = re.compile(r"[!-~]{1,80}")
SAYS_CUT = re.compile(r"(?i)<truncated due to|\[truncated\]")
STRUCTURED_REPLY = "final_result"  # Pydantic AI has the model give a typed answer as a call, which nothing runs


def fill(span: Span, given: Any, returned: Any, tool: str = "", call_id: Any = None) -> Span:
    """The span with its messages or, if it is a tool's, with its call and result."""
    given, returned = unpacked(given), unpacked(returned)
    span.is_cut |= any(isinstance(value, str) and SAYS_CUT.search(value) for value in (given, returned))
    if span.kind == "tool":
        # LangChain's tools return a message.
        returned = returned["kwargs"] if at(returned, "type") == "constructor" else returned
        is_message = isinstance(returned, dict) and "content" in returned and returned.keys() & {"tool_call_id", "type"}
        span.call = Call(tool, given, call_id or (returned.get("tool_call_id") if is_message else None))
        failed = span.failed or bool(is_message and flagged(returned))
        span.result = ToolResult(returned["content"] if is_message else returned, failed)
        return span
    # Bedrock's invoke_model wraps the provider's own request and response.
    given, returned = (
        unpacked(value["body"]) if isinstance(value, dict) and "body" in value else value for value in (given, returned)
    )
    span.inputs = _history(given) or _said(given, "user")
    span.tools = offered(given.get("tools")) if isinstance(given, dict) else None
    span.settings |= settings_in(given) if at(given, "model") else {}
    replies = _replies(returned)
    span.outputs = list(map(_with_structured_reply, replies)) or _said(returned, "assistant")
    return span


def settings_in(request: Any) -> dict[str, Any]:
    """The numbers, flags and single words of a model's request: all but what is said."""
    stated = dotted(request).items() if isinstance(request := unpacked(request), dict) else ()
    return {
        name: value
        for name, value in stated
        if isinstance(value, int | float | str)
        and ONE_WORD.fullmatch(str(value))
        and name not in (*HISTORY_KEYS, "prompt")
    }


def _as_message(value: Any) -> Message | None:
    if isinstance(value, list) and len(value) == 2 and all(isinstance(part, str) for part in value):
        value = {"role": value[0], "content": value[1]}  # LangChain's shorthand
    if isinstance(value, dict) and value.keys() & {"role", "type"}:
        with suppress(ValueError):
            return read_message(value)
    return None


def _messages(value: Any) -> list[Message]:
    found = (at(value, key) for key in HISTORY_KEYS) if isinstance(value, dict) else [value]
    listed = next((inner for inner in found if isinstance(inner, list)), [])
    if len(listed) == 1 and isinstance(listed[0], list) and not _as_message(listed[0]):  # a batch of one
        listed = listed[0]
    # Langfuse lists a model's tools among its messages.
    listed = [raw for raw in listed if not (at(raw, "role") == "tool" and at(raw, "content.function"))]
    return [message for message in map(_as_message, listed) if message]


def _history(request: Any) -> list[Message]:
    """Only messages that wait for a reply. Others are the past, beside a question under a name of its own."""
    messages = _messages(request)
    last = next((message for message in reversed(messages) if message.role != "system"), None)
    return messages if last and last.role != "assistant" and (last.is_input or last.results) else []


def _replies(response: Any) -> list[Message]:
    """Of a graph's whole state, what follows the user's last message."""
    calls = response.get("toolCalls") if isinstance(response, dict) else response
    if isinstance(calls, list) and calls and all(at(call, "toolName") for call in calls):  # Vercel's AI SDK
        response = {"role": "assistant", "content": at(response, "text"), "tool_calls": calls}
    with suppress(ValueError):
        if replies := read_reply(response):
            return replies
    messages = _messages(response)
    asked = max((k for k, message in enumerate(messages) if message.is_input), default=-1)
    return messages[asked + 1 :] if any(message.role == "assistant" for message in messages) else []


def _with_structured_reply(message: Message) -> Message:
    message.pieces = [
        as_json(unpacked(piece.arguments)) if isinstance(piece, Call) and piece.tool == STRUCTURED_REPLY else piece
        for piece in message.pieces
    ]
    return message


def _said(value: Any, speaker: Role) -> list[Message]:
    parts = at(value, "contents") if isinstance(value, dict) else None  # Gemini takes one message as its texts
    is_one = isinstance(parts, list) and parts and all(isinstance(part, str) for part in parts)
    text = "\n".join(parts or []) if is_one else _last_text(value, speaker)
    return [] if text is None else [Message(speaker, pieces=[text])]


def _last_text(value: Any, speaker: Role) -> str | None:
    """The speaker's last words in a traced function's arguments or result."""
    if isinstance(value, list):
        return next((text for item in reversed(value) if (text := _last_text(item, speaker)) is not None), None)
    if not isinstance(value, dict):
        return value if isinstance(value, str) else None
    if speaker == "assistant" and (replies := [reply for reply in _replies(value) if reply.role == speaker]):
        return replies[-1].text
    message = _as_message(value)
    if message and (message.role != "tool" or message.results):
        return message.text if message.role == speaker and (speaker != "user" or message.is_input) else None

    names, keys = TEXT_NAMES[speaker].split(), [key for key in value if not NO_TEXT.search(key)]
    ranks = {key: names.index(word) for key in keys if (word := _last_word(key)) in names}
    # Where a usual name holds nothing said, as in a response with only tool calls, the other keys are no text.
    keys = sorted(ranks or keys, key=lambda key: (ranks.get(key, 0), not isinstance(value[key], str)))
    return next((text for key in keys if (text := _last_text(value[key], speaker)) is not None), None)


def _last_word(name: str) -> str:
    """`message`, of `user_messages` or `userMessage`."""
    return re.split(r"[\W_]|(?<=[a-z])(?=[A-Z])", name)[-1].lower().removesuffix("s")
