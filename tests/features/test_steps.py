"""An agent that gets one message and then acts many times."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from dialects import openai_messages, write_lines
from helpers import quick, sides

import dialexp
from dialexp.features import FeatureSet
from dialexp.readers import Chat


def runs(failing_step):
    """Forty calls each. In the new version one of them often fails, and the run with it."""
    rng, records = np.random.default_rng(0), []
    for number in range(200):
        hit = rng.random() < (0.6 if number >= 100 else 0.1)
        calls = [("shell", {"command": f"secret-{step}"}, hit and step == failing_step) for step in range(40)]
        messages = openai_messages([("fix it " * rng.integers(1, 4), calls, "gave up" if hit else "done", 100)])
        success = bool(rng.random() < (0.2 if hit else 0.8))
        records.append({"system": "new" if number >= 100 else "old", "success": success, "messages": messages})
    return write_lines("runs.jsonl", records)


@pytest.mark.parametrize(("failing_step", "found"), [(4, ["tool_errors/first5"]), (5, [])])
@pytest.mark.slow
def test_early_means_the_first_steps(failing_step, found):
    result = quick("dataset=chat", f"dataset.path={runs(failing_step)}", "features=early")
    assert [finding["feature"] for finding in result["findings"]] == found


def test_the_first_steps_end_within_a_turn():
    turns = [
        ("hi", [("a", {}, False)], "hello", 1),
        ("go on", [("b", {}, True)] * 3, "sorry sorry", 1),
        ("bye", [], "", 1),
    ]
    records = [{"system": k // 2, "success": k % 2, "messages": openai_messages(turns)} for k in range(4)]
    features = FeatureSet(window=3).extract(sides(Chat(path=write_lines("runs.jsonl", records))))
    values = pd.Series(features.values(range(len(features)))[0], features.names)
    expected = {"tool:b/first3": 2, "tool_errors/first3": 1, "repeated_calls/first3": 0.5, "words/first3": 1.5}
    expected |= {"reply_words/first3": 1, "tool:b/all": 3, "repeated_calls/all": pytest.approx(2 / 3)}
    assert values[list(expected)].to_dict() == expected
    assert not {"system_word:sorry/first3", "word:bye/first3"} & set(features.names)


@pytest.mark.slow
def test_an_example_shows_the_call_that_matters_with_its_arguments_and_result():
    result = quick("dataset=chat", f"dataset.path={runs(20)}")
    (turn,) = result["findings"][0]["transcripts"][1]["turns"]
    (marked,) = (call for call in turn["calls"] if call["marked"])
    assert (marked["step"], marked["arguments"], marked["result"]) == (
        21,
        '{"command": "secret-20"}',
        "Error: not found",
    )
    assert all(text in result.to_html() for text in ("secret-20", "Error: not found", "6 of this turn's 40 calls"))


@pytest.mark.slow
def test_arguments_and_results_stay_private():
    result = quick("dataset=chat", f"dataset.path={runs(20)}", "report.transcripts=false")
    written = json.dumps(result.to_dict()) + "".join(
        file.read_text() for file in Path(result.folder).glob("*.*") if file.is_file()
    )
    assert result["findings"]
    assert not [text for text in ("secret", "not found") if text in written]
    assert "secret" in dialexp.load("runs.jsonl").calls["arguments"][0]
