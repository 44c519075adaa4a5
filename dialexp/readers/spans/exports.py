"""The ways in which spans are saved: OTLP, Jaeger's export, and the lists that Phoenix and SDKs write."""

from collections.abc import Iterator
from typing import Any

from dialexp.errors import listing
from dialexp.io.dates import instant
from dialexp.io.json_records import unpacked
from dialexp.readers.spans import otlp
from dialexp.readers.spans.logged import LoggedSpan, SpanEvent
from dialexp.readers.spans.openinference import KIND

WRAPPERS = ("trace", "result", "data", "spans")
LISTS_OF_MESSAGES = (
    "input_messages",
    "output_messages",
    "tool_calls",
    "contents",
    "llm.tools",
    "evaluations",
    "annotations",
)


def exports_in(value: Any) -> Iterator[dict[str, Any]]:
    """Each OTLP request, Jaeger trace or single span, without what wraps it."""
    if isinstance(value, list):
        for item in value:
            yield from exports_in(item)
    elif not is_export(value) and (key := next((key for key in WRAPPERS if key in value), None)):
        yield from exports_in(value[key] or [])
    else:
        yield value


def is_export(value: Any) -> bool:
    """Whether the JSON object is a span, or an export of OTLP or Jaeger."""
    if not isinstance(value, dict):
        raise ValueError("it is not a JSON object")
    is_span = "start_time" in value and ("context.span_id" in value or value.keys() >= {"context", "attributes"})
    return is_span or bool(value.keys() & otlp.EXPORT_KEYS) or {"traceID", "spans"} <= value.keys()


def spans_in(document: Any, place: str, file: str) -> Iterator[LoggedSpan]:
    """The spans of a document in any of these layouts. Raises ValueError for another."""
    for export in exports_in(document):
        if not is_export(export):
            raise ValueError(f"it holds no spans of OTLP, Jaeger, Phoenix or an SDK; its keys are {listing(export)}")
        if "traceID" in export:
            yield from (_of_jaeger(raw, export.get("processes") or {}, place, file) for raw in export["spans"])
        elif "start_time" in export:
            yield _of_sdk(export, place, file)
        else:
            yield from otlp.spans_of(export, place, file)


def _of_jaeger(raw: dict[str, Any], processes: dict[str, Any], place: str, file: str) -> LoggedSpan:
    """Its times are microseconds."""

    def pairs(listed: Any) -> dict[str, Any]:
        return {pair["key"]: pair.get("value") for pair in listed or []}

    tags, process = pairs(raw.get("tags")), raw.get("process") or processes.get(raw.get("processID", "")) or {}
    logs = [(log["timestamp"] / 1e6, pairs(log.get("fields"))) for log in raw.get("logs") or []]
    return LoggedSpan(
        place=f"{place} span {raw['spanID']}",
        file=file,
        trace=raw["traceID"],
        id=raw["spanID"],
        parent_id=next((reference["spanID"] for reference in raw.get("references") or []), None),
        start=raw["startTime"] / 1e6,
        end=(raw["startTime"] + raw.get("duration", 0)) / 1e6,
        attributes=tags,
        resource={"service.name": process.get("serviceName")} | pairs(process.get("tags")),
        failed=tags.get("error") in (True, "true") or tags.get("otel.status_code") == "ERROR",
        events=[SpanEvent(str(fields.get("event")), time, fields) for time, fields in logs],
        error=tags.get("otel.status_description"),
        name=raw.get("operationName", ""),
        dropped=int(tags.get("otel.dropped_attributes_count", 0)),
    )


def _of_sdk(raw: dict[str, Any], place: str, file: str) -> LoggedSpan:
    """Phoenix may nest the attributes, or spread them over columns, and keeps the kind outside them."""
    fields = _flat({key: value for key, value in raw.items() if key != "events"})
    attributes, resource = (
        {key.removeprefix(prefix): value for key, value in fields.items() if key.startswith(prefix)}
        for prefix in ("attributes.", "resource.attributes.")
    )
    if fields.get("span_kind"):
        attributes.setdefault(KIND, fields["span_kind"])
    start, parent = instant(raw["start_time"]), fields.get("parent_id") or fields.get("parent.span_id")
    return LoggedSpan(
        place=f"{place} span {fields['context.span_id']}",
        file=file,
        trace=str(fields["context.trace_id"]),
        id=str(fields["context.span_id"]),
        parent_id=parent and str(parent),
        start=start,
        end=instant(raw.get("end_time") or raw["start_time"]),
        attributes=attributes,
        resource=resource,
        failed=str(fields.get("status.status_code") or fields.get("status_code")).upper() == "ERROR",
        events=[
            SpanEvent(
                event["name"], instant(event.get("timestamp") or raw["start_time"]), event.get("attributes") or {}
            )
            for event in unpacked(raw.get("events")) or []
        ],
        error=fields.get("status.description") or fields.get("status_message"),
        name=raw.get("name") or "",
        dropped=int(raw.get("dropped_attributes") or 0),
    )


def _flat(value: Any, name: str = "") -> dict[str, Any]:
    """With dotted names, as OTLP has them."""
    if name.endswith(LISTS_OF_MESSAGES) and isinstance(listed := unpacked(value), list):
        value = dict(enumerate(listed))
    if not isinstance(value, dict) or name.endswith((".value", ".arguments", ".result")):
        return {} if value is None else {name: value}
    inner = (_flat(item, f"{name}.{key}" if name else key) for key, item in value.items())
    return {key: item for flat in inner for key, item in flat.items()}
