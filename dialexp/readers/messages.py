"""One message in any dialect: OpenAI's chat and Responses, Anthropic's, and their relatives."""

import re
from typing import Any

from dialexp.readers.conversation import Conversation
from dialexp.readers.parts import CALLS, HOSTED, RESULTS, Part, of_type, text_of, typed, unknown_types

Message = dict[str, Any]
ROLES = {"user": "user", "human": "user", "assistant": "assistant", "ai": "assistant", "model": "assistant"}
ROLES |= {"tool": "tool", "function": "tool", "system": "system", "developer": "system"}
CONTENT_KEYS = ("content", "parts", "text", "message")
# A simulated user's signal, which tells how the dialogue ended.
SIGNAL = re.compile(r"###[A-Z_-]+###")


def role_of(message: Message) -> str | None:
    """None for an item of the Responses API that is no message."""
    role = message.get("role")
    if role is None and "type" in message:
        return ROLES.get(message["type"])
    try:
        return ROLES.get(role or "") or ROLES[message["role"].strip().lower()]
    except (KeyError, AttributeError):
        raise ValueError(f"a message has the unknown role {role!r}" if role else "a message has no role") from None


def content_of(message: Message) -> Any:
    for key in CONTENT_KEYS:
        if key in message:
            return list(map(typed, message[key])) if isinstance(message[key], list) else message[key]
    return None


def unwrapped(message: Message) -> Message:
    """LangChain saves a message under `data`, and event logs under `message`."""
    inner = message.get("message") or ("role" not in message and message.get("data"))
    return message | inner | {"type": message.get("type")} if isinstance(inner, dict) else message


def is_input(message: Message) -> bool:
    """Tool results travel in `user` messages, and tau2-bench's users call tools; neither is a turn."""
    if role_of(message) != "user":
        return False
    content = content_of(message)
    if isinstance(content, list) and content:
        return not all(isinstance(part, dict) and part.get("type") in RESULTS for part in content)
    return bool(content or not message.get("tool_calls"))


def add_message(conversation: Conversation, message: Message) -> None:
    message = unwrapped(message)
    role, content, time = role_of(message), content_of(message), message.get("timestamp")
    calls, results = [], []
    if role is None or isinstance(content, list):
        parts = [message] if role is None else [part for part in content if isinstance(part, dict)]
        calls, results = of_type(parts, CALLS), of_type(parts, RESULTS)
        conversation.unknown += unknown_types(parts)
    if not results and role == "tool":
        results = [own for own in message.get("tool_messages") or [message] if own.get("requestor") != "user"]

    if role != "user" and (role == "assistant" or calls):
        spoken = message["audio"].get("transcript") if isinstance(message.get("audio"), dict) else None
        conversation.reply(text_of(content or message.get("refusal") or spoken), time)
        # LangChain repeats Anthropic's blocks in `tool_calls`.
        calls = message.get("tool_calls") or calls
        for call in [*calls, message["function_call"]] if message.get("function_call") else calls:
            _add_call(conversation, call)
        if (usage := message.get("usage") or message.get("usage_metadata")) or "cost" in message:
            conversation.spend(**tokens_of(usage or {}), cost=message.get("cost"))
    # After the calls, since a tool that the provider runs answers within the same message.
    for result in results:
        _add_result(conversation, result)
    if role == "user" and is_input(message):
        text = text_of(content)
        conversation.user((SIGNAL.sub("", text).strip() or None) if "###" in text else text, time)


def tokens_of(usage: dict[str, Any]) -> dict[str, Any]:
    """Anthropic's `input_tokens` leaves out the cache; OpenAI's `prompt_tokens` includes it."""
    inputs = usage.get("prompt_tokens")
    if inputs is None and usage.get("input_tokens") is not None:
        kinds = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
        inputs = sum(float(usage.get(kind) or 0) for kind in kinds)
    return {"input_tokens": inputs, "output_tokens": usage.get("completion_tokens", usage.get("output_tokens"))}


def _add_call(conversation: Conversation, call: Part) -> None:
    kind, inner = call.get("type"), call.get("function") or call.get("custom") or call
    arguments = inner.get("arguments", inner.get("input", inner.get("args")))
    if kind in HOSTED:
        arguments = arguments or {key: call[key] for key in ("action", "queries", "code") if key in call} or None
        made = conversation.call(call.get("name") or kind.removesuffix("_call"), arguments)
        conversation.result(made, text_of(call.get("output")), _failed(call))
        return
    if kind in ("custom", "custom_tool_call"):  # these take free text
        arguments = {"input": arguments}
    conversation.call(inner["name"] or "", arguments, call.get("call_id") or call.get("id"))


def _add_result(conversation: Conversation, result: Part) -> None:
    id = result.get("tool_call_id") or result.get("tool_use_id") or result.get("call_id") or result.get("id")
    content = next((result[key] for key in ("content", "output", "response", "result", "parts") if key in result), None)
    text = text_of(content) or (str(content) if isinstance(content, dict) else "")
    call = conversation.waiting(id, result.get("name")) or (None if id else conversation.waiting(None, None))
    conversation.result(call, text, _failed(result))


def _failed(result: Part) -> bool:
    return bool(result.get("is_error") or result.get("error") or result.get("status") in ("error", "failed"))
