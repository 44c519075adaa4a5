"""The parts of a message in OpenTelemetry's GenAI conventions."""

from dialexp.readers.chat.dialects import openai
from dialexp.readers.chat.message import Call, Piece, Raw, ToolResult


def part(raw: Raw) -> list[Piece] | None:
    """The call or the result in a part of OpenTelemetry's GenAI messages."""
    match raw.get("type"):
        case "tool_call":
            return [openai.call(raw)]
        case "tool_call_response":
            return [openai.result(raw)]
        case "server_tool_call":
            return [Call(raw["name"], raw.get("server_tool_call", raw.get("args")), raw.get("id"))]
        case "server_tool_call_response":
            return [ToolResult(raw.get("server_tool_call_response"), False, raw.get("id"))]
    return None
