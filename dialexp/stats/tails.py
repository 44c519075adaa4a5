"""Extreme values: a few are accidents, and many may be the story."""

import numpy as np

from dialexp.arrays import Bools, Floats, Ints
from dialexp.stats.contributions import direction

ACCIDENTS = 2  # at each end of a column
TAIL = 8  # extreme values, from which on they may be a tail


def winsorised(values: Floats) -> Floats:
    """Columns with wild values pulled in, so that one dialogue can neither make nor hide a finding.

    The limits lie a whole 5-to-95% range beyond that range: 4.9 standard deviations for a normal variable.
    """
    low, high = (np.nanquantile if np.isnan(values).any() else np.quantile)(values, [0.05, 0.95], axis=0)
    reach = np.where(high > low, high - low, np.inf)
    yes_or_no = np.isin(values, (0, 1)) | np.isnan(values)
    return np.asarray(np.where(yes_or_no.all(axis=0), values, np.clip(values, low - reach, high + reach)))


def with_tail(column: Floats) -> Floats:
    """The column with only its very wildest values pulled in."""
    seen, pulled_in = np.sort(column[~np.isnan(column)]), winsorised(column)
    return np.clip(column, min(seen[ACCIDENTS], np.nanmin(pulled_in)), max(seen[-1 - ACCIDENTS], np.nanmax(pulled_in)))


def best_view(X: Floats, y: Floats, side: Ints) -> tuple[Floats, Bools, Bools]:
    """Columns winsorised, or with their tails where those go better with y, as timeouts go with failure.

    Also which columns had that choice, and which kept their tails. X has no gaps.
    """
    view = winsorised(X)
    offered, kept = (view != X).sum(axis=0) >= TAIL, np.zeros(X.shape[1], bool)
    target = direction(with_tail(y), side) if offered.any() else y
    for j in np.flatnonzero(offered):
        whole = with_tail(X[:, j])
        kept[j] = abs(direction(whole, side) @ target) > abs(direction(view[:, j], side) @ target)
        view[:, j] = whole if kept[j] else view[:, j]
    return view, offered, kept
