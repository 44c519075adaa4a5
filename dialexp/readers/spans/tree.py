"""A span in no particular convention."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from dialexp.readers.chat.message import Call, Message, ToolResult, Usage


@dataclass(eq=False)
class Span:
    """One piece of an agent's work. Times are seconds since the Unix epoch.

    A span with a `call` is a tool's. Others have the messages that went in and came out, if they were captured.
    What is said inside a workflow is never the dialogue's, and inside an agent only if that passes the user's words
    and the model's on as they are.
    """

    kind: Literal["workflow", "agent", "model", "tool"]
    trace: str
    start: float
    end: float
    failed: bool = False
    error: str | None = None
    is_cut: bool = False  # the log says that some of it is lost
    inputs: list[Message] = field(default_factory=list)
    outputs: list[Message] = field(default_factory=list)
    tools: str | None = None  # those that the model was offered
    settings: dict[str, Any] = field(default_factory=dict)  # of a model's call, such as its temperature
    call: Call | None = None
    result: ToolResult | None = None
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


def nested(spans: Mapping[Any, Span], parents: Mapping[Any, Any]) -> list[Span]:
    """In order of time, each under the nearest of them that holds it. `parents` has the other spans' ids too."""
    for id, span in spans.items():
        above, seen = parents.get(id), {id}
        while above is not None and above not in spans and above not in seen:
            seen.add(above)
            above = parents.get(above)
        if above in spans and span not in [spans[above], *spans[above].ancestors()]:
            spans[above].adopt(span)
    return sorted(spans.values(), key=lambda span: (span.start, len(list(span.ancestors()))))
