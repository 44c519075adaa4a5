import json
import re
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pytest
from helpers import runs_in

import dialexp
from dialexp.io.mlflow_store import mlflow_settings
from dialexp.tracking.description import fitted
from dialexp.tracking.entries import Entry, key
from dialexp.tracking.tracker import Tracker


def test_a_run_is_logged_whole(store):
    result = dialexp.run(["dataset=setA", "significance=paper"])
    (run,) = runs_in(store)
    selection, metrics, number = result["selection"], run.data.metrics, run.info.run_id
    assert (run.info.run_name, run.info.status) == (f"setA (simulated): {result.record.title} · jedi", "FINISHED")
    assert run.data.params.items() >= {"dataset": "setA", "cv.folds": "5", "dataset.seed": "0"}.items()
    assert (
        run.data.tags["data.fingerprint"]
        == run.inputs.dataset_inputs[0].dataset.digest
        == result["data"]["fingerprint"]
    )
    assert run.data.tags["code.version"].startswith(dialexp.__version__)

    folds = store.get_metric_history(number, "fold_accuracy/success")
    assert sorted(fold.step for fold in folds) == [0, 1, 2, 3, 4]
    mean = pytest.approx(sum(fold.value for fold in folds) / 5)
    assert metrics["accuracy/success"] == mean
    assert all(f"| {fold.step}&emsp; |" in run.data.tags["mlflow.note.content"] for fold in folds)
    assert len(store.get_metric_history(number, "path_accuracy/system")) > 5
    assert all(metrics[key("selected", name)] == count for name, count in selection["features"].items())
    assert metrics["p_uncalibrated/system/vs_majority/one_sample_t"] == result["significance"][2]["p"]

    files = Path(store.download_artifacts(number, "", "."))
    assert json.loads((files / "results.json").read_text()) == result.to_dict()
    assert "href=" in (result.folder / "report.html").read_text()
    assert "href=" not in (files / "report.html").read_text()
    table = json.loads((files / "tables/significance.json").read_text())
    assert [row[4] for row in table["data"]] == pytest.approx([test["p"] for test in result["significance"]], rel=0.01)
    assert {path.name for path in Path().iterdir() if path.is_dir()} == {"mlruns", "outputs", "tables"}


def test_a_run_can_be_read_at_a_glance(store):
    before = time.time()
    result = dialexp.run(["significance.calibrated.permutations=39"])
    (run,) = runs_in(store)
    tags, accuracy = run.data.tags, f"{result['selection']['accuracy']['system']:.1%}"
    assert tags["verdict/gap/success"] == "worse"
    assert tags["verdict/system/vs_majority/permutation"] == "better, p = 0.025"
    assert tags["mean_accuracy/system"].startswith(f"jedi {accuracy}")
    assert all(said in tags["mlflow.note.content"] for said in (accuracy, "majority&emsp; | better, p = 0.025"))
    tests = pd.read_csv(result.folder / "significance.csv", dtype={"p": str})
    assert tests["calibrated"].is_monotonic_decreasing
    assert tests["verdict"].str.contains("not calibrated").any()
    assert tests["p"][tests["p"].str.contains("e")].str.len().max() <= 9
    assert before - 0.001 <= run.info.start_time / 1000 <= (result.folder / ".hydra/config.yaml").stat().st_mtime + 0.02


def test_runs_in_a_row_have_different_colours(store):
    tracker = Tracker(None, "dialexp")
    for number in range(12):
        tracker.log(Entry(f"run {number}"))
    colours = [run.data.tags["mlflow.runColor"] for run in runs_in(store)]
    assert len(set(colours[:10])) == len(set(colours[2:])) == 10


def test_a_long_description_ends_with_a_pointer():
    cut = fitted("\n".join(f"| row {number} | 0.123 |" for number in range(1000)))
    *_, last_row, _, pointer = cut.splitlines()
    assert len(cut) <= 5000
    assert last_row.endswith("| 0.123 |")
    assert "summary.md" in pointer


@pytest.mark.parametrize("later", [False, True])
def test_a_sweeps_runs_are_told_apart_by_their_first_words(store, cli, later):
    settings = ["significance=none", "cv.folds=2,3", "selector=jedi,serena", "hydra.sweep.dir=sweep"]
    assert cli("-m", *settings, *["tracking=none"] * later)[0] == 0
    assert not later or cli("log", "sweep")[0] == 0
    runs = {run.info.run_name: run for run in runs_in(store)}
    parent = runs.pop("sweep of cv.folds × selector (simulated)")
    assert set(runs) == {f"folds={n} {name} · setB (simulated)" for n in (2, 3) for name in ("jedi", "serena")}
    assert "accuracy/setB_simulated_cv.folds_2/jedi/system" in parent.data.metrics
    assert all(re.fullmatch(r"[\w./-]+", name) for name in parent.data.metrics)


def test_a_deleted_experiment_does_not_block_new_runs(store):
    dialexp.run(["significance=none"])
    store.delete_experiment(runs_in(store)[0].info.experiment_id)
    dialexp.run(["significance=none", "dataset=setC"])
    assert [run.data.params["dataset"] for run in runs_in(store)] == ["setC"]


def test_names_that_mlflow_refuses_get_distinct_safe_keys(store):
    names = ["pass@1", "pass=1", "word:that's/all", "../x", "a//b", "é退", "word:नमस्ते/all", "x" * 300, ".", "a/", ""]
    run = store.create_run("0").info.run_id
    for name in names:
        store.log_metric(run, key("selected", name), 1)
    assert len(store.get_run(run).data.metrics) == len(names)


@pytest.mark.long
def test_the_ui_lists_and_compares_runs_and_explores_one(store, browser):
    for selector in ("jedi", "serena"):
        dialexp.run([f"selector={selector}", "significance=none"])
    command = [sys.executable, "-m", "dialexp", "ui", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as ui:
        try:
            link = re.search(r"http://127\.0\.0\.1:\S+", ui.stdout.readline())[0]
            page = browser.new_page(viewport={"width": 1600, "height": 1000})
            page.goto(link)
            page.get_by_text("setB (simulated): old → new · serena").first.wait_for(timeout=60_000)
            runs = runs_in(store)
            numbers, experiment = json.dumps([run.info.run_id for run in runs]), runs[0].info.experiment_id
            page.goto(f'{link.partition("#")[0]}#/compare-runs?runs={numbers}&experiments=["{experiment}"]')
            page.get_by_text("accuracy/success", exact=True).first.wait_for(state="attached", timeout=60_000)
            page.goto(f"{link.partition('#')[0]}#/experiments/{experiment}/runs/{runs[0].info.run_id}")
            described = page.get_by_text("is worse than old").locator("../..").inner_text(timeout=60_000)
            assert "p < 0.001" in described
            assert not re.search(r"[\\>]|&\w+;", described)
            page.goto(f"{link.partition('#')[0]}#/experiments/{experiment}/runs/{runs[0].info.run_id}/artifacts")
            page.get_by_text("explore.html").first.click(timeout=60_000)
            explorer = page.frame_locator("iframe")
            explorer.get_by_label("Version").select_option("alternate")
            assert explorer.locator("#count").inner_text() == "43 dialogues."
            explorer.locator(".entry").nth(1).click()
            explorer.locator("#reading .step.marked").first.wait_for()
            page.close()
        finally:
            ui.send_signal(signal.SIGINT)
    assert ui.returncode == 0


def test_the_ui_says_when_there_are_no_runs(cli):
    assert "no runs" in cli("ui")[2]


def test_runs_that_bring_the_same_new_dataset_at_once_all_finish(store):
    tracker, together = Tracker(None, "dialexp"), threading.Barrier(4)

    def log(digest):
        run = tracker.start(Entry("job"))
        together.wait(60)
        tracker.finish(run, Entry("job", dataset=("calls", digest)))

    with mlflow_settings(), ThreadPoolExecutor(4) as pool:
        assert tracker.opened
        list(pool.map(log, [str(k // 4) for k in range(40)]))
    assert [(run.info.status, len(run.inputs.dataset_inputs)) for run in runs_in(store)] == [("FINISHED", 1)] * 40
