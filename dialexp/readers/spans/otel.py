"""Files of OpenTelemetry's spans, grouped into dialogues."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd

from dialexp.dataset.file_dataset import FileDataset
from dialexp.dataset.logs import Logs
from dialexp.errors import DialexpError
from dialexp.io.json_records import JSON_ENDINGS, documents
from dialexp.io.options import MISSHAPEN, ReadOptions
from dialexp.model.notices import Notice, separate, skipped
from dialexp.readers.chat.gathering import Dialogue, gather
from dialexp.readers.spans import grouping
from dialexp.readers.spans.genai import is_genai, tree_of
from dialexp.readers.spans.otlp import CONVERSATION, LoggedSpan, link, spans_of
from dialexp.readers.spans.replay import replay

TEXT_ATTRIBUTES = (
    "gen_ai.prompt",
    "gen_ai.completion",
    "gen_ai.input",
    "gen_ai.output.m",
    "gen_ai.tool",
    "llm.request.f",
)
EVALUATION = "gen_ai.evaluation.result"
LONGEST_FIELD = 200  # characters; a longer attribute is content, and no fact about the dialogue


@dataclass(kw_only=True)
class Otel(FileDataset):
    def parse(self, options: ReadOptions) -> Logs:
        spans, notices = separate(self._spans(options))
        logs = gather(_dialogue(group, options) for group in self._conversations(spans)).noting(notices)
        if logs.index.empty:
            raise DialexpError(
                "dataset.path holds no span with gen_ai attributes. Only OpenTelemetry's GenAI conventions are read, "
                "not OpenInference's: export the agent's traces with those, or its messages for dataset=chat."
            )
        return logs.indexed(time=self.calendar.read(pd.to_datetime(logs.index["time"], unit="s", utc=True)))

    def _spans(self, options: ReadOptions) -> Iterator[LoggedSpan | Notice]:
        for file, source in self.sources(JSON_ENDINGS):
            for document in documents(source, options):
                if isinstance(document, Notice):
                    yield document
                    continue
                exports = document.value if isinstance(document.value, list) else [document.value]
                try:
                    yield from [span for export in exports for span in spans_of(export, document.place, file)]
                except MISSHAPEN as error:
                    yield options.broken(document.place, error)

    def _conversations(self, spans: list[LoggedSpan]) -> list[grouping.Group]:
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
                trace.version = trace.file if any(map(is_genai, trace.spans)) else None
        return sorted(grouping.conversations(traces), key=lambda group: files[group.file])


def _dialogue(group: grouping.Group, options: ReadOptions) -> Dialogue | Notice:
    genai = list(filter(is_genai, group.spans))
    if not genai:
        return skipped("not_genai", "traces without GenAI spans")
    try:
        spans = tree_of(genai)
        conversation, fields = replay(spans), _fields(genai, group.spans)
    except MISSHAPEN as error:
        return options.broken(genai[0].place, error)
    outermost = [logged for logged, span in zip(genai, spans, strict=True) if span.kind != "tool" and not span.parent]
    index = {"id": group.name, "place": genai[0].place, "file": genai[0].file, "time": genai[0].start}
    crashed = bool(outermost) and outermost[-1].failed
    crash = (outermost[-1].error or outermost[-1].attributes.get("error.type")) if crashed else None
    return Dialogue(index | {"crashed": crashed, "crash": crash}, fields, conversation)


def _fields(genai: list[LoggedSpan], spans: list[LoggedSpan]) -> dict[str, Any]:
    """Each attribute's first value, the agent's own spans first; and each evaluation's last."""
    fields: dict[str, Any] = {}
    for span in genai + [span for span in spans if span.id]:
        for name, value in (span.resource | span.attributes).items():
            is_content = isinstance(value, list | dict) or name.startswith(TEXT_ATTRIBUTES)
            if not is_content and len(str(value)) < LONGEST_FIELD:
                fields.setdefault(name, value)
    fields.setdefault("system", fields.get(grouping.VERSION))
    evaluations = (event for span in spans for event in span.events if event.name == EVALUATION)
    for _, _, event in sorted(evaluations, key=lambda event: event.time):
        score = event.get("gen_ai.evaluation.score.value", event.get("gen_ai.evaluation.score.label"))
        fields[event.get("gen_ai.evaluation.name", "evaluation")] = score
    return fields
