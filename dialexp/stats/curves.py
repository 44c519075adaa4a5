"""Effects that a straight line would misjudge, such as that of a reply which can be too short and too long."""

import numpy as np
from scipy import special

from dialexp.arrays import Floats, Ints
from dialexp.stats.contributions import within

KNOTS = (0.15, 0.4, 0.6, 0.85)  # quantiles at which the line may bend
FEWEST_VALUES, FEWEST_ROWS = 5, 60
CLEAR = 0.001  # the p-value of the bends
# Any strong effect on a share flattens out. A curve matters if it turns back by this share of its height,
# or if the line's part of the gap is off by this share.
TURNS_BACK, MISJUDGED = 0.25, 0.5


def bends(x: Floats, y: Floats, cells: Ints, weights: Floats) -> Floats | None:
    """Columns that let the line of y on x bend, if it clearly does. x is NaN where missing, and so are they.

    `cells` are the sets of rows within which the line is fitted, and `weights` give a column's shift.
    """
    seen = ~np.isnan(x)
    if seen.sum() < FEWEST_ROWS or len(np.unique(x[seen])) < FEWEST_VALUES:
        return None
    knots = np.unique(np.quantile(x[seen], KNOTS))
    knots = knots[(knots > x[seen].min()) & (knots < x[seen].max())]
    if not len(knots):
        return None
    basis = np.column_stack([x, np.maximum(x[:, None] - knots, 0)])
    X, outcome = within(basis[seen], cells[seen]), within(y[seen, None], cells[seen])[:, 0]
    line, curve = (np.linalg.lstsq(columns, outcome)[0] for columns in (X[:, :1], X))
    line_error, curve_error = (((outcome - X[:, : len(fit)] @ fit) ** 2).sum() for fit in (line, curve))
    freedom = seen.sum() - len(np.unique(cells)) - X.shape[1]
    if freedom < 1 or line_error - curve_error <= 1e-9 * (outcome @ outcome):
        return None
    if (
        special.fdtrc(len(knots), freedom, (line_error - curve_error) / len(knots) / (curve_error / freedom + 1e-300))
        > CLEAR
    ):
        return None

    shift = weights @ np.nan_to_num(basis - np.nanmean(basis, axis=0))
    parts = np.array([line[0] * shift[0], curve @ shift])
    points = np.quantile(x[seen], np.linspace(0.03, 0.97, 20))
    steps = np.diff(np.column_stack([points, np.maximum(points[:, None] - knots, 0)]) @ curve)
    up, down = steps[steps > 0].sum(), -steps[steps < 0].sum()
    matters = min(up, down) > TURNS_BACK * max(up, down) or np.ptp(parts) > MISJUDGED * abs(parts).max()
    return basis[:, 1:] if matters else None
