"""`dialexp explain`: what goes with one version's failures."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from agent_runs import call, record, reply, steps
from dialects import write_lines
from helpers import runs_in

import dialexp
from dialexp.comparison import Comparison
from dialexp.dataset.alone import alone
from dialexp.diagnosis.patterns import PatternSearch
from dialexp.explain.policy import AGENT
from dialexp.settings import DatasetSettings

LOCKED = {"look_up": call("get_order", "Error: the order is locked", order="W1")}
REFUSING = {"answer": reply("Regrettably our policy forbids changes on weekends.")}


def runs(tasks=150):
    """Of every ten tasks, two fail on an error, one on a refusal, and one for no reason that the log shows."""
    changes = {0: LOCKED, 1: LOCKED, 2: REFUSING}
    return [record("v1", k, k % 10 > 3, steps(k) | changes.get(k % 10, {})) for k in range(tasks)]


def explain(log, *settings):
    return dialexp.run(["--config-name", "explain", f"dataset.path={log}", "tracking=none", *settings])


def test_planted_patterns_cover_their_failures_and_lead_to_them(cli, store):
    status, printed, _ = cli("explain", write_lines("log.jsonl", runs()), "hydra.run.dir=out")
    result = dialexp.Result.load("out")
    assert (status, result["kind"]) == (0, "explanation")
    first, second = result["patterns"]
    assert ("locked" in first["description"], first["failures"], second["covers"]) == (True, 30, 15)
    assert "policy forbids" in second["description"] + second["quote"]
    assert "60 of 150 runs failed" in printed
    assert "No pattern covers the other 15" in printed
    assert set(result.find(has=first["feature"])["task"].astype(int) % 10) == {0, 1}
    assert set(result.find(cause="rest")["task"].astype(int) % 10) == {3}
    assert "locked" in repr(result.show(first["examples"][0]))
    (run,) = runs_in(store)
    assert run.data.metrics["mean/success"] == 0.6
    assert "2 patterns cover 45" in run.data.tags["mlflow.note.content"]


def test_without_transcripts_no_file_holds_what_was_said():
    result = explain(write_lines("log.jsonl", runs()), "report.transcripts=false")
    assert [row["covers"] for row in result["patterns"]] == [30, 15]
    assert not [file for file in result.folder.glob("*.*") if file.is_file() and "forbids" in file.read_text()]


def test_what_only_marks_hard_tasks_is_no_pattern():
    rng, long = np.random.default_rng(0), {"extra": call("get_receipt")}
    log = [
        record("v1", k, bool(rng.random() < (0.2 if k % 2 else 0.8)), steps(k) | (long if k % 2 else {}))
        | {"id": f"{k}-{trial}"}
        for k in range(60)
        for trial in range(4)
    ]
    result = explain(write_lines("log.jsonl", log))
    assert not result["patterns"]
    assert result["leads"][0]["within_tasks"] is False


def test_a_version_without_failures_has_nothing_to_explain():
    result = explain(write_lines("log.jsonl", [run | {"success": True} for run in runs(20)]))
    assert "nothing to explain" in result.to_markdown()


def test_shuffled_outcomes_seldom_get_a_pattern(data):
    version = alone(dialexp.load(data / "tau_bench/retail_tool_calling.json"), DatasetSettings())
    features, rng = Comparison().extract(version), np.random.default_rng(0)
    shuffles = [replace(version, outcomes=version.outcomes.apply(rng.permutation)) for _ in range(40)]
    assert sum(bool(PatternSearch(own, features, "reward", -1, AGENT).patterns(0.05, 1)) for own in shuffles) <= 2


def test_pass_rates_are_those_that_tau_bench_publishes(data):
    (level,) = explain(data / "tau_bench/airline_gpt4o.json")["outcomes"]
    assert level["repeats"]["pass_all"] == pytest.approx([0.420, 0.273, 0.220, 0.200], abs=5e-4)
    rewards = pd.DataFrame(json.loads((data / "tau_bench/airline_gpt4o.json").read_bytes())).groupby("task_id")[
        "reward"
    ]
    assert level["repeats"]["pass_any"][-1] == pytest.approx(rewards.max().mean())
    assert len(level["repeats"]["flaky"]) == (rewards.nunique() > 1).sum()


def test_the_performance_function_equals_least_squares_and_names_the_weak_segment():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(400, 6)), columns=["wait", "clarity", "a", "b", "c", "d"]).round(3)
    table["rating"] = (3 - table["wait"] + 0.5 * table["clarity"] + rng.normal(size=400)).round(3)
    table.assign(language=np.where(table["wait"] > 0.8, "de", "en")).to_csv("log.csv", index=False)
    result = explain("log.csv", "dataset.outcome=rating", "dataset.segments=language")
    model, scores = result["models"]["rating"], (table - table.mean()) / table.std(ddof=0)
    fit = sm.OLS(scores["rating"], sm.add_constant(scores[["wait", "clarity"]])).fit(cov_type="HC1", use_t=True)
    assert model["weights"] == pytest.approx(fit.params[1:].to_dict())
    assert model["intervals"]["wait"] == pytest.approx(fit.conf_int().loc["wait"].tolist(), abs=1e-3)
    assert fit.rsquared - 0.03 < model["r2"] < fit.rsquared
    assert [row["value"] for row in result["segments"] if row["weak"]] == ["de"]


def test_stock_messages_that_pass_for_a_segment_are_private_too():
    said = ["my divorce is final", "where is my parcel", "thanks a lot"]
    pd.DataFrame({"opening": said * 40, "success": [k % 3 > 0 or k % 15 == 0 for k in range(120)]}).to_csv("log.csv")
    result = explain("log.csv", "report.transcripts=false")
    assert result["segments"][0]["weak"]
    assert not [file for file in result.folder.glob("*.*") if file.is_file() and "divorce" in file.read_text()]
