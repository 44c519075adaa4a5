"""Amazon Bedrock's Converse API, whose parts have no type: their one key tells what they are."""

from dialexp.io.json_records import at
from dialexp.readers.chat.message import Call, Piece, Raw, ToolResult, Usage, flagged
from dialexp.settings import as_list

CACHED = ("cacheReadInputTokens", "cacheWriteInputTokens")


def part(raw: Raw) -> list[Piece] | None:
    """The call or the result in one of Bedrock's content blocks."""
    if use := raw.get("toolUse"):
        return [Call(use["name"], use.get("input"), use.get("toolUseId"))]
    if result := raw.get("toolResult"):
        blocks = result.get("content") or []
        content = blocks[0]["json"] if len(blocks) == 1 and "json" in blocks[0] else blocks
        return [ToolResult(content, flagged(result), result.get("toolUseId"))]
    if said := at(raw, "guardContent.text.text") or at(raw, "citationsContent.content.text"):
        return as_list(said)
    return [] if "cachePoint" in raw else None


def reply(response: Raw) -> list[Raw] | None:
    """The message in a response of the Converse API."""
    output = response.get("output")
    return [output["message"]] if isinstance(output, dict) and isinstance(output.get("message"), dict) else None


def usage(raw: Raw) -> Usage | None:
    """The tokens in and out, with the cached ones among those in."""
    if "inputTokens" not in raw:
        return None
    return Usage(sum(float(raw.get(kind) or 0) for kind in ("inputTokens", *CACHED)), raw.get("outputTokens"))
