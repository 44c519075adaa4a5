"""OpenTelemetry's GenAI conventions, mapped to the tree of spans."""

import re
from contextlib import suppress
from typing import Any

from dialexp.io.json_records import parse_json, parse_start, unpacked
from dialexp.io.options import MISSHAPEN
from dialexp.readers.chat.message import Call, Raw, ToolResult, Usage
from dialexp.readers.chat.offered import offered
from dialexp.readers.chat.parsing import read_message
from dialexp.readers.spans.logged import LoggedSpan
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
KINDS: dict[str, Any] = {"invoke_workflow": "workflow", "invoke_agent": "agent", "execute_tool": "tool"}
ASIDE = ("retrieval", "embeddings", "create_agent")
ARGUMENTS = ("gen_ai.tool.call.arguments", "gen_ai.tool.args", "gcp.vertex.agent.tool_call_args", "tool_arguments")
RESULTS = ("gen_ai.tool.call.result", "gen_ai.output", "gcp.vertex.agent.tool_response", "tool_response")
MERGED = "(merged tools)"  # Google ADK's summary of parallel calls, each of which has a span too


def knows(span: LoggedSpan) -> bool:
    """Whether the span has attributes of this convention."""
    return any(key.startswith(MARKS) for key in span.attributes)


def span_of(logged: LoggedSpan) -> Span | None:
    """None for a step that is no part of the dialogue."""
    attributes, operation = logged.attributes, logged.attributes.get("gen_ai.operation.name")
    if operation in ASIDE or "memory" in str(operation):
        return None
    span = logged.as_span(KINDS.get(str(operation), "model"))
    costs = [attributes[key] for key in ("gen_ai.usage.input_cost", "gen_ai.usage.output_cost") if key in attributes]
    span.usage = Usage(
        logged.first("gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens"),
        logged.first("gen_ai.usage.output_tokens", "gen_ai.usage.completion_tokens"),
        attributes.get("gen_ai.usage.cost", sum(costs) if costs else None),
    )
    if span.kind != "tool":
        asked, answered = _from_events(logged)
        inputs = _listed(logged, "input", span) or _numbered(logged, "prompt", "user") or asked
        outputs = _listed(logged, "output", span) or _numbered(logged, "completion", "assistant") or answered
        outputs = outputs or _plain_output(attributes.get("gen_ai.output"))
        if told := attributes.get("gen_ai.system_instructions"):
            inputs = [{"role": "system", "content": unpacked(told)}, *inputs]
        span.tools = offered(attributes.get("gen_ai.tool.definitions"))
        span.inputs, span.outputs = list(map(read_message, inputs)), list(map(read_message, outputs))
        if span.kind == "model" and all(raw.get("role") == "assistant" for raw in outputs):
            del span.outputs[1:]  # each is a choice, and the first is the one that is used
    elif (tool := attributes.get("gen_ai.tool.name", "unnamed")) != MERGED:
        span.call = Call(tool, logged.first(*ARGUMENTS), attributes.get("gen_ai.tool.call.id"))
        span.result = ToolResult(logged.first(*RESULTS), logged.failed or "error.type" in attributes)
    return span


def _listed(logged: LoggedSpan, direction: str, span: Span) -> list[Raw]:
    """From `gen_ai.input.messages`, on the span or on its events. Marks `span` if an exporter cut that short."""
    key, messages = f"gen_ai.{direction}.messages", list[Raw]()
    details = [event.fields for event in logged.events if event.name == DETAILS]
    for fields in [logged.attributes] if logged.attributes.get(key) else details:
        listed = fields.get(key) or []
        try:
            messages += parse_json(listed) if isinstance(listed, str) else listed
        except ValueError:
            span.is_cut = True
            messages += [raw for raw in parse_start(str(listed)) if _is_readable(raw)]
    return messages


def _is_readable(raw: Raw) -> bool:
    with suppress(*MISSHAPEN):
        return bool(read_message(raw).pieces)
    return False


def _plain_output(output: Any) -> list[Raw]:
    """any-agent's: text, or a list of calls."""
    calls = unpacked(output)
    if isinstance(calls, list) and calls and all(isinstance(call, dict) and "tool.name" in call for call in calls):
        return [
            {"role": "assistant", "tool_calls": [{"name": c["tool.name"], "args": c.get("tool.args")} for c in calls]}
        ]
    return [] if output is None else [{"role": "assistant", "content": output}]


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
