"""What was said and done in one of MLflow's traces."""

import json
import re
from typing import Any

from dialexp.readers.conversation import Conversation
from dialexp.readers.messages import Message, add_message, content_of, is_input, role_of
from dialexp.readers.parts import CALLS, RESULTS, text_of

MODEL_CALLS = ("CHAT_MODEL", "LLM")
# The last words of the names that a traced function gives to what was said, the likeliest first.
TEXT_NAMES = {
    "user": ("question", "query", "utterance", "message", "msg", "input", "prompt", "text", "content"),
    "assistant": (
        "reply",
        "answer",
        "response",
        "choice",
        "message",
        "utterance",
        "output",
        "text",
        "content",
        "result",
    ),
}
NO_TEXT = re.compile(r"(?i)(id|session|version|model|status|locale|language|role|type|system_?(prompt|message)?)$")


def add_trace(conversation: Conversation, trace: Any) -> None:
    """A trace is a turn, unless it only hands a tool's result to the model."""
    info, spans = trace.info, sorted(trace.data.spans, key=lambda span: span.start_time_ns)
    # `data.request` is whole; the previews in `info` are cut.
    request, response = (json.loads(text) if text else None for text in (trace.data.request, trace.data.response))
    if not (conversation.turns and _results_in(request)):
        conversation.user(_last_text(request, "user"), info.request_time / 1000)
    tools = [span for span in spans if span.span_type == "TOOL"]
    for span in tools:
        failed = span.status.status_code == "ERROR"
        conversation.result(conversation.call(span.name, span.inputs), _output_text(span.outputs), failed)
    if not tools:
        _add_untraced_tools(conversation, [span for span in spans if span.span_type in MODEL_CALLS])
    if (reply := _last_text(response, "assistant")) is not None:
        conversation.reply(reply)
    conversation.turn.system_end = (info.request_time + (info.execution_duration or 0)) / 1000
    usage, cost = info.token_usage or {}, (info.cost or {}).get("total_cost")
    conversation.spend(input_tokens=usage.get("input_tokens"), output_tokens=usage.get("output_tokens"), cost=cost)


def _output_text(output: Any) -> str:
    """LangChain's tools return a message."""
    return text_of(output["content"]) if isinstance(output, dict) and "content" in output else str(output)


def _add_untraced_tools(conversation: Conversation, calls: list[Any]) -> None:
    """They still show in what the model asked for and was told. A wrapper repeats the call inside it."""
    wrappers = {span.parent_id for span in calls}
    for span in calls:
        if span.span_id not in wrappers:
            for message in [*_results_in(span.inputs), *_requests_in(span.outputs)]:
                add_message(conversation, message)


def _results_in(request: Any) -> list[Message]:
    """The tool results at the end of a request's messages."""
    history = request.get("messages", request.get("input")) if isinstance(request, dict) else None
    results: list[Message] = []
    while isinstance(history, list) and len(results) < len(history):
        last = history[-1 - len(results)]
        if not isinstance(last, dict) or not last.keys() & {"role", "type"}:
            break
        if last.get("type") not in RESULTS and (role_of(last) not in ("tool", "user") or is_input(last)):
            break
        results.insert(0, last)
    return results


def _requests_in(response: Any) -> list[Message]:
    """A response's tool calls, without its text and usage."""
    if not isinstance(response, dict):
        return []
    calls = [
        own for choice in response.get("choices") or [] for own in choice.get("message", {}).get("tool_calls") or []
    ]
    parts = response.get("output") or response.get("content")
    if isinstance(parts, list):
        calls += [part for part in parts if isinstance(part, dict) and part.get("type") in CALLS]
    return [{"role": "assistant", "tool_calls": calls}] if calls else []


def _last_text(value: Any, speaker: str) -> str | None:
    """The speaker's last words in a traced function's arguments or result."""
    if isinstance(value, list):
        return next((text for item in reversed(value) if (text := _last_text(item, speaker)) is not None), None)
    if not isinstance(value, dict):
        return value if isinstance(value, str) else None
    if "role" in value or value.get("type") in ("human", "ai"):
        own = is_input(value) if speaker == "user" else role_of(value) == "assistant"
        return text_of(content_of(value)) if own else None
    if value.get("type") in (*CALLS, *RESULTS, "tool"):
        return None

    names, keys = TEXT_NAMES[speaker], [key for key in value if not NO_TEXT.search(key)]
    ranks = {key: names.index(word) for key in keys if (word := _last_word(key)) in names}
    # Where a usual name holds nothing said, as in a response with only tool calls, the other keys are no text.
    keys = sorted(ranks or keys, key=lambda key: (ranks.get(key, 0), not isinstance(value[key], str)))
    return next((text for key in keys if (text := _last_text(value[key], speaker)) is not None), None)


def _last_word(name: str) -> str:
    """`message`, of `user_messages` or `userMessage`."""
    return re.split(r"[\W_]|(?<=[a-z])(?=[A-Z])", name)[-1].lower().removesuffix("s")
