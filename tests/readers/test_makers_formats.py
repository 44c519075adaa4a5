"""Each maker's format as it is now, and nothing lost in silence. All inputs are made up."""

import json
import random
import re
import shlex
import shutil
from pathlib import Path

import exports
import pandas as pd
import pytest
from dialects import conversations, write_json, write_lines
from helpers import CASES, QUICK, warnings_of

import dialexp
from dialexp import DialexpError

LOGS = CASES / "logs"


def facts(corpus):
    turns, calls = corpus.turns, corpus.calls
    return {
        "format": corpus.read_as["format"],
        "size": (len(corpus), len(turns), len(calls), calls["failed"].sum()),
        "tokens": turns.filter(like="tokens").sum().tolist() or corpus.properties.filter(like="tokens").sum().tolist(),
        "said": turns.filter(["text", "system_text"]).head(1).to_numpy().ravel().tolist(),
        "prompt": corpus.details.get("prompt", [None])[0],
        "versions": corpus.versions,
        "scores": corpus.outcomes.round(3).to_dict("list"),
    }


HELPFUL = {"helpful": [1, 0]}
CASES_AND_FACTS = {
    "crash_first/old5.jsonl.gz": {"format": "chat"},
    "claude_code_lines": {"size": (1, 1, 1, 0), "tokens": [30, 8]},
    "claude_code_meta": {"size": (1, 1, 1, 0), "said": ["List the files", "One file."]},
    "claude_code_same_uuid": {"size": (1, 1, 1, 0)},
    "bot_activities/chat.transcript": {"size": (1, 2, 0, 0), "said": ["One rye loaf", "Welcome to the bakery."]},
    "vercel_spans/new.jsonl": {"size": (20, 20, 20, 12), "said": ["Any lamps left?", "I cannot tell."]},
    "vercel_written.json.gz": {"size": (1, 1, 2, 1), "tokens": [20, 10], "prompt": "Be brief."},
    "livekit_written.json.gz": {"size": (1, 2, 1, 1), "tokens": [30, 15], "prompt": "Be brief."},
    "mini_written": {"size": (3, 3, 9, 3), "said": ["Fix it", "Next.\nNext.\nNext."]},
    "vercel_error_text": {"size": (1, 1, 1, 1)},
    "mcp_envelope": {"size": (1, 1, 1, 1)},
    "harbor_result_flags": {"size": (1, 1, 2, 2)},
    "chat_provider_tools": {"size": (4, 4, 4, 3)},  # LangChain's search succeeded
    "otel_twin_spans": {"tokens": [10, 5], "said": ["Any lamps left?", "Three."]},
    "otel_failed_evaluation": {"scores": HELPFUL},
    "otel_system_instructions": {"prompt": "Be brief."},
    "oi_evaluations": {"scores": HELPFUL},
    "phoenix_csv": {"size": (2, 2, 0, 0), "versions": ("A", "B")},
    "phoenix_folder": {"size": (2, 2, 0, 0), "said": ["Hi", "Hello"]},
    "langfuse_csv": {"scores": {"helpful": [0, 1]}},
    "langfuse_parquet_maps": {"scores": HELPFUL, "tokens": [200, 20]},
    **{f"langfuse_{name}": {"scores": HELPFUL} for name in ("manifest", "run_score", "ui_v4", "correction")},
    "langfuse_child_first": {"versions": ("A", "B")},
    **{f"langsmith_v2/{name}": {"size": (1, 1, 1, 1)} for name in ("runs.jsonl", "child_first.jsonl", "page.json")},
    "langsmith_v2/two_projects.jsonl": {"versions": ("P1", "P2"), "scores": HELPFUL},
    "langsmith_thread_mean": {"scores": {"helpful": [0.667]}},
    "harbor_user_agent": {"size": (1, 0, 0, 0)},
    "harbor_resumed_steps": {"size": (1, 2, 0, 0), "tokens": [300, 20]},
    "promptfoo_simulated_user": {"size": (1, 2, 0, 0), "said": ["I want a refund.", "Which order?"]},
    "retell_webhooks": {"scores": {"call_analysis.call_successful": [1, 0]}},
    "vapi_version": {"versions": ("v1", "v2")},
    "chat_gemini_parts": {"tokens": [910, 5], "said": ["What is this?", "A cat."]},
    "chat_bedrock_text": {"said": ["When do you open?", "At nine."]},
}


@pytest.mark.parametrize(("case", "expected"), CASES_AND_FACTS.items())
def test_a_case_is_read_with_no_setting(case, expected):
    found = facts(dialexp.load(LOGS / case))
    assert {key: found[key] for key in expected} == expected


def test_cases_that_take_a_setting_or_get_a_message():
    (call,) = dialexp.load(LOGS / "elevenlabs_results", messages="transcript").calls.itertuples()
    assert (call.arguments, call.result, call.failed) == ('{"n": 7}', "down", True)
    scores = dialexp.load([LOGS / f"deepeval_metrics/{name}.json" for name in ("old", "new")], outcome="Faithfulness")
    assert scores.outcomes["Faithfulness"].groupby(scores.dialogues["version"]).mean().round(2).to_dict() == {
        "old": 0.91,
        "new": 0.51,
    }
    assert (len(scores.turns), list(scores.properties)) == (24, [])
    named = dialexp.load(LOGS / "vapi_private_names", system="experiment_key", outcome="number_of_items")
    assert (named.versions, named.outcomes["number_of_items"].sum()) == (("A", "B"), 6)
    assert "page 1 of 8" in warnings_of(dialexp.load(LOGS / "langfuse_correction"))[0]
    with pytest.raises(DialexpError, match="nobody was reached"):
        dialexp.load(LOGS / "vapi_unanswered")


def test_shapes_without_a_file():
    chunk = {"type": "AIMessageChunk", "data": {"content": "At nine.", "type": "AIMessageChunk"}}
    ran = {"type": "tool_use", "id": "a", "name": "search", "arguments": '{"q": 1}', "result": "", "error": "Zeit um"}
    messages = [{"role": "user", "content": "When?"}, {"role": "assistant", "content": [ran]}, chunk]
    corpus = dialexp.load(write_json("log.json", {"t1": messages, "t2": messages}))
    assert (list(corpus.dialogues["id"]), list(corpus.turns["system_text"])) == (["t1", "t2"], ["At nine."] * 2)
    assert corpus.calls[["arguments", "failed"]].iloc[0].tolist() == ['{"q": 1}', True]
    rows = {f"task-{k}": {"solved": k > 1, "model": "m", "started": 46_000.5 + k} for k in range(4)}
    keyed = dialexp.load(write_json("rows.json", {"results": rows}))
    assert (list(keyed.dialogues["id"]), keyed.outcomes["solved"].sum()) == (list(rows), 2)
    assert "started" not in keyed.properties


def test_a_chat_whose_first_hundreds_of_runs_crashed_is_still_a_chat():
    said = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]
    log = [{"id": k, "error": "down"} for k in range(300)] + [{"id": "x", "messages": said}]
    assert facts(dialexp.load(write_lines("log.jsonl", log)))["size"] == (301, 1, 0, 0)


def test_rows_of_question_and_answer_get_the_features_of_a_chat():
    rows = [
        {"version": version, "question": f"What is {k} plus {k}?", "answer": str(2 * k), "correct": not refuses}
        | {"prediction": "I'm sorry, but I cannot help with that." if refuses else f"It is {2 * k}."}
        for version in ("old", "new")
        for k in range(60)
        for refuses in [k % (20 if version == "old" else 2) == 0]
    ]
    result = dialexp.compare(pd.DataFrame(rows), system="version", outcome="correct", overrides=QUICK)
    assert (result["data"]["design"], result["data"]["baseline"]["turns"]) == ("paired", 60)
    assert "cannot help" in repr(result) or "refus" in repr(result)
    corpus = dialexp.load(write_lines("rows.jsonl", rows))
    assert (corpus.turns["system_text"][1], corpus.details["expected"][1]) == ("It is 2.", "2")
    assert dialexp.load("rows.jsonl", answer="none").turns.empty


def spans_of_an_unknown_kind():
    def span(k, id, name, **attributes):
        ids = {"context": {"trace_id": k, "span_id": id}, "parent_id": None if id == "a" else "a"}
        return ids | {"name": name, "start_time": exports.iso(k), "attributes": attributes}

    chat = {"gen_ai.operation.name": "chat", "gen_ai.output": "Done."}
    return [
        own
        for k in range(12)
        for own in (
            span(k, "a", "chat", solved=k % 2, version=k // 6, **chat),
            span(k, "b", "acme.run", **{"acme.tool.name": "x"}),
        )
    ]


def events():
    kinds = {"user_message": "Hi there", "assistant_message": "Hello"}
    return [
        {"run": k, "event": kind, "words": words, "solved": k % 2, "version": k // 6}
        for k in range(12)
        for kind, words in kinds.items()
    ]


@pytest.mark.parametrize(
    ("records", "cause", "filled_in"),
    [
        (spans_of_an_unknown_kind(), "12 parts .* the span acme.run", {}),
        (
            events(),
            "a row per message or event",
            {"id": "run", "columns.speaker": "event", "columns.text": "words", "user_labels": "user_message"}
            | {"system": "version", "outcome": "solved"},
        ),
        (
            [{"version": k // 6, "solved": k % 2, "log": [{"role": "user", "content": "Hi"}]} for k in range(12)],
            "no list of messages",
            {},
        ),
        (
            [{"version": k // 6, "messages": [{"role": "user", "content": "Hi"}] * (1 + k % 2)} for k in range(12)],
            "one of: version, turns",
            {"outcome": "turns"},
        ),
    ],
)
def test_what_cannot_be_read_stops_the_run_and_its_advice_works(cli, records, cause, filled_in):
    command = ["compare", write_lines("log.jsonl", records), *QUICK]
    status, _, errors = cli(*command)
    assert (status, bool(re.search(cause, errors))) == (1, True), errors
    advice = re.findall(r"dataset[\w.]*=\w+", errors)[:1]
    status, _, errors = cli(
        *command, *shlex.split(" ".join(advice)), *(f"dataset.{k}={v}" for k, v in filled_in.items())
    )
    assert status == 0, errors


def shuffle(path, rng):
    """Every list of records in the files: lines, an array, or an array in a usual wrapper."""
    for file in filter(Path.is_file, [Path(path), *Path(path).rglob("*")]):
        if file.suffix == ".jsonl":
            lines = file.read_text().rstrip().split("\n")
            file.write_text("\n".join(rng.sample(lines, len(lines))) + "\n")
        elif file.suffix == ".json":
            held = document = json.loads(re.sub(r"(?s)\A(\{\n.*\n\}\s*\{.*)", _as_array, file.read_text()))
            while isinstance(held, dict):
                held = next((held[key] for key in ("data", "results", "samples", "spans") if key in held), [])
            rng.shuffle(held)
            file.write_text(json.dumps(document))


def _as_array(printed):
    return "[" + re.sub(r"\n}(?=\s*{)", "\n},", printed[0]) + "]"


def by_dialogue(corpus):
    tables = {"turns": corpus.turns, "calls": corpus.calls, "outcomes": corpus.outcomes.reset_index(names="dialogue")}
    named = {
        name: table.assign(dialogue=corpus.dialogues["id"].to_numpy()[table["dialogue"]])
        for name, table in tables.items()
    }
    return {name: table.sort_values("dialogue", kind="stable").to_csv(index=False) for name, table in named.items()}


WRITERS = "inspect atif langfuse_api langfuse_blob langsmith phoenix printed_spans jaeger promptfoo retell vapi"
FILES = "langsmith_thread_mean retell_webhooks langfuse_child_first langfuse_manifest vercel_spans/new.jsonl"


@pytest.mark.parametrize("source", [*WRITERS.split(), *FILES.split(), "claude_code", "codex", "openhands"])
def test_the_order_of_the_records_changes_nothing(source):
    if hasattr(exports, source):
        path = getattr(exports, source)(conversations(0, 6), "log")
    else:
        path = (shutil.copytree if (LOGS / source).is_dir() else shutil.copy)(LOGS / source, Path(source).name)
    expected = by_dialogue(dialexp.load(path))
    for seed in range(2):
        shuffle(path, random.Random(seed))
        assert by_dialogue(dialexp.load(path)) == expected


def test_calls_under_an_unknown_key_stop_the_run():
    acted = {"role": "assistant", "content": "One moment.", "actions": [{"tool": "find", "params": {}, "result": "no"}]}
    with pytest.raises(DialexpError, match="actions"):
        dialexp.load(write_lines("log.jsonl", [{"messages": [{"role": "user", "content": "Hi"}, acted]}] * 20))


def test_an_exit_code_on_a_tools_message_settles_whether_it_failed():
    asked = {"role": "assistant", "tool_calls": [{"function": {"name": "run", "arguments": "{}"}}]}
    results = [{"content": "ei löydy", "exit_code": 2}, {"content": "Error: none", "exit_code": 0}]
    runs = [{"messages": [{"role": "user", "content": "Hi"}, asked, {"role": "tool"} | own]} for own in results]
    assert dialexp.load(write_lines("log.jsonl", runs)).calls["failed"].tolist() == [True, False]
