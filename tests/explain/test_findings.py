from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import QUICK, planted, quick

import dialexp
from dialexp import DialexpError


def compare(frame, *overrides, **arguments):
    return dialexp.compare(frame, overrides=["significance=none", *overrides], **arguments)


def leads(result):
    return [finding["feature"] for finding in result["findings"]]


def test_only_what_shifts_and_predicts_is_a_finding():
    frame = planted()
    result = compare(frame)
    (finding,), (gap,) = result["findings"], result["gaps"]
    means = frame.groupby("system")[["cause", "success"]].mean()
    assert finding["feature"] == "cause"
    assert (finding["baseline"], finding["alternate"]) == pytest.approx(means["cause"][["old", "new"]].tolist())
    assert finding["contribution"] + gap["unexplained"] == pytest.approx(
        means["success"]["new"] - means["success"]["old"]
    )
    assert finding["interval"][0] < finding["contribution"] < finding["interval"][1] < 0
    assert finding["stability"] > 0.9
    assert frame.loc[map(int, finding["examples"]), "system"].tolist() == ["old", "new"]
    kinds = {row["feature"]: row["kind"]["success"] for row in result["jedi"]["features"]}
    assert kinds.items() >= {"cause": "finding", "loud": "changed_only", "luck": "outcome_only"}.items()
    assert [row["feature"] for row in result["changed_only"] + result["outcome_only"]] == ["loud", "luck"]
    assert result.findings["feature"].tolist() == ["cause"]
    assert "Cause rose" in result._repr_html_()
    assert not list(Path().iterdir())


def test_near_duplicates_are_one_finding():
    frame = planted()
    frame = frame.assign(copy=frame["cause"] * -3, echo=frame["cause"] + 0.4 * frame["noise0"])
    (finding,) = compare(frame)["findings"]
    assert (finding["feature"], set(finding["related"])) == ("cause", {"copy", "echo"})


def test_effects_that_cancel_are_both_found():
    frame = planted(rows=1500)
    frame["success"] = np.random.default_rng(1).logistic(size=1500) < frame["loud"] / 2 - frame["cause"]
    result = compare(frame)
    assert result["gaps"][0]["p"] > 0.05
    assert {f["feature"]: f["contribution"] > 0 for f in result["findings"]} == {"cause": False, "loud": True}
    assert "pull both ways" in result.to_markdown()


def test_one_wild_value_does_not_hide_a_finding():
    frame = planted()
    frame.loc[3, "cause"] = 1e9
    result = compare(frame)
    assert leads(result) == ["cause"]
    assert "Cause rose" in result.to_markdown()


@pytest.mark.slow
def test_callers_who_differ_make_no_finding_once_grouped():
    rng, caller = np.random.default_rng(0), np.arange(600) // 25
    habits = pd.DataFrame(rng.normal(size=(24, 60))[caller] + 0.3 * rng.normal(size=(600, 60)))
    frame = habits.assign(system=caller % 2, success=rng.random(600) < rng.beta(1, 1, 24)[caller])
    assert leads(compare(frame))
    assert not leads(compare(frame.assign(caller=caller), group="caller"))


@pytest.mark.slow
def test_several_outcomes_in_any_unit():
    frame = planted()
    frame["cost"] = frame["loud"] + frame["noise0"].sample(frac=1, random_state=0).to_numpy()
    frame.loc[:19, "cost"] = None
    euros, cents = (
        compare(table, "dataset.lower_is_better=[cost]", "gate={cost: 0.5}", outcome=["success", "cost"])
        for table in (frame, frame.assign(cost=frame["cost"] * 1e4 + 7))
    )
    assert [(f["outcome"], f["feature"]) for f in euros["findings"]] == [("success", "cause"), ("cost", "loud")]
    assert euros["selection"]["features"] == cents["selection"]["features"]
    assert euros["selection"]["accuracy"] == pytest.approx(cents["selection"]["accuracy"])
    assert cents["findings"][1]["contribution"] == pytest.approx(1e4 * euros["findings"][1]["contribution"])
    assert [gap["dialogues"] for gap in euros["gaps"]] == [[300, 300], [280, 300]]
    assert euros.tripped == ["cost"]
    assert "new is worse than old: cost rose" in euros.to_markdown()


@pytest.mark.slow
def test_doubtful_features_get_warnings():
    frame = planted()
    frame["stars"] = 3 * frame["success"] + frame["noise0"] / 2
    frame["latency"] = frame["noise1"].where(frame["system"] == "new")
    frame["retries"] = (frame["noise2"] ** 2).where(frame["system"] == "new", 0)
    frame["model"] = frame["system"] + "-model"
    warnings = "\n".join(compare(frame)["warnings"])
    assert "stars all but gives away" in warnings
    assert "one side only (new), and so left out: latency" in warnings
    assert "perhaps logged on one side only (new): retries" in warnings
    assert "only tell which system it is: model" in warnings
    assert leads(compare(frame, "dataset.exclude=[Stars,'re*']")) == ["cause"]


def test_the_weekend_is_a_change_in_traffic():
    frame = planted()
    frame["at"] = np.where(frame.pop("cause") > 0.5, "2026-03-07 12:00", "2026-03-09 12:00")
    result = compare(frame, "dataset.time=at")
    assert [(f["feature"], f["traffic"], f["early"]) for f in result["findings"]] == [("weekend", True, True)]
    assert "a change in traffic, not in the system" in result.to_markdown()


def test_without_a_gap_the_answer_says_what_could_have_been_seen():
    result = quick("dataset=setC")
    assert not result["findings"]
    assert result["gaps"][0]["unexplained"] == result["gaps"][0]["difference"]
    assert "could have shown a gap of about" in result.to_markdown()


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.slow
def test_set_b_names_its_harmful_change_and_not_its_harmless_one(seed):
    result = quick(f"seed={seed}")
    named = " ".join(name for finding in result["findings"] for name in [finding["feature"], *finding["related"]])
    assert "user_machine_pause" in named
    assert "power" not in named
    assert all(f["early"] == ("/first5" in f["feature"] or "/state:" in f["feature"]) for f in result["findings"])


@pytest.mark.parametrize(("rows", "test"), [(120, "permutation"), (600, "corrected_t")])
@pytest.mark.slow
def test_calibrated_tests_find_signal_and_name_themselves(rows, test):
    result = compare(planted(rows=rows), "significance=calibrated", "significance.calibrated.permutations=39")
    against = {row["against"]: row for row in result["significance"] if row["task"] == "system"}
    assert (against["majority"]["test"], against["majority"]["calibrated"]) == (test, True)
    assert against["majority"]["p"] < 0.05 < against["same_task"]["p"]


@pytest.mark.parametrize(
    ("settings", "status"), [("gate=0.05", 3), ("gate=0.5", 0), ("gate=0 dataset=setA", 0), ("gate=-1", 1)]
)
@pytest.mark.slow
def test_the_gate_trips_after_everything_is_written(cli, settings, status):
    assert cli(*QUICK, "hydra.run.dir=out", *settings.split())[0] == status
    assert all(Path("out", name).exists() for name in ("results.json", "report.html", "summary.md")) == (status != 1)


def test_compare_refuses_bad_arguments():
    with pytest.raises(DialexpError, match="Did you mean success"):
        compare(planted(), outcome="sucess")
    with pytest.raises(DialexpError, match="not in dataset\\.outcome"):
        compare(planted(), "gate={cost: 1}")


NEW = np.arange(2000) >= 1000


def halves(success, **columns):
    return pd.DataFrame({"system": np.where(NEW, "new", "old"), "success": success, **columns})


def test_a_tail_that_matters_is_not_tamed_away():
    rng = np.random.default_rng(0)
    timeout = rng.random(2000) < np.where(NEW, 0.06, 0.002)
    latency = np.where(timeout, 30, rng.lognormal(0, 0.3, 2000) * np.where(NEW, 0.7, 1))
    (finding,) = compare(halves((rng.random(2000) < 0.9) & ~timeout, latency=latency))["findings"]
    assert (finding["rose"], finding["contribution"]) == (True, pytest.approx(-0.05, abs=0.015))


@pytest.mark.parametrize(("shift", "expected"), [(0.8, [1.6]), (-0.8, [-0.8, 0.8])])
def test_causes_that_are_alike_each_count(shift, expected):
    rng = np.random.default_rng(0)
    a, b = rng.multivariate_normal([0, 0], [[1, 0.75], [0.75, 1]], 2000).T + np.outer([0.8, shift], NEW)
    result = compare(halves(a + b + rng.normal(size=2000), a=a, b=b))
    assert sorted(finding["contribution"] for finding in result["findings"]) == pytest.approx(expected, abs=0.2)


def test_what_a_finding_accounts_for_is_no_finding_of_its_own():
    frame = planted(rows=3000)
    (finding,) = compare(frame.assign(faint=0.4 * frame["cause"] + frame.pop("noise0")))["findings"]
    assert (finding["feature"], finding["related"], finding["stands_in_for"]) == ("cause", ["faint"], [])


@pytest.mark.slow
def test_a_feature_that_only_tracks_difficulty_is_doubted():
    rng, task = np.random.default_rng(0), np.arange(2000) % 250
    difficulty = rng.normal(size=250)[task]
    frame = halves(rng.logistic(size=2000) > 1.5 * difficulty, length=difficulty + rng.normal(NEW, 0.5))
    assert "may only reflect difficulty" in compare(frame.assign(difficulty=difficulty)).to_markdown()
    by_caller = compare(frame.assign(caller=task), group="caller")
    assert by_caller["findings"][0]["stands_in_for"][0]["feature"] == "dataset.group"
    assert compare(frame.assign(task=task), group="task")["findings"] == []


def test_easier_traffic_does_not_hide_a_worse_system():
    rng = np.random.default_rng(0)
    easy = rng.random(2000) < np.where(NEW, 0.8, 0.3)
    answer = compare(halves(rng.random(2000) < np.where(easy, 0.9, 0.5) - 0.1 * NEW, is_weekend=easy)).to_markdown()
    assert "new is better than old" in answer
    assert "At the same traffic, new is worse by" in answer


def test_a_column_whose_values_together_tell_the_outcome():
    rng = np.random.default_rng(0)
    success = rng.random(2000) < 0.8 - 0.1 * NEW
    ending = np.where(
        success, rng.choice(["booked", "paid", "told"], 2000), rng.choice(["left", "agent", "timeout"], 2000)
    )
    assert "ending all but gives away" in compare(halves(success, ending=ending))["warnings"][0]


@pytest.mark.slow
def test_the_answer_says_when_a_finding_is_partly_logged():
    frame = planted(rows=2000)
    frame["cause"] = frame["cause"].where(np.arange(2000) % 2 == 0)
    assert "counted only in the 50% of dialogues that have it" in compare(frame).to_markdown()
    frame["cause"] = (frame["cause"] > 1) & (frame["system"] == "new")
    assert "may be logged on one side only" in compare(frame).to_markdown()


def test_a_curved_effect_is_not_blamed_on_the_system():
    rng = np.random.default_rng(0)
    hour = rng.integers(np.where(NEW, 14, 8), np.where(NEW, 22, 24)) % 24
    assert (
        "same traffic" not in compare(halves(rng.random(2000) < np.where(hour < 21, 0.9, 0.3), hour=hour)).to_markdown()
    )


def test_what_follows_from_the_outcome_casts_no_doubt_on_its_cause():
    rng = np.random.default_rng(0)
    errors = rng.normal(0.3 * NEW)
    success = rng.logistic(size=2000) > errors - 0.3 * NEW
    (finding,) = compare(halves(success, errors=errors, stars=rng.normal(2.5 * success)))["findings"]
    assert (finding["feature"], finding["stands_in_for"]) == ("errors", [])
