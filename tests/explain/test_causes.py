"""The answer for agents' runs: simulated ones with a known cause, and public ones."""

import json
import re

import pandas as pd
import pytest
from agent_runs import call, compared, record, records, reply, steps, user
from helpers import quick

import dialexp
from dialexp.report.answer import answer

LOCKED = "error:Error: order … is locked"


def locked(task):
    """The error is the cause; the missing write and the apology follow from it."""
    failure = call("get_order", f"Error: order W{1000 + task} is locked", order=f"W{1000 + task}")
    return {"look_up": failure, "write": [], "answer": reply("Sorry, something went wrong today.")}


def named(result):
    return [(entry["kind"], entry["feature"]) for entry in result["answer"]]


@pytest.mark.slow
def test_the_cause_leads_and_every_output_agrees():
    result = compared(records(locked))
    assert named(result) == [("finding", LOCKED)]
    said = "Runs with the error “Error: order … is locked” from get_order rose from 0 to 30"
    for text in (repr(result), (result.folder / "summary.md").read_text().replace("\\", ""), result.to_html()):
        assert said in text
    table = pd.read_csv(result.folder / "dialogues.csv")
    assert table["id"][table[LOCKED] == 1].tolist() == [f"new-{task}" for task in range(0, 90, 3)]
    assert set(table) >= {row["feature"] for kind in ("findings", "faults", "leads") for row in result[kind]}
    assert dialexp.Result.load(result.folder).dialogues[LOCKED].sum() == 30


@pytest.mark.slow
def test_an_error_that_was_mended_leads_as_one_that_is_new_does():
    everywhere = records(locked, hits=lambda task: True)
    assert named(compared(everywhere))[0] == ("fault", LOCKED)
    mended = compared(everywhere, "dataset.baseline=new")
    assert named(mended)[0] == ("fault", LOCKED)
    assert "fell from 90 to 0" in repr(mended)


def test_a_form_that_every_new_reply_has_is_named():
    runs = records(lambda task: {"answer": reply("```json\n{}\n```")}, hits=lambda task: True)
    assert named(compared(runs))[0] == ("change", "code_fence")


def test_a_harmless_greeting_is_listed_but_not_blamed():
    runs = records(lambda task: {}, hits=lambda task: task % 5 == 0)
    for run in runs[90:]:
        run["messages"][3]["content"] = f"Welcome to the new shop! {run['messages'][3]['content']}"
    result = compared(runs)
    assert [row["feature"] for row in result["faults"]] == ["sentence:Welcome to the new shop"]
    assert ([kind for kind, _ in named(result)], result["findings"]) == (["change"], [])
    assert re.search("What changed most, which may or may not matter.*unexplained", answer(result.record)[0])


@pytest.mark.slow
def test_a_tool_that_only_marks_hard_tasks_is_no_finding():
    runs = [
        record(version, task, task % 2 == 0, steps(task) | {"help": call("get_help") * (task % 2 and version == "new")})
        for version in ("old", "new")
        for task in range(90)
    ]
    assert compared(runs)["findings"] == []
    assert "get_help" in compared(runs, "dataset.task=none")["findings"][0]["feature"]


def test_the_accounting_of_lost_tasks():
    changes = [
        {"write": []},
        {"write": []},
        {"write": call("cancel_order", order="W1002", day="2027-01-01")},
        {"write": call("return_order", order="W1003")},
        {},
        dict.fromkeys(steps(0), ()),
    ]
    runs = [record("old", task, task != 6, steps(task)) for task in range(10)]
    runs += [record("new", task, False, steps(task) | change) for task, change in enumerate(changes)]
    runs[-1]["error"] = "Timed out after 30s"
    runs += [record("new", task, True, steps(task)) for task in range(6, 10)]
    result = compared(runs)
    accounts = {
        row["kind"]: (row["lost_tasks"], row["won"], round(row["contribution"], 9), row["lost_over"])
        for row in result["gaps"][0]["accounting"]
    }
    assert accounts == {
        "write_missing_or_extra": (["0", "1"], 0, -0.2, {"cancel_order": 2}),
        "other_arguments": (["2"], 0, -0.1, {"day": 1}),
        "other_write": (["3"], 0, -0.1, {"cancel_order": 1}),
        "same_writes": (["4"], 1, 0, {}),
        "crash": (["5"], 0, -0.1, {}),
    }
    assert result["crashes"] == [
        {"side": "alternate", "message": "Timed out after 30s", "dialogues": 1, "ids": ["new-5"]}
    ]


def test_without_shared_tasks_the_cause_is_still_named():
    result = compared(records(locked), "dataset.task=none", "dataset.exclude=[task_id]")
    assert (named(result)[0][1], result["gaps"][0]["accounting"]) == (LOCKED, None)
    assert any("dataset.task" in note and "accounting" in note for note in result["notes"])


def test_a_numeric_outcome_gets_its_cause_and_an_accounting_that_adds_up():
    runs = [run | {"cost": 3 - 2 * run.pop("success") + k % 7 / 10} for k, run in enumerate(records(locked))]
    result = compared(runs, "dataset.outcome=cost", "dataset.lower_is_better=cost")
    (gap,) = result["gaps"]
    assert named(result)[0][1] == LOCKED
    assert sum(row["contribution"] for row in gap["accounting"]) == pytest.approx(gap["difference"])


def test_a_word_is_named_with_its_phrase():
    def complaint(task):
        return {"assent": user(f"Yes, but {'as I told you before,' if task % 2 else 'I told you before:'} do hurry")}

    runs = records(complaint, tasks=150)
    for run in runs:
        run["messages"][0]["content"] += " well" * (run["task_id"] * 7 % 11)
    (entry,) = compared(runs, "features.families=[words]")["answer"]
    assert "I told you before" in entry["description"]


def test_no_message_is_quoted_when_transcripts_are_off():
    result = compared(records(locked), "report.transcripts=false")
    assert named(result)[0][1].startswith("error:#")
    for file in result.folder.glob("*.*"):
        assert not file.is_file() or not any(word in file.read_text() for word in ("locked", "went wrong", "W1003")), (
            file
        )


def public(data, old, new, *settings):
    return quick("dataset=chat", f"dataset.path=[{data / old},{data / new}]", "cv.folds=2", *settings)


@pytest.mark.parametrize("prompt", ["schema", "react"])
@pytest.mark.long
def test_intercode_opens_with_the_missing_tables_and_columns(data, prompt):
    result = public(data, "intercode/plain.jsonl.gz", f"intercode/{prompt}.jsonl.gz", "dataset.task=task")
    errors = " ".join(entry["description"] for entry in result["answer"][:2])
    assert "Unknown column" in errors
    assert "doesn't exist" in errors or prompt == "react"
    assert sum(row["contribution"] for row in result["findings"]) < 0.28


def test_retail_opens_with_its_lost_tasks_and_the_calls_written_as_text(data):
    names = ("tau_bench/retail_tool_calling.json", "tau_bench/retail_assertions.json")
    result = public(data, *names, "dataset.outcome=reward")
    for said in ("31 were lost and 7 won", "In 11 of the lost tasks a write is missing", "text rose from 0 to 8"):
        assert said in answer(result.record)[0]
    assert named(result) == [("lead", "fewer_writes"), ("fault", "call_as_text")]
    crashed = sum(not run["traj"] for run in json.loads((data / names[1]).read_bytes()))
    assert sum(crash["dialogues"] for crash in result["crashes"]) == crashed == 5


def test_the_airlines_trials_give_nothing(data):
    sides = ["dataset.system=trial", "dataset.baseline=[0,1]", "dataset.alternate=[2,3]", "dataset.outcome=reward"]
    result = quick("dataset=chat", f"dataset.path={data}/tau_bench/airline_gpt4o.json", "cv.folds=2", *sides)
    assert [result[kind] for kind in ("answer", "findings", "faults", "leads")] == [[]] * 4
