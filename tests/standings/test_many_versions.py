"""Three or more versions, several outcomes, and several runs a task."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from helpers import runs_in
from scipy.linalg import block_diag

import dialexp
from dialexp.stats.joint import seemingly_unrelated
from dialexp.stats.repeats import beyond_luck, pass_rates

BRIEF = ["significance=none", "cv.folds=2", "lambdas.steps=5"]


def versions():
    """v2 solves more than v1 and costs more; v3 solves fewer and costs more. Only v1 ran the last tasks."""
    rng, task = np.random.default_rng(0), np.arange(120)
    solved = {"v1": task % 10 < 6, "v2": task % 10 < 9, "v3": task % 10 < 3}
    tables = [
        pd.DataFrame({"version": name, "task": task, "solved": own, "cost": cost + rng.random(120).round(3)})
        for (name, own), cost in zip(solved.items(), (1, 3, 2), strict=True)
    ]
    extra = pd.DataFrame({"version": "v1", "task": range(120, 124), "solved": True, "cost": 1.0})
    return pd.concat([*tables, extra]).assign(steps=lambda table: rng.poisson(5, len(table)))


def test_standings_are_on_shared_tasks_and_the_gate_judges_each_version(cli, store):
    (table := versions()).to_csv("log.csv", index=False)
    settings = ["dataset.outcome=[solved,cost]", "gate={solved: 0.02}", "hydra.run.dir=out", *BRIEF]
    status, printed, _ = cli("compare", "log.csv", *settings)
    result = dialexp.Result.load("out")
    assert (status, result["kind"]) == (3, "standings")
    assert [reason["at"] for reason in result["gate"]["reasons"]] == ["v3"]
    places = [(row["name"], row["outcomes"]["solved"], row["ranks"]["solved"]) for row in result["standings"]]
    assert places == [("v2", 0.9, [1, 1]), ("v1", 0.6, [2, 2]), ("v3", 0.3, [3, 3])]
    assert [row["beaten_by"] for row in result["standings"]] == [[], [], ["v1"]]
    assert "A trade-off: against v1, v2 is 30.0 points higher in solved (better)" in printed
    assert result["costs"][0]["amounts"]["v3"] == pytest.approx(table.query("version == 'v3'")["cost"].sum() / 36)
    assert set(result.find(tasks="none")["task"].astype(int) % 10) == {9}
    assert set(result.find(tasks="only:v2", side="v2")["task"].astype(int) % 10) == {6, 7, 8}
    assert result["distances"]["v2"]["v3"] == result["distances"]["v3"]["v2"] is not None
    assert all(Path("out", pair["report"]).is_file() for pair in result["explanations"])
    assert {run.info.run_name: run.data.metrics.get("best_rank/solved") for run in runs_in(store)}.items() >= {
        ("v2", 1),
        ("v3", 3),
    }


def test_equal_versions_share_all_ranks():
    rng = np.random.default_rng(1)
    table = pd.DataFrame({"system": np.repeat(["v1", "v2", "v3"], 80), "success": rng.random(240) < 0.6})
    result = dialexp.compare(table.assign(x=rng.random(240)), overrides=BRIEF)
    assert {tuple(row["ranks"]["success"]) for row in result["standings"]} == {(1, 3)}
    assert "No version is clearly ahead" in result.to_markdown()


def test_one_sentence_names_what_goes_with_both_outcomes():
    rng, new = np.random.default_rng(0), np.arange(1200) >= 600
    confirmations = rng.poisson(1 + 2 * new)
    table = pd.DataFrame({"system": np.where(new, "new", "old"), "confirmations": confirmations})
    table["success"] = rng.logistic(size=1200) < 0.5 * confirmations - 0.5
    table["latency"] = (60 + 9 * confirmations + rng.normal(0, 15, 1200)).round(1)
    result = dialexp.compare(table, outcome=["success", "latency"], overrides=BRIEF)
    assert "in latency (worse); a rise in confirmations goes with both." in repr(result)
    fit = sm.OLS.from_formula("latency ~ system + confirmations", table).fit()
    within = sm.OLS.from_formula("latency ~ system", table).fit()
    assert result["variance"][1]["explained"] == pytest.approx(1 - fit.ssr / within.ssr, abs=1e-3)


def test_the_joint_fit_equals_generalised_least_squares():
    rng = np.random.default_rng(0)
    regressors = [rng.normal(size=(60, width)) for width in (2, 3)]
    Y = np.column_stack([X.sum(axis=1) for X in regressors]) + rng.multivariate_normal([0, 0], [[1, 1], [1, 2]], 60)
    residuals = np.column_stack([sm.OLS(y, X).fit().resid for X, y in zip(regressors, Y.T, strict=True)])
    expected = sm.GLS(Y.T.ravel(), block_diag(*regressors), np.kron(residuals.T @ residuals, np.eye(60))).fit().params
    assert np.concatenate(seemingly_unrelated(regressors, Y)) == pytest.approx(expected)


def test_tasks_that_broke_beyond_luck_come_first_and_single_runs_are_said_to_hold_luck():
    passes = {"old": [5] * 20, "new": [4] * 4 + [5] * 15 + [0]}
    rows = [
        (name, k, trial < count) for name, own in passes.items() for k, count in enumerate(own) for trial in range(5)
    ]
    table = pd.DataFrame(rows, columns=["system", "task", "success"])
    result = dialexp.compare(table, overrides=BRIEF)
    (gap,) = result["gaps"]
    assert (gap["repeats"]["broke"], gap["tasks"]["lost"][0], result.find()["task"].iloc[0]) == (["19"], "19", "19")
    assert gap["repeats"]["alternate"]["flaky"] == ["0", "1", "2", "3"]
    assert gap["repeats"]["alternate"]["pass_all"][-1] == pytest.approx(0.75)
    once = pd.DataFrame({"system": np.repeat(["old", "new"], 40), "task": [*range(40)] * 2})
    once["success"] = [k >= 3 for k in range(40)] + [k < 30 for k in range(40)]
    assert "about 3 of the lost ones may be luck" in repr(dialexp.compare(once, overrides=BRIEF))


@pytest.mark.parametrize(("runs", "rate"), [(4, 0.5), (10, 0.7), (75, 0.98)])
def test_luck_alone_seldom_breaks_any_of_many_flaky_tasks(runs, rate):
    rng, each = np.random.default_rng(0), np.full(200, runs)
    draws = [rng.binomial(each, rate, (2, 200)) for _ in range(100)]
    assert sum(beyond_luck(old, each, new, each, alpha=0.05).any() for old, new in draws) <= 10
    old, new = draws[0]
    old[:30], new[:30] = runs, 0
    broke = beyond_luck(old, each, new, each, alpha=0.05)
    assert broke[:30].all()
    assert broke[30:].sum() <= 4


def test_a_version_that_lost_its_failures_is_not_ranked():
    table = versions().drop(columns="cost").astype({"solved": object})
    table.loc[((table["version"] == "v3") & ~table["solved"].astype(bool)).to_numpy(), "solved"] = None
    result = dialexp.compare(table, system="version", outcome="solved", overrides=BRIEF)
    assert [(row["name"], bool(row["unranked"])) for row in result["standings"]] == [
        ("v2", False),
        ("v1", False),
        ("v3", True),
    ]
    assert (result["data"]["tasks"], "v2 leads in solved with 90.0%" in repr(result)) == (120, True)
    assert len(result.find(side="v2")) == 120


def test_pass_rates_count_the_same_tasks_for_every_k():
    runs = np.array([1] * 10 + [4] * 10)
    assert pass_rates(np.array([1] * 10 + [0] * 10), runs) == ([0.5], [0.5])
