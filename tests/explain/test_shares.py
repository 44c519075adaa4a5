"""The gap's parts, counted in tasks, and the words and lists that go with them. All runs are simulated."""

from itertools import product
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from agent_runs import call, compared, record, records, reply, steps
from helpers import QUICK, quick

import dialexp
from dialexp.explain.counting import count_gap
from dialexp.report.answer import answer, share_table
from dialexp.stats.dependence import StudyDesign

CASES = Path(__file__).parents[1] / "cases" / "causes"
TIMEOUT = {"look_up": call("get_order", "Error: timed out")}
FENCE = {"answer": reply("```\nIt has been cancelled.\n```")}


def said(result):
    return " ".join(answer(result.record))


def tasks_of(*sorts):
    """Each sort is a number of tasks, and for the old run and the new its outcome and its changed steps."""
    runs = [own for count, *own in sorts for _ in range(count)]
    return [
        record(version, task, bool(own[side][0]), steps(task) | own[side][1])
        for side, version in enumerate(["old", "new"])
        for task, own in enumerate(runs)
    ]


def test_the_counted_parts_equal_those_of_all_pairs_of_runs():
    rng = np.random.default_rng(0)
    tasks, side = np.repeat(np.arange(30), 5), np.tile([0, 0, 1, 1, 1], 30)
    y, causes = rng.random(150), rng.random((3, 150)) < 0.3
    evidence = SimpleNamespace(y=y, side=side, design=StudyDesign.of(side, tasks, tasks))
    parts = np.zeros(4)
    for old, new in product(np.flatnonzero(side == 0), np.flatnonzero(side == 1)):
        if tasks[old] == tasks[new]:
            parts[np.argmax([*(causes[:, old] != causes[:, new]), True])] += (y[new] - y[old]) / (6 * 30)
    split = count_gap(evidence, list(causes), [True, False, True], 0.05)
    assert [*split.contributions, split.unexplained] == pytest.approx([parts[0], parts[2], parts[1] + parts[3]])


def test_each_lost_task_goes_to_the_first_cause_that_it_shows():
    fine = (1, {})
    result = compared(
        tasks_of(
            (30, fine, (0, TIMEOUT)),
            (4, fine, (0, TIMEOUT | FENCE)),
            (20, fine, (0, FENCE)),
            (2, fine, (1, TIMEOUT)),
            (6, fine, (0, {})),
            (3, (0, {}), fine),
            (5, (0, {}), (0, {})),
            (130, fine, fine),
        )
    )
    first, second = result["answer"]
    assert [len(first[sort]) for sort in ("lost", "won", "kept")] == [34, 0, 2]
    assert second["lost"] == [str(task) for task in range(34, 54)]
    assert [row["contribution"] for row in result["findings"]] == pytest.approx([-34 / 200, -20 / 200])
    assert result["gaps"][0]["unexplained"] == pytest.approx(-3 / 200)
    assert "It appeared in 34 of the 60 lost tasks, and in 2 of the 132 that stayed solved." in said(result)
    assert "It appeared in 20 further lost tasks, and in none of the 132" in said(result)
    rows = share_table(result.record, result.record.gaps[0])[1]
    assert [row[0] for row in rows] == [first["feature"], "code_fence", "unexplained"]
    lists = [
        result.find(cause=name, tasks="lost", side="alternate") for name in (first["feature"], "code_fence", "rest")
    ]
    assert list(map(len, lists)) == [34, 20, 6]


def test_no_part_exceeds_the_change_in_its_feature():
    """It appeared in 45 lost tasks, but went in 15 that fail all the same."""
    fine = (1, {})
    result = compared(
        tasks_of((45, fine, (0, FENCE)), (15, (0, FENCE), (0, {})), (30, (0, {}), (0, {})), (110, fine, fine))
    )
    assert result["findings"][0]["contribution"] == pytest.approx(-30 / 200)
    assert result["gaps"][0]["unexplained"] == pytest.approx(-15 / 200)


def test_a_tiny_change_in_a_number_is_no_lost_task():
    scores = np.linspace(0, 10, 50)
    frame = pd.DataFrame({"system": np.repeat(["old", "new"], 50), "task": np.tile(range(50), 2)})
    frame["score"] = np.concatenate([scores, scores - np.where(np.arange(50) < 7, 3, 0.01)])
    tasks = dialexp.compare(frame, overrides=[*QUICK, "dataset.outcome=score"])["gaps"][0]["tasks"]
    assert (tasks["lost"], len(tasks["kept"])) == (list("0123456"), 43)


def test_what_equals_failure_on_both_sides_is_named_without_a_share():
    fine, blank = (1, {}), (0, {"answer": reply(""), "write": []})
    result = compared(tasks_of((50, fine, blank), (20, blank, blank), (50, fine, fine)))
    assert result["answer"][0]["feature"] == "empty_reply"
    assert not any(row["contribution"] for row in result["findings"])
    assert "may be the cause or only record the outcome" in said(result)
    assert "Nothing" not in said(result)


@pytest.mark.parametrize(
    "ways",
    [
        ["Sadly that is outside my remit", "We do not handle such requests", "Kindly contact the shop directly"],
        ["很抱歉无法处理此类请求", "请您直接联系商店客服", "这超出了本人的职责范围"],
    ],
)
def test_a_refusal_in_several_wordings_is_one_cause(ways):
    runs = records(lambda task: {"answer": reply(ways[task // 3 % 3])}, tasks=180)
    result = compared(runs, "features.families=[phrases]")
    first = result["answer"][0]
    assert result.dialogues[first["feature"]].sum() == 60
    assert first["description"].count("” or “") == 2
    hidden = compared(runs, "features.families=[phrases]", "report.transcripts=false")
    pieces = first["feature"].partition(":")[2].split(" | ")
    assert not any(piece in file.read_text().casefold() for file in hidden.folder.glob("[!.]*.*") for piece in pieces)


def test_a_quote_is_held_by_as_many_runs_as_it_says_and_is_absent_if_few_hold_any():
    def fenced(text):
        return records(lambda task: {"answer": reply(f"```\n{text(task)}\n```")})

    usual = compared(fenced(lambda task: f"Result {task}: see the attached form" if task % 2 else f"w{task}"))
    assert (usual["answer"][0]["quote"], usual["answer"][0]["quoted"]) == ("see the attached form", 15)
    assert compared(fenced(lambda task: f"w{task} x{task % 15}y words{task % 21}"))["answer"][0]["quote"] is None


def test_a_tables_text_column_has_the_features_of_a_reply():
    tasks = np.arange(120)
    old = pd.DataFrame({"system": "old", "task": tasks, "success": tasks % 10 > 0})
    old = old.assign(
        case=[f"What is the sum of case {k}?" for k in tasks], answer=[f"I make it {k} in all." for k in tasks]
    )
    is_hit = tasks % 3 == 1
    new = old.assign(
        system="new", success=old["success"] & ~is_hit, answer=old["answer"].mask(is_hit, "Let me see. " * 50)
    )
    result = dialexp.compare(pd.concat([old, new], ignore_index=True), overrides=QUICK)
    assert result["answer"][0]["feature"] == "repetitive_reply/answer"
    assert len(result["answer"][0]["lost"]) == 36


def pair(name):
    paths = ",".join(str(CASES / f"{name}_{side}.jsonl.gz") for side in ("old", "new"))
    return quick("dataset=auto", f"dataset.path=[{paths}]", "cv.folds=2")


def test_a_renamed_tool_is_one_tool():
    result = pair("renamed/ren2")
    assert "fell from 55 to 38" in said(result)
    assert "from 0 to" not in said(result)
    assert any("find_order is now get_order" in note for note in result["notes"])


def test_another_tool_with_the_same_arguments_is_no_renaming():
    returning = {"write": call("return_order", '{"state": "returned"}', order="W1", day="2026-05-01")}
    result = compared(records(lambda task: returning, hits=lambda task: True))
    assert not any("renamed" in note for note in result["notes"])


def test_an_error_in_another_wrapping_is_not_new():
    result = pair("renamed/fmt")
    assert [result[kind] for kind in ("answer", "findings", "faults")] == [[], [], []]


@pytest.mark.parametrize("language", ["de", "zh"])
def test_an_error_in_another_language_is_a_failed_write(language):
    result = pair(f"german_errors/{language}")
    assert result["answer"][0]["feature"].startswith("error:")
    assert result["gaps"][0]["accounting"][0]["kind"] == "write_missing_or_extra"


def test_a_write_that_answers_in_words_where_it_otherwise_gives_data_has_failed():
    result = compared(
        records(lambda task: {"write": call("cancel_order", "Virhe: aikakatkaisu", order=f"W{1000 + task}")})
    )
    assert result["answer"][0]["feature"] == "error:Virhe: aikakatkaisu"


def test_a_count_that_accounts_for_a_duration_is_no_giveaway():
    settings = "dataset.outcome=[solved,seconds]", "dataset.lower_is_better=seconds"
    result = quick("dataset=table", f"dataset.path={CASES / 'tradeoff.csv'}", *settings)
    (finding,) = (row for row in result["findings"] if row["outcome"] == "seconds")
    assert finding["feature"] == "confirmations"
    assert finding["contribution"] == pytest.approx(result["gaps"][1]["difference"], rel=0.1)
