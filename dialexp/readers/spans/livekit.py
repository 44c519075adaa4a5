"""The spans of LiveKit's agents, mapped to the tree of spans. A whole call is one trace."""

from typing import Any

from dialexp.io.json_records import unpacked
from dialexp.readers.chat.message import Call, Message, ToolResult
from dialexp.readers.chat.parsing import read_message
from dialexp.readers.spans import genai
from dialexp.readers.spans.logged import LoggedSpan
from dialexp.readers.spans.tree import Span


def knows(span: LoggedSpan) -> bool:
    """Whether the span is LiveKit's own, or inside one of its turns."""
    return span.name == "agent_session" or any(_is_own(own) for own in [span, *span.ancestors()][:3])


def _is_own(span: LoggedSpan) -> bool:
    return any(key.startswith("lk.") for key in span.attributes)


def _stated(span: LoggedSpan, name: str) -> Any:
    """Newer versions mark what may be personal."""
    return span.first(f"lk.{name}", f"lk.pii.{name}")


def span_of(logged: LoggedSpan) -> Span | None:
    """A turn has the user's words, its model calls the replies, and the request inside each the tokens."""
    if (tool := _stated(logged, "function_tool.name")) and logged.name != "judge_evaluation":
        span, failed = logged.as_span("tool"), logged.failed or bool(_stated(logged, "function_tool.is_error"))
        span.call = Call(tool, _stated(logged, "function_tool.arguments"), _stated(logged, "function_tool.id"))
        span.result = ToolResult(_stated(logged, "function_tool.output"), failed)
        return span
    if logged.name in ("agent_turn", "assistant_turn", "realtime_assistant_turn", "llm_node"):
        span = logged.as_span("model" if logged.name == "llm_node" else "agent")
        calls, said = unpacked(_stated(logged, "response.function_calls")), _stated(logged, "response.text")
        span.outputs = [read_message({"role": "assistant", "content": said, "tool_calls": calls})] * bool(said or calls)
        span.inputs = [Message("user", pieces=[heard])] if (heard := _stated(logged, "user_input")) else []
        return span
    if logged.attributes.get("gen_ai.operation.name") in ("invoke_agent", "invoke_workflow"):
        return None  # the whole call
    request = genai.span_of(logged) if genai.knows(logged) else None
    if request:
        request.inputs, request.outputs = [message for message in request.inputs if message.role == "system"], []
    return request
