"""Days on which the system began or ceased to do something, while no outcome changed."""

from dataclasses import replace

import numpy as np
import pandas as pd

from dialexp.arrays import Bools, Floats
from dialexp.comparison import Comparison
from dialexp.features import Features, FeatureSet
from dialexp.history.days import Days
from dialexp.model.contrast import Contrast
from dialexp.model.corpus import Corpus
from dialexp.model.feature import Feature
from dialexp.results.history import Change, NewBehaviour
from dialexp.stats.changes import find_changes
from dialexp.stats.dependence import FEWEST_DAYS

FAMILIES = ["tool_messages", "actions", "conduct", "reply_forms", "sentences", "result_fields", "arguments", "columns"]
PER_DAY = 150  # dialogues that are looked at
TESTED = 25  # of the features, those that moved most
# It counts as begun or ceased if it is this many times as common, and this much more so.
TIMES_AS_COMMON, MORE_COMMON = 3, 0.03
SAME_MOMENT, AT_ONE_MOMENT = 2, 3  # days; and the things that are told of one


def of_each_day(corpus: Corpus, dates: pd.Series, seed: int) -> tuple[Corpus, pd.Series]:
    """Some dialogues of each day, in order and with their transcripts; and their dates."""
    lots = pd.Series(np.random.default_rng(seed).random(len(dates)))
    rows = np.flatnonzero(lots.groupby(dates).rank() <= PER_DAY)
    rows = rows[np.argsort(dates.iloc[rows], kind="stable")]
    return corpus.take(rows).transcribed(), dates.iloc[rows].reset_index(drop=True)


def new_behaviour(
    corpus: Corpus, dates: pd.Series, changes: list[Change], comparison: Comparison
) -> tuple[list[NewBehaviour], list[Feature]]:
    """What began or ceased in these dialogues, which are in order; and the features that hold what somebody said."""
    if dates.nunique() < 2 * FEWEST_DAYS:
        return [], []
    features = _features(corpus, comparison)
    eligible = [j for j, feature in enumerate(features.about) if _is_fixed(feature)]
    moved = {j: _movement(features.values([j])[:, 0]) for j in eligible}
    found: list[tuple[int, NewBehaviour]] = []
    for j in sorted(eligible, key=lambda j: -moved[j])[:TESTED]:
        days, feature = Days.of(dates, pd.Series(features.values([j])[:, 0])), features.about[j]
        if moved[j] < TIMES_AS_COMMON or len(days.dates) < 2 * FEWEST_DAYS:
            continue
        edges = [
            change.day
            for change in find_changes(days.series(), comparison.alpha / len(eligible), comparison.seed).changes
        ]
        for first, edge, last in zip([0, *edges], edges, [*edges[1:], len(days.dates)], strict=False):
            before, after = days.level(first, edge), days.level(edge, last)
            if max(before, after) >= max(TIMES_AS_COMMON * min(before, after), min(before, after) + MORE_COMMON):
                at = f"{days.dates[edge]:%Y-%m-%d}"
                row = NewBehaviour(
                    at=at, feature=feature.name, description=feature.description, before=before, after=after
                )
                found.append((j, row))
    return _distinct(features, found, changes), features.spoken


def _features(corpus: Corpus, comparison: Comparison) -> Features:
    """Families expect two sides, so the halves stand in."""
    earlier, later = np.array_split(np.arange(len(corpus)), 2)
    halves = Contrast.of(corpus.regrouped({"earlier": earlier, "later": later}))
    own = comparison.defines or FeatureSet()
    return replace(comparison, features=FeatureSet(families=FAMILIES, define=own.define, judge=own.judge)).extract(
        halves
    )


def _is_fixed(feature: Feature) -> bool:
    """A thing that a release brings, unlike a count, or a comparison with other runs."""
    if feature.tier == "own":
        return feature.is_yes_or_no
    if feature.behaviour:
        return feature.family == "called" or bool((feature.fixed or feature.fault) and feature.topic != "tool")
    return feature.is_category and not feature.traffic


def _movement(values: Floats) -> float:
    """How far the running sum strays, in standard deviations of a sum over the whole log."""
    known = values[~np.isnan(values)]
    if not len(known) or not (spread := known.std() * np.sqrt(len(known))):
        return 0.0
    return float(2 * np.ptp(np.cumsum(known - known.mean())) / spread)


def _distinct(features: Features, found: list[tuple[int, NewBehaviour]], changes: list[Change]) -> list[NewBehaviour]:
    """Without what an outcome's change already tells of. Of things that split the runs alike, the likeliest cause."""
    kept: list[tuple[Bools, NewBehaviour]] = []
    margin = pd.Timedelta(days=SAME_MOMENT)
    for j, row in sorted(found, key=lambda pair: (features.about[pair[0]].stage, -abs(pair[1].after - pair[1].before))):
        day, runs = pd.Timestamp(row.at), features.values([j])[:, 0] > 0
        alike = [others for others, other in kept if abs(pd.Timestamp(other.at) - day) <= margin]
        is_told = any(
            pd.Timestamp(c.interval[0]) - margin <= day <= pd.Timestamp(c.interval[1]) + margin for c in changes
        )
        is_copy = any((runs == others).all() or (runs != others).all() for others in alike)
        if not is_told and not is_copy and len(alike) < AT_ONE_MOMENT:
            kept.append((runs, row))
    return sorted((row for _, row in kept), key=lambda row: row.at)
