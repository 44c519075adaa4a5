"""Other tools' exports, read with no setting."""

import json
from pathlib import Path

import exports
import pandas as pd
import pytest
from chat_logs import openai, values
from dialects import conversations, write_json
from helpers import CASES, QUICK, sides

import dialexp
from dialexp.features import FeatureSet
from dialexp.readers import Auto, Chat
from dialexp.readers.auto import format_of

WRITERS = {
    exports.inspect: "inspect",
    exports.atif: "atif",
    exports.langfuse_api: "langfuse",
    exports.langfuse_blob: "langfuse",
    exports.langsmith: "langsmith",
    exports.phoenix: "otel",
    exports.printed_spans: "otel",
    exports.jaeger: "otel",
    exports.promptfoo: "promptfoo",
    exports.retell: "retell",
    exports.vapi: "vapi",
}
ONLY_SOME_HAVE = "^(id|output_tokens|utterance_length|user_machine|words_per_minute)"


@pytest.mark.parametrize("seed", [0, 1])
@pytest.mark.parametrize("writer", WRITERS, ids=lambda writer: writer.__name__)
@pytest.mark.slow
def test_one_corpus_gives_the_same_calls_and_features_in_every_format(writer, seed):
    corpus = conversations(seed)
    datasets = Auto(path=exports.both_versions(writer, corpus), task="none"), Chat(path=openai(corpus))
    assert WRITERS[writer] == format_of(datasets[0]).name
    if writer is exports.langfuse_api:  # its pages are newest first
        datasets = datasets[0], Chat(path=openai(corpus[:8][::-1] + corpus[8:][::-1]))
    read, expected = (sides(dataset) for dataset in datasets)
    columns = ["dialogue", "turn", "step", "tool", "arguments", "result", "failed"]
    pd.testing.assert_frame_equal(read.calls[columns], expected.calls[columns])
    assert not [notice.text for notice in read.notices if notice.level == "warning" and notice.code != "crashes"]
    ignored = ONLY_SOME_HAVE + ("|^input_tokens" if WRITERS[writer] in ("promptfoo", "retell", "vapi") else "")
    tables = [values(dataset).rename(columns={read.outcomes.columns[0]: "success"}) for dataset in datasets]
    pd.testing.assert_frame_equal(
        *(table.loc[:, ~table.columns.str.contains(ignored.replace("(id", "(?:id"))] for table in tables)
    )


@pytest.mark.parametrize("writer", [exports.retell, exports.vapi])
@pytest.mark.slow
def test_calls_give_the_papers_timing_and_no_secret(writer, cli):
    paths = exports.both_versions(writer, conversations(0, 24))
    features = FeatureSet().extract(sides(Auto(path=paths)))
    expected = {"barge_ins": 1, "barge_in_seconds": 0.5, "user_machine_pause": 1, "utterance_length": 2}
    for name, value in expected.items():
        assert set(pd.Series(features.values([features.names.index(f"{name}/all")])[:, 0]).dropna()) == {value}
    status, printed, errors = cli("compare", *paths, *QUICK)
    assert status == 0, errors
    written = "".join(file.read_text() for file in Path("outputs").rglob("*") if file.is_file())
    assert not any(
        secret in written + printed + cli("describe", paths[0])[1] for secret in (exports.SECRET, exports.PHONE[2:])
    )


def test_retells_states_and_its_agents_greeting():
    def spoken(role, content, start):
        return {"role": role, "content": content, "words": [{"start": start, "end": start + 1}]}

    moved = {"role": "node_transition", "former_node_name": "greet", "new_node_name": "order"}
    entries = [spoken("agent", "Hello", 0), spoken("user", "my", 2), spoken("user", "parcel", 4), moved]
    entries += [spoken("agent", "Which?", 6), spoken("user", "seven", 8)]
    call = {"call_id": "a", "agent_id": "b", "transcript_with_tool_calls": entries, "call_cost": {"combined_cost": 12}}
    corpus = dialexp.load(write_json("call.json", {"event": "call_ended", "call": call}))
    assert corpus.turns[["system_text", "text", "state", "user_end"]].to_numpy().tolist() == [
        ["Hello", "my parcel", "greet", 5],
        ["Which?", "seven", "order", 9],
    ]
    assert corpus.properties["cost"].tolist() == [0.12]


def test_promptfoo_holds_both_versions_and_a_cached_response_took_no_time():
    rows = [
        {"promptIdx": k, "testIdx": test, "provider": {"id": name}, "prompt": {"raw": "Hi", "label": "Hi"}}
        | {"success": test > 2 + 6 * k, "error": "an assertion failed", "failureReason": 1, "latencyMs": 900 * k + test}
        | {"response": {"output": "Hello", "cached": not k}}
        for k, name in enumerate(["small", "large"])
        for test in range(12)
    ]
    contrast = sides(Auto(path=write_json("eval.json", {"results": {"results": rows}})))
    assert (contrast.versions, contrast.by_task, contrast.dialogues["crashed"].any()) == (
        ("small", "large"),
        True,
        False,
    )
    assert contrast.properties["latency"].isna().tolist() == [True] * 12 + [False] * 12


def test_a_log_that_inspect_wrote_with_zstandard():
    """Its mock model looked up four orders; the tool failed for the odd ones."""
    corpus = dialexp.load(CASES / "inspect.eval")
    assert corpus.outcomes["includes"].tolist() == [1, 0, 1, 0]
    assert corpus.calls["result"][corpus.calls["failed"]].tolist() == ["the store is offline"] * 2
    assert corpus.turns["input_tokens"].tolist() == [220] * 4


def test_a_trajectory_named_by_itself_brings_its_reward():
    exports.atif(conversations(0)[:1], "job")
    result = json.loads(Path("job/d00/result.json").read_text()) | {"verifier_result": None}
    write_json("job/d00/result.json", result)
    Path("job/d00/verifier").mkdir()
    Path("job/d00/verifier/reward.txt").write_text("0.5\n")
    assert dialexp.load("job/d00/agent/trajectory.json").outcomes["reward"].tolist() == [0.5]


@pytest.mark.parametrize(
    ("path", "format", "dialogues", "calls"),
    [
        ("formats/inspect/theory_of_mind.eval", "inspect", 100, 0),
        ("formats/inspect/browser.json.gz", "inspect", 1, 4),
        ("formats/langfuse/openai_agents.json", "langfuse", 1, 1),
        ("formats/langfuse/google_adk.json", "langfuse", 1, 1),
        ("formats/langfuse/pydantic_ai.json", "langfuse", 1, 3),
        ("formats/langfuse/langgraph.json", "langfuse", 1, 1),  # which only the model's messages show
        ("formats/langsmith/top_customers.jsonl", "langsmith", 1, 3),
        ("formats/atif/harbor_openhands.json", "atif", 1, 2),
        ("formats/atif/harbor_terminus2_invalid_json.json", "atif", 1, 3),
        ("formats/atif/continued", "atif", 1, 0),
        ("formats/sdk_spans/openai.json", "otel", 1, 2),
        ("otel/tempo_export.json", "otel", 1, 1),
        ("otel/jaeger_export.json", "otel", 1, 1),
    ],
)
def test_the_makers_samples(data, path, format, dialogues, calls):
    corpus = dialexp.load(data / path)
    assert (corpus.read_as["format"], len(corpus), len(corpus.turns), len(corpus.calls)) == (
        format,
        dialogues,
        dialogues,
        calls,
    )
    assert corpus.turns[["text", "system_text"]].map(len).all(axis=None)
    assert dialogues == 1 or corpus.outcomes.sum().tolist() == [83]


def test_a_session_that_two_versions_share_is_a_dialogue_for_each():
    traces = [
        {
            "id": release,
            "timestamp": exports.iso(k),
            "sessionId": "s",
            "release": release,
            "input": "Hi",
            "output": "Yes",
        }
        | {"scores": [{"name": "solved", "value": k}]}
        for k, release in enumerate("ab")
    ]
    corpus = dialexp.load(write_json("traces.json", traces))
    assert (corpus.dialogues["version"].tolist(), corpus.outcomes["solved"].tolist()) == (["a", "b"], [0, 1])


def test_a_test_that_is_inserted_in_promptfoo_moves_no_other():
    def results(name, questions):
        rows = [
            {"promptIdx": 0, "testIdx": k, "prompt": {"raw": q}, "vars": {"q": q}, "success": q in "aceg"}
            for k, q in enumerate(questions)
        ]
        return write_json(f"{name}.json", {"results": {"results": rows}})

    paths = f"dataset.path=[{results('old', 'abcdefgh')},{results('new', 'zabcdefgh')}]"
    tasks = dialexp.run(["dataset=promptfoo", paths, *QUICK])["gaps"][0]["tasks"]
    assert (tasks["shared"], tasks["only_alternate"], tasks["lost"], tasks["won"]) == (8, 1, [], [])


def test_what_was_not_the_agents_doing_is_no_crash():
    exports.atif(conversations(0)[:1], "job")
    write_json(
        "job/d00/result.json",
        {"task_name": "a", "trial_name": "a", "exception_info": {"exception_type": "CancelledError"}},
    )
    assert not dialexp.load("job").dialogues["crashed"].any()
    reasons = ["twilio-failed-to-connect-call", "customer-ended-call", "pipeline-error-openai-llm-failed"]
    calls = [{"id": reason, "orgId": "shop", "endedReason": reason} for reason in reasons]
    assert dialexp.load(write_json("calls.json", calls * 2)).dialogues["crashed"].tolist() == [False, True]
