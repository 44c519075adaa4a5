"""A history's levels, order and trends, on the simulated inputs in cases/."""

import pandas as pd
import pytest
from helpers import CASES, quick

import dialexp


def history(path, *overrides):
    return quick("--config-name", "history", f"dataset.path={CASES / 'verdicts' / path}", *overrides)


@pytest.mark.parametrize(
    ("path", "outcome", "gate", "levels"),
    [
        ("history_outlier_flips/t.csv", "latency", 0.2, (1.99, 2.91)),
        ("history_small_cost/t.csv", "cost", 0, (0.002, 0.004)),
    ],
)
def test_a_rise_in_a_measure_has_its_true_levels(path, outcome, gate, levels):
    result = history(path, f"dataset.outcome={outcome}", f"gate={gate}")
    (change,) = result["changes"]
    assert (change["before"], change["after"]) == pytest.approx(levels, rel=0.03)
    assert (result.tripped, "%" in repr(result)) == ([outcome], False)


def test_a_constant_log_claims_no_power():
    assert history("history_constant/t.csv")["outcomes"][0]["detectable"] is None


@pytest.mark.parametrize("name", ["calls", "anrufe"])
def test_a_day_of_three_calls_counts_for_little(tmp_path, name):
    pd.read_csv(CASES / "verdicts/daily_sums/daily.csv").rename(columns={"calls": name}).to_csv("days.csv", index=False)
    assert history(tmp_path / "days.csv", "gate=0.02")["changes"] == []
    assert history(tmp_path / "days.csv", "gate=0.02", "size=none").tripped == ["success_rate"]


@pytest.mark.parametrize("days", [40, 60])
def test_a_slow_slide_trips_the_gate(tmp_path, days):
    pd.read_csv(CASES / "verdicts/slow_slide/slide.csv").head(100 * days).to_csv("slide.csv", index=False)
    result = history(tmp_path / "slide.csv", "gate=0.02")
    (change,) = result["changes"]
    assert (change["kind"], result.tripped) == ("trend", ["success"])
    assert change["after"] == pytest.approx(0.8 - 0.005 * days, abs=0.04)
    assert "success has been getting worse since" in result.to_html()


def test_commits_are_ordered_by_their_times_or_else_the_gate_asks():
    assert history("baseline_by_alphabet/hashes.csv", "gate=0.02").tripped == ["success"]
    assert [
        change["verdict"] for change in history("baseline_by_alphabet/hashes.csv", "dataset.time=none")["changes"]
    ] == ["fell"]
    with pytest.raises(dialexp.DialexpError, match="set order"):
        history("baseline_by_alphabet/hashes.csv", "dataset.time=none", "gate=0.02")


def test_a_step_that_cannot_be_measured_does_not_pass(tmp_path):
    frame = pd.DataFrame({"version": ["v1", "v2", "v3"] * 20, "success": [1, None, 0] * 20})
    frame.to_csv("log.csv", index=False)
    result = history(tmp_path / "log.csv", "gate=0.02")
    assert (result.tripped, "cannot tell" in repr(result)) == (["success"], True)


def test_the_gates_window_counts_the_days_that_have_rows(tmp_path):
    rates = [0.8 + 0.004 * (week % 3) for week in range(24)] + [0.6, 0.604]
    pd.DataFrame(
        {"week": pd.date_range("2026-01-05", periods=26, freq="7D"), "calls": 1000, "success_rate": rates}
    ).to_csv("weeks.csv", index=False)
    assert history(tmp_path / "weeks.csv", "gate=0.02").tripped == ["success_rate"]
