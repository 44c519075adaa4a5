"""Outcomes as numbers, and the checks that they can be analysed."""

import numpy as np
import pandas as pd
from scipy import special

from dialexp.corpus import Corpus, Remarks
from dialexp.errors import DialexpError, counted, listing
from dialexp.readers import cells
from dialexp.readers.logs import Logs
from dialexp.settings import DatasetSettings, as_list


def read_outcome(column: pd.Series, logs: Logs, settings: DatasetSettings, decimal: str | None) -> pd.Series:
    """1 and 0 for a binary outcome, else its numbers; NaN only where the log has none."""
    named = [cells.folded(label) for label in as_list(settings.success_labels)]
    if named and (labelled := _by_labels(column, settings, logs.remarks)) is not None:
        return labelled
    values = cells.numbers(column, decimal)
    values = values if values.notna().any() else cells.clock_seconds(cells.text(column))
    unread = values.isna() & cells.filled(column).notna()
    if unread.any():
        row = unread.idxmax()
        seen = listing(cells.labels(column).value_counts().index, 8)
        fix = (
            f"none of them is in dataset.success_labels={named}"
            if named
            else "name those that mean success in 'dataset.success_labels=[...]'"
        )
        raise DialexpError(
            f"{logs.known['place'][row]}: the outcome '{column.name}' is '{listing([column[row]])}', "
            f"which is neither a number nor a yes or no. Its values are {seen}: correct the record, or {fix}."
        )
    # One system's log may write a failure as -1 and the other's as 0.
    failures = values[values != 1].groupby(logs.known["system"]).nunique()
    return values.clip(lower=0) if values.dropna().isin([-1, 0, 1]).all() and (failures <= 1).all() else values


def _by_labels(column: pd.Series, settings: DatasetSettings, remarks: Remarks) -> pd.Series | None:
    """None if the labels are another outcome's."""
    spelled = cells.labels(column).map(cells.folded, na_action="ignore")
    good, bad = (list(map(cells.folded, as_list(own))) for own in (settings.success_labels, settings.failure_labels))
    success = spelled.isin(good)
    if not success.any():
        return None
    if unseen := [label for label in good + bad if label not in set(spelled)]:
        key = "success_labels" if unseen[0] in good else "failure_labels"
        seen = listing(spelled.dropna().unique())
        remarks.warnings.append(f"dataset.{key}: no {column.name} is {listing(unseen)}; there are {seen}.")
    failure = spelled.isin(bad) if bad else ~success & cells.filled(column).notna()
    if not bad and len(counts := spelled[failure].value_counts()) > 1:
        remarks.warnings.append(
            f"These values of {column.name} count as failures: {listing(f'{k} ({n:,})' for k, n in counts.items())}. "
            "If some mean that it is not known, name the real failures in dataset.failure_labels."
        )
    return success.astype(float).where(success | failure)


def count_crashes(corpus: Corpus) -> None:
    """A crash without a recorded result is a failure; leaving it out would flatter the system."""
    crashed = corpus.dialogues.get("crashed")
    if crashed is None or not crashed.any():
        return
    counts = np.bincount(corpus.side, crashed, len(corpus.systems))
    said = listing(f"{count:,.0f} in {system}" for count, system in zip(counts, corpus.systems, strict=True))
    warning = f"Crashed dialogues: {said}."
    for name in corpus.outcomes:
        unscored = crashed & corpus.outcomes[name].isna()
        if not unscored.any():
            warning += f" They count with their {name}."
        elif corpus.is_binary(name):
            corpus.outcomes.loc[unscored, name] = float(name in corpus.lower_is_better)
            warning += f" {unscored.sum():,} had no {name}, and count as the worse result."
        else:
            warning += f" {unscored.sum():,} had no {name} and are left out of it, which may flatter their system."
    corpus.remarks.warnings.append(warning)


def count_missing(corpus: Corpus) -> None:
    """Missing outcomes are counted aloud, since they are seldom missing at random."""
    side = corpus.side
    sizes = np.bincount(corpus.side, minlength=len(corpus.systems))
    for name in corpus.outcomes:
        missing = np.bincount(side, corpus.outcomes[name].isna(), len(sizes)).astype(int)
        for system, count in zip(corpus.systems, missing, strict=True):
            corpus.remarks.skip(f"dialogues of {system} without the outcome {name}", count)
        share = missing.sum() / sizes.sum()
        if 0 < share < 1:
            spread = (sizes * (missing / sizes - share) ** 2).sum() / (share * (1 - share))
            if special.chdtrc(len(sizes) - 1, spread) < 0.05 or np.ptp(missing / sizes) >= 0.05:
                shares = (
                    f"{m / n:.1%} of {system}" for m, n, system in zip(missing, sizes, corpus.systems, strict=True)
                )
                corpus.remarks.warnings.append(
                    f"The share of dialogues without the outcome {name} differs: {listing(shares)}. "
                    "If those went worse or better than the rest, the gap is biased."
                )


def check_outcomes(corpus: Corpus) -> None:
    skipped = "".join(f"Skipped: {reason} ({count:,}). " for reason, count in corpus.remarks.skipped.items())
    for name, column in corpus.outcomes.items():
        for place, system in enumerate(corpus.systems):
            own = column.notna() & (corpus.side == place)
            if own.sum() < 2:
                raise DialexpError(
                    f"{system} has {counted(own.sum(), 'dialogue')} with the outcome {name}, so that side is "
                    f"all but empty. {skipped}Check dataset.outcome and dataset.system, or collect more dialogues."
                )
            if corpus.groups is not None and len(set(corpus.groups[own])) < 2:
                raise DialexpError(
                    f"All dialogues of {system} are in one group, so chance cannot be told from change. "
                    "Set dataset.group to a finer field, such as the caller or the task."
                )
        if column.nunique() < 2:
            raise DialexpError(
                f"The outcome {name} is constant: it is {column.max():g} in all {column.count():,} dialogues, so "
                "there is nothing to explain. Check dataset.outcome and dataset.success_labels."
            )
        successes, failures = int((column == 1).sum()), int((column == 0).sum())
        if corpus.is_binary(name) and min(successes, failures) < 2:
            raise DialexpError(
                f"The outcome {name} has {counted(failures, 'failure')} and "
                f"{counted(successes, 'success', 'successes')}: too few to learn from. Collect at least 2 of each."
            )
