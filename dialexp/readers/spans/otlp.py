"""Spans from OpenTelemetry's JSON, as collectors and Tempo write it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

CONVERSATION = "gen_ai.conversation.id"
EXPORT_KEYS = {"resourceSpans", "batches", "resourceLogs", "resourceMetrics"}


class Event(NamedTuple):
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
    events: list[Event]
    error: str | None = None
    parent: "LoggedSpan | None" = None

    def ancestors(self) -> Iterator["LoggedSpan"]:
        span = self.parent
        while span is not None:
            yield span
            span = span.parent


def spans_of(document: dict[str, Any], place: str, file: str) -> Iterator[LoggedSpan]:
    document = document.get("trace") or document.get("result") or document
    if not document.keys() & EXPORT_KEYS:
        raise ValueError("it has no resourceSpans or batches, so it is not OpenTelemetry's JSON")
    for batch in [*document.get("resourceSpans", []), *document.get("batches", []), *document.get("resourceLogs", [])]:
        resource = _attributes(batch.get("resource") or {})
        for scope in (
            batch.get("scopeSpans") or batch.get("instrumentationLibrarySpans") or batch.get("scopeLogs") or []
        ):
            yield from (_span(raw, resource, place, file) for raw in scope.get("spans", []))
            for raw in scope.get("logRecords", []):
                if (event := _event(raw, 0)).name.startswith("gen_ai."):
                    named = {key: value for key, value in event.fields.items() if key == CONVERSATION}
                    ids = raw.get("traceId", ""), None, raw.get("spanId")
                    yield LoggedSpan(place, file, *ids, event.time, event.time, named, resource, False, [event])


def _span(raw: dict[str, Any], resource: dict[str, Any], place: str, file: str) -> LoggedSpan:
    start = _seconds(raw["startTimeUnixNano"])
    return LoggedSpan(
        place=f"{place} span {raw['spanId']}",
        file=file,
        trace=raw["traceId"],
        id=raw["spanId"],
        parent_id=raw.get("parentSpanId"),
        start=start,
        end=_seconds(raw.get("endTimeUnixNano")) or start,
        attributes=_attributes(raw),
        resource=resource,
        failed=(raw.get("status") or {}).get("code") in (2, "2", "STATUS_CODE_ERROR"),
        error=(raw.get("status") or {}).get("message"),
        events=[
            _event(event, start) for event in raw.get("events") or [] if event.get("name", "").startswith("gen_ai.")
        ],
    )


def _event(raw: dict[str, Any], otherwise: float) -> Event:
    fields, body = _attributes(raw), _value(raw.get("body") or {})
    name = raw.get("eventName") or raw.get("name") or fields.get("event.name") or ""
    time = _seconds(raw.get("timeUnixNano")) or _seconds(raw.get("observedTimeUnixNano")) or otherwise
    return Event(name, time, fields | body if isinstance(body, dict) else fields)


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
    for record in (span for span in spans if not span.id):
        key = record.trace, record.parent_id or ""
        if (owner := unique.get((record.file, *key)) or anywhere.get(key)) is None:
            strays.append(record)
        elif record.events[0] not in owner.events:
            owner.events += record.events
    return in_order([*unique.values(), *strays])


def in_order(spans: list[LoggedSpan]) -> list[LoggedSpan]:
    """Sorted by time. A span comes before those inside it."""
    return sorted(spans, key=lambda span: (span.start, -span.end))


def _seconds(nanoseconds: Any) -> float:
    return int(nanoseconds or 0) / 1e9


def _attributes(owner: dict[str, Any], key: str = "attributes") -> dict[str, Any]:
    return {pair["key"]: _value(pair.get("value") or {}) for pair in owner.get(key) or []}


def _value(tagged: dict[str, Any]) -> Any:
    if "arrayValue" in tagged:
        return [_value(item) for item in tagged["arrayValue"].get("values", [])]
    if "kvlistValue" in tagged:
        return _attributes(tagged["kvlistValue"], "values")
    return int(tagged["intValue"]) if "intValue" in tagged else next(iter(tagged.values()), None)
