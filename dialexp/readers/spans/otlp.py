"""Spans from OpenTelemetry's JSON, as collectors and Tempo write it."""

from collections.abc import Iterator
from typing import Any

from dialexp.readers.spans.logged import CONVERSATION, LoggedSpan, SpanEvent

EXPORT_KEYS = {"resourceSpans", "batches", "resourceLogs", "resourceMetrics"}


def spans_of(document: dict[str, Any], place: str, file: str) -> Iterator[LoggedSpan]:
    """The spans and the log records of one OTLP document."""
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
        name=raw.get("name", ""),
        dropped=sum(int(raw.get(key) or 0) for key in ("droppedAttributesCount", "droppedEventsCount")),
        events=[
            _event(event, start) for event in raw.get("events") or [] if event.get("name", "").startswith("gen_ai.")
        ],
    )


def _event(raw: dict[str, Any], otherwise: float) -> SpanEvent:
    fields, body = _attributes(raw), _value(raw.get("body") or {})
    name = raw.get("eventName") or raw.get("name") or fields.get("event.name") or ""
    time = _seconds(raw.get("timeUnixNano")) or _seconds(raw.get("observedTimeUnixNano")) or otherwise
    return SpanEvent(name, time, fields | body if isinstance(body, dict) else fields)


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
