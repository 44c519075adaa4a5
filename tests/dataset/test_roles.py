from pathlib import Path

import numpy as np
import pytest
from call_tables import calls, load
from helpers import EXAMPLES, QUICK, notes_of, planted, quick, runs_in, warnings_of

import dialexp
from dialexp import DialexpError
from dialexp.features import FeatureSet


@pytest.mark.slow
def test_a_file_and_a_frame_give_the_same_result():
    planted().to_csv("calls.csv", index=False)
    ours, theirs = (
        quick("dataset=table", "dataset.path=calls.csv").to_dict(),
        dialexp.compare(planted(), overrides=QUICK).to_dict(),
    )
    assert ours | {"run": None} == theirs | {"run": None}


def test_columns_are_recognised_by_kind():
    frame = calls().assign(
        userId=7, row=range(24), ticket=[f"T-{k}x" for k in range(24)], epoch_ms=np.arange(24) * 7 + 1.77e12
    )
    frame["talk_time"], frame["paid"] = ["0:01:30", "0:02:00"] * 12, ["yes", "no", "no"] * 8
    frame.to_csv("calls.csv", index=False)
    corpus = load("calls.csv", time="none")
    names = FeatureSet().extract(corpus).names
    assert [name for name in names if not name.startswith("word:") and not name.endswith("/note")] == [
        "amount",
        "share",
        "talk_time",
        "paid",
        "city=Köln",
        "city=São Paulo",
    ]
    assert "word:café/all" in names
    assert corpus.properties["talk_time"][0] == 90


def test_sides_by_file_by_time_and_by_sample():
    frame = calls().drop(columns="system")
    frame[:10].to_csv("z.csv", index=False)
    frame[10:].rename(columns=str.upper).to_csv("a.csv", index=False)
    assert load(["z.csv", "a.csv"]).versions == ("z", "a")
    assert np.bincount(load("*.csv", split_at="2026-03-07").side).tolist() == [6, 18]
    assert np.bincount(load("*.csv", split_at="median").side).tolist() == [12, 12]
    drawn = [load("*.csv", sample=16, seed=seed).dialogues for seed in (0, 0, 1)]
    assert drawn[0]["version"].value_counts().tolist() == [8, 8]
    assert drawn[0].equals(drawn[1])
    assert not drawn[0].equals(drawn[2])


@pytest.mark.parametrize(
    "order", [("old", "new"), ("Before", "After"), ("control", "treatment"), ("v9", "v10"), ("1.9", "1.10")]
)
def test_the_usual_baseline_is_taken_and_said(order):
    calls().assign(system=[*order[::-1]] * 12).to_csv("calls.csv", index=False)
    corpus = load("calls.csv")
    assert corpus.versions == order
    assert f"Took {order[0]} as the baseline" in notes_of(corpus)[0]


def test_dialogues_without_an_outcome_are_counted_per_system(cli):
    frame = planted().astype({"success": object})
    frame.loc[:59, "success"] = None
    frame.to_csv("calls.csv", index=False)
    _, printed, _ = cli(*QUICK, "dataset=table", "dataset.path=calls.csv", "hydra.run.dir=out")
    assert dialexp.Result.load("out")["data"]["skipped"] == {"dialogues of old without the outcome success": 60}
    for shown in (printed, Path("out/report.html").read_text()):
        assert "of old without the outcome success" in shown
        assert "20.0% of old, 0.0% of new" in shown


def test_an_outcome_that_mlflow_cannot_name_keeps_its_own_elsewhere(store):
    planted().rename(columns={"success": "pass@1"}).to_csv("calls.csv", index=False)
    result = dialexp.run(["dataset=table", "dataset.path=calls.csv", "dataset.outcome=pass@1", "significance=none"])
    assert "pass@1 fell" in result.to_html()
    assert result["gaps"][0]["difference"] in [
        v for k, v in runs_in(store)[0].data.metrics.items() if k.startswith("gap/pass_1")
    ]


@pytest.mark.parametrize(
    ("columns", "message", "fix"),
    [
        (
            {"system": [*"abcdefghijklmnopqrstu", *"abc"]},
            "There are 21 versions",
            {"baseline": [*"abcdefghijk"], "alternate": [*"lmnopqrstu"]},
        ),
        ({"success": ["won", "lost", "left"] * 8}, "line 2: .*success_labels", {"success_labels": ["Won"]}),
        ({"started": ["03/04/2026", "05/04/2026"] * 12}, "date_order=dmy", {"date_order": "dmy"}),
        ({"amount": ["1,234", "2,500"] * 12}, "decimal=comma", {"decimal": "comma"}),
        ({"call_id": "same"}, "Duplicate id 'same' at calls.csv line 2 and at calls.csv line 4", {"id": "amount"}),
        ({"system": "only"}, "One side is empty", {"split_at": "median"}),
        ({"started": ["2026-03-01"] * 23 + ["soon"]}, "line 25: 'soon'", {"time": None}),
    ],
)
@pytest.mark.slow
def test_what_cannot_be_read_names_the_setting_that_decides(columns, message, fix):
    frame = calls().drop(columns=["note", "share"]).assign(**columns)
    frame.to_csv("calls.csv", index=False, sep=";")
    with pytest.raises(DialexpError, match=message):
        load("calls.csv")
    assert len(load("calls.csv", **fix)) == 24


def test_another_column_settles_the_decimal_mark():
    frame = calls().drop(columns=["note"]).assign(amount=["1.234", "2.500"] * 12, share=["0.5", "0.25"] * 12)
    frame.to_csv("calls.csv", index=False, sep=";")
    assert set(load("calls.csv").properties["amount"]) == {1.234, 2.5}


def test_a_version_that_the_command_line_made_a_number_is_not_guessed():
    calls().assign(system=["1.1", "1.10"] * 12).to_csv("calls.csv", index=False)
    with pytest.raises(DialexpError, match="Quote it"):
        load("calls.csv", baseline=1.1)
    assert load("calls.csv", baseline="1.10").versions == ("1.10", "1.1")


@pytest.mark.slow
def test_the_guide_finds_the_failing_tool():
    result = quick(
        "dataset=chat",
        f"dataset.path=[{EXAMPLES}/old.jsonl,{EXAMPLES}/new.jsonl]",
        "dataset.outcome=solved",
        "dataset.group=task",
    )
    assert result["data"]["simulated"]
    assert result["findings"][0]["feature"] == "error:Error: timed out after …"
    assert "tool_errors/all" in result["findings"][0]["related"]


def warnings_for(frame, **settings):
    frame.to_csv("calls.csv", index=False)
    return "\n".join(warnings_of(load("calls.csv", **settings)))


def test_forgotten_settings_get_warnings():
    assert "lower_is_better=spent" in warnings_for(calls().assign(spent=range(24)), outcome="spent")
    assert "no city is koln" in warnings_for(calls(), outcome="city", success_labels=["São Paulo", "Koln"])
    calls().assign(call_id=range(24)).to_csv("other.csv", index=False)
    assert "dataset.system=null" in warnings_of(load(["calls.csv", "other.csv"]))[0]


@pytest.mark.parametrize(
    ("old", "new", "mean"), [(["1", "0"], ["+1", "-1"], 0.5), (["80%", "90%"], ["80", "90"], 0.85)]
)
def test_systems_that_spell_the_outcome_differently_show_no_gap(old, new, mean):
    calls().assign(success=[old[0], new[0], old[1], new[1]] * 6).to_csv("calls.csv", index=False)
    corpus = load("calls.csv")
    assert corpus.outcomes["success"].groupby(corpus.side).mean().tolist() == pytest.approx([mean, mean])


def test_a_blank_that_means_no_can_be_a_finding():
    frame = planted()
    frame["error_type"] = np.where(frame.pop("cause") > 0.5, "timeout", None)
    assert dialexp.compare(frame, overrides=QUICK).findings["feature"].tolist() == ["error_type=(filled)"]


def test_a_join_never_matches_on_row_positions():
    frame = calls().drop(columns="call_id").assign(ticket=np.arange(24)[::-1])
    frame.drop(columns="success").to_csv("calls.csv", index=False)
    frame[["ticket", "success"]].to_csv("labels.csv", index=False)
    assert load("calls.csv", join="labels.csv", join_id="ticket").outcomes.equals(dialexp.make_corpus(frame).outcomes)
    frame.drop(columns=["success", "ticket"]).to_csv("calls.csv", index=False)
    with pytest.raises(DialexpError, match="Name theirs in dataset"):
        load("calls.csv", join="labels.csv", join_id="ticket")


def test_crashes_count_as_the_worse_result_when_lower_is_better():
    frame = calls().assign(crashed=np.arange(24) < 4, escalated=[None] * 4 + [0, 1] * 10)
    assert dialexp.make_corpus(frame, outcome="escalated", lower_is_better=True).outcomes["escalated"].sum() == 14


def test_an_unanswered_survey_is_no_failure_in_silence():
    calls().assign(rating=["Good", "Good", "Bad", "Offered", "Bad", "Good"] * 4).to_csv("calls.csv", index=False)
    labels = {"outcome": "rating", "success_labels": ["good"]}
    assert "failures: bad (8), offered (4)" in warnings_of(load("calls.csv", **labels))[0]
    corpus = load("calls.csv", **labels, failure_labels=["bad"])
    assert (len(corpus), corpus.outcomes["rating"].sum()) == (20, 12)


def test_a_clock_is_a_duration_if_its_values_are():
    clocks = {"response": [f"00:0{k % 9}:30" for k in range(24)], "local": [f"{k}:15" for k in range(24)]}
    calls().assign(**clocks).to_csv("calls.csv", index=False)
    properties = load("calls.csv").properties
    assert (properties["response"].max(), "local" in properties) == (510, False)
