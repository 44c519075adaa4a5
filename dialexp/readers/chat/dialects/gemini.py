"""Google's Gemini, whose parts have no type. Its API writes keys in camel case, and its Python library does not."""

from dialexp.readers.chat.message import Call, Piece, Raw, Result


def part(raw: Raw) -> list[Piece] | None:
    if "type" in raw:
        return None
    if call := raw.get("functionCall") or raw.get("function_call"):
        return [Call(call["name"], call.get("args"), call.get("id"))]
    if result := raw.get("functionResponse") or raw.get("function_response"):
        return [Result(result.get("response"), False, result.get("id"), result.get("name"))]
    return [] if raw.get("thought") is True else None


def reply(response: Raw) -> list[Raw] | None:
    candidates = response.get("candidates")
    first = candidates[0] if isinstance(candidates, list) and candidates else None
    content = first.get("content") if isinstance(first, dict) else None
    return [{"role": "model"} | content] if isinstance(content, dict) else None
