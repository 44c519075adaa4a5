"""Runs made again, Hydra's flags, and sweeps of every kind. All data is simulated."""

import json
import re
import shutil
from pathlib import Path

import pytest
from helpers import EXAMPLES, QUICK, planted, runs_in, write

from dialexp import Result

pytestmark = pytest.mark.slow

TABLE = ["dataset=table", "dataset.path=calls.csv"]
SAME = "Rerun: the data and the code are the same; the numbers are the same."


@pytest.fixture(autouse=True)
def calls(in_scratch_folder):
    planted(rows=120, noise=2).to_csv("calls.csv", index=False)


def summary_in(folder):
    return json.loads(Path(folder, "summary.json").read_text())


def test_a_run_comes_again_from_its_saved_settings_under_the_same_name(cli, store, monkeypatch):
    write("mine/cv/few.yaml", "defaults: [stratified, _self_]", "folds: 3")
    assert (
        cli("--config-dir", "mine", *TABLE, "cv=few", "selector=serena", "significance=none", "hydra.run.dir=first")[0]
        == 0
    )
    shutil.rmtree("mine")
    assert SAME in cli("rerun", "first", "hydra.run.dir=second")[1]
    first, second = runs_in(store)
    assert (first.info.run_name, first.data.params, first.data.metrics) == (
        second.info.run_name,
        second.data.params,
        second.data.metrics,
    )

    planted(seed=1, rows=120, noise=2).to_csv("calls.csv", index=False)
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    printed = cli("rerun", "../second", "tracking=none", "alpha=0.01", "hydra.run.dir=third")[1]
    assert "the data differ" in printed
    assert "not the same, with alpha=0.01." in printed
    assert (Result.load("third")["alpha"], Result.load("third")["selection"]["folds"]) == (0.01, 3)
    assert not Path("mlruns").exists()


@pytest.mark.parametrize(
    "command",
    [
        ["explain", "calls.csv"],
        ["--config-name", "history", *TABLE, "cv.folds=2"],
        ["--config-name", "campaign", "coherence.tries=1"],
        ["--config-name", "campaign", "step=release"],
        ["-m", *TABLE, "selector=jedi,serena", "significance=none", "cv.folds=2"],
    ],
)
def test_every_kind_comes_again(cli, command):
    assert cli(*command, "tracking=none", "hydra.run.dir=first", "hydra.sweep.dir=first")[0] == 0
    status, printed, errors = cli("rerun", "first", "hydra.run.dir=second", "hydra.sweep.dir=second")
    assert (status, SAME in printed) == (0, True), (printed, errors)
    if "-m" in command:
        assert summary_in("second") | {"command": None} == summary_in("first") | {"command": None}
    if "step=release" in command:
        assert Path("first/private/draw.json").read_text() == Path("second/private/draw.json").read_text()


def test_a_changed_submission_is_said_to_differ(cli):
    write("key.trn", "a b (1)", "c d (2)")
    write("a.trn", "a b (1)", "c x (2)")
    files = ["task=transcription", "task.gold=key.trn", "task.submissions=a.trn", "coherence.tries=1"]
    assert cli("--config-name", "campaign", *files, "tracking=none", "hydra.run.dir=first")[0] == 0
    write("a.trn", "a b (1)", "c d (2)")
    assert "the data differ" in cli("rerun", "first")[1]


def test_a_released_run_comes_again_and_the_code_is_said_to_differ(cli):
    shutil.copytree(Path(__file__).parents[1] / "release/ff6e988", ".", dirs_exist_ok=True)
    shutil.copytree("logs", ".", dirs_exist_ok=True)
    _, printed, errors = cli("rerun", "comparison", *QUICK)
    assert "the code differs" in printed, errors


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--experimental-rerun", "gone.pickle"], "dialexp rerun FOLDER"),
        (["--resolve"], "only goes with --cfg"),
        (["--package", "dataset"], "only goes with --cfg"),
        (["--run", "-m"], "exclude each other"),
        (["--run", "experiment=paper"], "is a sweep"),
        (["--config-path", "gone"], "no folder"),
        (["--cfg", "job", "dataset=setX"], "no option dataset=setX"),
        (["rerun", "gone"], "dialexp rerun FOLDER"),
        (["rerun", "."], "holds no settings"),
        (["-m", "hydra/sweeper=optuna", "seed=1,2"], "needs a number to optimise"),
        (["-m", "hydra/sweeper=optuna", "seed=1,2", "objective=selection.distance"], "direction=maximize"),
    ],
)
def test_what_would_have_no_effect_is_refused(cli, arguments, said):
    status, _, errors = cli(*arguments)
    assert (status, said in errors) == (1, True), errors


def test_the_shown_config_is_the_one_that_would_run(cli):
    write("mine/cv/stratified.yaml", "folds: 7")
    assert cli("--config-dir", "mine", "--cfg", "job", "--package", "cv.folds")[1].split()[0] == "7"
    assert "dataset/setB" in cli("--info", "defaults")[1]


@pytest.mark.parametrize(
    ("command", "figure"),
    [
        (["explain", "calls.csv"], "success"),
        (["--config-name", "history", *TABLE, "cv.folds=2"], "changes of success"),
        (["--config-name", "campaign", "coherence.tries=1"], "wer of amber"),
        (
            [
                "compare",
                *(EXAMPLES / f"{name}.jsonl" for name in ("old", "new")),
                "old2.jsonl",
                "significance=none",
                "cv.folds=2",
            ],
            "solved of new",
        ),
    ],
)
def test_every_kind_sweeps_into_one_summary(cli, store, command, figure):
    shutil.copy(EXAMPLES / "old.jsonl", "old2.jsonl")
    status, printed, errors = cli(*command, "-m", "alpha=0.05,0.01", "hydra.sweep.dir=out")
    assert status == 0, (printed, errors)
    assert [figure in row["figures"] and bool(row["answer"]) for row in summary_in("out")["settings"]] == [True, True]
    parent, *others = runs_in(store)
    jobs = [run for run in others if run.data.tags["mlflow.parentRunId"] == parent.info.run_id]
    assert [run.info.run_name.partition(" · ")[0] for run in jobs] == ["alpha=0.05", "alpha=0.01"]
    assert (len(others) > len(jobs)) == (" of " in figure and "changes" not in figure)  # each participant or version


def test_optuna_runs_the_trials_that_were_asked_for(cli):
    search = [
        "selector=jedi,serena",
        "lambdas.target_size=range(1,5)",
        "hydra/sweeper=optuna",
        "hydra/sweeper/sampler=random",
    ]
    search += ["hydra.sweeper.n_trials=3", "hydra.sweeper.sampler.seed=1", "hydra.sweeper.direction=maximize"]
    status, printed, errors = cli(
        "-m", *TABLE, *QUICK, *search, "objective=selection.auc.success", "hydra.sweep.dir=out"
    )
    assert (status, "3 of 3 jobs finished" in printed, "flatters itself" in printed) == (0, True, True), errors
    reached = [Result.load(f"out/{number}")["selection"]["auc"]["success"] for number in range(3)]
    assert [job["objective"] for job in summary_in("out")["jobs"]] == reached
    assert float(re.search(r"best_value: (.*)", Path("out/optimization_results.yaml").read_text())[1]) == max(reached)
    assert {Result.load(f"out/{number}")["selection"]["selector"] for number in range(3)} == {"jedi", "serena"}
    assert SAME in cli("rerun", "out")[1]


def test_the_docs_example_gets_a_sweeps_folds_from_the_printed_store(cli, store):
    printed = cli("-m", *TABLE, "selector=jedi,serena", "significance=none", "cv.folds=3")[1]
    assert f"sqlite:///{Path.cwd()}/mlruns/mlflow.db" in printed
    example, names = (
        re.search(r"```python\n(.*?)```", (EXAMPLES.parent / "docs/sweeps.md").read_text(), re.DOTALL)[1],
        {},
    )
    exec(example, names)
    assert names["folds"].groupby("selector").size().to_dict() == {"jedi": 3, "serena": 3}
