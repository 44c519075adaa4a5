"""OpenInference's conventions, which Phoenix uses, mapped to the tree of spans."""

from typing import Any

from dialexp.readers.chat.message import Raw, Usage
from dialexp.readers.chat.offered import offered
from dialexp.readers.chat.parsing import read_message
from dialexp.readers.spans.logged import LoggedSpan
from dialexp.readers.spans.payloads import fill
from dialexp.readers.spans.tree import Span

KIND = "openinference.span.kind"
KINDS: dict[str, Any] = {"LLM": "model", "TOOL": "tool", "AGENT": "agent", "CHAIN": "agent"}
JUDGES = ("EVALUATOR", "GUARDRAIL")


def knows(span: LoggedSpan) -> bool:
    """Whether the span has OpenInference's kind."""
    return KIND in span.attributes


def span_of(logged: LoggedSpan) -> Span | None:
    """None for a judge and its model calls, and for a step inside a chain, which only repeats the state."""
    own, *outer = (str(span.attributes[KIND]).upper() for span in [logged, *logged.ancestors()] if knows(span))
    if own not in KINDS or set(outer) & set(JUDGES) or (KINDS[own] == "agent" and set(outer) & set(KINDS)):
        return None
    attributes = logged.attributes
    span = fill(
        logged.as_span(KINDS[own]),
        attributes.get("input.value"),
        attributes.get("output.value"),
        attributes.get("tool.name", logged.name),
        logged.first("tool.id", "tool_call.id"),
    )
    if span.kind == "model":
        span.usage = Usage(
            *map(attributes.get, ("llm.token_count.prompt", "llm.token_count.completion", "llm.cost.total"))
        )
        span.inputs = [
            read_message(_message(raw, "user")) for raw in listed(attributes, "llm.input_messages")
        ] or span.inputs
        span.tools = offered([tool.get("tool.json_schema") for tool in listed(attributes, "llm.tools")]) or span.tools
        outputs = listed(attributes, "llm.output_messages")
        span.outputs = [read_message(_message(raw, "assistant")) for raw in outputs] or span.outputs
    return span


def listed(attributes: dict[str, Any], name: str) -> list[dict[str, Any]]:
    """`name.0.key`, `name.1.key` and so on, as a list of attributes in the order of their numbers."""
    items: dict[int, dict[str, Any]] = {}
    for key, value in attributes.items():
        number, _, rest = key.removeprefix(f"{name}.").partition(".")
        if key.startswith(f"{name}.") and number.isdigit():
            items.setdefault(int(number), {})[rest] = value
    return [items[number] for number in sorted(items)]


def _message(fields: dict[str, Any], role: str) -> Raw:
    """As OpenAI's."""
    parts = [
        {"type": part.get("message_content.type", "text"), "text": part.get("message_content.text")}
        for part in listed(fields, "message.contents")
    ]
    calls = [
        {
            key: call.get(f"tool_call.{place}{key}")
            for key, place in (("id", ""), ("name", "function."), ("arguments", "function."))
        }
        for call in listed(fields, "message.tool_calls")
    ]
    if name := fields.get("message.function_call_name"):
        calls.append({"name": name, "arguments": fields.get("message.function_call_arguments_json")})
    named = {key: fields[f"message.{key}"] for key in ("role", "tool_call_id", "name") if f"message.{key}" in fields}
    if "tool_call_id" in named:  # Anthropic's results keep the user's role
        named["role"] = "tool"
    return {"role": role, **named, "content": fields.get("message.content") or parts or None, "tool_calls": calls}


def evaluations(span: LoggedSpan) -> dict[str, Any]:
    """The score, or else the label, of each evaluation or annotation on the span, its trace or its session."""
    return {
        own[f"{kind}.name"]: own.get(f"{kind}.score", own.get(f"{kind}.label"))
        for kind in ("evaluation", "annotation")
        for scope in ("", "trace.", "session.")
        for own in listed(span.attributes, f"{scope}{kind}s")
        if f"{kind}.name" in own
    }
