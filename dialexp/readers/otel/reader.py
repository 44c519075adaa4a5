"""Spans grouped into dialogues."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd

from dialexp.errors import DialexpError
from dialexp.readers.conversation import Conversation, gather
from dialexp.readers.files import FileDataset
from dialexp.readers.logs import Logs
from dialexp.readers.otel import grouping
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
EVALUATION = "gen_ai.evaluation.result"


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
            last = [span for span in genai if not span.is_tool and span.is_outermost]
            known = {"id": name, "place": genai[0].place, "file": genai[0].file, "time": genai[0].start}
            yield known | {"crashed": bool(last) and last[-1].failed}, fields, conversation

    def _grouped(self, spans: list[Span]) -> list[tuple[str, list[Span]]]:
        files = {file: place for place, file in enumerate(dict.fromkeys(span.file for span in spans))}
        traces = grouping.by_trace(link(spans), self.id or CONVERSATION)
        for trace in traces:
            trace.version = trace.stated(self.system or "system")
        # A conversation may go on in the next file, unless the files are the versions.
        by_file = self.split_at is None and self.system in (None, "system")
        by_file = by_file and len({trace.version for trace in traces} - {None}) < 2
        if by_file and (not self.join or grouping.share_most_ids(traces)):
            traces.sort(key=lambda trace: files[trace.file])
            for trace in traces:
                trace.version = trace.file if any(span.is_genai for span in trace.spans) else None
        return [
            (own.name, own.spans) for own in sorted(grouping.conversations(traces), key=lambda own: files[own.file])
        ]


def _fields(genai: list[Span], spans: list[Span]) -> dict[str, Any]:
    """Each attribute's first value, the agent's own spans first; and each evaluation's last."""
    fields: dict[str, Any] = {}
    for span in genai + [span for span in spans if span.id]:
        for name, value in (span.resource | span.attributes).items():
            if not isinstance(value, list | dict) and not name.startswith(TEXT_ATTRIBUTES) and len(str(value)) < 200:
                fields.setdefault(name, value)
    fields.setdefault("system", fields.get(grouping.VERSION))
    evaluations = (event for span in spans for event in span.events if event.name == EVALUATION)
    for _, _, event in sorted(evaluations, key=lambda event: event.time):
        score = event.get("gen_ai.evaluation.score.value", event.get("gen_ai.evaluation.score.label"))
        fields[event.get("gen_ai.evaluation.name", "evaluation")] = score
    return fields
