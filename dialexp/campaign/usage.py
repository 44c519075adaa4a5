"""Technology beside usage: how well each measure predicts what users think of the systems (the blueprint's 3.1.4)."""

from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
import scipy

from dialexp.campaign.tasks.ratings import STANDARDISED
from dialexp.errors import DialexpError, listing, suggestion
from dialexp.results.campaign import Prediction, Scored
from dialexp.results.stored import StoredResult
from dialexp.stats.multiplicity import holm

FEWEST = 4  # systems, below which a correlation has no interval


def usage(result: Scored, stored: StoredResult, usable: Any) -> list[Prediction]:
    """For each criterion of the `stored` campaign, each measure; the best predictor first.

    `usable` is the lowest usable rating, or one per criterion.
    """
    users = stored.record
    if not isinstance(users, Scored):
        raise DialexpError(f"usage: {stored.folder} has no scores. Give the folder of task=ratings or task=dialogue.")
    # The anonymous are numbered anew in each campaign.
    own, rated = (
        [row.name for row in side.participants if not row.anonymous and not row.errors] for side in (result, users)
    )
    if len(shared := [name for name in own if name in rated]) < FEWEST:
        raise DialexpError(
            f"usage needs at least {FEWEST} systems with the same name in both campaigns, but has {len(shared)}: "
            f"{listing(own, 5)} against {listing(rated, 5)}."
        )
    scores, ratings = pd.DataFrame(result.scores, dtype=float).T.loc[shared], _ratings(users, rated).loc[shared]
    rows = []
    for criterion, limit in _limits(users, list(ratings), usable).items():
        way = -1 if users.measures[criterion].lower_is_better else 1
        found = [
            _prediction(
                scores[name], ratings[criterion], (-1 if about.lower_is_better else 1, way), limit, result.alpha
            )
            for name, about in result.measures.items()
        ]
        for row, p in zip(found, holm(np.array([row.adjusted_p for row in found])), strict=True):
            predicts = p < result.alpha and (row.correlation or 0) > 0
            rows.append(
                replace(row, adjusted_p=p)
                if predicts
                else replace(row, adjusted_p=p, usable_from=None, unusable_at=None)
            )
        rows[-len(found) :] = sorted(rows[-len(found) :], key=lambda row: -(row.correlation or 0))
    return rows


def _ratings(users: Scored, systems: list[str]) -> pd.DataFrame:
    """By system and criterion. Where ratings were standardised by rater, those count, put back on the scale."""
    ratings = pd.DataFrame(users.scores, dtype=float).T.loc[systems]
    for name in [name for name in users.measures if name + STANDARDISED in users.measures]:
        plain, standardised = ratings[name], ratings.pop(name + STANDARDISED)
        best, best_standardised = (users.measures[key].best for key in (name, name + STANDARDISED))
        spread = (best - plain.mean()) / (best_standardised - standardised.mean())
        ratings[name] = plain.mean() + (standardised - standardised.mean()) * spread
    return ratings


def _limits(users: Scored, criteria: list[str], usable: Any) -> dict[str, float | None]:
    """By criterion. Unless it is given, the middle of a rating's scale."""
    scale = users.run.config["task"].get("scale") if users.task == "ratings" else None
    given = usable if isinstance(usable, dict) else {}
    for name in given.keys() - set(criteria):
        raise DialexpError(f"usable names '{name}', which users did not rate. {suggestion(name, criteria)}")
    usual = usable if isinstance(usable, int | float) else sum(scale) / 2 if scale else None
    return {name: given.get(name, usual) for name in criteria}


def _prediction(
    scores: pd.Series, ratings: pd.Series, ways: tuple[int, int], limit: float | None, alpha: float
) -> Prediction:
    """With a p-value that is not yet adjusted. `ways` are 1 where more is better, and else -1."""
    known = scores.notna() & ratings.notna()
    merit, liking = ways[0] * scores[known].to_numpy(), ways[1] * ratings[known].to_numpy()
    fit = scipy.stats.pearsonr(merit, liking) if len(merit) >= FEWEST and np.ptp(merit) and np.ptp(liking) else None
    orders = [np.sign((merit[i] - merit[j]) * (liking[i] - liking[j])) for i, j in combinations(range(len(merit)), 2)]
    is_usable = None if limit is None else liking >= ways[1] * limit
    failing = merit[~is_usable].max() if is_usable is not None and not is_usable.all() else None
    above = merit[merit > failing] if failing is not None else []
    return Prediction(
        measure=str(scores.name),
        criterion=str(ratings.name),
        systems=len(merit),
        correlation=float(fit.statistic) if fit else None,
        interval=tuple(fit.confidence_interval(1 - alpha)) if fit else None,
        adjusted_p=float(fit.pvalue) if fit else 1.0,
        same_order=float(np.mean(np.equal(orders, 1))) if orders else None,
        usable=limit,
        usable_systems=None if is_usable is None else int(is_usable.sum()),
        usable_from=ways[0] * float(min(above)) if len(above) else None,
        unusable_at=None if failing is None else ways[0] * float(failing),
    )
