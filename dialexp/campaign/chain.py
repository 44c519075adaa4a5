"""Chains of modules: how much of a stage's loss falls on the items that the stage before it got wrong."""

import math
from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from dialexp.arrays import Bools, Floats
from dialexp.campaign.measure import Measure
from dialexp.errors import DialexpError, listing
from dialexp.io.folder import RunFolder
from dialexp.results.campaign import Chain, ChainRow, Scored
from dialexp.results.stored import StoredResult

WRONG_FILE = ".wrong.parquet"  # in a scoring's folder: a row per item, and a column per participant


def wrong_items(measure: Measure, statistics: Floats, perfect: Floats) -> Bools:
    """Those that neither count as the perfect response does, nor get the best score in another way."""
    wrong = np.asarray(~np.isclose(statistics, perfect).all(axis=1))
    distinct, place = np.unique(statistics[wrong], axis=0, return_inverse=True)
    with np.errstate(divide="ignore", invalid="ignore"):
        wrong[wrong] = np.array([not math.isclose(measure.value(row), measure.best) for row in distinct], bool)[place]
    return np.asarray(wrong)


def keep_wrong_items(wrong: pd.DataFrame, folder: Path) -> None:
    """Store which items each participant got wrong, for a later stage."""
    RunFolder(folder).write({WRONG_FILE: wrong.to_parquet()})


def _read_wrong_items(stored: StoredResult) -> tuple[Scored, pd.DataFrame]:
    """A stage's result, and which items each of its participants got wrong."""
    upstream = stored.record
    if isinstance(upstream, Scored) and stored.folder and (stored.folder / WRONG_FILE).is_file():
        return upstream, pd.read_parquet(stored.folder / WRONG_FILE)
    if not isinstance(upstream, Scored) or not upstream.per_item:
        raise DialexpError(
            f"upstream: {stored.folder} does not say which items were wrong. Give the folder of a campaign "
            "that was scored against a key, or score it again."
        )
    name, measure = next(iter(upstream.measures.items()))
    scores = pd.DataFrame(upstream.per_item).pivot(index="item", columns="participant", values=name).astype(float)
    return upstream, (scores - measure.best).abs() > 1e-9


def chain(
    stored: StoredResult,
    items: list[str],
    statistics: dict[str, Floats],
    perfect: Floats,
    measure: tuple[str, Measure],
    anonymous: Collection[str],
) -> Chain:
    """This stage beside the `stored` one. `statistics` are each participant's on the ranking measure.

    The `anonymous` are not matched, since they are numbered anew in each stage.
    """
    (upstream, wrong), (name, scorer) = _read_wrong_items(stored), measure
    shared = pd.Index(items).isin(wrong.index)
    if not shared.any():
        raise DialexpError(
            f"upstream scored none of these items ({listing(wrong.index, 3)} against {listing(items, 3)}). "
            "Score both stages with the same ids, phase and released."
        )
    wrong, perfect = wrong.loc[pd.Index(items)[shared]], perfect[shared]
    before = [entrant.name for entrant in upstream.participants if not entrant.errors]
    named = [entrant.name for entrant in upstream.participants if not entrant.errors and not entrant.anonymous]
    common = before[0] if len(before) == 1 and before[0] not in statistics else None  # one system fed them all
    feeds = {
        who: common or who for who in statistics if common or (who in named and who in wrong and who not in anonymous)
    }
    upstream_measure = next(iter(upstream.measures))
    rows = [
        ChainRow(
            participant=who,
            upstream=feed,
            upstream_score=upstream.scores[feed][upstream_measure],
            **_split_loss(scorer, statistics[who][shared], perfect, wrong[feed].to_numpy()),
        )
        for who, feed in sorted(feeds.items())
    ]
    return Chain(
        task=upstream.run.choices["task"],
        upstream_measure=upstream_measure,
        measure=name,
        items=int(shared.sum()),
        participants=rows,
        unmatched=sorted(statistics.keys() - feeds.keys()),
    )


def _split_loss(measure: Measure, statistics: Floats, perfect: Floats, wrong: Bools) -> dict[str, Any]:
    """The share is the part of the way to the perfect score that perfect answers to the `wrong` items would cover."""

    def value(rows: Floats) -> float:
        with np.errstate(divide="ignore", invalid="ignore"):
            return measure.value(rows.sum(axis=0)) if len(rows) else math.nan

    score, mended = value(statistics), value(np.where(wrong[:, None], perfect, statistics))
    loss = value(perfect) - score
    return {
        "score": score,
        "wrong_upstream": int(wrong.sum()),
        "score_where_wrong": value(statistics[wrong]),
        "score_where_right": value(statistics[~wrong]),
        "share_of_loss": (mended - score) / loss if abs(loss) > 1e-12 else None,
    }
