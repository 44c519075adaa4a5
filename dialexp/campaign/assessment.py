"""From measures to ratings, marks and an optional summary: the blueprint's Formulas 1 to 3."""

from dataclasses import fields
from typing import Any

import numpy as np

from dialexp.campaign.measure import Measure
from dialexp.errors import DialexpError, suggestion
from dialexp.results.campaign import Assessment, Capacity, Rating
from dialexp.settings import require

MARKS = {"good": 0.8, "fair": 0.5, "poor": 0.0}


def rate(capacity: Capacity, score: float | None) -> Rating:
    """The rating and the mark that a score earns. One that is not defined is rated 0."""
    rating = 0.0 if score is None else float(np.clip((score - capacity.worst) / (capacity.best - capacity.worst), 0, 1))
    earned = [mark for mark, lowest in capacity.marks.items() if rating >= lowest - 1e-12]
    return Rating(score=score, rating=rating, mark=max(earned, key=capacity.marks.__getitem__, default=None))


def capacities_from(
    declared: dict[str, Any] | None, measures: dict[str, Measure], marks: dict[str, float] | None
) -> dict[str, Capacity]:
    """The declared capacities, checked; if there are none, one for each measure."""
    capacities, keys = {}, [attribute.name for attribute in fields(Capacity)]
    for name, given in (declared or {name: {} for name in measures}).items():
        key = f"capacities.{name}"
        require(isinstance(given, dict), key, given, "like {measure: wer, worst: 0.5, best: 0}")
        for given_key in given:
            if given_key not in keys:
                raise DialexpError(f"There is no setting {key}.{given_key}. {suggestion(given_key, keys)}")
        if (measure := given.get("measure", name)) not in measures:
            raise DialexpError(f"{key}: there is no measure '{measure}'. {suggestion(measure, measures)}")
        usual: dict[str, Any] = {
            "measure": measure,
            "worst": measures[measure].worst,
            "best": measures[measure].best,
            "marks": marks or MARKS,
        }
        capacity = capacities[name] = Capacity(**usual | given)
        numbers = [
            capacity.worst,
            capacity.best,
            capacity.weight,
            *(capacity.marks.values() if isinstance(capacity.marks, dict) else [None]),
        ]
        valid = (
            all(isinstance(number, int | float | np.number) for number in numbers)
            and capacity.worst != capacity.best
            and capacity.weight > 0
        )
        require(
            valid, key, given, "a worst and a best that differ, a positive weight, and marks like {good: 0.8, poor: 0}"
        )
    return capacities


def assess(scores: dict[str, float | None], capacities: dict[str, Capacity], summary: str | None) -> Assessment:
    """One participant's rating in each capacity, and their `summary` if one is asked for."""
    judged = {name: rate(capacity, scores.get(capacity.measure)) for name, capacity in capacities.items()}
    ratings = np.array([verdict.rating for verdict in judged.values()])
    weights = [capacity.weight for capacity in capacities.values()]
    summaries = {
        "minimum": ratings.min(),
        "arithmetic": np.average(ratings, weights=weights),
        "harmonic": 1 / np.average(1 / ratings, weights=weights) if ratings.all() else 0.0,
    }
    return Assessment(capacities=judged, summary=summaries.get(summary or ""))
