"""The items of OpenAI's Responses API, which have a type and no role."""

from dialexp.readers.chat.message import Call, Message, Piece, Raw, ToolResult, flagged

# OpenAI runs these tools itself, and logs the call and its result as one item.
HOSTED = ("web_search_call", "file_search_call", "code_interpreter_call", "image_generation_call", "mcp_call")
BUILT_IN = ("shell_call", "local_shell_call", "apply_patch_call", "computer_call")
ARGUMENT_KEYS = ("action", "operation", "queries", "code")
SILENT = ("reasoning", "mcp_list_tools")


def message(raw: Raw) -> Message | None:
    """A call or a result that stands among the messages as an item of its own."""
    if "role" in raw or (pieces := part(raw)) is None:
        return None
    return Message("assistant" if any(isinstance(piece, Call) for piece in pieces) else "tool", pieces=pieces)


def part(raw: Raw) -> list[Piece] | None:
    """The call or the result in one item."""
    kind, id = str(raw.get("type")), raw.get("call_id") or raw.get("id")
    if kind == "function_call":
        return [Call(raw["name"], raw.get("arguments"), id)]
    if kind == "custom_tool_call":  # such a tool takes free text
        return [Call(raw["name"], {"input": raw.get("input")}, id)]
    if kind in HOSTED or kind in BUILT_IN:
        arguments = raw.get("arguments") or {key: raw[key] for key in ARGUMENT_KEYS if key in raw} or None
        call = Call(raw.get("name") or kind.removesuffix("_call"), arguments, id)
        outcome = ToolResult(raw.get("output") or raw.get("error"), flagged(raw), id, call.tool)
        return [call, outcome] if kind in HOSTED else [call]
    if kind.endswith("_call_output"):
        return [ToolResult(raw.get("output"), flagged(raw), id, raw.get("name"))]
    return [] if kind in SILENT else None


def reply(response: Raw) -> list[Raw] | None:
    """The items of a response's output."""
    items = response.get("output")
    is_list = isinstance(items, list) and all(
        isinstance(item, dict) and item.keys() & {"type", "role"} for item in items
    )
    return items if is_list and items else None
