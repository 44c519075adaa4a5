"""OpenTelemetry's GenAI spans."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd

from dialexp.errors import DialexpError
from dialexp.readers.conversation import Conversation, gather
from dialexp.readers.files import FileDataset
from dialexp.readers.logs import Logs
from dialexp.readers.messages import add_message, content_of, is_input, role_of, text_of
from dialexp.readers.records import JSON_ENDINGS, MISSHAPEN, Reading, documents
from dialexp.readers.spans import Span, link, spans_of

TEXT_ATTRIBUTES = (
    "gen_ai.prompt",
    "gen_ai.completion",
    "gen_ai.input",
    "gen_ai.output.m",
    "gen_ai.tool",
    "llm.request.f",
)
TOKENS = {
    "input_tokens": ("input_tokens", "prompt_tokens"),
    "output_tokens": ("output_tokens", "completion_tokens"),
    "cost": ("cost",),
}
Message = dict[str, Any]


@dataclass(kw_only=True)
class Otel(FileDataset):
    def parse(self, reading: Reading) -> Logs:
        spans: list[Span] = []
        for file, source in self.sources(JSON_ENDINGS):
            for place, document in documents(source, reading):
                try:
                    spans += [
                        span
                        for own in (document if isinstance(document, list) else [document])
                        for span in spans_of(own, place, file)
                    ]
                except MISSHAPEN as error:
                    reading.broken(place, error)
        logs = gather(self._conversations(spans, reading))
        if logs.known.empty:
            raise DialexpError("dataset.path holds no span with gen_ai attributes. Export the agent's own traces.")
        logs.known["time"] = self.calendar.read(pd.to_datetime(logs.known["time"], unit="s", utc=True))
        return logs

    def _conversations(
        self, spans: list[Span], reading: Reading
    ) -> Iterator[tuple[dict[str, Any], dict[str, Any], Conversation]]:
        files = list(dict.fromkeys(span.file for span in spans))
        key, spans = self.id or "gen_ai.conversation.id", link(spans)
        of_trace = {(s.file, s.trace): s.attributes[key] for s in reversed(spans) if key in s.attributes}
        # A conversation may go on in the next file, unless the files are the versions.
        by_file = self.split_at is None and self.system in (None, "system") and not self.join
        by_file = by_file and len({span.resource.get("service.version") for span in spans if span.is_genai}) < 2
        conversations: dict[tuple[Any, str], list[Span]] = {}
        for span in sorted(spans, key=lambda span: files.index(span.file) if by_file else 0):
            named = (own.attributes[key] for own in [span, *span.ancestors()] if key in own.attributes)
            name = next(named, of_trace.get((span.file, span.trace), span.trace))
            conversations.setdefault((span.file if by_file else None, str(name)), []).append(span)
        for (_, name), own in conversations.items():
            genai = [span for span in own if span.is_genai]
            if not genai:
                reading.remarks.skip("traces without GenAI spans")
                continue
            try:
                conversation, fields = _conversation(genai), _fields(genai, own)
            except MISSHAPEN as error:
                reading.broken(genai[0].place, error)
                continue
            last = [
                span
                for span in genai
                if span.operation != "execute_tool" and not any(up.is_genai for up in span.ancestors())
            ]
            known = {"id": name, "place": genai[0].place, "file": genai[0].file, "time": genai[0].start}
            yield known | {"crashed": bool(last) and last[-1].failed}, fields, conversation


def _fields(genai: list[Span], spans: list[Span]) -> dict[str, Any]:
    """Each attribute's first value, the agent's own spans first; and each evaluation's last."""
    fields: dict[str, Any] = {}
    for span in genai + spans:
        for name, value in (span.resource | span.attributes).items():
            if not isinstance(value, list | dict) and not name.startswith(TEXT_ATTRIBUTES) and len(str(value)) < 200:
                fields.setdefault(name, value)
    fields.setdefault("system", fields.get("service.version"))
    for _, event in sorted((own for span in spans for own in span.evaluations), key=lambda own: own[0]):
        score = event.get("gen_ai.evaluation.score.value", event.get("gen_ai.evaluation.score.label"))
        fields[event.get("gen_ai.evaluation.name", "evaluation")] = score
    return fields


def _conversation(spans: list[Span]) -> Conversation:
    """Nested spans repeat a call's messages and usage, so the innermost ones speak."""
    conversation, heard, traces = Conversation(), list[str](), set[str]()
    said = {id(span): (_messages(span, "input", "prompt"), _messages(span, "output", "completion")) for span in spans}
    with_text = {span.trace for span in spans if any(map(is_input, said[id(span)][0]))}
    opening: Span | None = None  # the first span of a trace whose turn has not begun yet
    if all(span.failed and span.operation != "execute_tool" for span in spans) and not with_text:
        return conversation  # it crashed before anything happened
    for span in spans:
        outermost_agent = span.operation == "invoke_agent" and not any(up.is_genai for up in span.ancestors())
        if span.trace not in traces or outermost_agent:
            traces.add(span.trace)
            opening = span
        inputs, outputs = said[id(span)]
        inner = [said[id(own)] for own in span.descendants() if id(own) in said]
        if opening and span.trace not in with_text:
            conversation.user(None, span.start)
            opening = None
        if inputs and not any(own[0] for own in inner):
            turns = len(conversation.turns)
            for message in _news(inputs, heard, opening is not None):
                add_message(conversation, message)
            if len(conversation.turns) > turns:
                conversation.turn.user_start = (opening or span).start
            opening = None
        for message in outputs if not any(own[1] for own in inner) else []:
            add_message(conversation, message)
        if span.operation == "execute_tool":
            _add_tool(conversation, span)
        conversation.spend(**{name: _own_usage(span, keys) for name, keys in TOKENS.items()})
        if opening is None and not inner:
            conversation.turn.system_end = max(conversation.turn.system_end or 0, span.end)
    return conversation


def _news(history: list[Message], heard: list[str], new_request: bool) -> list[Message]:
    """What a call's input adds to the user's messages `heard` so far. Histories may be cut short."""
    places = [k for k, message in enumerate(history) if is_input(message)]
    texts = [text_of(content_of(history[k])) for k in places]
    known = next(k for k in range(min(len(heard), len(texts)), -1, -1) if heard[len(heard) - k :] == texts[:k])
    replied = max((k for k, message in enumerate(history) if role_of(message) == "assistant"), default=-1)
    if heard and not known:  # the history was reworded, but what has been answered is still not new
        known = sum(place < replied for place in places)
    if texts and known == len(texts) and new_request and places[-1] == len(history) - 1:
        known -= 1  # the user said the same again
    heard += texts[known:]
    return (
        history[places[known] :] if known < len(texts) else [own for own in history[replied + 1 :] if not is_input(own)]
    )


def _add_tool(conversation: Conversation, span: Span) -> None:
    own = span.attributes
    name = own.get("gen_ai.tool.name", "unnamed")
    id = own.get("gen_ai.tool.call.id")
    if (
        span.parent
        and span.parent.operation == "execute_tool"
        and span.parent.attributes.get("gen_ai.tool.name") == name
    ):
        return
    call = conversation.waiting(id, name) or conversation.call(name, own.get("gen_ai.tool.call.arguments"), id)
    conversation.result(call, str(own.get("gen_ai.tool.call.result", "")), span.failed or "error.type" in own)


def _own_usage(span: Span, keys: tuple[str, ...]) -> float | None:
    """What a span states beyond the sum of those inside it."""

    def stated(own: Span) -> float | None:
        return next(
            (float(own.attributes[f"gen_ai.usage.{k}"]) for k in keys if f"gen_ai.usage.{k}" in own.attributes), None
        )

    def inside(own: Span) -> float:
        return sum(max(stated(child) or 0, inside(child)) for child in own.children)

    amount = stated(span)
    return amount - inside(span) if amount is not None and (amount > inside(span) or not span.children) else None


def _messages(span: Span, direction: str, older: str) -> list[Message]:
    """From `gen_ai.input.messages`, or the older `gen_ai.prompt.0.content`; likewise for the output."""
    if listed := span.attributes.get(f"gen_ai.{direction}.messages"):
        return list(json.loads(listed) if isinstance(listed, str) else listed)
    messages: dict[int, Message] = {}
    for key, value in span.attributes.items():
        if found := re.fullmatch(rf"gen_ai\.{older}\.(\d+)\.(?:tool_calls\.(\d+)\.(?:function\.)?)?(\w+)", key):
            message = messages.setdefault(int(found[1]), {"role": "user" if older == "prompt" else "assistant"})
            (message if found[2] is None else message.setdefault("calls", {}).setdefault(found[2], {}))[found[3]] = (
                value
            )
    return [own | {"tool_calls": list(own.get("calls", {}).values())} for _, own in sorted(messages.items())]
