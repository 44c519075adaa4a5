"""One message in any dialect: OpenAI's chat and Responses, Anthropic's, and their relatives."""

import re
from typing import Any

from dialexp.readers.conversation import Conversation

Message = dict[str, Any]
ROLES = {"user": "user", "human": "user", "assistant": "assistant", "ai": "assistant", "model": "assistant"}
ROLES |= {"tool": "tool", "function": "tool", "system": "system", "developer": "system"}
CALLS = ("tool_use", "server_tool_use", "mcp_tool_use", "tool_call", "function_call", "custom_tool_call")
RESULTS = ("tool_result", "mcp_tool_result", "tool_call_response", "function_call_output", "custom_tool_call_output")
TEXT_PARTS = ("text", "input_text", "output_text", "refusal", None)
SILENT_PARTS = re.compile("think|reason|image|audio|video|document|file|blob|uri|_tool_result|^message$")
# Bedrock and Gemini tell a part's type by its key.
KEYED = {"toolUse": "tool_use", "functionCall": "tool_use", "function_call": "tool_use"}
KEYED |= {"toolResult": "tool_result", "functionResponse": "tool_result", "function_response": "tool_result"}
# A simulated user's signal, which tells how the dialogue ended.
SIGNAL = re.compile(r"###[A-Z_-]+###")


def role_of(message: dict[str, Any]) -> str | None:
    """None for an item of the Responses API that is no message."""
    role = message.get("role")
    if role is None and "type" in message:
        return ROLES.get(message["type"])
    try:
        return ROLES.get(role or "") or ROLES[message["role"].strip().lower()]
    except (KeyError, AttributeError):
        raise ValueError(f"a message has the unknown role {role!r}" if role else "a message has no role") from None


def text_of(content: Any) -> str:
    """Without images, reasoning and tool traffic."""
    if isinstance(content, str):
        return content
    if isinstance(content, list):
        return "\n".join(filter(None, map(text_of, content)))
    if isinstance(content, dict):
        text = content.get("text") or content.get("content") or content.get("refusal")
        return text_of(text) if content.get("type") in TEXT_PARTS else ""
    return "" if content is None else str(content)


def content_of(message: dict[str, Any]) -> Any:
    content = message.get("content", message.get("parts"))
    return list(map(_typed, content)) if isinstance(content, list) else content


def _typed(part: Any) -> Any:
    if isinstance(part, dict) and "type" not in part:
        for key, kind in KEYED.items():
            if isinstance(part.get(key), dict):
                return {"id": part[key].get("toolUseId")} | part[key] | {"type": kind}
    return part


def is_input(message: dict[str, Any]) -> bool:
    """Tool results travel in `user` messages, and tau2-bench's users call tools; neither is a turn."""
    if role_of(message) != "user":
        return False
    content = content_of(message)
    if isinstance(content, list) and content:
        return not all(isinstance(part, dict) and part.get("type") in RESULTS for part in content)
    return bool(content or not message.get("tool_calls"))


def add_message(conversation: Conversation, message: dict[str, Any], time: Any = None) -> None:
    if "role" not in message and isinstance(message.get("data"), dict):  # as LangChain saves it
        message = message["data"] | {"type": message.get("type")}
    role, content, time = role_of(message), content_of(message), message.get("timestamp", time)
    calls, results = [], []
    if role is None or isinstance(content, list):
        parts = [message] if role is None else [part for part in content if isinstance(part, dict)]
        calls, results = _of_type(parts, CALLS), _of_type(parts, RESULTS)
        conversation.unknown += _unknown_types(parts)
    if not results and role == "tool" and message.get("requestor") != "user":
        results = [message]
    for result in results:
        _add_result(conversation, result)

    if role == "user" and is_input(message):
        text = text_of(content)
        conversation.user((SIGNAL.sub("", text).strip() or None) if "###" in text else text, time)
    elif role == "assistant" or calls:
        conversation.reply(text_of(content or message.get("refusal")), time)
        # LangChain repeats Anthropic's blocks in `tool_calls`.
        calls = message.get("tool_calls") or calls
        for call in [*calls, message["function_call"]] if message.get("function_call") else calls:
            inner = call.get("function") or call
            arguments = inner.get("arguments", inner.get("input", inner.get("args")))
            conversation.call(inner["name"] or "", arguments, call.get("call_id") or call.get("id"))
        if (usage := message.get("usage") or message.get("usage_metadata")) or "cost" in message:
            conversation.spend(**tokens_of(usage or {}), cost=message.get("cost"))


def _unknown_types(parts: list[dict[str, Any]]) -> list[str]:
    kinds = (
        part.get("type") or ("text" if part.keys() & {"text", "content"} else next(iter(part), "text"))
        for part in parts
    )
    return [kind for kind in kinds if kind not in (*TEXT_PARTS, *CALLS, *RESULTS) and not SILENT_PARTS.search(kind)]


def _of_type(parts: list[dict[str, Any]], types: tuple[str, ...]) -> list[dict[str, Any]]:
    return [part for part in parts if part.get("type") in types]


def tokens_of(usage: dict[str, Any]) -> dict[str, Any]:
    """Anthropic's `input_tokens` leaves out the cache; OpenAI's `prompt_tokens` includes it."""
    inputs = usage.get("prompt_tokens")
    if inputs is None and usage.get("input_tokens") is not None:
        kinds = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
        inputs = sum(float(usage.get(kind) or 0) for kind in kinds)
    return {"input_tokens": inputs, "output_tokens": usage.get("completion_tokens", usage.get("output_tokens"))}


def _add_result(conversation: Conversation, result: dict[str, Any]) -> None:
    id = result.get("tool_call_id") or result.get("tool_use_id") or result.get("call_id") or result.get("id")
    content = next((result[key] for key in ("content", "output", "response", "result", "parts") if key in result), None)
    text = text_of(content) or (str(content) if isinstance(content, dict) else "")
    failed = bool(result.get("is_error") or result.get("error") or result.get("status") == "error")
    call = conversation.waiting(id, result.get("name")) or (None if id else conversation.waiting(None, None))
    conversation.result(call, text, failed)
