import json
import os
from pathlib import Path

import dialects
import numpy as np
import pandas as pd
import pytest
from dialects import conversations, fields, otlp, span, write_json, write_lines
from helpers import quick
from hypothesis import given, settings
from hypothesis import strategies as st

from dialexp import DialexpError
from dialexp.features import FeatureSet
from dialexp.features.screen import screen
from dialexp.readers import Chat, MlflowTraces, Otel, Turns

TIMING = "^(?!duration|hour|evening|weekend|latency|turn_length|barge|machine_user)"


def values(dataset):
    """Without the timing that only some formats have."""
    corpus = dataset.load()
    features = screen(FeatureSet().extract(corpus), corpus)
    table = pd.DataFrame(features.values(range(len(features))), columns=features.names).filter(regex=TIMING)
    return pd.concat([corpus.dialogues[["id", "system"]], corpus.outcomes, table], axis=1)


def openai(dialogues, name="openai.jsonl"):
    return write_lines(name, [fields(d) | {"messages": dialects.openai_messages(d["turns"])} for d in dialogues])


@settings(max_examples=5)
@given(st.integers(0, 10**6))
def test_one_corpus_in_every_dialect_gives_the_same_features(seed):
    corpus = conversations(seed)
    expected = values(Chat(path=openai(corpus)))
    assert expected["tool_calls/all"][0] == np.mean([len(turn[1]) for turn in corpus[0]["turns"]])
    assert expected.iloc[11].drop(["id", "system", "success"]).dropna().to_dict() == {"crashed": 1}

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
        pd.testing.assert_frame_equal(values(dataset), expected, obj=str(dataset.path))


def first_turn(*messages):
    return (
        Chat(path=write_lines("one.jsonl", [{"messages": [{"role": "user", "content": "hi"}, *messages]}]))
        .read()
        .turns.iloc[0]
    )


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
        turn = Chat(path=write_lines("one.jsonl", [{"messages": messages}])).read().turns.iloc[0]
    time.tzset()
    assert turn["system_end"] - turn["user_start"] == 5


def test_crashes_count_as_failures_and_are_said_aloud():
    talk = [{"role": "user", "content": "hi ###STOP###"}, {"role": "assistant", "content": "hello"}]
    old = [{"messages": talk, "success": k < 80} if k < 90 else {"messages": []} for k in range(100)]
    new = [
        {"system": "You are kind.", "messages": talk * (1 + k % 2), "success": str(k < 50).lower()} for k in range(100)
    ]
    result = quick("dataset=chat", f"dataset.path=[{write_lines('z.jsonl', old)},{write_lines('a.jsonl', new)}]")
    assert (result["gaps"][0]["baseline"], result["gaps"][0]["alternate"]) == (0.8, 0.5)
    assert "10 in z, 0 in a" in result["warnings"][0]
    assert "stop" not in json.dumps(result["features"]).lower()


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
        Chat(path="broken.jsonl").load()
    corpus = Chat(path="broken.jsonl", skip_broken=True).load()
    assert (len(corpus), corpus.remarks.skipped) == (16, {"broken records": 1})


def test_a_joined_table_gives_outcomes_systems_and_features():
    corpus = conversations(0)
    write_lines("bare.jsonl", [{"id": d["id"], "messages": dialects.openai_messages(d["turns"])} for d in corpus])
    labels = pd.DataFrame([fields(d) | {"judge": k / 2} for k, d in enumerate(corpus)])
    labels.replace("d00", "stray").iloc[::-1].to_excel("labels.xlsx", index=False)
    joined = Chat(path="bare.jsonl", join="labels.xlsx").load()
    assert joined.properties["judge"].tolist() == labels["judge"][1:].tolist()
    assert joined.outcomes["success"].tolist() == labels["success"][1:].tolist()
    assert "(d00)" in joined.remarks.warnings[0]
    assert "(stray)" in joined.remarks.warnings[1]


def test_a_join_never_guesses_between_two_systems_with_the_same_ids():
    records = [{"id": k, "messages": dialects.openai_messages(d["turns"])} for k, d in enumerate(conversations(0, 4))]
    paths = [write_lines(name, records) for name in ("old.jsonl", "new.jsonl")]
    labels = pd.DataFrame(
        {"id": [0, 1, 2, 3] * 2, "system": ["new"] * 4 + ["old"] * 4, "success": [1, 1, 1, 0, 1, 0, 0, 0]}
    )
    labels.to_csv("labels.csv", index=False)
    corpus = Chat(path=paths, join="labels.csv").load()
    assert corpus.outcomes["success"].groupby(corpus.side).sum().tolist() == [1, 3]
    labels.head(4).drop(columns="system").to_csv("labels.csv", index=False)
    with pytest.raises(DialexpError, match="belongs to several dialogues"):
        Chat(path=paths, join="labels.csv").load()


@pytest.mark.parametrize(("children", "total"), [([61, 63], 124), ([61], 124), ([], 124), ([100, 100], 200)])
def test_nested_spans_count_their_tokens_once(children, total):
    spans = [span("t", "top", 0, {"gen_ai.operation.name": "invoke_agent", "gen_ai.usage.input_tokens": 124})]
    spans += [span("t", f"c{k}", 1 + k, {"gen_ai.usage.input_tokens": n}, "top") for k, n in enumerate(children)]
    assert Otel(path=write_json("trace.json", otlp(spans * 2))).read().turns["input_tokens"].tolist() == [total]


def test_a_real_trace(data):
    logs = Otel(path=str(data / "otel/tempo_export.json")).read()
    assert len(logs.known) == 1
    assert logs.turns[["tools", "input_tokens"]].to_numpy().tolist() == [["helm_list_releases", 4648]]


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
    logs = Chat(path=str(data / f"tau_bench/{name}.json")).read()
    calls = logs.turns["tools"].str.split().str.len().sum()
    assert (len(logs.known), logs.fields["reward"].sum(), len(logs.turns), calls, logs.known["crashed"].sum()) == counts
    assert logs.turns["malformed_arguments"].sum() == 0
    assert logs.turns["tool_errors"].sum() > 20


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


def test_mlflow_traces_beyond_one_page_with_overridden_feedback(store, monkeypatch):
    import mlflow

    monkeypatch.setenv("MLFLOW_ENABLE_ASYNC_TRACE_LOGGING", "false")
    corpus = conversations(0, 30)
    for dialogue in corpus:
        dialogue["turns"] = dialogue["turns"] or corpus[0]["turns"]
    corpus[0]["turns"] = [("long " * 400 + "end", [], "fine", 300)]
    assert sum(len(dialogue["turns"]) for dialogue in corpus) > 100
    mlflow.set_tracking_uri(store.tracking_uri)
    mlflow.set_experiment("bot")
    try:
        for dialogue in corpus:
            for message, calls, reply, tokens in dialogue["turns"]:
                with mlflow.start_span("agent") as root:
                    mlflow.update_current_trace(
                        metadata={"mlflow.trace.session": dialogue["id"]}, tags={"system": dialogue["system"]}
                    )
                    root.set_inputs({"messages": [{"role": "user", "content": message}]})
                    root.set_attribute(
                        "mlflow.chat.tokenUsage", {"input_tokens": tokens, "output_tokens": 0, "total_tokens": tokens}
                    )
                    for name, arguments, failed in calls:
                        with mlflow.start_span(name, span_type="TOOL") as tool:
                            tool.set_inputs(arguments)
                            tool.set_outputs(dialects.outcome(failed))
                    root.set_outputs({"choices": [{"message": {"role": "assistant", "content": reply}}]})
            mlflow.flush_trace_async_logging()
            wrong = mlflow.log_feedback(trace_id=root.trace_id, name="success", value=not dialogue["success"])
            mlflow.override_feedback(
                trace_id=root.trace_id, assessment_id=wrong.assessment_id, value=dialogue["success"]
            )
    finally:
        mlflow.set_tracking_uri(None)
        mlflow.tracing.reset()
    pd.testing.assert_frame_equal(values(MlflowTraces(path="mlruns")), values(Chat(path=openai(corpus))))
    with pytest.raises(DialexpError, match="Did you mean bot"):
        MlflowTraces(path="mlruns", experiment="bots").load()


def test_parts_that_are_not_understood_are_counted():
    messages = [{"role": "assistant", "content": [{"toolRun": {"name": "f"}}, {"type": "image"}]}]
    remarks = Chat(path=write_lines("one.jsonl", [{"messages": messages}])).read().remarks
    assert list(remarks.skipped.values()) == [1]
    assert "toolRun" in remarks.warnings[0]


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
        assert ("into pieces" in " ".join(Turns(path="turns.csv").load().remarks.warnings)) == doubted


def test_what_autologged_model_calls_tell_of_untraced_tools(store, monkeypatch):
    import mlflow

    monkeypatch.setenv("MLFLOW_ENABLE_ASYNC_TRACE_LOGGING", "false")
    asked = {"role": "user", "content": "find it"}
    use = {"role": "assistant", "content": [{"type": "tool_use", "id": "1", "name": "f", "input": {}}]}
    told = {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "1", "content": "Error: no"}]}
    traced = [
        ("CHAT_MODEL", {"model": "m", "messages": [asked]}, use),
        ("CHAT_MODEL", {"model": "m", "messages": [asked, use, told]}, {"role": "assistant", "content": "sorry"}),
        (
            "AGENT",
            {"history": [asked], "query_mode": "fast", "user_message": "bye"},
            {"state": "end", "system_response": "goodbye"},
        ),
    ]
    mlflow.set_tracking_uri(store.tracking_uri)
    mlflow.set_experiment("bot")
    try:
        for kind, inputs, outputs in traced:
            with mlflow.start_span("call", span_type=kind) as root:
                mlflow.update_current_trace(metadata={"mlflow.trace.session": "s"})
                root.set_inputs(inputs)
                root.set_outputs(outputs)
        mlflow.flush_trace_async_logging()
    finally:
        mlflow.set_tracking_uri(None)
        mlflow.tracing.reset()
    turns = MlflowTraces(path="mlruns").read().turns[["text", "system_text", "tools", "tool_errors"]]
    assert turns.to_numpy().tolist() == [["find it", "sorry", "f", 1], ["bye", "goodbye", "", 0]]
