"""Of a category's values, the one to name: "timeouts rose", and not "no failure fell"."""

import numpy as np

from dialexp.explain.evidence import Evidence

NOTHING_HAPPENED = {"none", "unset", "no", "ok", "normal", "default", "na", "n/a", "-", "nothing", "other", "unknown"}
SMALLEST_SHARE = 0.5  # of a value's shift that another must make up to be named in its place
LARGEST_P = 0.05  # for that other value; uncorrected, since the first one's evidence is also its own


def value_to_name(evidence: Evidence, j: int) -> int:
    """Feature j, or the value of its column that it is the complement of."""
    about = evidence.features.about
    if not about[j].is_category or _is_harmful(evidence, j):
        return j
    siblings = [k for k, feature in enumerate(about) if feature.is_category and feature.column == about[j].column]
    moved = {k: evidence.design.weights(evidence.side) @ np.nan_to_num(evidence.raw(k)) for k in siblings}
    opposite = [
        k
        for k in siblings
        if -moved[k] / (moved[j] or np.inf) >= SMALLEST_SHARE
        and evidence.association[k] * evidence.association[j] < 0
        and evidence.larger_p[k] < LARGEST_P
        and str(about[k].term).casefold() not in NOTHING_HAPPENED
    ]
    return max(opposite, key=lambda k: abs(moved[k]), default=j)


def _is_harmful(evidence: Evidence, j: int) -> bool:
    """Whether the value names something that happened and that goes with a worse outcome."""
    happened = str(evidence.features.about[j].term).casefold() not in NOTHING_HAPPENED
    return bool(happened and evidence.association[j] * evidence.better < 0)
