"""The messages of a model call, wherever an instrumentation puts them."""

import json
import re
from contextlib import suppress
from typing import Any

from dialexp.readers.messages import Message
from dialexp.readers.otel.spans import Span

PARTS = re.compile(r'\[\{"(text|toolUse|toolResult|reasoningContent|type": ?"(text|tool_use|tool_result))"')
DETAILS = "gen_ai.client.inference.operation.details"


def messages_of(span: Span) -> tuple[list[Message], list[Message]]:
    """The input and the output. What is said inside a tool, as to another agent, is no part of the dialogue."""
    if any(own.is_tool for own in [span, *span.ancestors()]):
        return [], []
    inputs, outputs = _from_events(span)
    return (
        _listed(span, "input") or _numbered(span, "prompt", "user") or inputs,
        _listed(span, "output") or _numbered(span, "completion", "assistant") or outputs,
    )


def _listed(span: Span, direction: str) -> list[Message]:
    """From `gen_ai.input.messages`, on the span or on its events."""
    key, messages = f"gen_ai.{direction}.messages", list[Message]()
    details = [event.fields for event in span.events if event.name == DETAILS]
    for fields in [span.attributes] if span.attributes.get(key) else details:
        listed = fields.get(key) or []
        messages += json.loads(listed) if isinstance(listed, str) else listed
    return messages


def _numbered(span: Span, kind: str, role: str) -> list[Message]:
    """From the older `gen_ai.prompt.0.content`."""
    messages: dict[int, Message] = {}
    for key, value in span.attributes.items():
        if found := re.fullmatch(rf"gen_ai\.{kind}\.(\d+)\.(?:tool_calls\.(\d+)\.(?:function\.)?)?(\w+)", key):
            number, call, name = found.groups()
            message = messages.setdefault(int(number), {"role": role, "calls": {}})
            (message if call is None else message["calls"].setdefault(call, {}))[name] = value
    return [own | {"tool_calls": list(own["calls"].values())} for _, own in sorted(messages.items())]


def _from_events(span: Span) -> tuple[list[Message], list[Message]]:
    """From an event per message: `gen_ai.user.message`, and `gen_ai.choice` for the output."""
    inputs, outputs = [], []
    for name, _, fields in span.events:
        if found := re.fullmatch(r"gen_ai\.(user|assistant|tool)\.message", name):
            inputs.append(_message(fields, found[1]))
        elif name == "gen_ai.choice" and not fields.get("index"):
            said = fields.get("message")
            outputs.append(_message(said if isinstance(said, dict) else {"content": said}, "assistant"))
    return inputs, outputs


def _message(fields: dict[str, Any], role: str) -> Message:
    """An attribute cannot hold a list of parts, so that comes as JSON."""
    content = fields.get("content")
    if isinstance(content, str) and PARTS.match(content):
        with suppress(ValueError):  # an exporter may have cut it short
            content = json.loads(content)
    return fields | {"role": role, "content": content}
