"""Of a category's values, the one that tells the story: "timeouts rose", and not "no failure fell"."""

import numpy as np

from dialexp.explain.evidence import Evidence

NOTHING_HAPPENED = {"none", "unset", "no", "ok", "normal", "default", "na", "n/a", "-", "nothing", "other", "unknown"}
HALF = 0.5  # of a value's shift that another must make up to stand for it
SOME_EVIDENCE = 0.05  # the p-value that it needs by itself, since the other's evidence is also its own


def telling_value(evidence: Evidence, j: int, better: int) -> int:
    """Feature j, or the value of its column that it is the complement of. `better` is 1 if more is, else -1."""
    about = evidence.features.about
    if not about[j].is_category or _is_event(evidence, j, better):
        return j
    siblings = [k for k, feature in enumerate(about) if feature.is_category and feature.column == about[j].column]
    moved = {k: evidence.design.weights(evidence.side) @ np.nan_to_num(evidence.raw(k)) for k in siblings}
    opposite = [
        k
        for k in siblings
        if -moved[k] / (moved[j] or np.inf) >= HALF
        and evidence.tie[k] * evidence.tie[j] < 0
        and evidence.weaker_p[k] < SOME_EVIDENCE
        and str(about[k].term).casefold() not in NOTHING_HAPPENED
    ]
    return max(opposite, key=lambda k: abs(moved[k]), default=j)


def _is_event(evidence: Evidence, j: int, better: int) -> bool:
    """Trouble is the story whichever way it moved."""
    return str(evidence.features.about[j].term).casefold() not in NOTHING_HAPPENED and evidence.tie[j] * better < 0
