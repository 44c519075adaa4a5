"""One of MLflow's traces, mapped to the tree of spans."""

from typing import Any

from dialexp.io.json_records import at
from dialexp.readers.chat.message import Usage
from dialexp.readers.chat.parsing import usage_in
from dialexp.readers.spans.payloads import fill
from dialexp.readers.spans.tree import Span, nested

KINDS: dict[str, Any] = {"CHAT_MODEL": "model", "LLM": "model", "TOOL": "tool"}
JUDGES = ("EVALUATOR", "GUARDRAIL")
CACHED = ("cache_read_input_tokens", "cache_creation_input_tokens")


def tree_of(info: Any, logged: list[Any]) -> list[Span]:
    """The traced function, its model calls and its tools. Without spans, only the previews are left."""
    start = info.request_time / 1000
    whole = Span("agent", info.trace_id, start, start + (info.execution_duration or 0) / 1000, is_cut=not logged)
    whole.usage = _usage(info.token_usage or {})._replace(cost=(info.cost or {}).get("total_cost"))
    root = next((span for span in logged if span.parent_id is None), None)
    if root is None or root.span_type not in KINDS:
        fill(whole, *((root.inputs, root.outputs) if root else (info.request_preview, info.response_preview)))
    parents = {span.span_id: span.parent_id or "" for span in logged}
    judging = {span.span_id for span in logged if span.span_type in JUDGES}
    while inside := {id for id, parent in parents.items() if parent in judging} - judging:
        judging |= inside
    if judging:  # the trace's total has the judge's tokens too
        whole.usage, logged = Usage(), [span for span in logged if span.span_id not in judging]
    spans = {span.span_id: _inner(span, info.trace_id) for span in logged if span.span_type in KINDS}
    whole.start = min([start, *(span.start for span in spans.values())])
    return nested({"": whole, **spans}, parents)


def _inner(logged: Any, trace: str) -> Span:
    start = logged.start_time_ns / 1e9
    end, failed = (logged.end_time_ns or 0) / 1e9 or start, logged.status.status_code == "ERROR"
    span = Span(KINDS[logged.span_type], trace, start, end, failed, logged.status.description)
    if span.kind == "model":
        span.usage = usage_in(logged.outputs, at(logged.outputs, "body")) or _usage(
            logged.get_attribute("mlflow.chat.tokenUsage") or {}
        )
    return fill(span, logged.inputs, logged.outputs, logged.name)


def _usage(tokens: dict[str, Any]) -> Usage:
    """Some integrations count cached tokens among the input, and some apart."""
    given, made, cached = (
        tokens.get("input_tokens"),
        tokens.get("output_tokens"),
        sum(tokens.get(k) or 0 for k in CACHED),
    )
    if given is not None and (given < cached or tokens.get("total_tokens") == given + cached + (made or 0)):
        given += cached
    return Usage(given, made)
