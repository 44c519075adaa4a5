"""OpenTelemetry's GenAI conventions, mapped to the tree of spans."""

import re
from contextlib import suppress
from typing import Any

from dialexp.io.json_records import parse_json
from dialexp.readers.chat.message import Call, Raw, Result, Usage
from dialexp.readers.chat.parsing import read_message
from dialexp.readers.spans.otlp import LoggedSpan
from dialexp.readers.spans.tree import Span

MARKS = (
    "gen_ai.operation.name",
    "gen_ai.usage.",
    "gen_ai.prompt.",
    "gen_ai.input.",
    "gen_ai.tool.name",
    "llm.request.type",
)
PARTS = re.compile(r'\[\{"(text|toolUse|toolResult|reasoningContent|type": ?"(text|tool_use|tool_result))"')
DETAILS = "gen_ai.client.inference.operation.details"
MERGED = "(merged tools)"  # Google ADK's summary of parallel calls, each of which has a span too


def is_genai(span: LoggedSpan) -> bool:
    return any(key.startswith(MARKS) for key in span.attributes)


def tree_of(logged: list[LoggedSpan]) -> list[Span]:
    """One conversation's GenAI spans, in the same order, each under the nearest of them that holds it."""
    spans = {id(span): _span(span) for span in logged}
    for span in logged:
        if holder := next((spans[id(above)] for above in span.ancestors() if id(above) in spans), None):
            holder.adopt(spans[id(span)])
    for mapped in spans.values():
        # What is said inside a tool, as to another agent, is no part of the dialogue.
        if any(above.kind == "tool" for above in mapped.ancestors()):
            mapped.inputs, mapped.outputs = [], []
    return list(spans.values())


def _span(logged: LoggedSpan) -> Span:
    attributes, operation = logged.attributes, logged.attributes.get("gen_ai.operation.name")
    span = Span(
        "agent" if operation == "invoke_agent" else "model", logged.trace, logged.start, logged.end, logged.failed
    )
    span.usage = Usage(
        attributes.get("gen_ai.usage.input_tokens", attributes.get("gen_ai.usage.prompt_tokens")),
        attributes.get("gen_ai.usage.output_tokens", attributes.get("gen_ai.usage.completion_tokens")),
        attributes.get("gen_ai.usage.cost"),
    )
    if operation != "execute_tool":
        asked, answered = _from_events(logged)
        span.inputs = list(map(read_message, _listed(logged, "input") or _numbered(logged, "prompt", "user") or asked))
        outputs = _listed(logged, "output") or _numbered(logged, "completion", "assistant") or answered
        span.outputs = list(map(read_message, outputs))
        return span
    span.kind = "tool"
    if (tool := attributes.get("gen_ai.tool.name", "unnamed")) != MERGED:
        span.call = Call(tool, attributes.get("gen_ai.tool.call.arguments"), attributes.get("gen_ai.tool.call.id"))
        span.result = Result(attributes.get("gen_ai.tool.call.result"), logged.failed or "error.type" in attributes)
    return span


def _listed(span: LoggedSpan, direction: str) -> list[Raw]:
    """From `gen_ai.input.messages`, on the span or on its events."""
    key, messages = f"gen_ai.{direction}.messages", list[Raw]()
    details = [event.fields for event in span.events if event.name == DETAILS]
    for fields in [span.attributes] if span.attributes.get(key) else details:
        listed = fields.get(key) or []
        messages += parse_json(listed) if isinstance(listed, str) else listed
    return messages


def _numbered(span: LoggedSpan, kind: str, role: str) -> list[Raw]:
    """From the older `gen_ai.prompt.0.content`."""
    messages: dict[int, Raw] = {}
    for key, value in span.attributes.items():
        if found := re.fullmatch(rf"gen_ai\.{kind}\.(\d+)\.(?:tool_calls\.(\d+)\.(?:function\.)?)?(\w+)", key):
            number, call, name = found.groups()
            message = messages.setdefault(int(number), {"role": role, "calls": {}})
            (message if call is None else message["calls"].setdefault(call, {}))[name] = value
    return [message | {"tool_calls": list(message["calls"].values())} for _, message in sorted(messages.items())]


def _from_events(span: LoggedSpan) -> tuple[list[Raw], list[Raw]]:
    """From an event per message: `gen_ai.user.message`, and `gen_ai.choice` for the output."""
    inputs, outputs = [], []
    for name, _, fields in span.events:
        if found := re.fullmatch(r"gen_ai\.(user|assistant|tool)\.message", name):
            inputs.append(_event_message(fields, found[1]))
        elif name == "gen_ai.choice" and not fields.get("index"):
            said = fields.get("message")
            outputs.append(_event_message(said if isinstance(said, dict) else {"content": said}, "assistant"))
    return inputs, outputs


def _event_message(fields: dict[str, Any], role: str) -> Raw:
    """An attribute cannot hold a list of parts, so that comes as JSON."""
    content = fields.get("content")
    if isinstance(content, str) and PARTS.match(content):
        with suppress(ValueError):  # an exporter may have cut it short
            content = parse_json(content)
    return fields | {"role": role, "content": content}
