"""One of MLflow's traces, mapped to the tree of spans."""

import re
from contextlib import suppress
from typing import Any

from dialexp.io.json_records import parse_json
from dialexp.readers.chat.message import Call, Message, Result, Role, Usage
from dialexp.readers.chat.parsing import read_message, read_reply
from dialexp.readers.spans.tree import Span

MODEL_CALLS = ("CHAT_MODEL", "LLM")
# The last words of the names that a traced function gives to what was said, the likeliest first.
TEXT_NAMES = {
    "user": ["question", "query", "utterance", "message", "msg", "input", "prompt", "text", "content"],
    "assistant": [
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
    ],
}
NO_TEXT = re.compile(r"(?i)(id|session|version|model|status|locale|language|role|type|system_?(prompt|message)?)$")


def tree_of(trace: Any) -> list[Span]:
    """The traced function's question and answer, and below them what was done with tools.

    Its model calls may ask anything of the model, so they tell only of tools, and only if those have no spans.
    """
    info, logged = trace.info, sorted(trace.data.spans, key=lambda span: span.start_time_ns)
    # `data.request` is whole; the previews in `info` are cut.
    request, response = (parse_json(text) if text else None for text in (trace.data.request, trace.data.response))
    start, tokens = info.request_time / 1000, info.token_usage or {}
    root = Span("agent", info.trace_id, start, start + (info.execution_duration or 0) / 1000)
    root.usage = Usage(tokens.get("input_tokens"), tokens.get("output_tokens"), (info.cost or {}).get("total_cost"))
    root.inputs = _results_in(request) or _said(request, "user")
    root.outputs = _said(response, "assistant")
    wrappers = {span.parent_id for span in logged if span.span_type in MODEL_CALLS}
    model_calls = [span for span in logged if span.span_type in MODEL_CALLS and span.span_id not in wrappers]
    for span in [span for span in logged if span.span_type == "TOOL"] or model_calls:
        root.adopt(_inner(span, info.trace_id))
    return [root, *root.children]


def _inner(logged: Any, trace: str) -> Span:
    start = logged.start_time_ns / 1e9
    span = Span("model", trace, start, (logged.end_time_ns or 0) / 1e9 or start, logged.status.status_code == "ERROR")
    if logged.span_type == "TOOL":
        output = logged.outputs
        is_message = isinstance(output, dict) and "content" in output  # as LangChain's tools return
        span.kind, span.call = "tool", Call(logged.name, logged.inputs)
        span.result = Result(output["content"] if is_message else output, span.failed)
    else:
        calls = [call for message in read_reply(logged.outputs) for call in message.calls]
        span.inputs, span.outputs = _results_in(logged.inputs), [Message("assistant", pieces=[*calls])] * bool(calls)
    return span


def _as_message(value: Any) -> Message | None:
    if isinstance(value, dict) and value.keys() & {"role", "type"}:
        with suppress(ValueError):
            return read_message(value)
    return None


def _results_in(request: Any) -> list[Message]:
    """The tool results at the end of a request's messages."""
    keys = ("messages", "input", "contents")
    history = next((request[key] for key in keys if key in request), None) if isinstance(request, dict) else None
    results: list[Message] = []
    for message in map(_as_message, reversed(history) if isinstance(history, list) else []):
        if message is None or message.is_input or message.role == "assistant" or not message.results:
            break
        results.insert(0, message)
    return results


def _said(value: Any, speaker: Role) -> list[Message]:
    text = _last_text(value, speaker)
    return [] if text is None else [Message(speaker, pieces=[text])]


def _last_text(value: Any, speaker: Role) -> str | None:
    """The speaker's last words in a traced function's arguments or result."""
    if isinstance(value, list):
        return next((text for item in reversed(value) if (text := _last_text(item, speaker)) is not None), None)
    if not isinstance(value, dict):
        return value if isinstance(value, str) else None
    if speaker == "assistant" and (replies := [reply for reply in read_reply(value) if reply.role == speaker]):
        return replies[-1].text
    message = _as_message(value)
    if message and (message.role != "tool" or message.results):
        return message.text if message.role == speaker and (speaker != "user" or message.is_input) else None

    names, keys = TEXT_NAMES[speaker], [key for key in value if not NO_TEXT.search(key)]
    ranks = {key: names.index(word) for key in keys if (word := _last_word(key)) in names}
    # Where a usual name holds nothing said, as in a response with only tool calls, the other keys are no text.
    keys = sorted(ranks or keys, key=lambda key: (ranks.get(key, 0), not isinstance(value[key], str)))
    return next((text for key in keys if (text := _last_text(value[key], speaker)) is not None), None)


def _last_word(name: str) -> str:
    """`message`, of `user_messages` or `userMessage`."""
    return re.split(r"[\W_]|(?<=[a-z])(?=[A-Z])", name)[-1].lower().removesuffix("s")
