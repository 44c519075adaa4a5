"""The solver against adelie: the path to 15 features, two logistic tasks, correlated features, one thread.

    python -m venv /tmp/adelie && /tmp/adelie/bin/pip install adelie      # it pins an old NumPy
    taskset -c 0 python benchmarks/solver.py /tmp/adelie/bin/python [PART OF A PROBLEM'S NAME]

The two take turns, and building either side's input is not timed. adelie is run in three ways:
  plain   the block-diagonal matrix, a stop that counts the features, and every objective within 1e-6;
  loose   the same, with every objective within a millionth of itself;
  tuned   its fastest layout, told in advance where to stop, and every objective within a millionth of itself.
Each gets the loosest tolerance that meets its condition.
"""

import json
import os
import subprocess
import sys
import tempfile
import timeit
from pathlib import Path

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

import numpy as np
from scipy import signal, sparse

PAPERS_GRID = [100, 30, 25, *range(20, 0, -1), 0.5, 0.25, 0.1]
# Rows, features, how many in a row correlate, the share that is not 0, and the λ grid.
PROBLEMS = {
    "70 x 600, the paper's grid": (70, 600, 10, None, PAPERS_GRID),
    "70 x 600, the paper's grid, all correlated": (70, 600, 600, None, PAPERS_GRID),
    "70 x 600, the paper's grid, a chain": (70, 600, None, None, PAPERS_GRID),
    "2,000 x 3,000": (2000, 3000, 10, None, None),
    "20,000 x 5,000, 2% dense": (20_000, 5000, 10, 0.02, None),
}
LIMIT, TURNS, SEEDS = 15, 5, 3


def chain(rows, features, grid, seed):
    """Each feature is 0.6 times the one before plus noise, and every 60th carries signal."""
    rng = np.random.default_rng(seed)
    X = signal.lfilter([1], [1, -0.6], rng.normal(size=(rows, features)), axis=1)
    X = np.asfortranarray((X - X.mean(axis=0)) / X.std(axis=0))
    Y = np.where(rng.logistic(size=(rows, 2)) < X[:, ::60] @ rng.normal(size=(features // 60, 2)), 1.0, -1.0)
    return X, Y, np.array([lam for lam in grid if lam < largest_useful(X, Y)], float)


def largest_useful(X, Y):
    return np.linalg.norm(X.T @ (Y - Y.mean(axis=0)) / 2, axis=1).max()


def problem(rows, features, block, density, grid, seed):
    """Features of a block correlate at 0.6 (sparse ones at 0.5), and twenty features carry signal."""
    if not block:
        return chain(rows, features, grid, seed)
    rng, block_of = np.random.default_rng(seed), np.arange(features) // block
    if density:
        shared, separate = (
            sparse.random(rows, n, density / 2, "csc", random_state=rng) > 0 for n in (features // block, features)
        )
        X = sparse.csc_matrix(shared[:, block_of] + separate, dtype=float)
        X = sparse.csc_matrix(X / np.sqrt(density))
    else:
        shared, separate = rng.normal(size=(rows, features // block)), rng.normal(size=(rows, features))
        X = np.sqrt(0.6) * shared[:, block_of] + np.sqrt(0.4) * separate
        X = np.asfortranarray((X - X.mean(axis=0)) / X.std(axis=0))
    eta = X[:, rng.choice(features, 20, replace=False)] @ rng.normal(0, 0.5, (20, 2))
    Y = np.where(rng.logistic(size=(rows, 2)) < eta - eta.mean(axis=0), 1.0, -1.0)
    return X, Y, np.array(grid, float) if grid else largest_useful(X, Y) * np.geomspace(1, 0.02, 50)


def objectives(X, Y, lambdas, coefs, intercepts):
    return np.array(
        [
            np.logaddexp(0, -Y * (X @ coef + intercept)).sum() + lam * np.linalg.norm(coef, axis=1).sum()
            for lam, coef, intercept in zip(lambdas, coefs, intercepts, strict=False)
        ]
    )


def timed(work):
    """The median of five calls in a row, as cross-validation makes them."""
    return np.median(timeit.repeat(work, number=1, repeat=5))


def adelie_solver(folder):
    import adelie

    Y, lambdas, best = (np.load(folder / f"{name}.npy") for name in ("Y", "lambdas", "best"))
    X = sparse.load_npz(folder / "X.npz") if (folder / "X.npz").exists() else np.load(folder / "X.npy")
    (rows, features), is_sparse = X.shape, sparse.issparse(X)
    # A column of ones first: the unpenalised group that holds the intercepts.
    ones = sparse.hstack([np.ones((rows, 1)), X], "csc") if is_sparse else np.asfortranarray(np.c_[np.ones(rows), X])
    wrap = adelie.matrix.sparse if is_sparse else adelie.matrix.dense
    whole = sparse.kron(ones, np.eye(2), "csc") if is_sparse else np.asfortranarray(np.kron(ones, np.eye(2)))
    if is_sparse:
        whole.eliminate_zeros()
    glm = adelie.glm.binomial((Y.ravel() > 0).astype(float))

    def over(state):
        return len(state.lmdas) > 0 and len(set(state.betas[-1].indices // 2)) - 1 > LIMIT

    def solve(matrix, tol, stop):
        settings = {"groups": 2 * np.arange(features + 1), "penalty": np.r_[0, np.ones(features)], "intercept": False}
        settings |= {"lmda_path": lambdas / (2 * rows), "tol": tol, "irls_tol": tol, "early_exit": False}
        return adelie.grpnet(matrix, glm, progress_bar=False, exit_cond=stop, **settings)

    def loosest(slack):
        for tol in 10.0 ** -np.arange(4, 17):
            coefs = solve(plain, tol, told).betas.toarray().reshape(-1, features + 1, 2)[: len(best)]
            if len(coefs) == len(best) and (objectives(X, Y, lambdas, coefs[:, 1:], coefs[:, 0]) <= best + slack).all():
                return tol
        raise RuntimeError("adelie does not reach this accuracy")

    def told(state):
        return len(state.lmdas) > len(best)

    plain = wrap(whole)
    strict, loose = loosest(1e-6), loosest(1e-6 * best)
    layouts = [plain, adelie.matrix.kronecker_eye(wrap(ones), 2)]
    fastest = min(layouts, key=lambda matrix: min(timed(lambda: solve(matrix, loose, told)) for _ in range(2)))
    return lambda: solve(plain, strict, over), lambda: solve(plain, loose, over), lambda: solve(fastest, loose, told)


def serve(folder):
    ways = adelie_solver(folder)
    for _ in sys.stdin:
        print(json.dumps([timed(solve) for solve in ways]), flush=True)


def race(python, size, seed):
    from dialexp import multitask_path

    X, Y, lambdas = problem(*size, seed)
    exact = multitask_path(X, Y, lambdas, max_features=LIMIT, tol=1e-9)
    best, path = (
        objectives(X, Y, lambdas, exact.coef, exact.intercept),
        multitask_path(X, Y, lambdas, max_features=LIMIT),
    )
    assert (objectives(X, Y, lambdas, path.coef, path.intercept) <= best + 1e-6).all()
    with tempfile.TemporaryDirectory() as folder:
        sparse.save_npz(f"{folder}/X", X) if sparse.issparse(X) else np.save(f"{folder}/X", X)
        for name, array in [("Y", Y), ("lambdas", lambdas), ("best", best)]:
            np.save(f"{folder}/{name}", array)
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen([python, __file__, "--serve", folder], **pipes) as other:
            times = []
            for _ in range(TURNS):
                print(file=other.stdin, flush=True)
                theirs = json.loads(other.stdout.readline())
                times.append((timed(lambda: multitask_path(X, Y, lambdas, max_features=LIMIT)), *theirs))
    return np.median(times, axis=0)


def main(python, only=""):
    print("| simulated problem | dialexp | adelie, plain | adelie, loose | adelie, tuned |\n|---|---|---|---|---|")
    for name, size in ((name, size) for name, size in PROBLEMS.items() if only in name):
        times = 1000 * np.array([race(python, size, seed) for seed in range(SEEDS)])
        theirs = (f"{np.median(peer):.3g} ms, {np.median(peer / times[:, 0]):.1f}x" for peer in times.T[1:])
        print(f"| {name} | {np.median(times[:, 0]):.3g} ms | {' | '.join(theirs)} |", flush=True)


if __name__ == "__main__":
    serve(Path(sys.argv[2])) if sys.argv[1] == "--serve" else main(*sys.argv[1:])
