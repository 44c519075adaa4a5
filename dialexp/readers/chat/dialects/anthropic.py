"""Anthropic's blocks. Its messages are like OpenAI's."""

from dialexp.readers.chat.message import Call, Piece, Raw, ToolResult, Usage, flagged

CACHED = ("cache_read_input_tokens", "cache_creation_input_tokens")


def part(raw: Raw) -> list[Piece] | None:
    """The calls and results in one of Anthropic's content blocks."""
    kind, content = str(raw.get("type")), raw.get("content", raw.get("output"))
    if kind in ("tool_use", "server_tool_use", "mcp_tool_use"):
        call = Call(raw["name"], raw.get("input", raw.get("arguments")), raw.get("id"))
        # Inspect logs a tool that the provider ran as one part.
        return (
            [call, ToolResult(raw.get("error") or raw["result"], flagged(raw), call.id)] if "result" in raw else [call]
        )
    if kind.endswith("tool_result"):
        # A tool that Anthropic runs tells of its failure in the type of its content.
        failed = flagged(raw) or (isinstance(content, dict) and str(content.get("type")).endswith("_error"))
        id = raw.get("tool_use_id") or raw.get("tool_call_id") or raw.get("id")
        return [ToolResult(content, failed, id, raw.get("name"))]
    return None


def usage(raw: Raw) -> Usage | None:
    """Its `input_tokens` leaves out the cache."""
    if raw.keys().isdisjoint(CACHED) or raw.get("input_tokens") is None or raw.get("prompt_tokens") is not None:
        return None
    return Usage(sum(float(raw.get(kind) or 0) for kind in ("input_tokens", *CACHED)), raw.get("output_tokens"))
