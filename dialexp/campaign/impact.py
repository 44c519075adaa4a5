"""The impact phase: this campaign beside an earlier one."""

import math
from collections.abc import Collection

from scipy import special

from dialexp.errors import DialexpError
from dialexp.results.campaign import Impact, OwnProgress, Progress, Scored
from dialexp.results.stored import AnyResult


def impact(now: Scored, earlier: AnyResult, secret: Collection[str]) -> Impact:
    """How the scores changed. On other items, the baseline's change shows how much harder or easier they are."""
    if not isinstance(earlier, Scored) or earlier.task != now.task or not earlier.measures.keys() & now.measures:
        raise DialexpError(
            "earlier must be a scored campaign on the same task, with a measure in common. Give its folder."
        )
    names_then, names_now = (
        {entrant.name for entrant in result.participants if not entrant.anonymous} for result in (earlier, now)
    )
    before = {(row.participant, row.measure): row for row in earlier.estimates}
    changes, z = [], special.ndtri(1 - now.alpha / 2)
    for row in now.estimates:
        old = before.get((row.participant, row.measure))
        if old and row.participant in names_then & names_now | {now.baseline.name}:
            # As if the two were independent, which errs on the cautious side when the items are the same.
            margin = z * math.hypot(*(math.nan if score.error is None else score.error for score in (old, row)))
            change = row.value - old.value
            interval = (change - margin, change + margin) if margin > 0 else None
            changes.append(
                OwnProgress(
                    participant=row.participant,
                    measure=row.measure,
                    before=old.value,
                    now=row.value,
                    change=change,
                    interval=interval,
                )
            )
    shared = [name for name in now.measures if name in earlier.measures]
    return Impact(
        same_items=earlier.data.fingerprint == now.data.fingerprint,
        changes=changes,
        best={name: Progress(before=_best(earlier, name), now=_best(now, name)) for name in shared},
        new=sorted(names_now - names_then),
        gone=sorted(names_then - names_now - set(secret)),
    )


def _best(result: Scored, measure: str) -> float | None:
    scores = [
        row.value for row in result.estimates if row.measure == measure and row.participant != result.baseline.name
    ]
    return (min if result.measures[measure].lower_is_better else max)(scores, default=None)
