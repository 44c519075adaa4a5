"""Several regressions on the same rows, fitted together (Zellner's seemingly unrelated regressions)."""

from collections.abc import Sequence

import numpy as np

from dialexp.arrays import Floats


def seemingly_unrelated(regressors: Sequence[Floats], Y: Floats) -> list[Floats]:
    """Each equation's weights, by two-step generalised least squares. Equation k is `Y[:, k]` on `regressors[k]`.

    Where the equations' errors go together, each one's residuals sharpen the others' weights.
    """
    alone = [np.linalg.lstsq(X, y)[0] for X, y in zip(regressors, Y.T, strict=True)]
    residuals = Y - np.column_stack([X @ weights for X, weights in zip(regressors, alone, strict=True)])
    spread = residuals.std(axis=0)
    # An exact fit, or one outcome that is another, leaves nothing to weigh the equations by.
    if (spread <= 1e-9 * Y.std(axis=0)).any() or np.linalg.matrix_rank(residuals / spread, rtol=1e-6) < len(spread):
        return alone
    precision = np.linalg.inv(residuals.T @ residuals)
    owner = np.repeat(np.arange(len(regressors)), [X.shape[1] for X in regressors])
    stacked = np.hstack(regressors)
    normal = stacked.T @ stacked * precision[np.ix_(owner, owner)]
    weights = np.linalg.lstsq(normal, (stacked * (Y @ precision)[:, owner]).sum(axis=0))[0]
    return [weights[owner == k] for k in range(len(regressors))]
