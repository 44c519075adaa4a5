"""A span with its attributes, whichever program exported it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from dialexp.readers.spans.tree import Span

CONVERSATION, RESPONSE = "gen_ai.conversation.id", "gen_ai.response.id"


class SpanEvent(NamedTuple):
    name: str
    time: float
    fields: dict[str, Any]  # its attributes and its body


@dataclass
class LoggedSpan:
    """A span as it was exported. A log record is one without an id, which holds one event."""

    place: str
    file: str
    trace: str
    id: str | None
    parent_id: str | None
    start: float  # seconds
    end: float
    attributes: dict[str, Any]
    resource: dict[str, Any]
    failed: bool
    events: list[SpanEvent]
    error: str | None = None
    name: str = ""
    dropped: int = 0  # attributes and events that the exporter had no room for
    parent: "LoggedSpan | None" = None

    def first(self, *keys: str) -> Any:
        """The value of the first of these attributes that it has."""
        return next((self.attributes[key] for key in keys if key in self.attributes), None)

    def as_span(self, kind: Any) -> Span:
        error = self.error or self.attributes.get("error.type")
        return Span(kind, self.trace, self.start, self.end, self.failed, error, is_cut=bool(self.dropped))

    def ancestors(self) -> Iterator["LoggedSpan"]:
        span = self.parent
        while span is not None:
            yield span
            span = span.parent


def link(spans: list[LoggedSpan]) -> list[LoggedSpan]:
    """In order of time, with parents set, and with each log record's event on its span.

    A span that was exported twice counts once. Log records may come in a file of their own.
    """
    unique = {(span.file, span.trace, span.id): span for span in spans if span.id}
    for span in unique.values():
        parent = unique.get((span.file, span.trace, span.parent_id or ""))
        if parent is not None and not any(span is above for above in [parent, *parent.ancestors()]):
            span.parent = parent
    anywhere, strays = {(span.trace, span.id): span for span in unique.values()}, []
    # An evaluation that ran later may name only the response.
    responses = {span.attributes[RESPONSE]: span for span in unique.values() if RESPONSE in span.attributes}
    for record in (span for span in spans if not span.id):
        key = record.trace, record.parent_id or ""
        owner = unique.get((record.file, *key)) or anywhere.get(key)
        if (owner := owner or responses.get(record.events[0].fields.get(RESPONSE))) is None:
            strays.append(record)
        elif record.events[0] not in owner.events:
            owner.events += record.events
    return in_order([*unique.values(), *strays])


def in_order(spans: list[LoggedSpan]) -> list[LoggedSpan]:
    """Sorted by time. A span comes before those inside it."""
    return sorted(spans, key=lambda span: (span.start, -span.end))
