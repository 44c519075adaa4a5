"""What OpenTelemetry's instrumentations do beyond the plain conventions."""

import json

import pandas as pd
import pytest
from dialects import conversations, fields, otel_documents, otlp, span, tagged, write_json, write_lines
from helpers import sides, turns_of

from dialexp.readers import Otel, read

CHAT, AGENT, TOOL = ({"gen_ai.operation.name": name} for name in ("chat", "invoke_agent", "execute_tool"))


def turns(*documents):
    return turns_of(read(Otel(path=write_lines("spans.jsonl", documents))))


def said(direction, role, **part):
    return {f"gen_ai.{direction}.messages": json.dumps([{"role": role, "parts": [part]}])}


@pytest.mark.parametrize("told_by", ["version", "file", "joined table"])
def test_two_versions_may_use_the_same_ids(told_by):
    old = [dialogue | {"system": "old"} for dialogue in conversations(0, 8)]
    new = [dialogue | {"system": "new"} for dialogue in old]
    versions = new if told_by == "version" else old
    paths = [write_lines("old.jsonl", otel_documents(old)), write_lines("new.jsonl", otel_documents(versions))]
    pd.DataFrame(map(fields, old + new)).to_csv("labels.csv", index=False)
    corpus = sides(Otel(path=paths, join="labels.csv" if told_by == "joined table" else None))
    expected = sum(len(dialogue["turns"]) for dialogue in old)
    assert (corpus.versions, len(corpus), len(corpus.turns)) == (("old", "new"), 16, 2 * expected)


def test_a_frameworks_own_call_ids_its_summary_span_and_an_agent_inside_a_tool():
    asked = said("input", "user", type="text", content="hi") | said(
        "output", "assistant", type="tool_call", id="f_0", name="f"
    )
    spans = [
        span("t", "chat", 0, CHAT | asked),
        span("t", "tool", 2, TOOL | {"gen_ai.tool.name": "f", "gen_ai.tool.call.id": "own-7"}, failed=True),
        span("t", "inner", 2, CHAT | said("input", "user", type="text", content="summarise this"), "tool"),
        span("t", "both", 4, TOOL | {"gen_ai.tool.name": "(merged tools)"}),
    ]
    assert turns(otlp(spans))[["text", "tools", "tool_errors"]].to_numpy().tolist() == [["hi", "f", 1]]


def test_a_running_total_of_tokens_is_not_added_again():
    spans, named = [], AGENT | {"gen_ai.conversation.id": "c"}
    for k, (spent, total) in enumerate([(100, 100), (50, 150), (70, 220)]):
        spans.append(span(f"t{k}", "agent", 10 * k, named | {"gen_ai.usage.input_tokens": total}))
        spans.append(span(f"t{k}", "chat", 10 * k + 1, CHAT | {"gen_ai.usage.input_tokens": spent}, "agent"))
    assert turns(otlp(spans))["input_tokens"].tolist() == [100, 50, 70]


@pytest.mark.parametrize("as_records", [False, True])
@pytest.mark.parametrize(
    "events",
    [
        {"gen_ai.user.message": {"content": "hi"}, "gen_ai.choice": {"message": '[{"text": "hello"}]'}},
        {
            "gen_ai.client.inference.operation.details": said("input", "user", type="text", content="hi")
            | said("output", "assistant", type="text", content="hello")
        },
    ],
)
def test_messages_in_events_or_in_a_file_of_log_records(events, as_records):
    events = [{"name": name, "attributes": tagged(told)} for name, told in events.items()]
    records = [event | {"traceId": "t", "spanId": "chat"} for event in events if as_records]
    paths = [
        write_json("spans.json", otlp([span("t", "chat", 0, CHAT, events=[] if as_records else events)])),
        write_json("logs.json", {"resourceLogs": [{"scopeLogs": [{"logRecords": records}]}]}),
    ]
    assert read(Otel(path=paths)).turns[["text", "system_text"]].to_numpy().tolist() == [["hi", "hello"]]


@pytest.mark.parametrize("told_in", [0, 2])
def test_a_version_that_one_trace_states_holds_for_its_conversation(told_in):
    named = CHAT | {"gen_ai.conversation.id": "c"}
    spans = [span(f"t{k}", "chat", k, named | ({"variant": "B"} if k == told_in else {})) for k in range(3)]
    logs = read(Otel(path=write_json("spans.json", otlp(spans)), system="variant"))
    assert (logs.fields["variant"].tolist(), logs.turns["user_start"].diff().tolist()[1:]) == (["B"], [1, 1])


def test_events_without_content_are_no_silence():
    events = [{"name": "gen_ai.user.message"}, {"name": "gen_ai.choice"}]
    assert "text" not in turns(otlp([span("t", "chat", 0, CHAT, events=events)]))
