"""The spans of Vercel's AI SDK, mapped to the tree of spans."""

from dialexp.io.json_records import at, unpacked
from dialexp.readers.chat.message import Call, Message, ToolResult, Usage
from dialexp.readers.chat.offered import offered
from dialexp.readers.chat.parsing import read_message
from dialexp.readers.spans.logged import LoggedSpan
from dialexp.readers.spans.tree import Span
from dialexp.settings import as_list

OPERATION = "ai.operationId"
SPEAKING = ("ai.generateText", "ai.streamText", "ai.generateObject", "ai.streamObject", "ai.workflowAgent")
SESSION_KEYS = ("ai.telemetry.metadata.sessionId", "ai.telemetry.metadata.session_id")


def knows(span: LoggedSpan) -> bool:
    """Whether the span names one of the SDK's operations."""
    return OPERATION in span.attributes


def span_of(logged: LoggedSpan) -> Span | None:
    """None for an operation that says nothing, such as an embedding."""
    attributes, operation = logged.attributes, str(logged.attributes[OPERATION])
    if operation == "ai.toolCall":
        span, arguments = logged.as_span("tool"), logged.first("ai.toolCall.args", "ai.toolCall.input")
        span.call = Call(attributes["ai.toolCall.name"], arguments, attributes.get("ai.toolCall.id"))
        span.result = ToolResult(unpacked(logged.first("ai.toolCall.result", "ai.toolCall.output")), logged.failed)
        return span
    if not operation.startswith(SPEAKING):
        return None
    span = logged.as_span("model" if ".do" in operation else "agent")
    asked = unpacked(attributes.get("ai.prompt"))
    history = unpacked(attributes.get("ai.prompt.messages")) or at(asked, "messages") or at(asked, "prompt")
    span.inputs = [Message("system", pieces=[told]) for told in as_list(at(asked, "system")) if isinstance(told, str)]
    span.inputs += [
        read_message(raw if isinstance(raw, dict) else {"role": "user", "content": raw}) for raw in as_list(history)
    ]
    said, calls = logged.first("ai.response.text", "ai.response.object"), attributes.get("ai.response.toolCalls")
    if said or calls:
        span.outputs = [read_message({"role": "assistant", "content": said, "tool_calls": unpacked(calls)})]
    span.tools = offered(attributes.get("ai.prompt.tools"))
    span.usage = Usage(
        logged.first("gen_ai.usage.input_tokens", "ai.usage.inputTokens", "ai.usage.promptTokens"),
        logged.first("gen_ai.usage.output_tokens", "ai.usage.outputTokens", "ai.usage.completionTokens"),
    )
    return span
