"""A folder shows one run, and a run touches no file that it did not write."""

import shutil
import signal
from pathlib import Path

import pytest
from helpers import QUICK, planted, process, runs_in, write

import dialexp

OUT = ["hydra.run.dir=out", *QUICK]
RELEASE = Path(__file__).parents[1] / "release/74a5e04"


def names(folder="out"):
    files = (file.relative_to(folder).as_posix() for file in Path(folder).rglob("*"))
    return {name for name in files if not name.endswith(".written.json")}


@pytest.mark.parametrize(
    "mistake",
    ["dataset.outcome=nothing", "cv.folds=1", "no_such_key=1", "stray", "dataset=table dataset.path=gone.csv"],
)
@pytest.mark.slow
def test_a_failed_run_leaves_only_a_summary_of_that(cli, mistake):
    assert cli(*OUT, "dataset=setC", "gate=0.02")[0] == 0
    assert "Gate:** passed" in Path("out/summary.md").read_text()
    write("out/notes.txt", "mine")
    status, _, errors = cli(*OUT, *mistake.split())
    assert (status, names()) == (1, {"summary.md", "notes.txt"})
    assert "the run failed" in (summary := Path("out/summary.md").read_text())
    assert errors.splitlines()[-1].removeprefix("Error: ") in summary
    assert cli(*OUT)[0] == 0


@pytest.mark.slow
def test_a_killed_run_leaves_nothing_of_the_earlier_one(cli):
    cli(*OUT)
    write("mine/doomed.py", "import os", "def doomed():", "    os.kill(os.getpid(), 9)")
    write("mine/dataset/doomed.yaml", "_target_: doomed.doomed")
    assert process("--config-dir", "mine", "dataset=doomed", *OUT).returncode == -signal.SIGKILL
    assert {name for name in names() if not name.startswith(".hydra")} == {"summary.md"}
    assert "has not finished" in Path("out/summary.md").read_text()


@pytest.mark.slow
@pytest.mark.long
def test_each_kind_of_run_replaces_all_files_of_any_other(cli):
    paths = [f"v{k}.csv" for k in range(3)]
    for k, path in enumerate(paths):
        planted(k, 80, 0).drop(columns="system").to_csv(path, index=False)
    runs = [
        ["--config-name", "history", f"dataset.path=[{','.join(paths)}]"],
        ["--config-name", "history", f"dataset.path=[{','.join(paths[:2])}]"],
        ["-m", "seed=0,1"],
        ["-m", "seed=1", "resume=true"],
        [],
    ]
    for number, run in enumerate(runs):
        for folder in ("out", f"fresh/{number}/out"):
            assert cli(*run, *QUICK, "cv.folds=2", f"hydra.{'sweep' if '-m' in run else 'run'}.dir={folder}")[0] == 0
        assert names() == names(f"fresh/{number}/out")


@pytest.mark.parametrize("name", ["dialogues.csv", "findings.csv"])
def test_an_input_is_never_replaced(cli, name):
    planted(rows=80).to_csv(name, index=False)
    before = Path(name).read_bytes()
    status, _, errors = cli("compare", name, "hydra.run.dir=.", *QUICK)
    assert (status, f"holds {name}" in errors, Path(name).read_bytes()) == (1, True, before)


@pytest.mark.slow
def test_an_earlier_runs_file_stays_if_it_is_an_input_or_was_edited(cli):
    cli(*OUT)
    before = names()
    status, _, errors = cli("compare", "out/dialogues.csv", "dataset.system=side", *OUT)
    assert (status, "is an input" in errors, names()) == (1, True, before)
    write("out/findings.csv", "my notes")
    assert "holds findings.csv" in cli(*OUT)[2]
    assert Path("out/findings.csv").read_text() == "my notes\n"


def test_only_a_runs_own_files_are_logged_and_a_sweep_spares_other_caches(cli, store):
    write("out/private.csv", "mine")
    write("out/.cache/kept", "mine")
    assert cli("-m", "seed=0", "significance=none", "hydra.sweep.dir=out")[0] == 0
    dialexp.run(["significance=none", "hydra.run.dir=out"])
    logged = [{file.path for file in store.list_artifacts(run.info.run_id)} for run in runs_in(store)]
    assert [("report.html" in files, "private.csv" in files) for files in logged] == [(True, False)] * 3
    assert {"private.csv", ".cache/kept"} <= names()


@pytest.mark.parametrize("stored", ["comparison", "sweep", "campaign"])
@pytest.mark.slow
def test_a_folder_of_an_earlier_release_can_be_reused(cli, stored):
    shutil.copytree(RELEASE / stored, "out", ignore=shutil.ignore_patterns(".hydra"))
    write("out/key.csv", "mine")
    assert [cli(*OUT)[0], cli(*QUICK, "hydra.run.dir=fresh")[0]] == [0, 0]
    assert names() == names("fresh") | {"key.csv"}
