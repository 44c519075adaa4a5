"""The numbers of the paper's Figure 2 and Tables 3 and 4."""

from collections import Counter

import numpy as np
import pandas as pd

from dialexp.results.selection import FoldModel, PathPoint, Scores, Selection
from dialexp.selection.coefficients import coefficients
from dialexp.selection.evaluation import Evaluation
from dialexp.stats.means import corrected_interval
from dialexp.stats.scores import SCORES


def along_lambda(models: pd.DataFrame) -> pd.DataFrame:
    """Means over the folds, for the steps at which every fold has a model."""
    steps = models.groupby(["selector", "task", "step"], sort=False)
    means = steps[["lambda", "size", *SCORES]].mean()
    return means[steps.size() == len(models[["repeat", "fold"]].drop_duplicates())].reset_index()


def summarise(evaluation: Evaluation) -> Selection:
    """Each selector's scores and features at its headline step, and all models along λ."""
    headline, tasks = evaluation.models[evaluation.models["headline"]], evaluation.tasks
    selectors = {name: _scores(models, tasks.names) for name, models in headline.groupby("selector", sort=False)}
    on_all, _ = evaluation.training(np.arange(len(tasks.Y)), headline_only=True)
    return Selection(
        selector=evaluation.subject,
        **vars(selectors[evaluation.subject]),
        majority=selectors["majority"].accuracy,
        # The paper's sides are equal in size; for others, only the balanced accuracy starts from ½.
        distance=selectors["jedi"].balanced_accuracy["system"] or 0.0,
        measure={name: "accuracy" if binary else "r2" for name, binary in zip(tasks.names, tasks.binary, strict=True)},
        folds=evaluation.assignment.max() + 1,
        repeats=len(evaluation.assignment),
        selectors=selectors,
        coefficients=coefficients(evaluation.selectors[evaluation.subject], on_all, tasks.names, evaluation.seed),
        path=list(map(PathPoint.from_json, along_lambda(evaluation.models).to_dict("records"))),
        models=list(map(FoldModel.from_json, evaluation.models.to_dict("records"))),
    )


def _scores(headline: pd.DataFrame, tasks: list[str]) -> Scores:
    return Scores(
        **headline.groupby("task", sort=False)[list(SCORES)].mean().to_dict(),
        accuracy_interval={
            task: corrected_interval(models["accuracy"].to_numpy(), models["fold"].max() + 1)
            for task, models in headline.groupby("task", sort=False)
        },
        features=_counts(headline),
        features_by_task={task: _counts(headline[headline["task"] == task]) for task in tasks},
    )


def _counts(headline: pd.DataFrame) -> dict[str, int]:
    """In how many folds each feature was chosen."""
    rows = zip(headline["repeat"], headline["fold"], headline["features"], strict=True)
    chosen = Counter(name for _, _, name in {(repeat, fold, name) for repeat, fold, names in rows for name in names})
    return dict(sorted(chosen.items(), key=lambda item: (-item[1], item[0])))
