"""Other libraries' parts, fitted to this protocol: scikit-learn's selectors and SciPy's tests."""

import inspect
import math
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from dialexp.arrays import Floats, Ints
from dialexp.errors import DialexpError, explained
from dialexp.model.notices import Notice, note
from dialexp.progress import warn
from dialexp.results.selection import AccuracyTest
from dialexp.selection.evaluation import Evaluation
from dialexp.selection.selectors import Training
from dialexp.selection.significance import row

EQUAL = 1e-12  # accuracies that differ by less differ by rounding


@dataclass
class SklearnSelector:
    """Anything with `fit` and `get_support`. It gives one model per fold and task, so the λ grid plays no part."""

    prototype: Any
    has_warned: bool = False

    @property
    def is_joint(self) -> bool:
        """Whether it takes all tasks at once, as a MultiTaskElasticNet does."""
        from sklearn.utils import get_tags

        fitted = getattr(self.prototype, "estimator", self.prototype)
        return type(fitted).__module__.startswith("dialexp") or not get_tags(fitted).target_tags.single_output

    def notices(self) -> list[Notice]:
        labels = "all tasks' labels together" if self.is_joint else "each task's own labels, as same_task does"
        said = (
            f"{type(self.prototype).__name__} selects by {labels}. "
            "Where it takes more features than lambdas.max_features, its strongest are kept."
        )
        return [note("sklearn_selector", said)]

    def select(self, training: Training, task: int) -> list[Ints]:
        from sklearn.exceptions import ConvergenceWarning

        if not training.X.shape[1]:
            return [np.zeros(0, int)]
        selector = self._for_task(binary=bool(training.binary[task]))
        # It is fitted hundreds of times, and would repeat each warning as often.
        with warnings.catch_warnings(record=True) as raised:
            warnings.simplefilter("always")
            try:
                selector.fit(training.X, training.Y if self.is_joint else training.Y[:, task])
                chosen = selector.get_support(indices=True)
            except (ValueError, TypeError) as error:
                advice = (
                    "Check its keys; the features are z-scored."
                    if training.binary[task]
                    else "A numeric outcome needs a regressor."
                )
                raise DialexpError(f"The selector could not be fitted ({explained(error)}). {advice}") from error
        if not self.has_warned and any(issubclass(found.category, ConvergenceWarning) for found in raised):
            self.has_warned = True
            warn("The selector's model did not converge. Raise its max_iter, or its penalty.")
        strongest_first = chosen[np.argsort(-_strengths(selector, training, task)[chosen], kind="stable")]
        return [strongest_first[: training.grid.max_features]]

    def _for_task(self, *, binary: bool) -> Any:
        """A fresh copy that gives the same result each time, and does not take a number for a class."""
        from sklearn import feature_selection as scores
        from sklearn.base import clone

        selector = clone(self.prototype)
        given = selector.get_params()
        selector.set_params(**{key: 0 for key in given if key.endswith("random_state") and given[key] is None})
        function = given.get("score_func")
        plain = getattr(function, "func", function)  # Hydra's _partial_ wraps it
        twins = {scores.f_classif: scores.f_regression, scores.mutual_info_classif: scores.mutual_info_regression}
        function = function if binary else twins.get(plain, function)
        if callable(function):
            seeded = "random_state" in inspect.signature(function).parameters
            seeded &= "random_state" not in getattr(function, "keywords", {})
            selector.set_params(score_func=partial(function, random_state=0) if seeded else function)
        return selector


def _strengths(selector: Any, training: Training, task: int) -> Floats:
    """Of each column, by the selector's own measure; if it has none, by the correlation with the task."""
    model, width = getattr(selector, "estimator_", None), training.X.shape[1]
    if hasattr(selector, "scores_"):
        return np.where(np.isnan(selector.scores_), -np.inf, selector.scores_)
    weights = getattr(model, "coef_", getattr(model, "feature_importances_", None))
    if weights is None or np.shape(weights)[-1] != width:
        weights = training.Y[:, task] @ training.X
    return np.asarray(np.linalg.norm(np.atleast_2d(weights), axis=0))


@dataclass
class FoldTest:
    """A function such as `scipy.stats.wilcoxon`, on two selectors' accuracies per fold.

    The folds share their training rows, which such tests do not allow for, so it is not calibrated.
    """

    name: str
    function: Callable[..., Any]

    def test(self, evaluation: Evaluation) -> Iterator[AccuracyTest]:
        for task, models in evaluation.models[evaluation.models["headline"]].groupby("task", sort=False):
            accuracy = models.pivot(index=["repeat", "fold"], columns="selector", values="accuracy")
            for against in list(evaluation.selectors)[1:]:
                ours, theirs = accuracy[evaluation.subject].to_numpy(), accuracy[against].to_numpy()
                yield row(self.name, task, against, (ours - theirs).mean(), self._p(ours, theirs), calibrated=False)

    def _p(self, ours: Floats, theirs: Floats) -> float:
        gains = ours - theirs
        if abs(gains).max() < EQUAL:
            return 1.0
        one_sample = "popmean" in inspect.signature(self.function).parameters
        try:
            with warnings.catch_warnings(action="ignore"):
                p = float((self.function(gains, popmean=0) if one_sample else self.function(ours, theirs)).pvalue)
        except (ValueError, TypeError, AttributeError) as error:
            raise DialexpError(
                f"significance.{self.name} failed ({explained(error)}). It must take two samples and give a pvalue, "
                "as scipy.stats.ttest_rel and scipy.stats.wilcoxon do."
            ) from error
        # Gains without any spread show no more than their signs do.
        return 1.0 if math.isnan(p) else max(p, 2.0 ** -len(gains)) if np.ptp(gains) < EQUAL else p
