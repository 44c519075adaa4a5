"""The regularisation path of the multi-task problem.

Everywhere, the compiled modules are imported on first use, so that an answer need not wait for numba.
"""

import math
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from dialexp.arrays import Bools, Floats, Ints, Matrix
from dialexp.errors import DialexpError, listing
from dialexp.solver.design import Design


@dataclass(frozen=True)
class Path:
    """One model per λ."""

    lambdas: Floats
    coef: Floats  # (lambdas, features, tasks)
    intercept: Floats  # (lambdas, tasks)

    def supports(self) -> list[Ints]:
        """The features that each model selects."""
        is_used = reduce(np.logical_or, (self.coef[:, :, task] != 0 for task in range(self.coef.shape[2])))
        return [row.nonzero()[0] for row in is_used]


def multitask_path(
    X: Matrix,
    Y: ArrayLike,
    lambdas: ArrayLike,
    *,
    losses: str | Sequence[str] | None = None,
    norm: float | str = 2,
    max_features: int | None = None,
    tol: float = 1e-6,
) -> Path:
    """Minimise Σ_tasks Σ_rows loss(y, x·b + intercept) + λ Σ_features ‖b_feature‖ for each λ.

    Args:
        X: (rows, features), dense or sparse, used as given.
        Y: (rows, tasks), or (rows,) for one task.
        lambdas: positive penalties, solved in the order given; falling order is fastest.
        losses: per task, "logistic" (the default; Y is -1 or +1) or "squared" (half the squared error).
        norm: 2 or inf, across a feature's tasks.
        max_features: the path ends before the first model with more features than this.
        tol: the largest violation of the optimality conditions, relative to λ.

    Warns with scikit-learn's `ConvergenceWarning` if `tol` cannot be met.
    """
    X = X if sparse.issparse(X) else np.asarray(X, dtype=float)
    labels = np.asarray(Y, dtype=float)
    grid = np.array(lambdas, dtype=float, ndmin=1)
    labels = np.asfortranarray(labels[:, None] if labels.ndim == 1 else labels)
    if X.ndim != 2 or labels.ndim != 2 or X.shape[0] != len(labels) or not labels.size:
        raise DialexpError(f"X must be (rows, features) and Y (rows, tasks), not {X.shape} and {labels.shape}.")
    if not np.isfinite(labels).all():
        raise DialexpError("Y holds NaN or infinity. Drop or impute those values.")
    if grid.ndim != 1 or not all(0 < lam < math.inf for lam in grid.tolist()):
        raise DialexpError("lambdas must be a list of positive numbers.")
    if norm not in (2, np.inf, "inf"):
        raise DialexpError(f"norm must be 2 or inf, not {norm!r}.")
    if not tol > 0 or (max_features is not None and max_features < 0):
        raise DialexpError("tol must be positive and max_features at least 0.")

    limit = X.shape[1] if max_features is None else int(max_features)
    path, sizes = trace(Design.of(X), labels, _logistic_tasks(labels, losses), grid, limit, float(norm), tol=tol)
    kept = np.count_nonzero(sizes <= limit)
    return Path(path.lambdas[:kept], path.coef[:kept], path.intercept[:kept])


def trace(
    X: Design,
    Y: Floats,
    logistic: Bools,
    lambdas: Floats,
    limit: int,
    norm: float = 2,
    *,
    relative: bool = False,
    tol: float = 1e-6,
) -> tuple[Path, Ints]:
    """The path for checked input, up to and with the first model over `limit`, and the models' sizes."""
    from dialexp.solver.kernel import solve_path

    lambdas, steps, tasks = np.array(lambdas, dtype=float), len(lambdas), Y.shape[1]
    coef = np.zeros((steps, X.shape[1], tasks))
    intercept = np.empty((steps, tasks))
    converged, sizes = np.empty(steps, bool), np.empty(steps, np.int64)
    labels = np.array(Y.T, dtype=float, order="C")
    count = solve_path(
        X, labels, logistic, lambdas, relative, norm != 2, limit, float(tol), coef, intercept, converged, sizes
    )
    if count < 0:
        raise DialexpError("X holds NaN or infinity. Drop or impute those values.")
    lambdas, converged = lambdas[:count], converged[:count]
    if not converged.all():
        from sklearn.exceptions import ConvergenceWarning

        missed = listing(f"{lam:.4g}" for lam in lambdas[~converged])
        message = f"The solver did not converge to tol={tol:g} at λ = {missed}. Scale X, or raise λ or tol."
        warnings.warn(message, ConvergenceWarning, stacklevel=3)
    return Path(lambdas, coef[:count], intercept[:count]), sizes[:count]


def _logistic_tasks(Y: Floats, losses: str | Sequence[str] | None) -> Bools:
    names = [losses or "logistic"] * Y.shape[1] if losses is None or isinstance(losses, str) else list(losses)
    if len(names) != Y.shape[1] or not set(names) <= {"logistic", "squared"}:
        raise DialexpError(f"losses must be 'logistic' or 'squared' for each of {Y.shape[1]} tasks, not {names}.")
    signs, one_class = (abs(Y) == 1).all(axis=0).tolist(), (abs(Y.sum(axis=0)) == len(Y)).tolist()
    for task, name in enumerate(names):
        if name == "logistic" and (one_class[task] or not signs[task]):
            raise DialexpError(
                f"Task {task} has the logistic loss, so Y must hold both -1 and +1 and nothing else; "
                f"it holds {listing(np.unique(Y[:, task]), 5)}. Recode it, or use the 'squared' loss."
            )
    return np.array([name == "logistic" for name in names])


def warm_up() -> None:
    """Compile the kernels, or load them from the cache."""
    from dialexp.solver.ridge import ridge
    from dialexp.solver.totals import column_totals

    y = np.array([-1.0, 1.0])
    multitask_path(np.eye(2), y, [1.0])
    ridge(np.eye(2), y, True, 1.0)
    column_totals(Design.of(sparse.eye_array(2)), np.ones((3, 2)))
