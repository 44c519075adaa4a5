import hashlib
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import campaign, quick, runs_in, write

from dialexp import DialexpError, Result

pytestmark = pytest.mark.slow

FILES = ["task=labelling", "task.gold=key.csv", "task.submissions=runs", "task.items=items.csv"]


@pytest.fixture
def labels():
    """Simulated: `ace` and `able` are right nine times in ten, and `weak` six."""
    rng = np.random.default_rng(0)
    key = pd.DataFrame(
        {"id": [f"w{k}" for k in range(400)], "label": rng.choice(["tagA", "tagB", "tagC", "tagD"], 400)}
    )
    key.to_csv("key.csv", index=False)
    key[["id"]].assign(language=["en", "fr"] * 200, sentence=np.arange(400) // 4).to_csv("items.csv", index=False)
    Path("runs").mkdir()
    for name, skill in [("ace", 0.9), ("able", 0.9), ("weak", 0.6)]:
        key.assign(label=key["label"].where(rng.random(400) < skill, "tagX")).to_csv(f"runs/{name}.csv", index=False)
    return key


def test_the_example_is_marked_simulated_and_has_a_child_run_per_participant(cli, store, browser):
    status, printed, _ = cli("--config-name", "campaign", "hydra.run.dir=out")
    result, (parent, *children) = Result.load("out"), runs_in(store)
    assert (status, "(simulated)" in printed) == (0, True)
    assert {run.data.params["participant"]: run.data.metrics["wer"] for run in children} == {
        who: scores["wer"] for who, scores in result["scores"].items()
    }
    assert {run.data.tags["mlflow.parentRunId"] for run in children} == {parent.info.run_id}
    again = campaign(
        "task.gold=out/example/key.trn", "task.submissions=out/example/submissions", "task.items=out/example/items.csv"
    )
    assert again.to_dict() | {"run": None} == result.to_dict() | {"run": None}
    assert result["checksums"]["key"] == hashlib.sha256(Path("out/example/key.trn").read_bytes()).hexdigest()
    page = browser.new_page()
    page.goto(Path("out/report.html").resolve().as_uri())
    assert page.locator("svg polyline").count() == 3
    assert "Simulated data" in page.inner_text("main")
    page.close()


def test_ranks_ties_breakdowns_and_the_vote(labels):
    result = campaign(*FILES)
    ranks = {who: places["accuracy"] for who, places in result["ranks"].items()}
    assert ranks == {"ace": [1, 2], "able": [1, 2], "weak": [3, 3], "baseline": [4, 4]}
    assert (sorted(result["beaten_by"]["weak"]), "ace" in result["beaten_by"]) == (["able", "ace"], False)
    french = result.tables()["breakdowns"].query("participant == 'weak' and measure == 'accuracy' and group == 'fr'")
    assert french["value"].item() == (pd.read_csv("runs/weak.csv")["label"] == labels["label"])[1::2].mean()
    given = pd.concat([pd.read_csv(file)["label"] for file in Path("runs").iterdir()], axis=1)
    assert len(pd.read_csv(result.folder / "disagreements.csv")) == (given.nunique(axis=1) > 1).sum()
    assert all(rule["met"] for rule in result["language_rules"])


@pytest.mark.parametrize(("summary", "expected"), [("minimum", 0.5), ("arithmetic", 0.625), ("harmonic", 4 / 7)])
def test_measure_rating_and_summary(summary, expected):
    write("key.csv", "id,label", *(f"{k},a" for k in range(4)))
    write("x.csv", "id,label", "0,a", "1,a", "2,a", "3,b")
    capacities = (
        "capacities={right: {measure: accuracy, worst: 0.5, weight: 3, marks: {pass: 0.4, fail: 0}}, decision: {}}"
    )
    judged = campaign(
        "task=labelling", "task.gold=key.csv", "task.submissions=x.csv", capacities, f"summary={summary}"
    )["assessment"]["x"]
    assert judged["capacities"]["right"] == {"score": 0.75, "rating": 0.5, "mark": "pass"}
    assert judged["summary"] == pytest.approx(expected)


def test_a_bad_submission_is_named_by_line_and_stops_nothing(labels, cli):
    write("runs/broken.csv", "id,label", "w1,tagA", "w1,tagB", "w2,tagA,extra")
    labels[::2].to_csv("runs/english.csv", index=False)
    result = campaign(*FILES)
    facts = {entrant["name"]: entrant for entrant in result["participants"]}
    assert sorted(error.split(":")[0] for error in facts["broken"]["errors"]) == [
        "runs/broken.csv line 3",
        "runs/broken.csv line 4",
    ]
    assert ("broken" in result["scores"], result["scores"]["english"]["accuracy"], facts["english"]["missing"]) == (
        False,
        None,
        0,
    )
    assert facts["english"]["not_entered"]
    assert result["language_rules"][0]["breaches"] == ["english"]
    alone = ["--config-name", "campaign", "step=validate", "task=labelling", "task.items=items.csv"]
    assert [cli(*alone, f"task.submissions=runs/{name}.csv")[0] for name in ("ace", "broken")] == [0, 1]


def test_phases_are_disjoint_and_a_release_tells_nothing_of_what_is_scored(labels):
    def released(*more):
        folder = campaign(*FILES, "task.group=sentence", "step=release", *more).folder / "release"
        return {file.name: file.read_text() for file in folder.iterdir()}, {
            file.stem: pd.read_csv(file) for file in folder.iterdir()
        }

    def scored():
        return {row["item"] for row in campaign(*FILES, "task.group=sentence", "phase=test")["per_item"]}

    files, tables = released()
    phases = [set(tables[f"{phase}_items"]["sentence"]) for phase in ("training", "dry_run", "test")]
    assert ([len(phase) for phase in phases], len(set.union(*phases))) == ([60, 20, 20], 100)
    assert [name for name, text in files.items() if "tagA" in text] == ["training_key.csv"]
    assert set(tables["training_key"]["id"]) == set(tables["training_items"]["id"])
    assert released("splits.scored=0.1")[0] == files != released("seed=1")[0]
    hidden = scored()
    assert (len(hidden), hidden < set(tables["test_items"]["id"]), hidden == scored()) == (40, True, True)
    # Whoever knows the seed and the ids, but not the key, draws another subset.
    labels.assign(label="tagA").to_csv("key.csv", index=False)
    assert scored() != hidden


def test_late_and_anonymous_participants(labels, store, cli):
    Path("runs/weak.csv").rename("runs/shycorp.csv")
    write("runs/timidinc.csv", "id,label", "w1,a,b")
    for file in Path("runs").iterdir():
        os.utime(file, (0, pd.Timestamp("2026-03-01T23:00Z").timestamp()))
    rules = ["deadline=2026-03-01", "received={shycorp: '2026-03-02T00:01Z'}", "anonymous=[shycorp,timidinc]"]
    assert cli("--config-name", "campaign", *FILES, *rules, "hydra.run.dir=out")[0] == 0
    (late,) = (entrant for entrant in Result.load("out")["participants"] if entrant["late"])
    assert Result.load("out")["ranks"][late["name"]]["accuracy"] == [3, 3]
    stored = b"".join(
        file.read_bytes() for folder in ("out", "mlruns") for file in Path(folder).rglob("*") if file.is_file()
    )
    assert b"shycorp" not in stored
    assert b"timidinc" not in stored


def test_the_impact_phase(labels):
    earlier = campaign(*FILES)
    labels.to_csv("runs/weak.csv", index=False)
    Path("runs/able.csv").rename("runs/novel.csv")
    result = campaign(*FILES, f"earlier={earlier.folder}")
    impact, change = (
        result["impact"],
        result.tables()["impact"].query("participant == 'weak' and measure == 'accuracy'"),
    )
    assert (impact["same_items"], impact["new"], impact["gone"], impact["best"]["accuracy"]["now"]) == (
        True,
        ["novel"],
        ["able"],
        1,
    )
    assert 0 < change["low"].item() < change["change"].item() == 1 - earlier["scores"]["weak"]["accuracy"]
    assert not campaign(*FILES, f"earlier={earlier.folder}", "phase=test")["impact"]["same_items"]


def test_a_key_from_annotators():
    write("wide.csv", "id,first,second,third", "1,a,a,a", "2,a,b,b", "3,a,b,", "4,a,b,")
    write("decided.csv", "id,label", "4,c")
    write("x.csv", "id,label", "1,a", "2,a", "3,b", "4,c")
    result = campaign("task=labelling", "task.annotations=wide.csv", "task.gold=decided.csv", "task.submissions=x.csv")
    assert pd.read_csv(result.folder / "key.csv")["label"].tolist() == ["a", "b", "a|b", "c"]
    assert [row["settled_by"] for row in result["agreement"]["disputed"]] == ["vote", "nobody", "task.gold"]
    assert result["scores"]["x"]["accuracy"] == 0.75


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("anonymous=acee", "Did you mean ace"),
        ("breakdown=langage", "Did you mean language"),
        ("capacities={a: {measure: acuracy}}", "Did you mean accuracy"),
        ("task.submissions=[runs/ace.csv,runs/ace.csv]", "Rename one"),
        ("task.gold=null", "task.gold=FILE"),
        ("deadline=soon", "a moment"),
        ("summary=mean", "arithmetic"),
    ],
)
def test_mistakes(labels, setting, message):
    with pytest.raises(DialexpError, match=message):
        campaign(*FILES, setting)


@pytest.mark.long
def test_the_five_dstc2_conditions_are_tied_and_explained(data):
    result = campaign("task=dialogue", "dataset=dstc", f"dataset.path={data}/dstc2/dstc2.tar.gz", "task.reference=S2A0")
    expected = {
        "S0A1": 551 / 584,
        "S1A0": 522 / 575,
        "S1A1": 538 / 576,
        "S2A0": 488 / 541,
        "S2A1": 543 / 575,
        "baseline": 0,
    }
    assert {who: scores["success"] for who, scores in result["scores"].items()} == pytest.approx(expected)
    assert all(
        result["ranks"][who]["success"][0] == 1 < result["ranks"][who]["success"][1] for who in ("S0A1", "S1A1", "S2A1")
    )
    rows = {row["participant"]: row for row in result["explanations"]}
    assert rows["S2A1"]["gaps"][0]["difference"] == pytest.approx(expected["S2A1"] - expected["S2A0"])
    assert rows["S2A1"]["findings"]
    assert all((result.folder / row["report"]).exists() for row in rows.values())


def test_the_answer_column_is_never_guessed():
    write("key.csv", "id,lemma,tag", "1,go,V", "2,bus,N")
    files = [
        "task=labelling",
        "task.gold=key.csv",
        "task.submissions=" + write("x.csv", "id,tag,prediction", "1,V,N", "2,N,V"),
    ]
    for setting in ("task.answer=null", "task.answer=tags"):
        with pytest.raises(DialexpError, match="right one of: lemma, tag"):
            campaign(*files, setting)
    assert campaign(*files, "task.answer=tag")["scores"]["x"]["accuracy"] == 0


def test_neither_a_release_nor_a_dry_run_tells_the_test_key(labels):
    with pytest.raises(DialexpError, match="has the answers in 'label'"):
        campaign(*FILES, "task.items=key.csv", "step=release")
    result = campaign("task=labelling", "task.annotations=runs", "task.submissions=key.csv", "phase=dry_run")
    told = {row["id"] for row in result["key"]} | {row["item"] for row in result["agreement"]["disputed"]}
    assert told == {row["item"] for row in result["per_item"]}


def test_a_release_keeps_the_ids_spelling():
    write("key.trn", *(f"a b (Call_{k})" for k in range(10)))
    assert "Call_" in (campaign("task.gold=key.trn", "step=release").folder / "release/test_items.csv").read_text()


def test_the_impact_phase_does_not_name_who_has_become_anonymous(labels):
    assert campaign(*FILES, f"earlier={campaign(*FILES).folder}", "anonymous=weak")["impact"]["gone"] == []


def test_a_tie_below_the_baseline_is_still_a_tie():
    for rater in "pq":
        write(
            f"rated/{rater}.csv",
            "item,model,rater,quality",
            *(f"{k},{who},{rater},2" for k in range(20) for who in "xy"),
        )
    assert "but y could be as good" in campaign("task=ratings", "task.submissions=rated").to_markdown()


def test_a_response_that_carries_the_key_is_not_scored_on_it():
    write("key.csv", "id,label", "1,a", "2,b")
    for name in ("y_pred", "predicted label", "mine"):
        write(f"runs/{name}.csv", f"id,label,{name}", "1,a,b", "2,b,b")
    files = ["task=labelling", "task.gold=key.csv"]
    result = campaign(*files, "task.submissions=runs")
    assert (result["scores"]["y_pred"]["accuracy"], result["scores"]["predicted label"]["accuracy"]) == (0.5, 0.5)
    assert "runs/mine.csv is a copy of the key" in result["warnings"][0]
    assert campaign(*files, "task.submissions=runs/mine.csv", "task.response=mine")["scores"]["mine"]["accuracy"] == 0.5


def test_a_keys_ids_are_not_merged_in_silence():
    files = ["task=labelling", "task.gold=key.csv", "task.submissions=" + write("x.csv", "id,label", "us,a")]
    write("key.csv", "id,label", "us,a", "us,b")
    assert "repeats 1 id" in campaign(*files)["warnings"][0]
    write("key.csv", "id,label", "us,a", "US,b")
    with pytest.raises(DialexpError, match="line 3: the ids 'us' and 'US' differ only in letter case"):
        campaign(*files)


def test_a_release_refuses_transcripts_however_they_are_written():
    write("key.trn", *(f"yes {k} (c{k})" for k in range(10)))
    write("items.csv", "id,text", *(f'c{k},"Yes, {k}."' for k in range(10)))
    with pytest.raises(DialexpError, match="has the answers in 'text'"):
        campaign("task.gold=key.trn", "task.items=items.csv", "step=release")


def test_scoring_checks_its_phases_against_the_release(labels):
    scoring = [*FILES, "phase=test", f"released={campaign(*FILES, 'step=release').folder}"]
    assert campaign(*scoring)["data"]["items"] == 40
    with pytest.raises(DialexpError, match="differ from those that were released"):
        campaign(*scoring, "task.group=sentence")


def test_leaving_out_failed_tasks_does_not_win():
    runs = pd.MultiIndex.from_product([["whole", "picky"], range(40), range(2)], names=["system", "task", "trial"])
    runs = runs.to_frame(index=False).assign(x=np.arange(160) % 7)
    runs["success"] = runs["task"] < np.where(runs["system"] == "whole", 30, 17)
    runs.query("system == 'whole' or task < 20").to_csv("runs.csv", index=False)
    logs = ["dataset=table", "dataset.path=runs.csv", "dataset.group=task"]
    assert campaign("task=dialogue", *logs)["scores"]["picky"]["success"] == 17 / 40
    warnings = campaign("task=dialogue", *logs, "task.same_items=false")["warnings"]
    assert any("picky has only 20 of the 40 tasks" in warning for warning in warnings)
    assert quick(*logs, "dataset.baseline=whole")["gaps"][0]["undecided"] == "lost_outcomes"


def test_a_side_column_is_not_taken_for_the_answers():
    write("key.csv", "id,text,ref_audio", "1,a b,one.wav", "2,c,two.wav")
    write("x.csv", "id,text,response_time", "1,a b,0.3", "2,c,0.4")
    assert campaign("task.gold=key.csv", "task.submissions=x.csv")["scores"]["x"]["wer"] == 0


def test_cases_that_no_two_systems_share_are_not_missing():
    runs = pd.DataFrame(
        {"case_id": np.arange(80) // 2, "system": ["small"] * 20 + ["big"] * 60, "x": np.arange(80) % 7}
    )
    runs.assign(success=np.arange(80) % 5 > 0).to_csv("runs.csv", index=False)
    scores = campaign("task=dialogue", "dataset=table", "dataset.path=runs.csv", "dataset.group=case_id")["scores"]
    assert (scores["small"]["success"], scores["big"]["success"]) == (0.8, 0.8)
