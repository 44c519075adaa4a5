"""Reasons to doubt that a feature which passed the tests explains anything."""

import numpy as np
import pandas as pd

from dialexp.arrays import Floats
from dialexp.explain.evidence import Evidence
from dialexp.features.windows import outlasting
from dialexp.model.contrast import Contrast
from dialexp.model.feature import Feature
from dialexp.results.statements import Described
from dialexp.stats.contributions import direction, within
from dialexp.stats.scores import class_scores

GIVEAWAY_CORRELATION = 0.9  # with the outcome
ON_EACH_SIDE = 0.7  # lower, since one side may have few failures
GIVEAWAY_AUC = 0.98  # for a yes-or-no outcome
# Only features with a clear association are checked, and only if they are known for most dialogues or for many.
MOST_CHECKED = 50
CLEAR_P = 0.001
MANY_SHARE = 0.2
MANY_DIALOGUES = 50
GROUPS = Feature("dataset.group", "differences between the groups", "")


def giveaways(contrast: Contrast, evidence: Evidence, binary: bool) -> list[int]:
    """The features that all but tell the outcome: alone, or together as the values of one column."""
    if not np.ptp(evidence.y):
        return []
    many = (evidence.observed > MANY_SHARE) & (evidence.observed * len(evidence.y) >= MANY_DIALOGUES)
    candidates, found = np.flatnonzero(((evidence.observed > 0.5) | many) & (evidence.association_p < CLEAR_P)), []
    for j in candidates[np.argsort(-abs(evidence.association[candidates]), kind="stable")[:MOST_CHECKED]]:
        x = evidence.raw(j)
        x, y = x[~np.isnan(x)], evidence.y[~np.isnan(x)]
        if binary:
            tells = abs(class_scores(y, x / x.std())["auc"] - 0.5) >= GIVEAWAY_AUC - 0.5
        else:
            tells = abs(pd.Series(x).rank().corr(pd.Series(y).rank())) >= GIVEAWAY_CORRELATION
        if (tells or abs(evidence.association[j]) >= GIVEAWAY_CORRELATION) and (binary or _is_a_record(x, y)):
            found.append(int(j))
    for name, column in contrast.properties.select_dtypes("category").items():
        kinds = column.cat.codes.to_numpy()[evidence.rows]
        fitted = pd.Series(evidence.y).groupby(kinds).transform("mean").to_numpy()
        likeness = direction(fitted, evidence.side) @ direction(evidence.y, evidence.side)
        if column.nunique() <= len(kinds) / 10 and likeness >= GIVEAWAY_CORRELATION:
            found += [j for j, feature in enumerate(evidence.features.about) if feature.column == name]
    about = evidence.features.about
    subjects = {about[j].subject for j in found if not _is_conduct(about[j]) or _on_each_side(evidence, j)}
    return [j for j, feature in enumerate(about) if feature.subject in subjects]  # in all its scopes


def _is_conduct(feature: Feature) -> bool:
    """Whether it is yes or no for something that a system did or said."""
    return feature.behaviour or (feature.is_word and feature.is_yes_or_no)


def _on_each_side(evidence: Evidence, j: int) -> bool:
    """Whether it follows the outcome on both sides. An error that is new, and always ends in failure, is a cause."""
    x, y, side = evidence.raw(j), evidence.y, evidence.side
    sides = [side == number for number in np.unique(side)]
    own = (direction(x[rows], side[rows] * 0) @ direction(y[rows], side[rows] * 0) for rows in sides)
    return all(abs(correlation) >= ON_EACH_SIDE for correlation in own)


def _is_a_record(x: Floats, y: Floats) -> bool:
    """Whether x could be y written another way: about as fine as y, or its ranges. A count of steps is neither."""
    ends = pd.Series(y).groupby(x).agg(["min", "max"]).sort_values("min")
    return bool(2 * len(ends) > len(np.unique(y)) or (ends["max"].to_numpy()[:-1] <= ends["min"].to_numpy()[1:]).all())


def is_early(contrast: Contrast, evidence: Evidence, j: int) -> bool:
    """Whether its window ends before most dialogues do, and its association holds in those that go on."""
    feature = evidence.features.about[j]
    if not (feature.scope and feature.scope.window):
        return feature.early
    going_on = outlasting(contrast, feature.scope.window)[evidence.rows]
    if going_on.mean() <= 0.5:
        return False
    x, y = (direction(values[going_on], evidence.cells[going_on]) for values in (evidence.column(j), evidence.y))
    return bool(x @ y / evidence.association[j] > 0.5)


def stands_in_for(evidence: Evidence, j: int, unchanged: dict[Feature, Floats]) -> list[Described]:
    """The possible confounders: `unchanged` features, or shared groups, given which j loses its association.

    A reply's length goes with failure if hard tasks get long replies, and yet longer replies do no harm.
    """
    if evidence.design.tasks is not None and evidence.policy.causes_first:
        return []  # it was shown to hold among the runs of one task
    x, y = evidence.direction(j), direction(evidence.y, evidence.cells)
    # What merely follows from the outcome is less like x than the outcome is.
    others = {other: z for other, z in unchanged.items() if abs(x @ z) > abs(x @ y)}
    rests = {other: (x - (x @ z) * z, y - (y @ z) * z) for other, z in others.items()}
    if (groups := evidence.design.clusters) is not None and evidence.design.crossed:
        apart = np.column_stack([z - (np.bincount(groups, z) / np.bincount(groups))[groups] for z in (x, y)])
        rests[GROUPS] = tuple(within(apart, evidence.side).T)
    return [
        Described(feature=other.name, description=other.description)
        for other, (x_rest, y_rest) in rests.items()
        if _falls_short(x_rest, y_rest, float(x @ y))
    ]


def _falls_short(x: Floats, y: Floats, before: float) -> bool:
    """Whether the slope of y on x is under half of what it was, by more than chance."""
    if x @ x < 1e-6 or not before:
        return False
    slope = x @ y / (x @ x)
    # A group's mean uses up as much as half of its rows' freedom.
    error = np.sqrt(2) * np.linalg.norm(x * (y - slope * x)) / (x @ x)
    return bool(slope / before < 0.5 and abs(before - slope) > 2 * error)


def is_one_sided(evidence: Evidence, j: int) -> bool:
    """Whether it is always 0 in one system, which may not log it."""
    seen = np.bincount(evidence.side, np.nan_to_num(evidence.raw(j)) != 0)
    return bool(evidence.features.may_be_unlogged[j] and not seen.all())
