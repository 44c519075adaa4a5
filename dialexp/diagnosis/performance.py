"""A numeric outcome as a weighted sum of task success and costs (Walker, Litman, Kamm and Abella's PARADISE)."""

from collections.abc import Collection

import numpy as np

from dialexp.arrays import Floats, Ints, numbered
from dialexp.features.matrix import Features
from dialexp.model.contrast import Contrast
from dialexp.results.explanation import PerformanceFunction
from dialexp.stats.stepwise import Linear, stepwise

MOST_WEIGHTS = 5
FOLDS = 5
MOST_TERMS = 300  # tools, errors and values of a category; the most common ones are tried


def performance_function(
    contrast: Contrast, features: Features, outcome: str, barred: Collection[int], alpha: float, seed: int
) -> PerformanceFunction | None:
    """The function on all dialogues, and how well one that is found without a fold predicts it. None with too few."""
    rows = contrast.fixed_order[contrast.outcomes[outcome].notna().to_numpy()[contrast.fixed_order]]
    y = contrast.outcomes[outcome].to_numpy()[rows]
    groups = numbered(None if contrast.groups is None else contrast.groups[rows], len(rows))
    if groups.max() + 1 < 2 * FOLDS or not np.ptp(y):
        return None
    descriptions, X = _predictors(contrast, features, outcome, barred)
    X, predicted, by_the_mean = X[rows], *np.zeros((2, len(y)))
    fold = np.random.default_rng(seed).permutation(groups.max() + 1)[groups] % FOLDS
    for tested in (fold == number for number in range(FOLDS)):
        model, scores = _fitted(X, y, groups, np.flatnonzero(~tested), alpha)
        by_the_mean[tested] = y[~tested].mean()
        predicted[tested] = by_the_mean[tested] + y[~tested].std() * scores[tested] @ model.weights
    model, _ = _fitted(X, y, groups, np.arange(len(y)), alpha)
    names = [list(descriptions)[j] for j in model.columns]
    return PerformanceFunction(
        r2=1 - ((y - predicted) ** 2).sum() / ((y - by_the_mean) ** 2).sum(),
        folds=FOLDS,
        weights=dict(zip(names, model.weights, strict=True)),
        intervals={
            name: (weight - margin, weight + margin)
            for name, weight, margin in zip(names, model.weights, model.margins, strict=True)
        },
        descriptions={name: descriptions[name] for name in names},
    )


def _predictors(
    contrast: Contrast, features: Features, outcome: str, barred: Collection[int]
) -> tuple[dict[str, str], Floats]:
    """The descriptions by name, and the values: of each binary outcome, and of the features other than wording."""
    about, width = features.about, features.dense.shape[1]
    usable = [
        j
        for j, feature in enumerate(about)
        if j not in barred and not feature.reads_outcome and outcome not in feature.restates
        if feature.tier != "text" or feature.term is None
    ]
    terms = sorted((j for j in usable if j >= width), key=lambda j: -features.holders[j])[:MOST_TERMS]
    chosen = [j for j in usable if j < width] + sorted(terms)
    successes = [name for name in contrast.outcomes if contrast.is_binary(name) and name not in features.names]
    descriptions = {name: name for name in successes} | {about[j].name: about[j].description for j in chosen}
    return descriptions, np.column_stack([contrast.outcomes[successes], features.values(chosen)])


def _fitted(X: Floats, y: Floats, groups: Ints, rows: Ints, alpha: float) -> tuple[Linear, Floats]:
    """The model of these rows, and every row's z-scores in its columns. A missing value is the mean."""
    own = np.ma.masked_invalid(X[rows])
    centred = np.nan_to_num(X - own.mean(axis=0).filled(np.nan))
    spread = centred[rows].std(axis=0)
    scores = centred / np.where(spread > 1e-9 * abs(own).max(axis=0).filled(0), spread, np.inf)
    model = stepwise(scores[rows], (y[rows] - y[rows].mean()) / (y[rows].std() or 1), groups[rows], MOST_WEIGHTS, alpha)
    return model, scores[:, model.columns]
