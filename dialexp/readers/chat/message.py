"""A message in no particular dialect. The adapters give these, and everything after them sees nothing else."""

import re
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from dialexp.io.cells import YES
from dialexp.readers.failures import is_set
from dialexp.settings import dotted

Raw = dict[str, Any]  # a message, a part or a response as it was logged
Role = Literal["user", "assistant", "tool", "system"]
ERROR_KEYS = ("is_error", "isError", "error", "exception", "tool_result_is_error")
CONTENT_NAME = re.compile("(?i)tool|function|arg|command|input|output|result|text|content|message")
FLAG_KEYS = frozenset((*ERROR_KEYS, "metadata", "additional_kwargs", "extra", "success", "status"))


class Call(NamedTuple):
    tool: str
    arguments: Any  # an object, text that should hold one, or None if they were not logged
    id: Any = None


class ToolResult(NamedTuple):
    """It answers the call with this id, or else the latest open call of this tool."""

    content: Any  # as logged, or None if it was not
    failed: bool = False
    id: Any = None
    tool: str | None = None
    exit_code: int | None = None  # of a command; it settles whether that failed, whatever it printed


class Unknown(NamedTuple):
    """Something that no adapter understood."""

    kind: str
    matters: bool = True  # whether it seems to hold words, a call or a result

    @classmethod
    def of(cls, raw: Raw) -> "Unknown":
        """Named by its type, or else by its first key."""
        holds = any(value and CONTENT_NAME.search(name) for name, value in dotted(raw).items())
        return cls(str(raw.get("type") or next(iter(raw), "an empty object")), holds)


Piece = str | Call | ToolResult | Unknown  # text is what was said


class Usage(NamedTuple):
    """Input tokens include those read from a cache."""

    input_tokens: Any = None
    output_tokens: Any = None
    cost: Any = None


@dataclass(slots=True)
class Message:
    """An adapter leaves `content` as it was logged, since its parts may be in any dialect."""

    role: Role
    content: Any = None
    pieces: list[Piece] = field(default_factory=list)
    usage: Usage | None = None
    time: Any = None  # as logged
    id: Any = None  # of a model's response, which a logger may spread over several messages

    @property
    def text(self) -> str:
        if len(self.pieces) == 1:
            return self.pieces[0] if isinstance(self.pieces[0], str) else ""
        return "\n".join([piece for piece in self.pieces if piece and isinstance(piece, str)])

    @property
    def calls(self) -> list[Call]:
        return [piece for piece in self.pieces if isinstance(piece, Call)]

    @property
    def results(self) -> list[ToolResult]:
        return [piece for piece in self.pieces if isinstance(piece, ToolResult)]

    @property
    def is_input(self) -> bool:
        """Whether it opens a turn. Tool results also travel in the user's messages."""
        return self.role == "user" and (str in map(type, self.pieces) or not self.results)


def flagged(result: Raw) -> bool:
    """Whether a result says, in one of the usual fields, that its call failed."""
    if FLAG_KEYS.isdisjoint(result):
        return False
    for holder in (result, result.get("metadata"), result.get("additional_kwargs"), result.get("extra")):
        if isinstance(holder, dict):
            flags = map(holder.get, ERROR_KEYS)
            if any(flag == 1 or is_set(flag) for flag in flags) or holder.get("success") is False:
                return True
    return str(result.get("status")).lower() in ("error", "failed", "failure")


def error_text(error: Any) -> str | None:
    """The words of an error, which may be an object or only a flag."""
    said = error.get("message") or error.get("type") or error.get("code") if isinstance(error, dict) else error
    return said if isinstance(said, str) and said.lower() not in YES else None


def is_injected(text: str) -> bool:
    """Whether a program wrote it in the user's name, wholly between tags such as <system-reminder>."""
    return bool(re.match(r"\s*<[a-z]+[-_][\w-]+[ >]", text) and re.search(r"</[a-z]+[-_][\w-]+>\s*$", text[-80:]))
