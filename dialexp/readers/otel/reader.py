"""Spans grouped into dialogues."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd

from dialexp.errors import DialexpError
from dialexp.readers.conversation import Conversation, gather
from dialexp.readers.files import FileDataset
from dialexp.readers.logs import Logs
from dialexp.readers.otel.replay import replay
from dialexp.readers.otel.spans import CONVERSATION, Span, link, spans_of
from dialexp.readers.records import JSON_ENDINGS, MISSHAPEN, Reading, documents

TEXT_ATTRIBUTES = (
    "gen_ai.prompt",
    "gen_ai.completion",
    "gen_ai.input",
    "gen_ai.output.m",
    "gen_ai.tool",
    "llm.request.f",
)
EVALUATION, VERSION = "gen_ai.evaluation.result", "service.version"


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
            raise DialexpError(
                "dataset.path holds no span with gen_ai attributes. Only OpenTelemetry's GenAI conventions are read, "
                "not OpenInference's: export the agent's traces with those, or its messages for dataset=chat."
            )
        logs.known["time"] = self.calendar.read(pd.to_datetime(logs.known["time"], unit="s", utc=True))
        return logs

    def _conversations(
        self, spans: list[Span], reading: Reading
    ) -> Iterator[tuple[dict[str, Any], dict[str, Any], Conversation]]:
        for name, own in self._grouped(spans):
            genai = [span for span in own if span.is_genai]
            if not genai:
                reading.remarks.skip("traces without GenAI spans")
                continue
            try:
                conversation, fields = replay(genai), _fields(genai, own)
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

    def _grouped(self, spans: list[Span]) -> list[tuple[str, list[Span]]]:
        """Each conversation's id and spans. Two versions may use the same ids."""
        files = {file: place for place, file in enumerate(dict.fromkeys(span.file for span in spans))}
        key, spans = self.id or CONVERSATION, link(spans)
        of_trace = {(s.file, s.trace): s.attributes[key] for s in reversed(spans) if key in s.attributes}
        versions = self._versions(spans)
        # A conversation may go on in the next file, unless the files are the versions.
        by_file = self.split_at is None and self.system in (None, "system") and len(set(versions.values())) < 2
        if by_file and (not self.join or len(files) == 2):
            versions = {trace: trace[0] for trace in versions}
            spans.sort(key=lambda span: files[span.file])
        conversations: dict[str, dict[Any, list[Span]]] = {}
        # Traces without a model call, such as a later evaluation, come last and join what is there.
        for span in sorted(spans, key=lambda span: (span.file, span.trace) not in versions):
            trace = span.file, span.trace
            named = (own.attributes[key] for own in [span, *span.ancestors()] if key in own.attributes)
            alike = conversations.setdefault(str(next(named, of_trace.get(trace, span.trace))), {})
            version = versions[trace] if trace in versions else _likeliest(span, alike)
            alike.setdefault(version, []).append(span)
        grouped = [(name, own) for name, alike in conversations.items() for own in alike.values()]
        return sorted(grouped, key=lambda pair: files[pair[1][0].file] if by_file else 0)

    def _versions(self, spans: list[Span]) -> dict[tuple[str, str], Any]:
        """Of each trace with GenAI spans. A gateway in front of the agent has a version of its own."""
        field = self.system or "system"
        versions = {(span.file, span.trace): None for span in spans if span.is_genai}
        for span in sorted(spans, key=lambda span: not span.is_genai):
            trace, own = (span.file, span.trace), span.resource | span.attributes
            if trace in versions and versions[trace] is None and (span.is_genai or field in own):
                versions[trace] = own.get(field, own.get(VERSION) if field == "system" else None)
        return versions


def _likeliest(span: Span, alike: dict[Any, list[Span]]) -> Any:
    """Which of the versions' conversations with one id a span belongs to."""
    if (version := span.resource.get(VERSION)) in alike:
        return version
    return next((own for own, spans in alike.items() if spans[0].file == span.file), next(iter(alike), None))


def _fields(genai: list[Span], spans: list[Span]) -> dict[str, Any]:
    """Each attribute's first value, the agent's own spans first; and each evaluation's last."""
    fields: dict[str, Any] = {}
    for span in genai + [span for span in spans if span.id]:
        for name, value in (span.resource | span.attributes).items():
            if not isinstance(value, list | dict) and not name.startswith(TEXT_ATTRIBUTES) and len(str(value)) < 200:
                fields.setdefault(name, value)
    fields.setdefault("system", fields.get(VERSION))
    evaluations = (event for span in spans for event in span.events if event.name == EVALUATION)
    for _, _, event in sorted(evaluations, key=lambda event: event.time):
        score = event.get("gen_ai.evaluation.score.value", event.get("gen_ai.evaluation.score.label"))
        fields[event.get("gen_ai.evaluation.name", "evaluation")] = score
    return fields
