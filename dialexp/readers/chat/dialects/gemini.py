"""Google's Gemini, whose parts have no type. Its API writes keys in camel case, and its Python library does not."""

from dialexp.readers.chat.message import Call, Piece, Raw, Result, Usage


def part(raw: Raw) -> list[Piece] | None:
    if "type" in raw:
        return None
    if code := raw.get("executableCode") or raw.get("executable_code"):
        return [Call("code_execution", code)]
    if ran := raw.get("codeExecutionResult") or raw.get("code_execution_result"):
        return [Result(ran.get("output"), ran.get("outcome") != "OUTCOME_OK", None, "code_execution")]
    if call := raw.get("functionCall") or raw.get("function_call"):
        return [Call(call["name"], call.get("args"), call.get("id"))]
    if result := raw.get("functionResponse") or raw.get("function_response"):
        return [Result(result.get("response"), False, result.get("id"), result.get("name"))]
    return [] if raw.get("thought") is True else None


def reply(response: Raw) -> list[Raw] | None:
    candidates = response.get("candidates")
    first = (
        candidates[0] if isinstance(candidates, list) and candidates else response
    )  # an agent's event has no choices
    content = first.get("content") if isinstance(first, dict) else None
    return [{"role": "model"} | content] if isinstance(content, dict) and "parts" in content else None


def usage(raw: Raw) -> Usage | None:
    for given, made in (("promptTokenCount", "candidatesTokenCount"), ("prompt_token_count", "candidates_token_count")):
        if given in raw:
            return Usage(raw[given], raw.get(made))
    return None
