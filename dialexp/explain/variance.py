"""How much of each outcome's variance its findings explain, with all outcomes fitted together."""

from collections.abc import Mapping, Sequence

import numpy as np

from dialexp.arrays import Floats
from dialexp.explain.sampling import Marked
from dialexp.model.contrast import Contrast
from dialexp.results.comparison import Variance
from dialexp.results.statements import Finding
from dialexp.stats.contributions import within
from dialexp.stats.joint import seemingly_unrelated

ROWS_PER_WEIGHT = 5  # below which a fit would explain much by chance


def variance_explained(contrast: Contrast, findings: Sequence[Finding], marked: Mapping[str, Marked]) -> list[Variance]:
    """For each outcome with findings, their share of its variance within a side. Rows need every outcome."""
    outcomes = contrast.outcomes.dropna()
    outcomes = outcomes.loc[:, outcomes.groupby(contrast.side[outcomes.index]).nunique().max() > 1]
    names = {name: [row.feature for row in findings if row.outcome == name and not row.giveaway] for name in outcomes}
    rows, side = outcomes.index.to_numpy(), contrast.side[outcomes.index]
    if not any(names.values()) or len(rows) < ROWS_PER_WEIGHT * (2 + max(map(len, names.values()))):
        return []

    def standardised(columns: Sequence[Floats]) -> Floats:
        centred = within(np.column_stack(columns), side) if columns else np.empty((len(rows), 0))
        return np.asarray(centred / np.where(centred.any(axis=0), centred.std(axis=0), 1))

    Y = standardised([column.to_numpy() for _, column in outcomes.items()])
    regressors = [standardised([marked[name].values[rows] for name in own]) for own in names.values()]
    return [
        Variance(
            outcome=name, explained=max(1 - (y - X @ weights).var(), 0), weights=dict(zip(own, weights, strict=True))
        )
        for (name, own), X, y, weights in zip(
            names.items(), regressors, Y.T, seemingly_unrelated(regressors, Y), strict=True
        )
        if own
    ]
