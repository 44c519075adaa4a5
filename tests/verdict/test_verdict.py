"""The verdict is decided once, runs on any two sides, and is what every output says."""

import re

import numpy as np
import pandas as pd
import pytest
from helpers import CASES, QUICK, planted, quick

import dialexp
from dialexp.explain import explain
from dialexp.explain.policy import PLAIN
from dialexp.features import FeatureSet
from dialexp.selection.experiment import Experiment
from dialexp.tracking.results import entry_of
from dialexp.verdict import measure


def counted(**cells):
    """A table from the successes and the size of each `VERSION_LANGUAGE`."""
    return pd.DataFrame(
        {"system": name.split("_")[0], "language": name.split("_")[1], "success": k < successes}
        for name, (successes, size) in cells.items()
        for k in range(size)
    )


HARDER_TRAFFIC = counted(old_en=(360, 400), old_de=(40, 100), new_en=(90, 100), new_de=(160, 400))
EASIER_TRAFFIC = counted(old_en=(90, 100), old_de=(200, 400), new_en=(300, 400), new_de=(35, 100))


@pytest.mark.parametrize(
    ("frame", "verdict", "overall", "words", "same_mix", "reasons"),
    [
        (HARDER_TRAFFIC, "no_gap", "worse", "no detectable gap", 0, []),
        (EASIER_TRAFFIC, "worse", "better", "worse", -0.15, ["worse_at_same_mix"]),
    ],
)
def test_every_output_gives_the_verdict_at_the_same_mix(frame, verdict, overall, words, same_mix, reasons):
    result = dialexp.compare(frame, overrides=[*QUICK, "gate=0"])
    gap, row = result["gaps"][0], result.gaps.iloc[0]
    assert (gap["verdict"], gap["verdict_overall"], row["verdict"]) == (verdict, overall, verdict)
    assert row["same_mix_difference"] == pytest.approx(same_mix) == row["same_mix_unexplained"]
    assert re.search(f"{words}( than old)?: success differs by", result.to_markdown())
    assert f"At the same mix: {words}" in result.to_html()
    assert entry_of(result).tags["verdict/gap/success"] == words
    assert [reason["kind"] for reason in result["gate"]["reasons"]] == reasons


def test_a_history_gives_each_step_that_verdict():
    HARDER_TRAFFIC.replace({"old": "v1", "new": "v2"}).to_csv("log.csv", index=False)
    result = quick("--config-name", "history", "dataset=table", "dataset.path=log.csv", "gate=0")
    assert result.tables()["steps"]["verdict"].tolist() == ["no_gap"]
    assert (result["changes"], len(result["mix_changes"]), result.tripped) == ([], 1, [])


@pytest.mark.parametrize("alternate", ["new.csv", "one.csv"])
def test_a_healthy_release_passes(cli, alternate):
    paths = [CASES / "verdicts/all_pass" / name for name in ("old.csv", alternate)]
    status, said, _ = cli("compare", *paths, "gate=0.02", "tracking=none", "report.figures=true", "hydra.run.dir=out")
    result = dialexp.Result.load("out")
    assert (status, result["gaps"][0]["verdict"], result["selection"]) == (0, "no_gap", None)
    assert "Skipped the cross-validation" in said
    assert "no detectable gap" in result.to_html()
    assert entry_of(result).tags["verdict/gap/passed"] == "no detectable gap"


def test_a_sweep_of_healthy_releases_passes_and_resumes(cli):
    pd.DataFrame({"system": ["old"] * 50 + ["new"] * 50, "success": np.arange(100) < 99}).to_csv("log.csv", index=False)
    sweep = ["-m", "dataset=table", "dataset.path=log.csv", "seed=0,1", "gate=0", "hydra.sweep.dir=out", *QUICK]
    assert cli(*sweep)[0] == 0
    status, said, _ = cli(*sweep, "resume=true")
    assert status == 0
    assert "2 of them in an earlier sweep" in said
    assert "no detectable gap in 2 of 2 seeds" in dialexp.Result.load("out").to_html()


@pytest.mark.parametrize("value", [True, 3.5])
def test_a_constant_outcome_stops_no_other(value):
    result = dialexp.compare(planted().assign(safe=value), outcome=["safe", "success"], overrides=[*QUICK, "gate=0"])
    assert [gap["verdict"] for gap in result["gaps"]] == ["no_gap", "worse"]
    assert result.tripped == ["success"]
    assert [(row["outcome"], row["feature"]) for row in result["findings"]] == [("success", "cause")]
    assert list(result["selection"]["accuracy"]) == ["system", "success"]
    assert "nothing to explain" in result.to_html()


def test_an_outcome_that_one_side_lacks_stops_no_other_and_cannot_pass():
    frame = planted()
    frame["rating"] = frame["luck"].where(frame["system"] == "old")
    result = dialexp.compare(frame.drop(columns="luck"), outcome=["rating", "success"], overrides=[*QUICK, "gate=0.9"])
    assert [gap["outcome"] for gap in result["gaps"]] == ["success"]
    assert result["gate"]["reasons"] == [{"outcome": "rating", "kind": "not_measured"}]
    assert "rating is left out. new has 0 dialogues" in result.to_markdown()


def test_each_of_the_three_calls_needs_only_data():
    frame = planted()
    contrast = dialexp.make_corpus(frame)
    (gap,) = measure(contrast).gaps
    assert gap.verdict == "worse"
    assert gap.difference == pytest.approx(-frame.groupby("system")["success"].mean().diff().iloc[1])
    features = FeatureSet().extract(contrast)
    assert [named.feature for named in explain(contrast, features, [gap], PLAIN).answer] == ["cause"]
    selected, _ = Experiment().run(contrast, features)
    assert "cause" in selected.choice.features
