"""Logs that are easy to misread in silence. The inputs in cases/ are simulated."""

import json
import shutil

import pandas as pd
import pytest
from agent_runs import call, reply, user
from dialects import write_json, write_lines
from helpers import CASES, EXAMPLES, notes_of, sides, warnings_of, write

import dialexp
from dialexp import DialexpError
from dialexp.io import cells
from dialexp.readers import Chat, Otel, Table, Turns, read
from dialexp.readers.calls import reads_as_error

LOGS = CASES / "logs"


def pair(name, ending="jsonl"):
    return [str(LOGS / name / f"{version}.{ending}") for version in ("old", "new")]


def means(contrast):
    return contrast.outcomes.iloc[:, 0].groupby(contrast.side).mean().round(3).tolist()


def per_side(contrast, calls):
    return pd.Series(contrast.side[calls["dialogue"]]).value_counts(sort=False).sort_index().tolist()


def one(record, **keys):
    return dialexp.load(write_json("record.json", record), **keys)


@pytest.mark.parametrize(
    ("name", "said", "calls"),
    [
        ("gemini_contents", "hello", []),
        ("responses_conversation", "Today.", []),
        ("langchain_dumpd", "Today.", []),
        ("bedrock_cachepoint", "Shipped.", ["get_order"]),
        ("bedrock_response_beside", "Let me look.", ["get_order"]),
        ("responses_beside_messages", "Today.", []),
        ("anthropic_prefill", "Status: shipped today.", []),
        ("bedrock_json_error", "Sorry.", ["get_order failed"]),
        ("otel_error_with_tool_span", "Sorry.", ["get_order failed"]),
        ("responses_shell", "", ["shell", "apply_patch failed", "computer"]),
        ("langchain_server_and_client", "", ["web_search", "get_order"]),
        ("otel_server_tool", "1", ["code_interpreter"]),
        ("tau2_agent_stop", "", []),
        ("otel_two_choices", "", ["get_order"]),
        ("otel_retrieval_then_agent", None, []),
        ("otel_workflow", "It ships today.", []),
    ],
)
@pytest.mark.slow
def test_a_record_is_one_turn(name, said, calls):
    corpus = dialexp.load(CASES / "records" / f"{name}.json")
    assert [turn.get("system_text") for turn in corpus.turns.to_dict("records")] == [said]
    assert [made.tool + " failed" * made.failed for made in corpus.calls.itertuples()] == calls
    assert not corpus.dialogues["crashed"].any()
    assert not warnings_of(corpus)


def test_what_else_the_records_hold():
    def fields(reader, name):
        return read(reader(path=str(CASES / "records" / f"{name}.json"))).fields.iloc[0]

    assert fields(Chat, "bedrock_response_beside")[["input_tokens", "output_tokens"]].tolist() == [10, 5]
    assert fields(Otel, "otel_eval_by_response_id")["solved"] == 1
    assert fields(Otel, "otel_prompt_name")["gen_ai.prompt.name"] == "terse-v2"
    assert dialexp.load(CASES / "records/responses_failed.json").dialogues["crashed"].all()
    assert dialexp.load(CASES / "records/otel_workflow.json").turns["text"].tolist() == ["Where is order 7?"]


def test_one_response_in_several_rows_counts_once():
    assert means(sides(Chat(path=pair("split_message_usage"), outcome="input_tokens"))) == [1095, 1095]
    rows = [(reply("Let me look.")[0], 1), (call("find")[0], 7), (call("find")[0], 7)]
    corpus = one({"messages": user("Hi") + [row | {"id": "m", "usage": {"output_tokens": n}} for row, n in rows]})
    assert (len(corpus.calls), corpus.turns["output_tokens"].tolist()) == (1, [7])


def test_failures_and_malformed_calls_in_the_cases():
    contrast = sides(Chat(path=pair("mcp_iserror"), outcome="solved"))
    assert contrast.calls["failed"].groupby(contrast.side[contrast.calls["dialogue"]]).mean().tolist() == [0.1, 0.5]
    contrast = sides(Chat(path=pair("langchain_invalid"), outcome="solved"))
    assert per_side(contrast, contrast.calls) == [44, 60]


FAILURES = [
    "Error: no such order",
    "error executing query: bad table",
    "ERROR 1064 (42000)",
    "Error user not found",
    "SQL Error: no such table",
    "ValueError('no')",
    "requests.exceptions.HTTPError: 500",
    "<tool_use_error>No such file</tool_use_error>",
    "Failed to connect",
    "Exit code 1\nls: no such file",
    '{"id": 1, "error": "not found"}',
    "{'data': None, 'errors': [{'message': 'no'}]}",
    '{"result": null, "status": "error"}',
    '{"status": "failed", "reason": "locked"}',
    '{"order": 7, "success": false}',
    '{"output": "", "metadata": {"exit_code": 2}}',
    '{"statusCode": 503}',
    '{"error": "cut sho',
]
ORDINARY = [
    "# Error handling guide\nErrors are...",
    "Exit code 0",
    "Error rates fell last week",
    "Errors and omissions excepted",
    "Exception handling in Python",
    "ValueError is raised for bad input",
    "No error: all is well",
    "Standard error: 0.2",
    '{"id": 1, "error": null}',
    '{"error": "none", "errors": []}',
    '{"error": 0.02, "mean": 1}',
    '{"payment": 7, "status": "failed"}',
    '[{"job": 1, "error": "timeout"}]',
    '{"logs": [{"error": "x"}]}',
    '{"content": [], "isError": false}',
]


@pytest.mark.parametrize("result", FAILURES + ORDINARY)
def test_a_failure_is_told_from_ordinary_text(result):
    assert reads_as_error(result) == (result in FAILURES)


def test_reasoning_is_not_speech():
    contrast = sides(Chat(path=pair("gemini_thought"), outcome="solved"))
    assert contrast.turns["system_text"].str.contains("think").sum() == 0
    for said in ("<think>Hmm.</think>\nToday.", "Hmm.</think>Today."):
        assert one({"messages": user("When?") + reply(said)}).turns["system_text"].tolist() == ["Today."]


def test_results_without_ids_answer_calls_that_were_made_at_once_in_their_order():
    made = [{"functionCall": {"name": "find", "args": {"n": n}}} for n in (1, 2)]
    told = [{"functionResponse": {"name": "find", "response": {"found": n}}} for n in (1, 2)]
    corpus = one({"contents": [{"role": "model", "parts": made}, {"role": "user", "parts": told}]})
    assert corpus.calls["result"].tolist() == ['{"found": 1}', '{"found": 2}']


def test_a_request_and_its_response_may_be_wrapped():
    response = {
        "status_code": 200,
        "body": {"choices": [{"message": reply("Today.")[0]}], "usage": {"prompt_tokens": 9}},
    }
    records = [
        {"request": {"body": {"messages": user("When?")}}, "response": r} for r in (response, {"status_code": 429})
    ]
    corpus = dialexp.load(write_lines("batch.jsonl", records))
    assert (corpus.turns["system_text"][0], corpus.dialogues["crashed"].tolist()) == ("Today.", [False, True])


def test_spans_that_were_cut_count_and_are_named():
    contrast = sides(Otel(path=str(LOGS / "otel_cut_messages"), outcome="solved"))
    assert (contrast.dialogues["version"].value_counts().tolist(), means(contrast)) == ([20, 20], [0.9, 0.4])
    assert any("cut" in said and "10 in" in said for said in warnings_of(contrast))
    corpus = dialexp.load(LOGS / "otel_dropped_attributes", outcome="input_tokens")
    assert any("dropped" in said and "6 in" in said for said in warnings_of(corpus))
    assert corpus.outcomes["input_tokens"].isna().tolist() == [False] * 4 + [True] * 4
    with pytest.raises(DialexpError, match="attributes were dropped"):
        sides(Otel(path=str(LOGS / "otel_dropped_attributes"), outcome="input_tokens"))


def test_what_was_not_understood_is_counted_per_side():
    records = [
        {
            "system": "ab"[k // 6],
            "success": k % 2,
            "messages": user("Hi") + reply([{"type": "hologram"}] * (k > 8) or "Hi"),
        }
        for k in range(12)
    ]
    result = dialexp.compare(pd.DataFrame(records), overrides=["significance=none", "cv.folds=2"])
    assert [result["data"][role]["unread"] for role in ("baseline", "alternate")] == [0, 3]
    assert any("(0 in a, 3 in b): hologram" in said for said in result["warnings"])


def test_other_keys_are_reached_by_settings_that_the_error_names():
    path = str(LOGS / "other_message_keys/log.jsonl")
    with pytest.raises(DialexpError, match=r"participant, utterance.*dataset.role and dataset.text"):
        dialexp.load(path)
    contrast = sides(Chat(path=path, role="participant", text="utterance"))
    assert contrast.dialogues["version"].value_counts().tolist() == [12, 12]
    assert ["Where is my parcel?", "It ships tomorrow."] in contrast.turns[["text", "system_text"]].to_numpy().tolist()

    log = [
        {"by": {"kind": "guest"}, "says": "Hi"},
        {"by": {"kind": "desk"}, "says": "Yes", "tool_calls": [{"function": "find"}]},
    ]
    nested = {"export": {"runs": [{"data": {"log": log}}]}}
    with pytest.raises(DialexpError, match=r"dataset.records=export.runs dataset.messages=data.log"):
        one(nested, format="chat")
    corpus = one(nested, records="export.runs", messages="data.log", role="by.kind", text="says", user_labels="guest")
    assert (corpus.turns["system_text"].tolist(), corpus.calls["tool"].tolist()) == (["Yes"], ["find"])


def test_a_folder_may_hold_a_file_per_run():
    for task in "ab":
        write(f"{task}/run.json", json.dumps(user(task)))
        shutil.move(task, f"runs/{task}")
    assert dialexp.load("runs").dialogues["id"].tolist() == ["a/run:1", "b/run:1"]


def test_no_file_of_a_folder_is_passed_over_in_silence():
    assert len(dialexp.load(LOGS / "folder_rotated", format="chat")) == 60
    shutil.copytree(LOGS / "folder_empty", "logs")
    with pytest.raises(DialexpError, match=r"b.jsonl: it is empty.*skip_broken"):
        dialexp.load("logs")
    write("logs/c.log", "{}")
    corpus = dialexp.load("logs", skip_broken=True)
    assert all(any(name in said for said in warnings_of(corpus)) for name in ("b.jsonl", "c.log"))


def test_extra_header_rows_are_no_data():
    contrast = sides(Table(path=pair("qualtrics_files", "csv"), outcome="Q2"))
    assert (len(contrast), means(contrast)) == (40, [0.6, 0.4])
    corpus = dialexp.load(write("units.csv", "name,wait,cost", ",seconds,euros", *(f"a,{k},1.5" for k in range(6))))
    assert len(corpus) == 6
    assert any("line 2 as more of the header" in said for said in notes_of(corpus))


def test_tables_in_the_cases():
    joined = sides(Table(path=str(LOGS / "float_join/calls.csv"), join=str(LOGS / "float_join/labels.csv")))
    assert not warnings_of(joined)
    nested = sides(
        Table(path=str(LOGS / "nested_results"), records="results.results", system="promptIdx", task="testIdx")
    )
    assert (len(nested), means(nested)) == (40, [0.8, 0.5])


@pytest.mark.parametrize("name", ["serial_dates.csv", "speaker_labels.csv"])
def test_utterances_give_the_turns_of_the_clean_file(name):
    read, clean = (sides(Turns(path=str(path))).turns for path in (LOGS / name, EXAMPLES / "calls.csv"))
    assert read["system_text"].tolist() == clean["system_text"].tolist()
    lengths = [turns["user_end"] - turns["system_start"] for turns in (read, clean)]
    assert lengths[0].tolist() == pytest.approx(lengths[1].tolist(), abs=0.003)


@pytest.mark.parametrize(
    ("written", "read"),
    [
        (["0.9", "1.1", "1", "50%"], [0.9, 1.1, 1, 0.5]),
        (["80%", "90%", "87"], [0.8, 0.9, 0.87]),
        (["80", "90", "87%"], [80, 90, 87]),
        (["3", "4", "5", "50%"], [3, 4, 5, float("nan")]),
    ],
)
def test_a_stray_percent_sign_rescales_no_column(written, read):
    assert cells.numbers(pd.Series(written)).tolist() == pytest.approx(read, nan_ok=True)


def test_no_guess_drops_a_version_or_a_column():
    names = ["v2", "v3 with the new retrieval prompt"]
    records = [{"system": name, "messages": user("Hi")} for name in names]
    assert dialexp.load(write_lines("log.jsonl", records)).versions == tuple(names)
    rows = (f"{100 + k * k},{5000 + 3 * k}" for k in range(30))
    assert list(dialexp.load(write("sorted.csv", "tokens,ticket", *rows)).properties) == ["tokens"]


def test_rounded_callers_do_not_merge_in_silence():
    corpus = dialexp.load(write("calls.csv", "caller,n", "4.47701E+11,1", "4.47701E+11,2"), group="caller")
    assert any("rounded by a spreadsheet" in said for said in warnings_of(corpus))


def test_a_row_of_totals_is_no_dialogue():
    corpus = dialexp.load(write("scores.csv", "task,score", "a,1", "b,0", "c,1", "Total,2", "Average,0.67"))
    assert corpus.outcomes["score"].tolist() == [1, 0, 1]


CALL = '{"name": "find", "arguments": {}}'
TAGGED = user("Hi") + reply(f"<tool_call>{CALL}</tool_call>") + user("<tool_response>Error: no</tool_response>")
SHARED = [("human", "Hi"), ("function_call", CALL), ("observation", "Error: no")]


@pytest.mark.parametrize(
    "record", [{"messages": TAGGED}, {"conversations": [{"from": who, "value": said} for who, said in SHARED]}]
)
def test_calls_in_data_for_fine_tuning_are_no_speech(record):
    corpus = one(record)
    assert corpus.turns[["text", "system_text"]].to_numpy().tolist() == [["Hi", ""]]
    assert corpus.calls[["tool", "failed"]].to_numpy().tolist() == [["find", True]]
