from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from helpers import planted, quick, sides
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse, stats
from sklearn import metrics
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import check_estimator

from dialexp import JEDI, SERENA, DialexpError, compare, make_corpus
from dialexp.features import FeatureSet
from dialexp.readers import Simulated
from dialexp.selection import Folds, RelativeGrid
from dialexp.selection.evaluation import Evaluation
from dialexp.selection.selectors import REFERENCES
from dialexp.selection.targets import Targets
from dialexp.stats.means import t_test


def evaluate(corpus, features=None):
    tasks = Targets.of(corpus)[0]
    folds, _ = Folds().assign(tasks, 0)
    return Evaluation(features or FeatureSet().extract(corpus), tasks, folds, REFERENCES, RelativeGrid(), 0).run()


@pytest.mark.parametrize(
    ("selector", "expected"),
    [
        (JEDI(target_size=3), {"cause", "loud", "luck"}),
        (SERENA(target_size=2), {"cause", "loud"}),
        (SERENA(target_size=2, select_on="outcome"), {"cause", "luck"}),
    ],
)
def test_selectors_work_in_a_pipeline(selector, expected):
    frame = planted()
    X, Y = frame.drop(columns=["system", "success"]), frame[["system", "success"]].astype(str)
    pipeline = make_pipeline(StandardScaler(), clone(selector), DecisionTreeClassifier()).fit(X, Y)
    assert set(pipeline[:-1].get_feature_names_out()) == expected
    assert pipeline.predict(X).shape == (len(X), 2)
    assert set(X.columns[clone(selector).fit(sparse.csr_array(X * 1000), Y).get_support()]) == expected


def test_scores_match_scikit_learn_on_the_same_features():
    frame = planted()
    evaluation = evaluate(make_corpus(frame))
    frame = frame.iloc[evaluation.tasks.rows]
    for model in evaluation.models.query("headline and selector != 'majority' and task == 'success'").itertuples():
        test, X, y = evaluation.assignment[0] == model.fold, frame[model.features], frame["success"]
        fitted = make_pipeline(StandardScaler(), LogisticRegression(tol=1e-10)).fit(X[~test], y[~test])
        assert model.accuracy == pytest.approx(fitted.score(X[test], y[test]))
        assert model.balanced_accuracy == pytest.approx(
            metrics.balanced_accuracy_score(y[test], fitted.predict(X[test]))
        )
        assert model.auc == pytest.approx(metrics.roc_auc_score(y[test], fitted.decision_function(X[test])), abs=1e-3)


@pytest.mark.slow
def test_nothing_is_learnt_from_a_test_fold():
    corpus = sides(Simulated())
    before = evaluate(corpus)
    tested, features = before.assignment[0] == 0, before.features
    counts = features.counts.toarray()
    counts[tested] = 7
    spoilt = replace(features, dense=np.where(tested[:, None], 9, features.dense), counts=sparse.csc_array(counts))
    tasks = replace(before.tasks, Y=np.where(tested[:, None], -before.tasks.Y, before.tasks.Y))
    after = replace(before, features=spoilt, tasks=tasks).run()
    learnt = ["selector", "task", "lambda", "headline", "features"]
    pd.testing.assert_frame_equal(before.models.query("fold == 0")[learnt], after.models.query("fold == 0")[learnt])


@given(seed=st.integers(0, 999), groups=st.integers(12, 60))
@pytest.mark.slow
def test_a_group_is_never_on_both_sides_of_a_fold(seed, groups):
    frame = planted(seed, rows=120, noise=0).assign(caller=np.random.default_rng(seed).integers(groups, size=120))
    targets, _ = Targets.of(make_corpus(frame, group="caller"))
    frame, (folds, _) = frame.iloc[targets.rows], Folds(repeats=2).assign(targets, seed)
    for fold in folds:
        assert frame.assign(fold=fold).groupby("caller")["fold"].nunique().max() == 1
        assert set(fold) == set(range(5))


def test_folds_are_stratified():
    frame = planted()
    targets, _ = Targets.of(make_corpus(frame))
    frame, fold = frame.iloc[targets.rows], Folds().assign(targets, 0)[0][0]
    assert np.ptp(pd.crosstab(fold, [frame["system"], frame["success"]]).to_numpy(), axis=0).max() <= 1


def test_few_failures_mean_fewer_folds_or_none():
    frame = planted(rows=40).assign(success=~np.isin(np.arange(40), [1, 2, 30]))
    corpus = make_corpus(frame)
    assert evaluate(corpus).models["auc"].notna().all()
    assert "Using 3 folds instead of 5" in Folds().assign(Targets.of(corpus)[0], 0)[1][0].text
    with pytest.raises(DialexpError, match="is 0 in only one dialogue"):
        Targets.of(make_corpus(frame.assign(success=np.arange(40) > 0)))


def test_the_papers_tests_are_t_tests_across_lambda():
    result = quick("significance=paper", "lambdas=paper", "features=paper")
    path = result.tables()["path"].query("task == 'success'").pivot(index="step", columns="selector", values="accuracy")
    p = {row["against"]: row["p"] for row in result["significance"] if row["task"] == "success"}
    assert p["majority"] == pytest.approx(stats.ttest_1samp(path["jedi"].dropna(), path["majority"][0]).pvalue)
    assert p["serena"] == pytest.approx(stats.ttest_rel(path["jedi"], path["serena"], nan_policy="omit").pvalue)
    assert not any(row["calibrated"] for row in result["significance"])
    assert result.tables()["models"]["size"].max() <= 15


@pytest.mark.parametrize("differences", [[0.0] * 9, [0.1] * 9, [0.3]])
def test_equal_accuracies_are_no_evidence(differences):
    assert t_test(np.array(differences)) == 1


@pytest.mark.slow
def test_the_same_seed_gives_the_same_numbers_and_references_share_the_folds():
    first, again, other = (quick("cv.repeats=2"), quick("cv.repeats=2"), quick("cv.repeats=2", "selector=serena"))
    assert first.to_dict() == again.to_dict()
    assert first["selection"]["selectors"] == other["selection"]["selectors"]
    assert first["data"]["fingerprint"] != quick("seed=1")["data"]["fingerprint"]


def test_a_fixed_grid_that_is_too_small_for_the_data_says_so():
    with pytest.raises(DialexpError, match="lambdas=relative"):
        quick("lambdas=paper", "lambdas.grid=[0.1]")


@pytest.mark.parametrize(("change", "sign"), [("recogniser", 1), ("architecture", -1), ("nothing", 0)])
@pytest.mark.slow
def test_the_simulator_has_its_documented_effects(change, sign):
    corpus = sides(Simulated(change=change, size=3000))
    success, features = corpus.outcomes["success"], FeatureSet().extract(corpus)
    gap = success[corpus.side == 1].mean() - success[corpus.side == 0].mean()
    assert (np.sign(gap) if abs(gap) > 0.04 else 0) == sign
    night, power = features.values([features.names.index(name) for name in ("weekend_night", "power_mean/all")]).T
    assert success[night == 1].mean() < success[night == 0].mean() - 0.1
    assert abs(np.corrcoef(power[corpus.side == 1], success[corpus.side == 1])[0, 1]) < 0.08


def test_the_selectors_treat_sparse_gaps_and_sklearns_usual_arguments():
    frame = planted()
    X, Y = frame.drop(columns=["system", "success"]).to_numpy(copy=True), frame[["system", "success"]]
    X[0, 0] = np.nan
    usual = {"target_size": 10, "max_features": 3, "norm": "inf", "random_state": np.random.RandomState(0)}
    assert JEDI(**usual).fit(sparse.csr_array(X), Y).get_support(indices=True).tolist() == [0, 1, 2]
    with pytest.raises(DialexpError, match="infinite"):
        JEDI().fit(X, Y.assign(success=frame["luck"].mask(frame.index == 0, np.inf)))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("selector", [JEDI(), SERENA()])
def test_the_selectors_pass_scikit_learns_checks(selector):
    assert not [check["check_name"] for check in check_estimator(selector, on_fail=None) if check["status"] == "failed"]


def test_the_weights_are_those_of_a_ridge_fit_on_the_chosen_features():
    frame = planted()
    X, Y = (
        frame.drop(columns=["system", "success"]),
        frame[["system", "success"]].assign(system=frame["system"] == "new"),
    )
    X = (X - X.mean()) / X.std(ddof=0)
    selector = JEDI(target_size=3).fit(X, Y)
    chosen = selector.get_support()
    for weights, task in zip(selector.coef_, Y, strict=True):
        expected = LogisticRegression(C=1 / RelativeGrid().refit, tol=1e-8).fit(X.loc[:, chosen], Y[task]).coef_[0]
        assert weights[chosen] == pytest.approx(expected, rel=1e-3, abs=1e-4)
        assert not weights[~chosen].any()
    stored = compare(frame, overrides=["significance=none", "lambdas.target_size=3"]).tables()["coefficients"]
    assert dict(stored.query("task == 'success'")[["feature", "weight"]].to_numpy()) == pytest.approx(
        dict(zip(X.columns[chosen], selector.coef_[1][chosen], strict=True)), abs=0.02
    )
