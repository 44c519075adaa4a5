"""Google's Gemini, whose parts have no type. Its API writes keys in camel case, and its Python library does not."""

from dialexp.io.json_records import at
from dialexp.io.names import squeezed
from dialexp.readers.chat.message import Call, Piece, Raw, ToolResult, Usage

SILENT = {"inlinedata", "thoughtsignature"}


def part(raw: Raw) -> list[Piece] | None:
    """The call or the result in one of Gemini's parts."""
    if "type" in raw:
        return None
    if code := raw.get("executableCode") or raw.get("executable_code"):
        return [Call("code_execution", code)]
    if ran := raw.get("codeExecutionResult") or raw.get("code_execution_result"):
        return [ToolResult(ran.get("output"), ran.get("outcome") != "OUTCOME_OK", None, "code_execution")]
    if call := raw.get("functionCall") or raw.get("function_call"):
        return [Call(call["name"], call.get("args"), call.get("id"))]
    if result := raw.get("functionResponse") or raw.get("function_response"):
        return [ToolResult(result.get("response"), False, result.get("id"), result.get("name"))]
    return [] if raw.get("thought") is True or (raw and set(map(squeezed, raw)) <= SILENT) else None


def reply(response: Raw) -> list[Raw] | None:
    """The messages of a response's first candidate, after any automatic function calls."""
    candidates = response.get("candidates")
    first = (
        candidates[0] if isinstance(candidates, list) and candidates else response
    )  # an agent's event has no choices
    content = first.get("content") if isinstance(first, dict) else None
    if not isinstance(content, dict) or "parts" not in content:
        return None
    # The library may have run functions before it returned.
    history = response.get("automatic_function_calling_history") or []
    asked = max((k for k, raw in enumerate(history) if raw.get("role") == "user" and at(raw, "parts.text")), default=0)
    return [*history[asked + 1 :], {"role": "model"} | content]


def usage(raw: Raw) -> Usage | None:
    """The tokens in and out, with those of its own tools among the first and its thoughts among the second."""
    if raw.keys().isdisjoint(("promptTokenCount", "prompt_token_count")):
        return None
    counts = {squeezed(name): count or 0 for name, count in raw.items()}
    given = counts["prompttokencount"] + counts.get("tooluseprompttokencount", 0)
    return Usage(given, counts.get("candidatestokencount", 0) + counts.get("thoughtstokencount", 0))
