import json
from pathlib import Path

import dialects
import numpy as np
import pandas as pd
import pytest
from chat_logs import openai
from dialects import conversations, fields, write_lines
from helpers import EXAMPLES, QUICK, notes_of, planted

import dialexp
from dialexp import DialexpError
from dialexp.dataset.sides import contrast
from dialexp.settings import DatasetSettings


def test_a_log_loads_without_a_version_or_an_outcome():
    talks = conversations(0)
    records = [{"messages": dialects.openai_messages(talk["turns"])} for talk in talks]
    corpus = dialexp.load(Path(write_lines("log.jsonl", records)))
    assert (corpus.versions, len(corpus), list(corpus.outcomes)) == (("log",), 16, [])
    assert list(corpus.dialogues) == ["id", "version", "task", "group", "time", "crashed"]
    made = [
        [number, turn, tool, json.dumps(arguments), dialects.outcome(failed), failed]
        for number, talk in enumerate(talks)
        for turn, (_, calls, _, _) in enumerate(talk["turns"])
        for tool, arguments, failed in calls
    ]
    assert corpus.calls[["dialogue", "turn", "tool", "arguments", "result", "failed"]].to_numpy().tolist() == made
    assert corpus.calls["step"].tolist() == corpus.calls.groupby("dialogue").cumcount().tolist()


@pytest.mark.slow
def test_each_format_is_recognised_and_gives_the_same_calls():
    talks = conversations(1)
    anthropic = [fields(talk) | {"messages": dialects.anthropic_messages(talk["turns"])} for talk in talks]
    literals = [fields(talk) | {"traj": dialects.openai_messages(talk["turns"], repr)} for talk in talks]
    logs = [write_lines("a.jsonl", anthropic), write_lines("b.json", literals)]
    logs.append(write_lines("spans.jsonl", dialects.otel_documents(talks)))
    columns = ["dialogue", "turn", "step", "tool", "arguments", "failed"]
    for log in logs:
        pd.testing.assert_frame_equal(dialexp.load(log).calls[columns], dialexp.load(openai(talks)).calls[columns])
    assert (dialexp.load(logs[-1]).calls.eval("end - start") == 1).all()
    planted().to_csv("calls.csv", index=False)
    assert (len(dialexp.load("calls.csv").turns), len(dialexp.load(EXAMPLES / "calls.csv").turns)) == (0, 283)


def test_load_names_a_wrong_key_format_or_outcome():
    log = openai(conversations(0))
    for arguments, advice in [
        ({"outcom": "x"}, "outcome"),
        ({"format": "chats"}, "chat"),
        ({"outcome": "sucess"}, "success"),
    ]:
        with pytest.raises(DialexpError, match=f"Did you mean {advice}"):
            dialexp.load(log, **arguments)


def test_any_two_of_many_versions_can_be_contrasted():
    talks = [talk | {"system": f"v{8 + number % 4}"} for number, talk in enumerate(conversations(0, 24))]
    corpus = dialexp.load(openai(talks))
    assert corpus.versions == ("v8", "v9", "v10", "v11")
    sides = {"late": corpus.rows_of("v10", "v11"), "first": corpus.rows_of("v8")}
    pair = contrast(corpus, sides, DatasetSettings())
    assert np.bincount(pair.side).tolist() == [12, 6]
    by_id = {talk["id"]: sum(len(turn[1]) for turn in talk["turns"]) for talk in talks}
    assert np.bincount(pair.calls["dialogue"], minlength=18).tolist() == [by_id[name] for name in pair.dialogues["id"]]


def test_a_very_long_result_keeps_its_ends_and_its_length():
    result = "start " + "x" * 100_000 + " end"
    messages = [{"role": "assistant", "tool_calls": [{"name": "f"}]}, {"role": "tool", "content": result}]
    call = dialexp.load(write_lines("one.jsonl", [{"messages": messages}])).calls.iloc[0]
    assert (call["result"][:5], call["result"][-3:], call["result_length"]) == ("start", "end", len(result))
    assert "cut" in call["result"]


@pytest.mark.parametrize(
    ("unit", "settings", "design", "has_tasks"),
    [
        (np.arange(600) % 300, {}, "independent", False),
        (np.arange(600) % 300, {"task": "unit"}, "paired", True),
        (np.arange(600) % 300, {"group": "unit"}, "paired", False),
        (np.arange(600) % 270, {"task": "unit"}, "paired", True),
        (np.arange(600) // 10, {"task": "unit"}, "clustered", True),
        (np.random.default_rng(0).integers(60, size=600), {"group": "unit"}, "clustered", False),
    ],
)
def test_the_design_follows_from_tasks_and_groups(unit, settings, design, has_tasks):
    pair = dialexp.make_corpus(planted().assign(unit=unit), **settings)
    assert (pair.design.kind, pair.has("task")) == (design, has_tasks)


def test_a_task_that_was_not_named_is_said_aloud_and_can_be_refused():
    frame = planted().assign(question=np.arange(600) % 300)
    assert "Took question as the task" in " ".join(notes_of(dialexp.make_corpus(frame, group="question")))
    assert not dialexp.make_corpus(frame, group="question", task="none").has("task")
    records = [{"task_id": 7, "traj": dialects.openai_messages(conversations(0)[0]["turns"])}]
    assert dialexp.load(write_lines("tau.json", records)).dialogues["task"].tolist() == ["7"]


def test_a_dataset_of_ones_own_can_have_calls():
    dialogues = pd.DataFrame({"id": list("abcd"), "system": [0, 0, 1, 1], "success": [1, 0, 1, 0]})
    turns = pd.DataFrame({"dialogue": list("dcba"), "text": "hi"})
    calls = pd.DataFrame({"dialogue": ["c"], "turn": 0, "tool": "f", "arguments": [{"n": 1}], "result": "Error: no"})
    made = dialexp.make_corpus(dialogues, turns, calls=calls).calls
    assert made[["dialogue", "arguments", "failed"]].to_numpy().tolist() == [[2, '{"n": 1}', True]]
    with pytest.raises(DialexpError, match="place of one of its dialogue's turns"):
        dialexp.make_corpus(dialogues, turns, calls=calls.assign(turn=1))


@pytest.mark.slow
def test_a_result_is_a_mapping_and_an_argument_wins_over_an_override():
    frame = planted().assign(other=lambda table: table["luck"] > 0)
    overrides = [*QUICK, "dataset.outcome=other"]
    result = dialexp.compare(frame, outcome="success", overrides=overrides)
    assert list(result) == list(result.to_dict())
    assert result["gaps"][0]["outcome"] == "success"
    assert dialexp.compare(frame, overrides=overrides)["gaps"][0]["outcome"] == "other"
