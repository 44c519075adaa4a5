"""The conventions by which spans tell of an agent. Each is a module with `knows` and `span_of`."""

from dialexp.readers.spans import genai, openinference
from dialexp.readers.spans.logged import LoggedSpan
from dialexp.readers.spans.tree import Span, nested

CONVENTIONS = (openinference, genai)


def is_known(span: LoggedSpan) -> bool:
    """Whether the span follows any convention that can be read."""
    return any(convention.knows(span) for convention in CONVENTIONS)


def tree_of(logged: list[LoggedSpan]) -> list[Span]:
    """Of one conversation's spans, those that are part of the dialogue."""
    spans = {}
    for span in logged:
        convention = next((convention for convention in CONVENTIONS if convention.knows(span)), None)
        if convention and (mapped := convention.span_of(span)):
            spans[id(span)] = mapped
    return nested(spans, {id(span): id(span.parent) for span in logged if span.parent})
