"""An outcome within each value of each segment, against the other dialogues."""

import numpy as np
import pandas as pd

from dialexp.model.contrast import Contrast
from dialexp.results.explanation import SegmentLevel
from dialexp.stats.means import mean_interval
from dialexp.stats.multiplicity import benjamini_hochberg
from dialexp.stats.slopes import slopes
from dialexp.verdict.segments import FEWEST_DIALOGUES


def segment_levels(contrast: Contrast, outcome: str, way: int, alpha: float) -> list[SegmentLevel]:
    """The values with the most failures first. `way` is 1 if the failures are the outcome's high values."""
    rows = np.flatnonzero(contrast.outcomes[outcome].notna())
    y, groups = contrast.outcomes[outcome].to_numpy()[rows], contrast.groups
    units = rows if groups is None else groups[rows]
    inside = {
        (field, value): chosen.to_numpy()
        for field, labels in contrast.segments.iloc[rows].items()
        for value, chosen in pd.get_dummies(labels).items()
        if FEWEST_DIALOGUES <= chosen.sum() <= len(rows) - FEWEST_DIALOGUES
    }
    fit = slopes(np.column_stack([*inside.values()]) * 1.0, y, None, units) if inside else None
    if fit is None:
        return []
    found = []
    for ((field, value), chosen), q in zip(inside.items(), benjamini_hochberg(fit.p_values()), strict=True):
        mean, rest = y[chosen].mean(), y[~chosen].mean()
        interval = mean_interval(y[chosen], units[chosen], contrast.is_binary(outcome), alpha)
        found.append(
            SegmentLevel(
                outcome=outcome,
                field=field,
                value=value,
                dialogues=chosen.sum(),
                mean=mean,
                interval=None if np.isnan(interval[0]) else interval,
                rest=rest,
                q=q,
                weak=q <= alpha and (mean - rest) * way > 0,
            )
        )
    return sorted(found, key=lambda row: -way * row.mean)
