"""A span in no particular convention."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from dialexp.readers.chat.message import Call, Message, Result, Usage


@dataclass(eq=False)
class Span:
    """One piece of an agent's work. Times are seconds since the Unix epoch.

    A span with a `call` is a tool's. Others have the messages that went in and came out, if they were captured.
    """

    kind: Literal["agent", "model", "tool"]
    trace: str
    start: float
    end: float
    failed: bool = False
    inputs: list[Message] = field(default_factory=list)
    outputs: list[Message] = field(default_factory=list)
    call: Call | None = None
    result: Result | None = None
    usage: Usage = field(default_factory=Usage)
    parent: "Span | None" = None
    children: list["Span"] = field(default_factory=list)

    def adopt(self, child: "Span") -> None:
        child.parent = self
        self.children.append(child)

    def ancestors(self) -> Iterator["Span"]:
        span = self.parent
        while span is not None:
            yield span
            span = span.parent

    def descendants(self) -> Iterator["Span"]:
        waiting = list(self.children)
        while waiting:
            yield (span := waiting.pop())
            waiting += span.children
