"""Spans from OpenTelemetry's JSON, as collectors and Tempo write it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

EVALUATION = "gen_ai.evaluation.result"
GENAI = (
    "gen_ai.operation.name",
    "gen_ai.usage.",
    "gen_ai.prompt.",
    "gen_ai.input.",
    "gen_ai.tool.name",
    "llm.request.type",
)


@dataclass
class Span:
    """A log record that holds an evaluation is a span too, without an id."""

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
    evaluations: list[tuple[float, dict[str, Any]]]
    parent: "Span | None" = None
    children: list["Span"] = field(default_factory=list)

    @property
    def operation(self) -> str | None:
        return self.attributes.get("gen_ai.operation.name")

    @property
    def is_genai(self) -> bool:
        return any(key.startswith(GENAI) for key in self.attributes)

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


def spans_of(document: dict[str, Any], place: str, file: str) -> Iterator[Span]:
    document = document.get("trace") or document.get("result") or document
    if not document.keys() & {"resourceSpans", "batches", "resourceLogs", "resourceMetrics"}:
        raise ValueError("it has no resourceSpans or batches, so it is not OpenTelemetry's JSON")
    for batch in [*document.get("resourceSpans", []), *document.get("batches", []), *document.get("resourceLogs", [])]:
        resource = _attributes(batch.get("resource") or {})
        for scope in (
            batch.get("scopeSpans") or batch.get("instrumentationLibrarySpans") or batch.get("scopeLogs") or []
        ):
            for raw in scope.get("spans", []):
                start = _seconds(raw["startTimeUnixNano"])
                events = [event for event in raw.get("events") or [] if event.get("name") == EVALUATION]
                yield Span(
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
                    evaluations=[
                        (_seconds(event.get("timeUnixNano")) or start, _attributes(event)) for event in events
                    ],
                )
            for raw in scope.get("logRecords", []):
                own = _attributes(raw)
                time = _seconds(raw.get("timeUnixNano") or raw.get("observedTimeUnixNano"))
                if (raw.get("eventName") or own.get("event.name")) == EVALUATION:
                    named = {key: value for key, value in own.items() if key == "gen_ai.conversation.id"}
                    yield Span(
                        place, file, raw.get("traceId", ""), None, None, time, time, named, {}, False, [(time, own)]
                    )


def link(spans: list[Span]) -> list[Span]:
    """In order of time, with parents and children set. A span that was exported twice counts once."""
    unique = {(span.file, span.trace, span.id or number): span for number, span in enumerate(spans)}
    for span in unique.values():
        parent = unique.get((span.file, span.trace, span.parent_id or ""))
        if parent is not None and not any(span is own for own in [parent, *parent.ancestors()]):
            span.parent = parent
            parent.children.append(span)
    return sorted(unique.values(), key=lambda span: (span.start, -span.end))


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
