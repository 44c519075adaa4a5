"""Labels shuffled in a way that keeps their groups and folds."""

from collections.abc import Iterator

import numpy as np

from dialexp.arrays import Floats, Ints, numbered


def shuffles(y: Floats, fold: Ints, groups: Ints | None, rng: np.random.Generator) -> Iterator[Floats]:
    """Labels move within their fold only, which keeps it stratified.

    If each group has one label, whole groups trade labels. Otherwise groups of equal size trade theirs,
    in a new order, so that groups stay as unlike one another as they were.
    """
    groups = numbered(groups, len(y))
    first = np.unique(groups, return_index=True)[1]
    one_label = bool((y == y[first][groups]).all())
    kind = fold[first] if one_label else fold[first] * (len(y) + 1) + np.bincount(groups)
    group_places = np.argsort(kind, kind="stable")
    row_places = np.lexsort((groups, kind[groups]))
    while True:
        lots = rng.random(len(first))
        if one_label:
            labels = np.empty(len(first))
            labels[group_places] = y[first][np.lexsort((lots, kind))]
            yield labels[groups]
        else:
            labels = np.empty(len(y))
            labels[row_places] = y[np.lexsort((rng.random(len(y)), lots[groups], kind[groups]))]
            yield labels
