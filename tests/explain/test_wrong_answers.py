"""Simulated logs on which a plain comparison is confidently wrong."""

import gzip
import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from dialects import write_json, write_lines
from helpers import CASES, QUICK, planted, quick

import dialexp
from dialexp import DialexpError


def case(name, *settings):
    format = "table" if name.endswith(".csv") else "chat"
    return quick(f"dataset={format}", f"dataset.path={CASES}/answers/{name}", *settings)


def compare(frame, *overrides, **arguments):
    return dialexp.compare(frame, overrides=[*QUICK, *overrides], **arguments)


def test_a_real_log_against_its_copy(data):
    shutil.copy(data / "intercode/schema.jsonl.gz", "copy.jsonl.gz")
    result = quick(
        "dataset=chat", f"dataset.path=[{data}/intercode/schema.jsonl.gz,copy.jsonl.gz]", "dataset.group=task"
    )
    assert (result["gaps"][0]["p"], result["findings"], result["changed_only"]) == (1, [], [])


def test_the_gap_is_that_of_the_tasks_that_both_ran():
    result = case("other_tasks.csv", "dataset.group=task_id", "gate=0.02")
    means = pd.read_csv(CASES / "answers/other_tasks.csv").pivot_table("success", "task_id", "system")
    shared, gap = means.dropna(), result["gaps"][0]
    assert (gap["difference"], gap["significant"]) == (pytest.approx(shared.eval("new - old").mean()), False)
    assert [gap["tasks"][key] for key in ("shared", "only_baseline", "only_alternate")] == [70, 30, 30]
    assert set(gap["tasks"]["lost"]) == set(map(str, shared.query("new < old").index))
    assert gap["tasks"]["only_alternate_outcome"] == pytest.approx(means["new"][100:].mean())
    assert (result.tripped, "30 that only old has" in result.to_markdown()) == ([], True)


def test_tasks_that_one_side_ran_more_often_make_no_gap():
    rng, runs = np.random.default_rng(0), {"old": [6] * 40 + [1] * 40, "new": [1] * 40 + [6] * 40}
    rows = [
        (system, task) for system, counts in runs.items() for task, count in enumerate(counts) for _ in range(count)
    ]
    frame = pd.DataFrame(rows, columns=["system", "task"])
    frame["length"] = rng.normal(frame["task"] >= 40)
    frame["success"] = rng.random(len(frame)) < np.where(frame["task"] < 40, 0.9, 0.3)
    result = compare(frame, "dataset.task=task")
    by_task = frame.pivot_table("success", "task", "system")
    assert result["gaps"][0]["difference"] == pytest.approx(by_task.eval("new - old").mean())
    assert (result["gaps"][0]["significant"], result["findings"], result["changed_only"]) == (False, [], [])


def test_sides_without_a_task_in_common_are_compared_with_a_doubt():
    result = compare(planted().assign(task=np.arange(600) // 2), "dataset.task=task")
    assert (result["gaps"][0]["tasks"]["shared"], result["data"]["baseline"]["dialogues"]) == (0, 300)
    assert "ran different tasks" in result.to_markdown()


def test_a_sample_takes_the_same_tasks_from_both_sides():
    frame = planted().assign(task=np.arange(600) % 300)
    assert compare(frame, "dataset.task=task", "dataset.sample=100")["gaps"][0]["tasks"]["shared"] == 50


@pytest.mark.slow
def test_days_that_differ_are_no_change_and_leave_the_folds_alone():
    result = case("daily_drift.csv", "dataset.time=started", "dataset.split_at=2026-03-16")
    frame = pd.read_csv(CASES / "answers/daily_drift.csv")
    plain = compare(
        frame.assign(system=np.where(frame["started"] < "2026-03-16", "before", "after")).drop(columns="started")
    )
    assert plain["gaps"][0]["p"] < 0.01 < 0.05 < result["gaps"][0]["p"]
    assert (result["findings"], result["gaps"][0]["test"]) == ([], "t_by_day")
    assert result["selection"]["accuracy"] == pytest.approx(plain["selection"]["accuracy"], abs=0.005)


@pytest.mark.parametrize(("days", "said"), [(4, "cannot tell"), (10, "is worse")])
@pytest.mark.slow
def test_a_few_days_cannot_tell(days, said):
    frame = planted(rows=1200).drop(columns="system")
    frame["at"] = pd.Timestamp("2026-03-10") + pd.to_timedelta(np.arange(-600, 600) / 600 * days, "D")
    result = compare(frame, "dataset.time=at", "dataset.split_at=2026-03-10", "gate=0")
    assert (said in result.to_markdown(), result.tripped) == (True, ["success"])
    assert result["gaps"][0]["significant"] == bool(result["findings"]) == (days == 10)


def test_easier_traffic_hides_no_fall():
    result = case("easier_traffic.csv", "gate=0")
    gap = result["gaps"][0]
    assert gap["same_mix"]["interval"][1] < 0 < gap["interval"][0]
    assert min(row["difference"] for row in result["segments"]) < gap["same_mix"]["difference"]
    assert max(row["difference"] for row in result["segments"]) > gap["same_mix"]["difference"]
    assert repr(result).partition(f"{result.name}: ")[2].startswith("At the same mix of language, new is worse")
    assert result["gate"]["reasons"] == [{"outcome": "success", "kind": "worse_at_same_mix"}]
    assert sum(f["contribution"] for f in result["findings"]) + gap["unexplained"] == pytest.approx(gap["difference"])


@pytest.mark.slow
def test_more_german_callers_are_no_new_word():
    result = case("language_mix.jsonl.gz")
    assert (result["findings"], result["changed_only"], result["gaps"][0]["same_mix"]["p"] > 0.05) == ([], [], True)
    assert case("language_mix.jsonl.gz", "dataset.segments=[]")["findings"]


@pytest.mark.parametrize(("named", "tripped"), [([], []), (["dataset.segments=channel"], ["success"])])
@pytest.mark.slow
def test_one_segment_that_falls_is_named_and_gated_if_the_user_named_it(named, tripped):
    result = case("one_segment.csv", "gate=0", *named)
    assert "where channel is phone, success fell from 70.8% to 41.6%" in repr(result)
    assert (result["gaps"][0]["significant"], result.tripped) == (False, tripped)
    assert "The gap in each segment" in result.to_html()


def test_what_is_set_afterwards_is_no_segment():
    frame = planted().assign(task=np.arange(600) % 300)
    frame["kind"] = np.where(frame["task"] % 3, "refund", "change")
    frame["failure_mode"], frame["ending"] = frame["kind"], np.where(frame["luck"] > 0, "early", "late")
    frame["category"] = np.where(frame["success"], "fine", "timeout")
    assert list(dialexp.make_corpus(frame, task="task").segments) == ["kind"]
    with pytest.raises(DialexpError, match="another role"):
        dialexp.make_corpus(frame, segments="success")


@pytest.mark.slow
def test_a_closing_turn_is_never_early():
    assert case("goodbye.jsonl.gz", "features=early")["findings"] == []
    late = case("goodbye.jsonl.gz")["findings"]
    assert late
    assert not [finding for finding in late if finding["early"] or finding["early_related"]]


@pytest.mark.slow
def test_a_closing_turn_is_not_early_even_if_most_dialogues_are_long():
    rng, records = np.random.default_rng(0), []
    for number in range(600):
        quick_win = rng.random() < (0.45 if number < 300 else 0.15)
        said = [f"my order {rng.integers(3)}"] * 2 + (["thanks goodbye"] if quick_win else ["my order"] * 6)
        messages = [{"role": "user", "content": text} for text in said]
        records.append(
            {"system": number // 300, "success": bool(quick_win or rng.random() < 0.4), "messages": messages}
        )
    for features in ("all", "early"):
        result = quick("dataset=chat", f"dataset.path={write_lines('log.jsonl', records)}", f"features={features}")
        assert not [finding for finding in result["findings"] if finding["early"] or finding["early_related"]]
        assert bool(result["findings"]) == (features == "all")


@pytest.mark.slow
def test_a_curved_effect_gets_no_straight_lines_share():
    result = case("inverted_u.csv")
    (finding,), gap = result["findings"], result["gaps"][0]
    peak = max(finding["curve"], key=lambda stretch: stretch["outcome"])
    assert peak["from"] <= 100 <= peak["to"]
    assert finding["interval"][0] < gap["difference"] < finding["interval"][1] < 0.1
    assert "curved" in result.to_markdown()
    assert compare(planted(rows=3000))["findings"][0]["curve"] is None


@pytest.mark.slow
def test_what_gives_the_outcome_away_takes_no_share():
    frame = planted()
    cause, stars = compare(frame.assign(stars=3 * frame["success"] + frame["noise0"] / 2))["findings"]
    assert (stars["feature"], stars["giveaway"], stars["contribution"]) == ("stars", True, 0)
    assert cause["contribution"] == pytest.approx(compare(frame)["findings"][0]["contribution"])


@pytest.mark.parametrize("baseline", ["old", "new"])
@pytest.mark.slow
def test_of_a_category_the_trouble_is_named(baseline):
    rng, new = np.random.default_rng(0), np.arange(1600) >= 800
    mode = np.where(
        rng.random(1600) < np.where(new, 0.43, 0.29), "timeout", rng.choice(["unset", "parse"], 1600, p=[0.9, 0.1])
    )
    frame = pd.DataFrame({"system": np.where(new, "new", "old"), "failure_mode": mode})
    frame["success"] = rng.random(1600) < np.where(mode == "unset", 0.6, 0.1)
    assert [f["feature"] for f in compare(frame, baseline=baseline)["findings"]] == ["failure_mode=timeout"]


def written(result):
    return "".join(file.read_text() for file in result.folder.glob("*.*") if file.is_file())


@pytest.mark.slow
def test_no_cell_reaches_a_private_result():
    frame = pd.read_csv(CASES / "answers/private_text.csv", dtype=str)
    said = {text for column in ("last_utterance", "digits_said") for text in frame[column] if " " in text}
    private, usual = (case("private_text.csv", f"report.transcripts={shown}") for shown in ("false", "true"))
    assert len([text for text in said if text in written(usual)]) > 2
    assert not [text for text in said if text in written(private)]
    assert [f["contribution"] for f in private["findings"]] == [f["contribution"] for f in usual["findings"]]


@pytest.mark.slow
def test_tasks_are_numbered_in_a_private_result_and_segments_are_not():
    lines = gzip.decompress((CASES / "answers/language_mix.jsonl.gz").read_bytes()).splitlines()
    records = [
        json.loads(line) | {"task": f"my secret {k % 400}", "id": f"my secret {k}"} for k, line in enumerate(lines)
    ]
    path = f"dataset.path={write_lines('log.jsonl', records)}"
    result = quick("dataset=chat", path, "dataset.task=task", "report.transcripts=false")
    assert result["gaps"][0]["tasks"]["lost"][0].startswith("#")
    assert ("secret" in written(result), [row["value"] for row in result["segments"]]) == (False, ["de", "en"])


def test_a_table_without_features_gets_its_gap_and_its_gate(cli):
    settings = ["dataset.system=version", "dataset.outcome=solved", "gate=0", "tracking=none"]
    status, printed, _ = cli("dataset=table", f"dataset.path={CASES}/logs/bare_ab/ab.csv", *settings)
    assert (status, "from 90.0% to 50.0%" in printed) == (3, True)


@pytest.mark.parametrize(("name", "lost"), [("tau2_partial", 14), ("tau2_outage", 15)])
@pytest.mark.slow
def test_the_gate_cannot_tell_when_one_side_lost_its_outcomes(cli, name, lost):
    paths = f"dataset.path=[{CASES}/logs/{name}/old.json,{CASES}/logs/{name}/new.json]"
    status, printed, _ = cli("dataset=chat", paths, "dataset.outcome=reward", "gate=0", "hydra.run.dir=out", *QUICK)
    gap = dialexp.Result.load("out")["gaps"][0]
    assert (status, gap["significant"], gap["missing"]["alternate"]) == (3, False, lost)
    assert "Gate: not passed: it cannot tell" in printed
    assert "counted as failures" in printed


def runs(system, rewards, **more):
    talk = [{"role": "user", "content": "hi"}]
    return [
        {"system": system, "task_id": k, "success": reward, "messages": talk, **more}
        for k, reward in enumerate(rewards)
    ]


@pytest.mark.parametrize("lost", ["missing", "cut lines", "cut lines in a shared file", "misshapen", "not run"])
@pytest.mark.slow
def test_however_they_were_lost(lost):
    old, new = runs("old", [0, 1] * 40), runs("new", [0, 1, 1] * 7 + [None] * 59)
    lines = [json.dumps(record) for record in new]
    if lost != "missing":
        damaged = {"misshapen": [line.replace("user", "cat") for line in lines], "not run": []}
        lines[21:] = damaged.get(lost, [line[:-9] for line in lines])[21:]
    Path("new.jsonl").write_text("\n".join(lines))
    Path("both.jsonl").write_text("\n".join([*map(json.dumps, old), *lines]))
    path = "both.jsonl" if "shared" in lost else f"[{write_lines('old.jsonl', old)},new.jsonl]"
    result = quick("dataset=chat", f"dataset.path={path}", "dataset.skip_broken=true", "gate=0")
    assert (result["gate"]["reasons"][0]["kind"], result["gaps"][0]["missing"]["alternate"]) == ("lost_outcomes", 59)
    assert result["data"]["alternate"]["broken"] == (0 if lost in ("missing", "not run") else 59)
    assert "better:" not in result.to_markdown().replace("which is better:", "")


@pytest.mark.slow
def test_missing_outcomes_can_count_as_failures():
    path = f"dataset.path={write_json('runs.json', runs('old', [0, 1] * 40) + runs('new', [1] * 21 + [None] * 59))}"
    skipped, failed = (quick("dataset=chat", path, f"dataset.missing={how}")["gaps"][0] for how in ("skip", "fail"))
    assert failed["difference"] == skipped["missing"]["as_failures"]["difference"] == pytest.approx(21 / 80 - 0.5)
    assert (failed["undecided"], skipped["undecided"]) == (None, "lost_outcomes")


def test_equal_losses_and_added_tasks_pass():
    rewards = [0, 1, None, 1] * 20
    path = write_json("runs.json", runs("old", rewards) + runs("new", rewards + [0, 1, None, 1] * 10))
    assert quick("dataset=chat", f"dataset.path={path}", "gate=0").tripped == []


@pytest.mark.parametrize("reward", [1, 0.5])
@pytest.mark.slow
def test_one_fractional_reward_does_not_change_how_crashes_count(reward):
    new = runs("new", [1] * 6) + runs("new", [None] * 20, error="timeout")[6:]
    gap = quick("dataset=chat", f"dataset.path={write_json('runs.json', runs('old', [reward, 0] + [1] * 18) + new)}")[
        "gaps"
    ][0]
    assert (gap["alternate"], gap["significant"]) == (0.3, True)
