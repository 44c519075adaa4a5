import json
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import EXAMPLES, QUICK, process, quick, write

import dialexp


@pytest.mark.slow
def test_a_run_writes_strict_json_and_says_simulated_everywhere(cli):
    status, printed, _ = cli(*QUICK, "hydra.run.dir=out", "selector.norm=inf")
    assert status == 0
    assert "simulated" in printed
    assert f"Report: {Path('out/report.html').resolve()}" in printed
    saved = json.loads(Path("out/results.json").read_text(), parse_constant=pytest.fail)
    assert saved == quick("selector.norm=inf").to_dict() == dialexp.Result.load("out").to_dict()
    assert saved["format"] == 1
    assert (saved["data"]["baseline"]["dialogues"], saved["data"]["simulated"]) == (43, True)
    assert all(
        "simulated" in file.read_text() or not file.read_text().count("\n") > 1 for file in Path("out").glob("[!.]*")
    )
    assert Path("out/.hydra/config.yaml").exists()
    assert not Path("mlruns").exists()


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ("datset=setA", "Did you mean dataset?"),
        ("dataset=seta", "Did you mean setA?"),
        ("cv.fold=3", "Did you mean folds?"),
        ("+cv.fold=3", "Did you mean folds?"),
        ("+colour=red", "no setting colour"),
        ("cv.folds=many", "a whole number"),
        ("cv.folds=1", "at least 2"),
        ("cv.folds=???", "cv.folds"),
        ("alpha=5", "such as 0.05"),
        ("selector.norm=3", "2 or inf"),
        ("dataset=dstc2_acoustic", "github.com/matthen/dstc"),
        ("dataset=dstc dataset.path=données(1).tgz", "no file or folder 'données(1).tgz'"),
        ("dataset=setA,setB", "Add -m"),
        ("hydra/launcher=joblib", "Add -m"),
        ("calls.csv", "dataset.path=calls.csv"),
        ("--config-name nothing", "no config 'nothing'"),
        ("--config-dir nowhere", "no folder"),
        ("selector._target_=no.Such", "cannot be imported"),
    ],
)
@pytest.mark.slow
def test_mistakes_get_one_line_with_the_fix(cli, arguments, advice):
    status, printed, error = cli(*arguments.split())
    assert (status, printed, error.count("\n")) == (1, "", 1)
    assert advice in error


@pytest.mark.parametrize("argument", ["--help", "cv.folds=1", "dataset=dstc"])
@pytest.mark.slow
def test_help_and_mistakes_do_not_wait_for_heavy_imports(argument):
    command = [sys.executable, "-X", "importtime", "-m", "dialexp", argument]
    lines = subprocess.run(command, capture_output=True, text=True).stderr.splitlines()
    imported = {line.rpartition("|")[2].strip() for line in lines}
    assert "hydra" in imported
    assert not imported & {"mlflow", "sklearn", "numba", "pandas"}


def test_help_lists_options_and_explains_settings(cli):
    _, printed, _ = cli("dataset=dstc", "--help")
    assert all(word in printed for word in ("dstc2_acoustic", "same_task", "dataset.path=", "archive or glob"))


@pytest.mark.slow
def test_a_dataset_and_a_selector_of_ones_own():
    """The example in docs/extending.md."""
    example = EXAMPLES / "own_parts"
    done = process(
        "--config-dir", example, "dataset=helpdesk", "selector=correlation", "tracking=none", "hydra.run.dir=out"
    )
    assert done.returncode == 0, done.stderr
    selection = dialexp.Result.load("out")["selection"]
    assert selection["selector"] == "correlation"
    assert selection["features"]["wait"] == 5
    assert set(selection["selectors"]) == {"correlation", "jedi", "serena", "same_task", "majority"}


def test_an_option_named_like_a_built_in_one_wins(cli):
    write("mine/cv/stratified.yaml", "_target_: dialexp.selection.Folds", "folds: 3")
    result = quick("--config-dir", "mine")
    assert result["selection"]["folds"] == 3
    assert "Took your cv/stratified.yaml" in " ".join(result["notes"])
    write("mine/dataset/setB.yaml", "defaults: [setB, _self_]", "size: 40")
    assert "starts from itself" in cli("--config-dir", "mine")[2]


def test_features_and_a_test_of_ones_own():
    write(
        "mine/my_parts.py",
        "from dialexp.features import Features",
        "class Lengths:",
        "    def extract(self, corpus):",
        "        letters = corpus.turns['text'].str.len().groupby(corpus.turns['dialogue'])",
        "        return Features.from_frame(letters.agg(['sum', 'max']))",
        "class Count:",
        "    def test(self, evaluation):",
        "        p = 1 / len(evaluation.models)",
        "        yield {'test': 'count', 'task': 'system', 'against': 'majority', 'p': p, 'calibrated': False}",
    )
    write("mine/features/lengths.yaml", "_target_: my_parts.Lengths")
    write("mine/significance/count.yaml", "count: {_target_: my_parts.Count}")
    result = quick("--config-dir", "mine", "features=lengths", "significance=count")
    assert (result["data"]["features"], result["significance"][0]["p"]) == (2, 1 / len(result["selection"]["models"]))


@pytest.mark.slow
def test_compare_finds_a_selector_of_the_users_own():
    script = (
        "import sys, dialexp, pandas\n"
        "frame = pandas.DataFrame({'system': [0, 1] * 20, 'success': [0, 0, 1, 1] * 10, 'x': [1, 5, 3, 9, 2] * 8})\n"
        "overrides = ['--config-dir', sys.argv[1], 'selector=correlation', 'significance=none']\n"
        "print(dialexp.compare(frame, overrides=overrides)['selection']['selector'])"
    )
    example = EXAMPLES / "own_parts"
    assert subprocess.check_output([sys.executable, "-c", script, example], text=True) == "correlation\n"
