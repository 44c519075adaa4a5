"""Several people's or systems' labels for the same items: how well they agree, and their vote."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import combinations, islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from dialexp.campaign.inputs import Checking, ItemTable
from dialexp.errors import DialexpError, listing
from dialexp.io import cells
from dialexp.io.names import first_of, needed
from dialexp.io.paths import files_in
from dialexp.io.sources import unpacked_name
from dialexp.results.campaign import Coefficient, Vote
from dialexp.stats.agreement import Agreement, distances, kappa, krippendorff

RATER_NAMES = ("annotator", "rater", "judge", "listener", "coder", "annotator_id", "rater_id", "worker_id")
MAX_PAIRS = 45  # of ten raters; with more, alpha says more than kappas would
MAX_LABELS = 5000


def plain_label(text: str) -> str:
    """pandas writes the label 1 as 1.0 when its column has a gap."""
    text = text.strip()
    return text[:-2] if text.endswith(".0") and re.fullmatch(r"-?\d+", text[:-2]) else text


def read_annotations(
    paths: list[Path], checking: Checking, id_column: str | None, label_names: Sequence[str], chosen: Sequence[Any]
) -> pd.DataFrame:
    """(items, annotators), from a file per annotator, a row per label, or a column per annotator."""
    rows = []
    for file in (file for path in paths for file in files_in(path)):
        table = ItemTable.read(file, checking, id_column, [*RATER_NAMES, *label_names])
        columns = table.table.values.drop(columns=table.id_column)
        place = table.table.origin["place"]
        label = first_of(label_names, columns)
        rater = first_of(RATER_NAMES, columns)
        for name in [label] if label else columns:
            who = table.texts(rater) if rater else unpacked_name(file).stem if label else name
            rows.append(pd.DataFrame({"item": table.ids, "annotator": who, "label": table.texts(name), "place": place}))
    long = pd.concat(rows).query("label != ''")
    long["label"] = long["label"].map(plain_label)
    if chosen:
        names = [needed(name, long["annotator"].unique(), "task.annotators") for name in chosen]
        long = long[long["annotator"].isin(names)]
    # A column of texts beside the annotators' shares no label with them.
    shared = long.groupby("label")["annotator"].transform("nunique") > 1
    if not chosen and shared.any() and (strangers := sorted(set(long["annotator"]) - set(long["annotator"][shared]))):
        checking.warn(
            "not_annotators", f"Not taken as annotators, since they share no label with any: {listing(strangers)}."
        )
        long = long[~long["annotator"].isin(strangers)]
    for row in long[long.duplicated(["item", "annotator"])].itertuples():
        checking.broken(row.place, f"{row.annotator} has already labelled '{row.item}'; keep one")
    checking.conclude()
    if long["annotator"].nunique() < 2:
        raise DialexpError("task.annotations has only one annotator. Give that file as task.gold, or add the others.")
    if not chosen:
        checking.note(
            "annotators", f"The annotators are {listing(long['annotator'].unique())}; task.annotators chooses."
        )
    return long.pivot(index="item", columns="annotator", values="label").reindex(long["item"].unique())


def agreement(
    labels: pd.DataFrame, about: str, scale: Sequence[Any] | None, alpha: float, seed: int
) -> list[Coefficient]:
    """Krippendorff's alpha and Cohen's kappas; weighted ones too if the labels are numbers or have a `scale`."""
    codes, names = pd.factorize(labels.to_numpy(dtype=object).ravel())
    if len(names) > MAX_LABELS:
        raise DialexpError(
            f"The annotations have {len(names):,} labels, over the limit of {MAX_LABELS:,}. Check task.answer."
        )
    ratings = codes.reshape(labels.shape)
    places = cells.numbers(pd.Series(names, dtype=object), "point").to_numpy()
    if scale:
        order = [cells.spelled(name) for name in scale]
        if unknown := set(names) - set(order):
            raise DialexpError(f"task.scale lacks the labels {listing(sorted(unknown))}. Add them in their order.")
        places = np.array([order.index(name) for name in names], float)
    nominal = distances(np.arange(len(names), dtype=float), 0)
    ordered = not np.isnan(places).any() and len(names) > 2

    def row(coefficient: str, raters: str, given: Any, found: Agreement) -> Coefficient:
        given = given[(given >= 0).sum(axis=1) > 1]
        same = ((given == given.max(axis=1, initial=-1)[:, None]) | (given < 0)).all(axis=1)
        share = same.mean() if len(given) else None
        return Coefficient(
            about=about, coefficient=coefficient, raters=raters, items=len(given), agreement=share, **found._asdict()
        )

    kinds = {"alpha": nominal} | ({"alpha, interval": distances(places, 2)} if ordered else {})
    rows = [row(name, "all", ratings, krippendorff(ratings, distance, alpha, seed)) for name, distance in kinds.items()]
    kinds = {"kappa": nominal} | (
        {"kappa, linear": distances(places, 1), "kappa, quadratic": distances(places, 2)} if ordered else {}
    )
    pairs = list(islice(combinations(range(labels.shape[1]), 2), MAX_PAIRS + 1))
    if len(pairs) > MAX_PAIRS:
        return rows
    for pair in pairs:
        raters = " and ".join(map(str, labels.columns[list(pair)]))
        both = ratings[:, pair]
        rows += [row(name, raters, both, kappa(both, distance, alpha, seed)) for name, distance in kinds.items()]
    return rows


def vote(items: Sequence[str], labels: Sequence[Sequence[str | None]]) -> list[Vote]:
    """For each item, the labels with the most votes, and the votes. `labels` has a row per item."""
    rows = []
    for item, ballots in zip(items, labels, strict=True):
        votes = Counter(filter(None, ballots))
        most = max(votes.values(), default=0)
        winners = sorted(label for label in votes if votes[label] == most)
        rows.append(Vote(item=item, labels=winners, votes=dict(votes.most_common())))
    return rows


def adjudicate(labels: pd.DataFrame, decided: dict[str, Any]) -> tuple[dict[str, Any], list[Vote]]:
    """The key, in which a tie that nobody decided accepts each tied label, and the items with any disagreement."""
    rows = vote(labels.index.tolist(), labels.fillna("").to_numpy().tolist())
    answers = {row.item: frozenset(row.labels) for row in rows} | decided
    disputed = [row for row in rows if len(row.votes) > 1]
    for row in disputed:
        row.settled_by = "task.gold" if row.item in decided else "vote" if len(row.labels) == 1 else "nobody"
        row.labels = sorted(answers[row.item])
    return answers, disputed
