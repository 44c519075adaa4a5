"""OpenAI's chat messages, and the many logs that follow them loosely."""

import re
from typing import Any

from dialexp.errors import listing
from dialexp.readers.chat.dialects import ask
from dialexp.readers.chat.message import Call, Message, Piece, Raw, Role, ToolResult, Usage, error_text, flagged
from dialexp.readers.failures import exit_code_in

ROLES: dict[str, Role] = {"user": "user", "human": "user", "assistant": "assistant", "ai": "assistant"}
ROLES |= {"model": "assistant", "tool": "tool", "function": "tool", "system": "system", "developer": "system"}
ROLES |= {"customer": "user", "caller": "user", "agent": "assistant", "bot": "assistant", "gpt": "assistant"}
NAME_KEYS = ("name", "function", "function_name", "tool_name", "toolName", "tool")
ARGUMENT_KEYS = ("arguments", "input", "args", "parameters", "params", "params_as_json")
CONTENT_KEYS = ("content", "parts", "text", "message")
# An assistant's or a tool's message with no other keys is in no other dialect.
OWN_KEYS = frozenset(("role", "content", "tool_calls", "tool_call_id", "name", "usage", "timestamp", "id"))
RESULT_KEYS = ("content", "output", "response", "result", "parts", "result_value")
ID_KEYS = ("tool_call_id", "tool_use_id", "call_id", "toolCallId", "request_id", "id")
# The envelopes of Vercel's AI SDK, and whether each holds an error.
TYPED_OUTPUTS = {"text": False, "json": False, "content": False}
TYPED_OUTPUTS |= {"error-text": True, "error-json": True, "execution-denied": True}
TYPED_OUTPUT_KEYS = {"type", "value", "reason", "providerOptions"}
TEXT_TYPES = ("text", "input_text", "output_text", "refusal", None)
SILENT_TYPES = re.compile("think|reason|image|audio|video|document|file|blob|uri")


def message(raw: Raw) -> Message | None:
    """A message with a `role`, with its calls and its usage."""
    if (role := ROLES.get(str(raw.get("role")).strip().lower())) is None:
        return None
    content = _first_in(raw, CONTENT_KEYS)
    if role == "tool":
        return Message(role, pieces=_results(raw, content))
    if role != "assistant":
        return Message(role, content, time=raw.get("timestamp"))
    spoken = raw["audio"].get("transcript") if isinstance(raw.get("audio"), dict) else None
    holder = (
        raw if raw.get("tool_calls") else raw.get("additional_kwargs") or raw
    )  # LangChain's, for the provider's own
    calls: list[Piece] = list(map(call, holder.get("tool_calls") or ()))
    if holder.get("function_call"):
        calls.append(call(holder["function_call"]))
    calls += map(result, raw.get("tool_results") or ())  # as ElevenLabs logs them
    spent = ask("usage", raw["usage"]) if raw.get("usage") else None
    if "cost" in raw:
        spent = (spent or Usage())._replace(cost=raw["cost"])
    said = None if raw.get("channel") == "analysis" else content or raw.get("refusal") or spoken
    return Message(role, said, calls, spent, raw.get("timestamp"), raw.get("id"))


def call(raw: Raw) -> Call:
    """With its name and arguments under `function`, or beside its id."""
    id = next(filter(None, map(raw.get, ID_KEYS)), None)
    if "custom" in raw:  # such a tool takes free text
        return Call(raw["custom"]["name"], {"input": raw["custom"].get("input")}, id)
    function = raw["function"] if isinstance(raw.get("function"), dict) else raw
    if function.keys().isdisjoint(NAME_KEYS):
        raise ValueError(f"a tool call has no name; its keys are {listing(function)}")
    name = next(filter(None, map(function.get, NAME_KEYS)), "")
    return Call(name, _first_in(function, ARGUMENT_KEYS), id)


def result(raw: Raw) -> ToolResult:
    """A tool's result."""
    content = _first_in(raw, RESULT_KEYS)
    if failed := flagged(raw):
        content = content or error_text(raw.get("error")) or content
    kind = str(content.get("type")) if isinstance(content, dict) and content.keys() <= TYPED_OUTPUT_KEYS else ""
    if kind in TYPED_OUTPUTS:
        content, failed = content.get("value", content.get("reason")), failed or TYPED_OUTPUTS[kind]
    id, code = next(filter(None, map(raw.get, ID_KEYS)), None), None if raw.keys() <= OWN_KEYS else exit_code_in(raw)
    return ToolResult(content, failed, id, raw.get("name"), code)


def _first_in(raw: Raw, keys: tuple[str, ...]) -> Any:
    for key in keys:
        if key in raw:
            return raw[key]
    return None


def _results(raw: Raw, content: object) -> list[Piece]:
    """A tool's message is one result, unless its parts are results in some dialect."""
    if not isinstance(content, list):
        return [result(raw)]
    parts = [part for part in content if isinstance(part, dict)]
    inner: list[Piece] = [piece for part in parts for piece in ask("part", part) or [] if isinstance(piece, ToolResult)]
    return inner or [result(raw)]


def part(raw: Raw) -> list[Piece] | None:
    """The text, the call or the result in one content part."""
    kind, text = raw.get("type"), raw.get("text") or raw.get("content") or raw.get("refusal") or ""
    if kind in ("tool-call", "tool-result"):  # Vercel's AI SDK
        return [call(raw) if kind == "tool-call" else result(raw)]
    if isinstance(raw.get("transcript"), str):
        return [raw["transcript"]]
    if kind in TEXT_TYPES and (kind or not raw or raw.keys() & {"text", "content"}):
        return [text if isinstance(text, str) else str(text)]
    return [] if SILENT_TYPES.search(str(kind or next(iter(raw)))) else None


def reply(response: Raw) -> list[Raw] | None:
    """The message of a completion's first choice."""
    if response.get("role") == "assistant":
        return [response]
    choices = response.get("choices")
    first = choices[0] if isinstance(choices, list) and choices else None
    return [first["message"]] if isinstance(first, dict) and "message" in first else None


def usage(raw: Raw) -> Usage:
    """The tokens in and out."""
    inputs = raw.get("input_tokens") if raw.get("prompt_tokens") is None else raw["prompt_tokens"]
    return Usage(inputs, raw.get("completion_tokens", raw.get("output_tokens")))
