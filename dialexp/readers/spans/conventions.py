"""The conventions by which spans tell of an agent. Each is a module with `knows` and `span_of`."""

import re
from typing import Any

from dialexp.readers.spans import genai, livekit, openinference, vercel
from dialexp.readers.spans.logged import RESPONSE, LoggedSpan
from dialexp.readers.spans.tree import Span, nested

CONVENTIONS = (openinference, vercel, livekit, genai)
CONTENT_NAME = re.compile(
    r"(?i)(tool|function)[\W_]?(call|name|arg|input|output|result)|(prompt|completion|messages|transcript|user_input)$"
)


def is_known(span: LoggedSpan) -> bool:
    """Whether the span follows any convention that can be read."""
    return any(convention.knows(span) for convention in CONVENTIONS)


def not_understood(spans: list[LoggedSpan]) -> list[str]:
    """The names of the spans that follow no convention, although they seem to hold a call or a message."""
    return [
        span.name or "unnamed"
        for span in spans
        if span.id and not is_known(span)
        if any(CONTENT_NAME.search(key) and isinstance(value, str | list) for key, value in span.attributes.items())
    ]


def tree_of(logged: list[LoggedSpan]) -> list[Span]:
    """Of one conversation's spans, those that are part of the dialogue."""
    spans, twins = {}, dict[tuple[str, str | None, Any], list[LoggedSpan]]()
    # Two instrumentations may each give one model call a span. Of those that share a parent, the fuller one counts.
    for span in sorted(logged, key=lambda span: -len(span.attributes)):
        twin = span.trace, span.parent_id, span.attributes.get(RESPONSE)
        if twin[-1] and any(span.start < other.end and other.start < span.end for other in twins.get(twin, [])):
            continue
        twins.setdefault(twin, []).append(span)
        convention = next((convention for convention in CONVENTIONS if convention.knows(span)), None)
        if convention and (mapped := convention.span_of(span)):
            spans[id(span)] = mapped
    spans = {id(span): spans[id(span)] for span in logged if id(span) in spans}
    return nested(spans, {id(span): id(span.parent) for span in logged if span.parent})
