"""Files of OpenTelemetry's spans, grouped into dialogues."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pandas as pd

from dialexp.errors import DialexpError
from dialexp.io.json_records import JSON_ENDINGS, unpacked
from dialexp.io.options import MISSHAPEN, ReadOptions
from dialexp.model.notices import Notice, separate, skipped
from dialexp.readers.chat.gathering import LoggedDialogue, gather
from dialexp.readers.chat.message import Unknown
from dialexp.readers.exported import LONGEST_FIELD, documents_or_rows
from dialexp.readers.files import Format, LogFiles
from dialexp.readers.logs import NOT_UNDERSTOOD, Logs
from dialexp.readers.spans import grouping, openinference, vercel
from dialexp.readers.spans.conventions import is_known, not_understood, tree_of
from dialexp.readers.spans.exports import spans_in
from dialexp.readers.spans.logged import CONVERSATION, LoggedSpan, link
from dialexp.readers.spans.replay import crash_of, replay
from dialexp.settings import FileSettings, dotted

CONTENT = re.compile(
    r"gen_ai\.(prompt(\.\d|$)|completion|input|output(\.m|$)|tool)|llm\.(request\.f|\w+_messages|tools|prompts)"
    r"|(input|output)\.value|tool\.|retrieval\.|gen_ai\.system_instructions|(trace\.|session\.)?(evalu|annot)ations\."
    r"|ai\.(prompt|response|toolCall)|lk\.(pii\.|user_|response|function_|chat_ctx|instructions|input_text)"
)
EVALUATION = "gen_ai.evaluation.result"


def _parse(files: LogFiles[FileSettings]) -> Logs:
    spans, notices = separate(_spans(files))
    logs = gather(_dialogue(group, files.options) for group in _conversations(files.settings, spans)).noting(notices)
    if logs.index.empty:
        raise DialexpError(
            "dataset.path holds no span with gen_ai attributes, or OpenInference's, Vercel's or LiveKit's. "
            "Export the agent's traces with one of those conventions, or its messages for dataset=chat."
        )
    logs = replace(logs, score_fields=tuple(sorted(_scores(spans))), version_fields=("gen_ai.prompt.name",))
    return logs.indexed(time=files.calendar.read(pd.to_datetime(logs.index["time"], unit="s", utc=True)))


def _spans(files: LogFiles[FileSettings]) -> Iterator[LoggedSpan | Notice]:
    for file, source in files.sources():
        for document in documents_or_rows(source, files.options):
            if isinstance(document, Notice):
                yield document
                continue
            try:
                yield from list(spans_in(document.value, document.place, file))
            except MISSHAPEN as error:
                yield files.options.broken(document.place, error)


def _conversations(settings: FileSettings, spans: list[LoggedSpan]) -> list[grouping.Group]:
    files = {file: place for place, file in enumerate(dict.fromkeys(span.file for span in spans))}
    traces = grouping.by_trace(
        link(spans), [settings.id] if settings.id else [CONVERSATION, "session.id", *vercel.SESSION_KEYS]
    )
    for trace in traces:
        trace.version = trace.stated(settings.system or "system")
    # A conversation may go on in the next file, unless the files are the versions.
    by_file = settings.split_at is None and settings.system in (None, "system")
    by_file = by_file and len({trace.version for trace in traces} - {None}) < 2
    if by_file and (not settings.join or grouping.share_most_ids(traces)):
        traces.sort(key=lambda trace: files[trace.file])
        for trace in traces:
            trace.version = trace.file if any(map(is_known, trace.spans)) else None
    return sorted(grouping.conversations(traces), key=lambda group: files[group.file])


def _dialogue(group: grouping.Group, options: ReadOptions) -> LoggedDialogue | Notice:
    genai = list(filter(is_known, group.spans))
    unknown = not_understood(group.spans)
    if not genai and unknown:
        return skipped(NOT_UNDERSTOOD, f"spans of an unknown kind in traces like {unknown[0]}", len(unknown))
    if not genai:
        return skipped("not_genai", "traces without GenAI spans")
    try:
        if not (spans := tree_of(group.spans)):
            return skipped("no_dialogue", "traces of only evaluators, guardrails or retrievals")
        conversation, fields = replay(spans), _fields(genai, group.spans)
    except MISSHAPEN as error:
        return options.broken(genai[0].place, error)
    for name in unknown:
        conversation.pass_over(Unknown(f"the span {name}"))
    index = {"id": group.name, "place": genai[0].place, "file": genai[0].file, "time": genai[0].start}
    return LoggedDialogue(index | crash_of(spans), fields, conversation)


def _fields(genai: list[LoggedSpan], spans: list[LoggedSpan]) -> dict[str, Any]:
    """Each attribute's first value, the agent's own spans first; and each evaluation's last."""
    fields: dict[str, Any] = {}
    for span in genai + [span for span in spans if span.id]:
        metadata = unpacked(span.attributes.get("metadata"))  # OpenInference's
        for name, value in dotted(
            span.resource | span.attributes | ({"metadata": metadata} if metadata else {})
        ).items():
            is_content = isinstance(value, list | dict) or CONTENT.match(name)
            if not is_content and len(str(value)) < LONGEST_FIELD:
                fields.setdefault(name, value)
    fields.setdefault("system", fields.get(grouping.VERSION))
    return fields | _scores(spans)


def _scores(spans: list[LoggedSpan]) -> dict[str, Any]:
    """Each evaluation's last score. One that failed has none, and leaves the earlier one standing."""
    scores = [pair for span in spans for pair in openinference.evaluations(span).items()]
    events = sorted(
        (event for span in spans for event in span.events if event.name == EVALUATION), key=lambda e: e.time
    )
    for _, _, own in events:
        score = own.get("gen_ai.evaluation.score.value", own.get("gen_ai.evaluation.score.label"))
        scores.append((own.get("gen_ai.evaluation.name", "evaluation"), score))
    return {str(name): score for name, score in scores if score is not None}


FORMAT = Format("otel", _parse, (*JSON_ENDINGS, ".csv", ".parquet"))
