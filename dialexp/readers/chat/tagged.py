"""Calls and results between tags in the text, as open models' chat templates write them."""

import re
from dataclasses import replace

from dialexp.io.json_records import unpacked
from dialexp.readers.chat.dialects import openai
from dialexp.readers.chat.message import Call, Message, Piece, ToolResult

TAGGED = re.compile(r"<(tool_call|tool_response)>\s*(.*?)\s*</\1>", re.DOTALL)


def untagged(messages: list[Message]) -> list[Message]:
    """Only if some result came back so. Otherwise the tags are a call that the model wrote and nothing ran."""
    if not [
        piece
        for message in messages
        for piece in message.pieces
        if isinstance(piece, str) and piece.startswith("<tool_response>")
    ]:
        return messages
    return [
        replace(message, pieces=[inner for piece in message.pieces for inner in _pieces(piece)]) for message in messages
    ]


def _pieces(piece: Piece) -> list[Piece]:
    if not isinstance(piece, str) or not (found := TAGGED.findall(piece)):
        return [piece]
    rest: list[Piece] = [*filter(None, [TAGGED.sub("", piece).strip()])]
    return rest + [ToolResult(text) if tag == "tool_response" else _call(text) for tag, text in found]


def _call(text: str) -> Call:
    raw = unpacked(text)
    return openai.call(raw) if isinstance(raw, dict) and "name" in raw else Call("unnamed", text)
