import json
from pathlib import Path

import numpy as np
import pytest
import submitit
from helpers import QUICK, planted, process, runs_in
from statsmodels.stats.multitest import multipletests

from dialexp import Result
from dialexp.io.mlflow_store import Store
from dialexp.readers import Table
from dialexp.readers.cache import read_once
from dialexp.readers.tables import rows
from dialexp.tracking.ui import free_port, server

pytestmark = pytest.mark.slow

SMALL = ["-m", "dataset=setA,setC", "selector=jedi,majority", "significance=paper"]


def summary_in(folder):
    return json.loads(Path(folder, "summary.json").read_text())


def numbers(folder):
    return [Result.load(file).to_dict() | {"run": None} for file in sorted(Path(folder).glob("*/results.json"))]


@pytest.fixture
def readings(monkeypatch):
    """The tables that were parsed."""
    paths, load = [], rows.load_tables
    monkeypatch.setattr(rows, "load_tables", lambda *given: paths.append("calls.csv") or load(*given))
    planted(rows=120).to_csv("calls.csv", index=False)
    return paths


def test_a_sweep_has_a_parent_run_and_a_summary(cli, store):
    status, printed, _ = cli("experiment=paper", "dataset=setB,setC")
    (folder,), (parent, *children) = Path("outputs").iterdir(), runs_in(store)
    assert (status, parent.info.status, len(children)) == (0, "FINISHED", 8)
    assert {run.data.tags["mlflow.parentRunId"] for run in children} == {parent.info.run_id}
    assert {(run.data.params["features"], run.data.params["lambdas"]) for run in children} == {("paper", "paper")}
    assert {file.path for file in store.list_artifacts(parent.info.run_id)} >= {"report.html", "paired_tests.csv"}
    for shown in (printed, (folder / "report.html").read_text(), parent.data.tags["mlflow.note.content"]):
        assert all(part in shown for part in ("Figure 2", "Tables 3 and 4", "Holm", "setB (simulated)"))

    summary = summary_in(folder)
    assert (
        summary["settings"][0]["accuracy"][0]["accuracy"]
        == Result.load(folder / "0")["selection"]["accuracy"]["system"]
    )
    assert len(summary["tests"]) == 2 * 6 * 2
    adjusted = multipletests([test["p"] for test in summary["tests"]], method="holm")[1]
    np.testing.assert_allclose([test["adjusted_p"] for test in summary["tests"]], adjusted)


def test_seeds_are_averaged_and_feature_sets_are_paired(cli):
    assert cli("-m", *QUICK, "seed=0,1", "features=all,early", "hydra.sweep.dir=out")[0] == 0
    summary, by_seed = summary_in("out"), [Result.load(f"out/{k}")["selection"]["accuracy"]["system"] for k in (0, 2)]
    assert [(setting["seeds"], setting["folds"]) for setting in summary["settings"]] == [(2, 10), (2, 10)]
    assert summary["settings"][0]["accuracy"][0]["accuracy"] == pytest.approx(np.mean(by_seed))
    assert [(test["first"], test["second"]) for test in summary["tests"]] == [("features=all", "features=early")] * 4


def test_failed_jobs_leave_the_others_running(cli, store, readings):
    paths = "dataset.path=gone.csv,calls.csv,lost.csv"
    status, printed, _ = cli("-m", "dataset=table", paths, "significance=none", "hydra.sweep.dir=out")
    assert status == 1
    assert all(f"no file or folder '{name}.csv'" in printed for name in ("gone", "lost"))
    assert [run.info.status for run in runs_in(store)] == ["FAILED", "FAILED", "FINISHED", "FAILED"]
    assert [job["status"] for job in summary_in("out")["jobs"]] == ["failed", "finished", "failed"]


DOOMED = """
import os, signal, time
from pathlib import Path
from dialexp.readers import Table

def wait_for(name):
    for _ in range(1200):
        time.sleep(0 if Path(name).exists() else 0.05)

def doomed(**keys):
    Path(f"started{keys['seed']}").touch()
    if keys["seed"] == 0:
        wait_for("started1")
        Path("killed").touch()
        os.kill(os.getpid(), signal.SIGKILL)
    wait_for("killed")
    time.sleep(2 * (keys["seed"] == 1))
    return Table(**keys)
"""


@pytest.mark.parametrize(
    "launcher",
    [["joblib", "hydra.launcher.n_jobs=2"], pytest.param(["submitit_local"], marks=pytest.mark.long)],
    ids=lambda options: options[0],
)
def test_a_killed_job_leaves_the_others_running(cli, store, readings, launcher, monkeypatch):
    monkeypatch.setattr(submitit.Job, "_results_timeout_s", 0)
    Path("doomed.py").write_text(DOOMED)
    dataset = ["dataset=table", "dataset.path=calls.csv", "dataset._target_=doomed.doomed", "significance=none"]
    status, printed, _ = cli(
        "-m", *dataset, "seed=0,1", "hydra.sweep.dir=out", f"hydra/launcher={launcher[0]}", *launcher[1:]
    )
    assert (status, "lack of memory" in printed) == (1, True)
    assert [job["status"] for job in summary_in("out")["jobs"]] == ["failed", "finished"]
    ended = sorted(run.info.status for run in runs_in(store) if run.info.status != "KILLED")
    assert ended == ["FAILED", "FAILED", "FINISHED"]


def test_a_mistake_in_every_job_is_refused_before_any_starts(cli):
    assert "at least 2" in cli(*SMALL, "cv.folds=1")[2]
    assert "Did you mean setA" in cli("-m", "dataset=setB,seta")[2]
    assert "Set tracking.uri" in cli(*SMALL, "hydra/launcher=submitit_slurm")[2]
    assert not list(Path().iterdir())


def test_jobs_share_one_reading_and_resume_only_what_is_unchanged(cli, readings):
    def reused(*more):
        assert cli("-m", *QUICK, "dataset=table", "dataset.path=calls.csv", "resume=true", *more)[0] == 0
        folder = max(Path("outputs").iterdir())
        assert not list(folder.glob(".cache*"))
        return [job["reused"] for job in summary_in(folder)["jobs"]], numbers(folder)

    first, computed = reused("seed=0,1")
    assert (first, readings) == ([False, False], ["calls.csv"])
    second, copied = reused("seed=0,1,2")
    assert (second, copied[:2]) == ([True, True, False], computed)
    planted(seed=1, rows=120).to_csv("calls.csv", index=False)
    assert reused("seed=0,1")[0] == [False, False]


def test_the_cache_follows_content_and_settings(readings):
    def first_value(**settings):
        return read_once(Table(path="calls.csv", **settings), Path()).fields["cause"][0]

    before = first_value()
    assert (first_value(sample=10), len(readings)) == (before, 1)
    assert (first_value(encoding="latin1"), len(readings)) == (before, 2)
    Path("calls.csv").write_text(Path("calls.csv").read_text().replace(before, "9" * len(before), 1))
    assert first_value() == "9" * len(before)


@pytest.mark.long
def test_a_swept_dataset_takes_its_own_keys(cli, data):
    path = f"dataset.path={data}/dstc2/dstc2.tar.gz"
    assert cli("experiment=dstc2", path, "selector=jedi", "tracking=none", "hydra.sweep.dir=out")[0] == 0
    assert [setting["gaps"][0]["significant"] for setting in summary_in("out")["settings"]] == [1, 0, 0]


@pytest.mark.long
def test_every_launcher_gives_the_same_numbers_and_logs_to_a_server(cli, store):
    assert cli(*SMALL, "tracking=none", "hydra.sweep.dir=basic")[0] == 0
    port, small = free_port(0), ["-m", "dataset=setA", "selector=jedi,majority", "significance=paper"]
    with server(Store.at(None).uri, port, "--artifacts-destination", str(Path("served").resolve())):
        uri = f"tracking.uri=http://ann:s3cret@127.0.0.1:{port}"
        for launcher in ("joblib", "submitit_local"):
            done = process(
                *small,
                uri,
                f"tracking.experiment={launcher}",
                f"hydra/launcher={launcher}",
                f"hydra.sweep.dir={launcher}",
            )
            assert done.returncode == 0, done.stderr
            assert numbers(launcher) == numbers("basic")[:2]
            assert [run.info.status for run in runs_in(store, launcher)] == ["FINISHED"] * 3
            assert "s3cret" not in done.stdout + done.stderr
        assert not list(Path("served").rglob("explore.html"))
        assert "tracking.upload_explorer=true" in cli(uri, "significance=none")[1]
        assert not list(Path("served").rglob("explore.html"))
        assert cli(uri, "significance=none", "tracking.upload_explorer=true")[0] == 0
    assert [len(list(Path("served").rglob(f"{page}.html"))) for page in ("report", "explore")] == [8, 1]
    assert not [file for file in Path().rglob("*") if file.is_file() and b"s3cret" in file.read_bytes()]
