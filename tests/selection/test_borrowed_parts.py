"""Other libraries' parts, named in YAML and nowhere else."""

import numpy as np
import pandas as pd
import pytest
from helpers import EXAMPLES, planted, quick, write
from scipy import stats

from dialexp import DialexpError

OWN = ["--config-dir", str(EXAMPLES / "own_parts")]
TABLE = ["dataset=table", "dataset.path=calls.csv"]


@pytest.fixture(autouse=True)
def calls(in_scratch_folder):
    table = planted(noise=30)
    table.assign(rating=3 * table["luck"] + table["noise0"] / 10).to_csv("calls.csv", index=False)


def chosen(result, task):
    return set(result["selection"]["features_by_task"][task])


@pytest.mark.slow
def test_select_k_best_takes_each_tasks_strongest_features():
    result = quick(*OWN, *TABLE, "selector=k_best", "selector.k=2", "dataset.exclude=rating")
    assert (chosen(result, "system"), chosen(result, "success")) == ({"loud", "cause"}, {"cause", "luck"})
    assert any("each task's own labels" in note for note in result["notes"])
    typed = ["selector._target_=sklearn.feature_selection.SelectKBest", "+selector.k=1", "dataset.outcome=rating"]
    assert chosen(quick(*TABLE, *typed), "rating") == {"luck"}


def test_an_elastic_net_that_takes_too_much_keeps_its_strongest():
    loose = [
        "selector=elastic_net",
        "selector.max_features=30",
        "selector.estimator.alpha=0.0001",
        "+selector.threshold=0",
    ]
    result = quick(*OWN, *TABLE, *loose, "lambdas.max_features=2", "lambdas.target_size=2")
    assert chosen(result, "system") == {"loud", "cause"}


@pytest.mark.slow
def test_a_multi_task_model_selects_once_for_all_tasks():
    joint = ["selector=elastic_net", "selector.estimator._target_=sklearn.linear_model.MultiTaskElasticNet"]
    result = quick(*OWN, *TABLE, *joint)
    assert chosen(result, "system") == chosen(result, "success") >= {"loud", "cause"}


def test_a_classifier_on_a_number_names_the_fix():
    write(
        "selector/logistic.yaml",
        "_target_: sklearn.feature_selection.SelectFromModel",
        "estimator: {_target_: sklearn.linear_model.LogisticRegression}",
    )
    with pytest.raises(DialexpError, match="needs a regressor"):
        quick("--config-dir", ".", *TABLE, "selector=logistic", "dataset.outcome=rating")


@pytest.mark.parametrize("name", ["ttest_rel", "wilcoxon"])
@pytest.mark.slow
def test_a_scipy_test_runs_on_the_folds_accuracies(name):
    result = quick(*TABLE, f"+significance.mine={{_target_: scipy.stats.{name}}}")
    models = pd.DataFrame(result["selection"]["models"]).query("headline and task == 'success'")
    folds = models.pivot(index="fold", columns="selector", values="accuracy")
    (test,) = (row for row in result["significance"] if (row["task"], row["against"]) == ("success", "majority"))
    assert test["p"] == pytest.approx(getattr(stats, name)(folds["jedi"], folds["majority"]).pvalue)
    assert (test["calibrated"], "mine: not calibrated" in result.to_html()) == (False, True)


@pytest.mark.parametrize(
    "given",
    [
        [*OWN, "lambdas=geometric"],
        ["lambdas=paper", "lambdas.grid={_target_: numpy.geomspace, start: 1, stop: 100, num: 20}"],
    ],
)
@pytest.mark.slow
def test_a_grid_from_numpy(given):
    models = quick(*given)["selection"]["models"]
    tried = sorted({model["lambda"] for model in models if model["selector"] == "jedi"}, reverse=True)
    assert tried[:5] == pytest.approx(np.geomspace(100, 1, 20)[:5])


def test_the_majority_of_equal_sides_is_a_coin():
    result = quick()
    assert result["data"]["baseline"]["dialogues"] == result["data"]["alternate"]["dialogues"] == 43
    assert result["selection"]["majority"]["system"] == 0.5
