import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, MultiTaskLasso, Ridge

from dialexp import DialexpError, multitask_path
from dialexp.solver.ridge import ridge

CASES = ["t1_l1", "t2_imbalanced", "t2_l1l2_p_gt_n", "t2_l1linf", "t2_separable", "t3_mixed_squared"]


def problem(seed, rows=60, features=30, losses=("logistic", "logistic")):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, features)) + rng.normal(size=(rows, 1))
    Y = X[:, :3] @ rng.normal(size=(3, len(losses))) + rng.normal(size=(rows, len(losses)))
    binary = np.array(losses) == "logistic"
    return X, np.where(binary, np.where(np.median(Y, axis=0) < Y, 1.0, -1.0), Y)


def objective(X, Y, losses, norm, lam, coef, intercept):
    eta = X @ coef + intercept
    loss = np.where(np.array(losses) == "logistic", np.logaddexp(0, -Y * eta), (Y - eta) ** 2 / 2)
    return loss.sum() + lam * np.linalg.norm(coef, ord=norm, axis=1).sum()


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_matrix])
@pytest.mark.parametrize("name", CASES)
def test_matches_a_conic_solver(data, name, layout):
    case = json.loads((data / "solver" / f"{name}.json").read_text())
    X, Y, norm = np.array(case["X"]), np.array(case["Y"]), np.inf if case["p"] == "inf" else 2
    lambdas = [solution["lambda"] for solution in case["solutions"]]
    path = multitask_path(layout(X), Y, lambdas, losses=case["loss"], norm=norm)
    for step, solution in enumerate(case["solutions"]):
        value = objective(X, Y, case["loss"], norm, lambdas[step], path.coef[step], path.intercept[step])
        assert value == pytest.approx(solution["objective"], abs=1e-6)
        assert path.supports()[step].tolist() == solution["support"]


@pytest.mark.filterwarnings("error")
@given(
    seed=st.integers(0, 10**6),
    losses=st.lists(st.sampled_from(["logistic", "squared"]), min_size=1, max_size=4),
    norm=st.sampled_from([2, np.inf]),
    layout=st.sampled_from([np.asarray, sparse.csc_array]),
    shape=st.sampled_from(["plain", "far from zero", "heavy tails", "twins", "mostly zeros"]),
)
@pytest.mark.slow
def test_meets_the_optimality_conditions(seed, losses, norm, layout, shape):
    X, Y = problem(seed, features=80, losses=losses)
    X = {
        "plain": X,
        "far from zero": X * np.geomspace(0.01, 100, 80) + 1000,
        "heavy tails": X**5,
        "twins": np.hstack([X[:, :5], X[:, :5], X[:, :5] + 0.001 * X[:, 5:10], np.ones((60, 1))]),
        "mostly zeros": np.where(X > 1.5, X, 0),
    }[shape]
    dual = 2 if norm == 2 else 1
    lambdas = np.linalg.norm((X - X.mean(0)).T @ Y, ord=dual, axis=1).max() * np.geomspace(1, 0.005, 8)
    path = multitask_path(layout(X), Y, lambdas, losses=losses, norm=norm)
    for lam, coef, intercept in zip(lambdas, path.coef, path.intercept, strict=True):
        eta = X @ coef + intercept
        residual = np.where(np.array(losses) == "logistic", Y * np.exp(-np.logaddexp(0, Y * eta)), Y - eta)
        gradient, size = X.T @ residual, np.linalg.norm(coef, ord=norm, axis=1)
        assert np.abs(residual.sum(axis=0)).max() <= 1e-6 * lam
        assert np.linalg.norm(gradient, ord=dual, axis=1).max() <= lam * (1 + 1e-6)
        assert ((gradient * coef).sum(axis=1) >= lam * size * (1 - 2e-6)).all()


def test_squared_loss_is_the_multi_task_lasso():
    X, Y = problem(0, losses=["squared"] * 3)
    expected = MultiTaskLasso(alpha=9 / len(X), tol=1e-12, max_iter=100_000).fit(X, Y)
    path = multitask_path(X, Y, [9], losses="squared")
    np.testing.assert_allclose(path.coef[0], expected.coef_.T, atol=1e-5)
    np.testing.assert_allclose(path.intercept[0], expected.intercept_, atol=1e-5)


def test_ends_before_the_first_model_over_the_limit():
    X, Y = problem(1)
    lambdas = np.geomspace(40, 0.5, 30)
    whole, cut = multitask_path(X, Y, lambdas), multitask_path(X, Y, lambdas, max_features=6)
    first_over = next(step for step in range(30) if len(whole.supports()[step]) > 6)
    assert cut.coef.shape == (first_over, 30, 2)
    np.testing.assert_array_equal(cut.coef, whole.coef[:first_over])
    assert multitask_path(X, Y, [0.5], max_features=1).coef.shape == (0, 30, 2)


def test_the_order_of_lambdas_does_not_matter():
    X, Y = problem(2)
    rising, falling = multitask_path(X, Y, [1, 5, 99]), multitask_path(X, Y, [99, 5, 1])
    np.testing.assert_allclose(rising.coef, falling.coef[::-1], atol=1e-4)


def test_warns_when_the_tolerance_is_out_of_reach():
    with pytest.warns(ConvergenceWarning, match="did not converge"):
        multitask_path(*problem(3), [5], tol=1e-18)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"Y": np.arange(60) % 2}, "both -1 and \\+1"),
        ({"Y": np.ones(60)}, "both -1 and \\+1"),
        ({"Y": np.ones(5)}, "rows"),
        ({"X": np.full((60, 2), np.nan)}, "NaN"),
        ({"lambdas": [0]}, "positive"),
        ({"norm": 1}, "2 or inf"),
        ({"losses": ["hinge", "logistic"]}, "'logistic' or 'squared'"),
    ],
)
def test_refuses_bad_input(change, message):
    X, Y = problem(4)
    with pytest.raises(DialexpError, match=message):
        multitask_path(**{"X": X, "Y": Y, "lambdas": [1]} | change)


@pytest.mark.parametrize(
    ("loss", "model"), [("logistic", LogisticRegression(C=1 / 3, tol=1e-12)), ("squared", Ridge(alpha=3))]
)
def test_refit_matches_scikit_learn(loss, model):
    X, Y = problem(5, rows=1100, features=6, losses=[loss])
    model.fit(X, Y[:, 0])
    expected = np.append(model.coef_, model.intercept_)
    np.testing.assert_allclose(ridge(X.T, Y[:, 0], loss == "logistic", 3), expected, atol=1e-5)
    np.testing.assert_allclose(ridge(X.T, Y[:, 0], loss == "logistic", 3, np.full(7, 9.0)), expected, atol=1e-5)


@pytest.mark.parametrize("losses", [["logistic"] * 2, ["logistic", "squared", "logistic"]])
def test_thin_and_full_sparse_columns_give_the_dense_answer(losses):
    rng = np.random.default_rng(0)
    X = rng.normal(1, 1, (700, 30)) * (rng.random((700, 30)) < np.where(np.arange(30) % 3, 0.04, 0.5))
    Y = np.sign(X @ rng.normal(size=(30, len(losses))) + rng.logistic(size=(700, len(losses))))
    thin, dense = (
        multitask_path(layout, Y, [30, 5, 1], losses=losses, tol=1e-9) for layout in (sparse.csc_array(X), X)
    )
    assert len(dense.supports()[-1]) > 25
    np.testing.assert_allclose(thin.coef, dense.coef, atol=1e-6)
