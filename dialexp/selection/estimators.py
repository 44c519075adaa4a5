"""JEDI and SERENA as scikit-learn selectors."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.random import RandomState
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from dialexp.arrays import Bools, Floats, Matrix
from dialexp.errors import DialexpError
from dialexp.features.matrix import Features
from dialexp.selection.coefficients import headline_model, refitted
from dialexp.selection.grids import FixedGrid, RelativeGrid
from dialexp.selection.scaling import standardise
from dialexp.selection.selectors import Jedi, Selector, Serena, Training


class _PathSelector(SelectorMixin, BaseEstimator):  # type: ignore[misc]
    target_size: int
    max_features: int
    lambdas: Sequence[float] | None
    random_state: int | RandomState | None

    def _selector(self, tasks: int) -> tuple[Selector, int]:
        """Who selects, and for which task."""
        raise NotImplementedError

    def fit(self, X: Matrix, Y: ArrayLike) -> Self:
        """X is (dialogues, features) in any units; Y is (dialogues, tasks): the system, then the outcomes."""
        X = validate_data(
            self, X, accept_sparse="csc", dtype=float, ensure_all_finite="allow-nan", ensure_min_samples=2
        )
        labels, binary = _labels(Y, X.shape[0])
        sizes: dict[str, Any] = {
            "target_size": min(self.target_size, self.max_features),
            "max_features": self.max_features,
        }
        grid = (
            RelativeGrid(**sizes) if self.lambdas is None else FixedGrid(grid=np.ravel(self.lambdas).tolist(), **sizes)
        )
        seed = self.random_state.randint(2**31) if isinstance(self.random_state, RandomState) else self.random_state
        design, scaling = standardise(_features(X), np.arange(len(labels)))
        selector, task = self._selector(len(binary))
        training = Training(design, [], labels, binary, grid, headline_only=True)
        model = headline_model(selector, training, task, seed or 0)
        self.support_ = np.isin(np.arange(X.shape[1]), scaling.kept[model.columns])
        self.lambda_ = model.penalty
        self.coef_ = np.zeros((len(binary), X.shape[1]))
        self.coef_[:, scaling.kept[model.columns]] = [refitted(training, model.columns, k) for k in range(len(binary))]
        return self

    def _get_support_mask(self) -> Bools:
        check_is_fitted(self)
        return self.support_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.allow_nan = True
        tags.target_tags.required = tags.target_tags.multi_output = True
        return tags


class JEDI(_PathSelector):
    """Selects one set of features for telling the systems apart and predicting the outcomes.

    Of the models along `lambdas` (by default down from the smallest λ that selects nothing) with at most
    `max_features`, the one nearest `target_size` is taken. After `fit`: `support_`, `lambda_`, and `coef_`, which is
    (tasks, features) and holds the refitted weights per standard deviation. The larger of two labels is positive.
    """

    def __init__(
        self,
        *,
        target_size: int = 5,
        max_features: int = 15,
        lambdas: Sequence[float] | None = None,
        norm: float = 2,
        random_state: int | RandomState | None = 0,
    ) -> None:
        self.target_size, self.max_features, self.lambdas = target_size, max_features, lambdas
        self.norm, self.random_state = norm, random_state

    def _selector(self, tasks: int) -> tuple[Selector, int]:
        return Jedi(norm=float(self.norm)), 0


class SERENA(_PathSelector):
    """Selects by one side alone, `select_on` "system" or "outcome", to predict the other. Otherwise as `JEDI`."""

    def __init__(
        self,
        *,
        select_on: str = "system",
        target_size: int = 5,
        max_features: int = 15,
        lambdas: Sequence[float] | None = None,
        random_state: int | RandomState | None = 0,
    ) -> None:
        self.target_size, self.max_features, self.lambdas = target_size, max_features, lambdas
        self.select_on, self.random_state = select_on, random_state

    def _selector(self, tasks: int) -> tuple[Selector, int]:
        if self.select_on not in ("system", "outcome") or (self.select_on == "outcome" and tasks < 2):
            raise DialexpError("select_on must be 'system', or 'outcome' with an outcome in Y after the system.")
        return Serena(), int(self.select_on == "system")


def _features(X: Matrix) -> Features:
    if sparse.issparse(X) and (np.isnan(X.data).any() or 2 * X.nnz > np.prod(X.shape)):
        X = X.toarray()  # only dense columns can have gaps, or be far from 0
    if not sparse.issparse(X):
        return Features([], X, sparse.csc_array((len(X), 0)), np.zeros((0, len(X)), bool), np.zeros(0, int))
    rows, columns = X.shape
    return Features([], np.empty((rows, 0)), sparse.csc_array(X), np.ones((1, rows), bool), np.zeros(columns, int))


def _labels(Y: ArrayLike, rows: int) -> tuple[Floats, Bools]:
    """A column with two values, of any kind, is binary; any other must be numeric. A lone column may be either."""
    if Y is None:
        raise DialexpError("This selector requires y to be passed, but the target y is None. Give [system, outcomes].")
    table = pd.DataFrame(Y if isinstance(Y, pd.DataFrame | pd.Series | list) else np.asarray(Y)).infer_objects()
    table = table.replace([np.inf, -np.inf], np.nan)
    if len(table) != rows or table.isna().any(axis=None) or (table.nunique() < 2).any():
        raise DialexpError(
            f"Y must have {rows} rows, no missing or infinite value, and columns that vary: the system, then outcomes."
        )
    binary = (table.nunique() == 2).to_numpy()
    if not binary[0] and len(binary) > 1:
        raise DialexpError("The first column of Y is the system, and must have exactly two values.")
    columns = [
        2 * pd.factorize(column, sort=True)[0] - 1 if two else column
        for (_, column), two in zip(table.items(), binary, strict=True)
    ]
    return np.column_stack([np.asarray(column, dtype=float) for column in columns]), binary
