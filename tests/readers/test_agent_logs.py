import json
import os
from pathlib import Path

import dialects
import numpy as np
import pandas as pd
import pytest
from chat_logs import openai, values
from dialects import conversations, fields, otlp, span, write_json, write_lines
from helpers import corpus_of, quick, sides, turns_of, warnings_of
from hypothesis import given, settings
from hypothesis import strategies as st

import dialexp
from dialexp import DialexpError
from dialexp.model.notices import skip_counts
from dialexp.readers import Chat, Otel, Turns, read


@settings(max_examples=2)
@given(st.integers(0, 10**6))
@pytest.mark.slow
def test_one_corpus_in_every_dialect_gives_the_same_features(seed):
    corpus = conversations(seed)
    expected = values(Chat(path=openai(corpus)))
    assert expected["tool_calls/all"][0] == np.mean([len(turn[1]) for turn in corpus[0]["turns"]])
    assert expected.iloc[11].drop(["id", "version", "success"]).dropna().to_dict() == {"crashed": 1}

    anthropic = [fields(d) | {"messages": dialects.anthropic_messages(d["turns"])} for d in corpus]
    responses = [fields(d) | {"input": dialects.responses_items(d["turns"])} for d in corpus]
    loose = [
        fields(d) | {"info": {"r": d["success"]}, "traj": dialects.openai_messages(d["turns"], repr, False)}
        for d in corpus
    ]
    tau2 = {
        "tasks": [{"id": 1}],
        "simulations": [fields(d) | {"messages": dialects.tau2_messages(d["turns"])} for d in corpus],
    }
    dialects.utterances(corpus).to_csv("turns.csv", index=False)
    dialects.utterances(corpus).to_parquet("turns.parquet")
    for dataset in [
        Chat(path=write_lines("anthropic.jsonl", anthropic)),
        Chat(path=write_lines("responses.json", responses)),
        Chat(path=write_json("tau.json", loose)),
        Chat(path=write_json("tau2.json", tau2)),
        Turns(path="turns.csv"),
        Turns(path="turns.parquet"),
        Otel(path=write_lines("spans.jsonl", dialects.otel_documents(corpus))),
    ]:
        # The spans reply before they call, and so end otherwise. The loose dialect words its results otherwise.
        alike = "^(?!no_last_reply|step_limit|result_)"
        both = (own.filter(regex=alike) for own in (values(dataset), expected))
        pd.testing.assert_frame_equal(*both, obj=str(dataset.path))


def first_turn(*messages):
    record = {"messages": [{"role": "user", "content": "hi"}, *messages]}
    return turns_of(read(Chat(path=write_lines("one.jsonl", [record])))).iloc[0]


def call(arguments):
    return {"role": "assistant", "content": None, "tool_calls": [{"function": {"name": "f", "arguments": arguments}}]}


def test_a_tool_call_without_content_is_one_call_and_no_words():
    assert first_turn(call("{}"))[["tools", "system_text"]].tolist() == ["f", ""]


def test_arguments_are_compared_by_value_and_malformed_only_if_unreadable():
    turn = first_turn(*map(call, ['{"a": 1, "b": true}', "{'b': True, 'a': 1}", '{"a": ', "[1]", ""]))
    assert (turn["repeated_calls"], turn["malformed_arguments"]) == (1, 2)


@pytest.mark.parametrize(
    ("content", "errors"),
    [
        ("Error: no", 1),
        ("KeyError: 3", 1),
        ('{"error": "no"}', 1),
        ("An error occurred while running the tool.", 1),
        ('{"status": "error", "message": "no"}', 1),
        ('{"success": false}', 1),
        ('{"error": null}', 0),
        ("No error found", 0),
        ("Errors: 0", 0),
    ],
)
def test_tool_errors_are_known_by_their_start(content, errors):
    assert first_turn(call("{}"), {"role": "tool", "content": content})["tool_errors"] == errors


def test_anthropic_tokens_include_the_cache():
    usage = {"input_tokens": 5, "cache_read_input_tokens": 1000, "cache_creation_input_tokens": 200}
    assert first_turn({"role": "assistant", "content": "hi", "usage": usage})["input_tokens"] == 1205


@pytest.mark.parametrize("zone", ["UTC", "Asia/Tokyo", "America/Chicago"])
def test_the_hosts_zone_does_not_matter(zone, monkeypatch):
    import time

    messages = [
        {"role": "user", "content": "hi", "timestamp": "2026-03-04T10:00:00"},
        {"role": "assistant", "content": "hello", "timestamp": "2026-03-04T10:00:05Z"},
    ]
    with monkeypatch.context() as patch:
        patch.setitem(os.environ, "TZ", zone)
        time.tzset()
        turn = read(Chat(path=write_lines("one.jsonl", [{"messages": messages}]))).turns.iloc[0]
    time.tzset()
    assert turn["system_end"] - turn["user_start"] == 5


def test_crashes_count_as_failures_and_are_said_aloud():
    talk = [{"role": "user", "content": "hi"}, {"role": "assistant", "content": "hello"}]
    old = [{"messages": talk, "success": k < 80} if k < 90 else {"messages": []} for k in range(100)]
    new = [
        {"system": "You are kind.", "messages": talk * (1 + k % 2), "success": str(k < 50).lower()} for k in range(100)
    ]
    result = quick("dataset=chat", f"dataset.path=[{write_lines('z.jsonl', old)},{write_lines('a.jsonl', new)}]")
    assert (result["gaps"][0]["baseline"], result["gaps"][0]["alternate"]) == (0.8, 0.5)
    assert "10 in z, 0 in a" in result["warnings"][0]


@pytest.mark.parametrize("role", ["user", "assistant"])
def test_a_simulations_signals_are_no_words(role):
    said = ["hi", "thanks ###STOP###", "###TRANSFER###"]
    records = [{"messages": [{"role": role, "content": text}]} for text in said]
    turns = dialexp.load(write_lines("signals.jsonl", records)).turns
    assert turns["text" if role == "user" else "system_text"].fillna("").tolist() == ["hi", "thanks", ""]


def test_an_outcome_does_not_return_as_a_feature():
    table = values(Chat(path=openai(conversations(0)), outcome=["success", "input_tokens"]))
    assert table.filter(like="input_tokens").columns.tolist() == ["input_tokens"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"messages": [', "not valid JSON"),
        ('{"text": 1}', "no list of messages"),
        ('{"messages": [{"role": "cat"}]}', "unknown role"),
        ("7", "not a JSON object"),
    ],
)
@pytest.mark.parametrize("number", [1, 3])
def test_a_broken_record_stops_the_run_or_is_counted(line, cause, number):
    lines = Path(openai(conversations(0))).read_text().split("\n")
    Path("broken.jsonl").write_text("\n".join([*lines[: number - 1], line, *lines[number - 1 :]]))
    with pytest.raises(DialexpError, match=f"broken.jsonl line {number}: .*{cause}.*skip_broken"):
        sides(Chat(path="broken.jsonl"))
    corpus = sides(Chat(path="broken.jsonl", skip_broken=True))
    assert (len(corpus), skip_counts(corpus.notices)) == (16, {"broken records": 1})


@pytest.mark.parametrize(("children", "total"), [([61, 63], 124), ([61], 124), ([], 124), ([100, 100], 200)])
def test_nested_spans_count_their_tokens_once(children, total):
    spans = [span("t", "top", 0, {"gen_ai.operation.name": "invoke_agent", "gen_ai.usage.input_tokens": 124})]
    spans += [span("t", f"c{k}", 1 + k, {"gen_ai.usage.input_tokens": n}, "top") for k, n in enumerate(children)]
    assert read(Otel(path=write_json("trace.json", otlp(spans * 2)))).turns["input_tokens"].tolist() == [total]


def test_a_real_trace(data):
    logs = read(Otel(path=str(data / "otel/tempo_export.json")))
    assert len(logs.index) == 1
    assert turns_of(logs)[["tools", "input_tokens"]].to_numpy().tolist() == [["helm_list_releases", 4648]]


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("airline_gpt4o", (200, 84, 1490, 1164, 0)),
        ("retail_tool_calling", (100, 73, 725, 793, 0)),
        ("retail_preconditions", (100, 70, 753, 876, 0)),
        ("retail_assertions", (100, 49, 755, 632, 5)),
    ],
)
def test_tau_bench_counts(data, name, counts):
    logs = read(Chat(path=str(data / f"tau_bench/{name}.json")))
    calls = len(logs.calls)
    assert (len(logs.index), logs.fields["reward"].sum(), len(logs.turns), calls, logs.index["crashed"].sum()) == counts
    assert turns_of(logs)["malformed_arguments"].sum() == 0
    assert all(isinstance(json.loads(arguments), dict) for arguments in logs.calls["arguments"])
    assert logs.calls["failed"].sum() > 20


@pytest.mark.long
def test_tau_bench_comparisons(data):
    usual, folder = ["dataset=chat", "dataset.outcome=reward", "dataset.group=task_id"], data / "tau_bench"
    trials = ["dataset.system=trial", "dataset.baseline=[0,1]", "dataset.alternate=[2,3]"]
    control = quick(*usual, f"dataset.path={folder}/airline_gpt4o.json", *trials)
    assert control["gaps"][0]["p"] > 0.5
    assert not control["findings"]
    retail = quick(*usual, f"dataset.path=[{folder}/retail_tool_calling.json,{folder}/retail_assertions.json]")
    assert retail["gaps"][0]["difference"] == pytest.approx(-0.24)
    assert retail["gaps"][0]["p"] < 0.001
    assert retail["data"]["alternate"]["crashed"] == 5
    assert not [
        f for f in retail["findings"] + retail["changed_only"] if f["feature"].startswith(("malformed", "tool_errors"))
    ]


def test_parts_that_are_not_understood_are_counted():
    messages = [{"role": "assistant", "content": [{"toolRun": {"name": "f"}}, {"type": "image"}]}]
    logs = corpus_of(Chat(path=write_lines("one.jsonl", [{"messages": messages}]), outcome=None))
    assert list(skip_counts(logs.notices).values()) == [1]
    assert "toolRun" in warnings_of(logs)[0]


@pytest.mark.parametrize(
    "messages",
    [
        [
            {"role": "assistant", "content": [{"toolUse": {"toolUseId": "1", "name": "f", "input": {}}}]},
            {"role": "user", "content": [{"toolResult": {"toolUseId": "1", "status": "error", "content": []}}]},
        ],
        [
            {"role": "model", "parts": [{"functionCall": {"name": "f", "args": {}}}]},
            {"role": "user", "parts": [{"functionResponse": {"name": "f", "response": {"error": "no"}}}]},
        ],
        [
            {"type": "ai", "data": {"content": "", "tool_calls": [{"name": "f", "args": {}, "id": "1"}]}},
            {"type": "tool", "data": {"content": "Error: no", "tool_call_id": "1"}},
        ],
    ],
)
def test_bedrocks_geminis_and_langchains_tool_calls(messages):
    assert first_turn(*messages)[["tools", "tool_errors"]].tolist() == ["f", 1]


def test_a_log_that_cuts_utterances_into_pieces_is_doubted():
    rows = dialects.utterances(conversations(0, 40))
    pieces = rows.loc[rows.index.repeat(1 + ((rows["speaker"] == "user") & (rows["system"] == "new")))]
    for table, doubted in [(rows, False), (pieces, True)]:
        table.to_csv("turns.csv", index=False)
        assert ("into pieces" in " ".join(warnings_of(sides(Turns(path="turns.csv"))))) == doubted
