"""The typed parts of a message's content, in any dialect."""

import re
from typing import Any

Part = dict[str, Any]
# OpenAI runs these tools itself, and logs the call and its result as one item.
HOSTED = ("web_search_call", "file_search_call", "code_interpreter_call", "image_generation_call", "mcp_call")
CALLS = ("tool_use", "server_tool_use", "mcp_tool_use", "tool_call", "function_call", "custom_tool_call", *HOSTED)
RESULTS = ("tool_result", "tool_call_response", "function_call_output", "custom_tool_call_output")
TEXT_PARTS = ("text", "input_text", "output_text", "refusal", None)
SILENT_PARTS = re.compile("think|reason|image|audio|video|document|file|blob|uri|^message$|^mcp_list_tools$")
# Bedrock and Gemini tell a part's type by its key.
KEYED = {"toolUse": "tool_use", "functionCall": "tool_use", "function_call": "tool_use"}
KEYED |= {"toolResult": "tool_result", "functionResponse": "tool_result", "function_response": "tool_result"}


def text_of(content: Any) -> str:
    """With the transcripts of audio; without images, reasoning and tool traffic."""
    if isinstance(content, str):
        return content
    if isinstance(content, list):
        return "\n".join(filter(None, map(text_of, content)))
    if isinstance(content, dict):
        text = content.get("text") or content.get("content") or content.get("refusal")
        return text_of(content.get("transcript") or (text if content.get("type") in TEXT_PARTS else None))
    return "" if content is None else str(content)


def typed(part: Any) -> Any:
    """The part under a type that is known here."""
    if not isinstance(part, dict):
        return part
    if "type" not in part:
        for key, kind in KEYED.items():
            if isinstance(part.get(key), dict):
                return {"id": part[key].get("toolUseId")} | part[key] | {"type": kind}
    elif str(part["type"]).endswith("_tool_result"):  # of a tool that Anthropic runs
        failed = isinstance(part.get("content"), dict) and str(part["content"].get("type")).endswith("_error")
        return {"is_error": failed} | part | {"type": "tool_result"}
    return part


def of_type(parts: list[Part], types: tuple[str, ...]) -> list[Part]:
    return [part for part in parts if part.get("type") in types]


def unknown_types(parts: list[Part]) -> list[str]:
    kinds = (
        part.get("type") or ("text" if part.keys() & {"text", "content"} else next(iter(part), "text"))
        for part in parts
    )
    return [kind for kind in kinds if kind not in (*TEXT_PARTS, *CALLS, *RESULTS) and not SILENT_PARTS.search(kind)]
