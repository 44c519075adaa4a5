"""Histories of simulated logs, and of two real ones."""

import gzip
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from agent_runs import call, record, steps
from dialects import write_lines
from helpers import runs_in, write
from statsmodels.stats.proportion import proportion_confint

import dialexp
from dialexp.history.days import Days
from dialexp.stats.changes import Series, find_changes
from dialexp.stats.means import mean_interval

HISTORY = ["--config-name", "history", "cv.folds=2"]
START = pd.Timestamp("2026-03-02")


def history(*settings):
    return dialexp.run([*HISTORY, "tracking=none", *settings])


def calls(rate, days=60, seed=0, **columns):
    """70 a day. `rate` and each of the other columns is a function of the table so far."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({"day": np.repeat(np.arange(days), 70), "lot": rng.random(70 * days)})
    table = table.assign(started=START + pd.to_timedelta(table["day"] + rng.random(len(table)), "D"), **columns)
    table["success"] = rng.random(len(table)) < rate(table) + 0.03 * rng.normal(size=days)[table["day"]]
    table.drop(columns=["day", "lot"]).assign(simulated=True).to_csv("calls.csv", index=False)
    return ["dataset=table", "dataset.path=calls.csv", "dataset.time=started"]


def days_of(changes):
    return [(pd.Timestamp(change["at"]) - START).days for change in changes]


def test_a_step_is_dated_and_explained(browser):
    slow = {"slow": lambda table: table["lot"] < np.where(table["day"] >= 41, 0.6, 0.1)}
    write("events.csv", "date,text", "2026-03-10,A new greeting", "2026-04-11,<b>Release 2</b>")
    result = history(*calls(lambda table: 0.85 - 0.6 * table["slow"], **slow), "events=events.csv")
    (change,) = result["changes"]
    assert (change["at"], change["kind"], change["events"]) == ("2026-04-12", "step", ["<b>Release 2</b>"])
    assert (change["before"], change["after"]) == pytest.approx((0.79, 0.49), abs=0.03)
    assert change["interval"][0] <= change["at"] <= change["interval"][1]
    assert change["causes"][0].startswith("slow rose")
    page = browser.new_page(viewport={"width": 390, "height": 800})
    page.goto((result.folder / "report.html").as_uri())
    assert page.locator(".timeline .event").count() == 2
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    page.locator(".timeline .pin").click()
    assert page.inner_text("h1") == "before 2026-04-12 → from 2026-04-12"
    assert "flatters the gap" in page.inner_text("main")
    page.close()


@pytest.mark.slow
def test_an_incident_is_told_from_a_step_and_one_without_an_event_is_pointed_out():
    log = calls(lambda table: 0.75 - 0.4 * table["day"].between(20, 23) - 0.2 * (table["day"] >= 45))
    result = history(*log, f"events={write('events.csv', 'date,text', '2026-04-16,Release')}")
    assert days_of(result["changes"]) == [20, 24, pytest.approx(45, abs=1)]
    assert [change["kind"] for change in result["changes"]] == ["incident", "recovery", "step"]
    assert "came back on 2026-03-26. It matches no known event." in repr(result)


def test_neither_weekends_nor_the_mix_are_a_change():
    german = {"language": lambda table: np.where(table["lot"] < np.where(table["day"] >= 30, 0.8, 0.1), "de", "en")}
    log = calls(lambda table: 0.9 - 0.4 * (table["language"] == "de") - 0.2 * (table["day"] % 7 > 4), **german)
    result = history(*log, "gate=0", "window=40")
    assert (result["changes"], days_of(result["mix_changes"]), result.tripped) == ([], [30], [])
    assert "only because the mix" in repr(result)
    assert 0.02 < result["outcomes"][0]["detectable"] < 0.15


@pytest.mark.parametrize(
    ("fall", "settings", "status"),
    [(56, [], 3), (40, [], 0), (40, ["window=30"], 3), (56, ["gate=0.5"], 0), (59, [], 3)],
)
@pytest.mark.slow
def test_the_gate_watches_a_recent_window(cli, fall, settings, status):
    log = calls(lambda table: 0.85 - 0.5 * (table["day"] >= fall))
    assert cli(*HISTORY, *log, "tracking=none", "gate=0.02", *settings)[0] == status


def test_too_few_days_cannot_tell(cli):
    status, printed, _ = cli(*HISTORY, *calls(lambda table: 0.7, days=6), "tracking=none", "gate=0")
    assert (status, "cannot tell" in printed) == (3, True)


@pytest.mark.slow
def test_new_behaviour_is_marked_although_the_outcome_stays():
    luck = np.random.default_rng(0).random(1200) < 0.7
    runs = []
    for k in range(1200):
        new = {"question": call("check_stock", "in stock")} if k >= 20 * 30 and k % 2 else {}
        runs.append(record("bot", k, bool(luck[k]), steps(k) | new) | {"at": str(START + pd.Timedelta(days=k // 30))})
    result = history("dataset=chat", f"dataset.path={write_lines('runs.jsonl', runs)}", "dataset.time=at")
    assert (result["changes"], set(days_of(result["behaviour"]))) == ([], {20})
    assert "check_stock" in result["behaviour"][0]["description"]


def versions():
    """Tasks 0 to 29 break with v9, and 0 to 4 are mended with v10."""
    tasks = np.arange(80)
    broken = {
        "v2": tasks > 69,
        "v3": tasks > 68,
        "v9": (tasks < 30) | (tasks > 68),
        "v10": (tasks % 69 < 30) & (tasks > 4),
    }
    for name, fails in broken.items():
        pd.DataFrame({"task": tasks, "success": ~fails, "retries": fails + tasks % 3}).to_csv(
            f"{name}.csv", index=False
        )
    return ["dataset=table", "dataset.task=task"]


def test_many_versions(store):
    result = dialexp.run([*HISTORY, *versions(), "dataset.path=v*.csv", "gate=0"])
    assert [(row["name"], row["dialogues"]) for row in result["versions"]] == [
        (name, 80) for name in ("v2", "v3", "v9", "v10")
    ]
    assert result["versions"][0]["outcomes"] == {"success": 70 / 80}
    assert ([change["at"] for change in result["changes"]], result.tripped) == (["v9"], [])
    assert all(0.3 < pair["distance"] <= 1 for pair in result["neighbours"])
    tasks = pd.read_csv(result.folder / "tasks.csv")
    assert tasks.query("task == 3")[["version", "change"]].to_numpy().tolist() == [["v9", "broke"], ["v10", "mended"]]
    parent, child = runs_in(store)
    assert (child.data.tags["mlflow.parentRunId"], child.info.run_name) == (parent.info.run_id, "v9 success")
    assert child.data.metrics["gap/success"] == pytest.approx(-30 / 80)
    assert dialexp.Result.load(result.folder).to_html() == (result.folder / "report.html").read_text()


@pytest.mark.slow
def test_versions_in_the_order_of_their_paths_or_their_times():
    result = history(*versions(), "dataset.path=[v10.csv,v2.csv,v9.csv]", "gate=0")
    assert ([row["name"] for row in result["versions"]], result.tripped) == (["v10", "v2", "v9"], ["success"])
    build = {"system": lambda table: np.array(["f3", "a9", "c1"])[table["day"] // 10]}
    result = history(*calls(lambda table: 0.8 - 0.3 * (table["day"] >= 20), days=30, **build))
    assert ([row["name"] for row in result["versions"]], result["changes"][0]["at"]) == (["f3", "a9", "c1"], "c1")


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        (["dataset.time=none"], "dataset.time"),
        (["dataset.split_at=median"], "split_at"),
        (["by=weeks"], "time or version"),
    ],
)
@pytest.mark.slow
def test_a_mistake_names_its_fix(cli, settings, said):
    assert said in cli(*HISTORY, *calls(lambda table: 0.7)[:2], "tracking=none", *settings)[2]


@pytest.mark.parametrize("values", [np.ones(30), np.zeros(30), np.repeat([1.0, 0.0], 15)])
def test_a_series_without_noise(values):
    found = find_changes(Series(values, np.ones(30)), 0.05, 0)
    assert [change.day for change in found.changes] == [15] * bool(np.ptp(values))


@pytest.mark.slow
def test_false_changes_are_rare():
    rng, dates = np.random.default_rng(0), pd.Series(pd.date_range(START, periods=40))
    logs = (Days.of(dates, pd.Series(np.convolve(rng.normal(size=41), [1, 0.3], "valid"))) for _ in range(100))
    assert sum(bool(find_changes(days.series(), 0.05, 0).changes) for days in logs) <= 10


def test_a_shares_interval_is_wilsons():
    values = (np.arange(400) < 300).astype(float)
    assert mean_interval(values, np.arange(400), True, 0.05) == pytest.approx(
        proportion_confint(300, 400, method="wilson"), abs=5e-4
    )


def test_lets_go_has_its_step_and_its_days_without_a_failure(data):
    result = history(
        "dataset=table", f"dataset.path={data}/letsgo/days.csv", "dataset.time=date", "dataset.outcome=success_rate"
    )
    step, incident, recovery, *others = result["changes"]
    assert step["interval"][0] <= "2006-07-31" <= step["interval"][1]
    assert (incident["at"], incident["after"], recovery["at"]) == ("2006-09-11", 1, "2006-09-25")
    assert {change["kind"] for change in others} == {"incident", "recovery"}


@pytest.mark.long
def test_intercode_under_simulated_dates(data):
    rng, runs = np.random.default_rng(0), []
    for first_day, name in ((0, "schema"), (23, "plain")):
        for line in gzip.decompress(Path(data, f"intercode/{name}.jsonl.gz").read_bytes()).splitlines():
            day = str(START + pd.Timedelta(days=first_day + int(rng.integers(23))))
            runs.append(json.loads(line) | {"id": len(runs), "at": day, "simulated": True})
    (change,) = history(f"dataset.path={write_lines('runs.jsonl', runs)}", "dataset.time=at")["changes"]
    assert days_of([change]) == [23]
    assert all(any(error in cause for cause in change["causes"]) for error in ("Unknown column", "doesn't exist"))
