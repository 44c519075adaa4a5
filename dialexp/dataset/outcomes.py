"""Outcomes as numbers."""

import pandas as pd

from dialexp.errors import DialexpError, listing
from dialexp.io import cells
from dialexp.model.notices import Notice, warning
from dialexp.readers.logs import Logs
from dialexp.settings import DatasetSettings, as_list


def read_outcomes(logs: Logs, settings: DatasetSettings, decimal: str | None) -> tuple[pd.DataFrame, list[Notice]]:
    """1 and 0 for a binary outcome, else its numbers; NaN only where the log has none."""
    outcomes, notices = {}, []
    good, bad = (
        list(map(cells.folded, as_list(given))) for given in (settings.success_labels, settings.failure_labels)
    )
    for name in map(str, as_list(settings.outcome)):
        if name == "system":
            raise DialexpError("An outcome cannot be called 'system', which names the other task. Rename it.")
        column = logs.column(name, "dataset.outcome")
        labels = cells.labels(column).map(cells.folded, na_action="ignore") if good else column
        if good and labels.isin(good).any():  # else the labels are another outcome's
            outcomes[name], doubts = _from_labels(labels, good, bad)
            notices += doubts
        else:
            outcomes[name] = _from_numbers(column, logs, decimal, good)
    return pd.DataFrame(outcomes, index=logs.index.index).mask(logs.text("void").notna(), axis=0), notices


def _from_numbers(column: pd.Series, logs: Logs, decimal: str | None, good: list[str]) -> pd.Series:
    values = cells.numbers(column, decimal)
    values = values if values.notna().any() else cells.clock_seconds(cells.text(column))
    unread = values.isna() & cells.filled(column).notna()
    if unread.any():
        row = unread.idxmax()
        seen = listing(cells.labels(column).value_counts().index, 8)
        fix = (
            f"none of them is in dataset.success_labels={good}"
            if good
            else "name those that mean success in 'dataset.success_labels=[...]'"
        )
        raise DialexpError(
            f"{logs.index['place'][row]}: the outcome '{column.name}' is '{listing([column[row]])}', "
            f"which is neither a number nor a yes or no. Its values are {seen}: correct the record, or {fix}."
        )
    # One system's log may write a failure as -1 and the other's as 0.
    spellings_of_failure = values[values != 1].groupby(logs.index["version"]).nunique()
    binary = values.dropna().isin([-1, 0, 1]).all() and (spellings_of_failure <= 1).all()
    return values.clip(lower=0) if binary else values


def _from_labels(labels: pd.Series, good: list[str], bad: list[str]) -> tuple[pd.Series, list[Notice]]:
    success, notices = labels.isin(good), []
    if unseen := [label for label in good + bad if label not in set(labels)]:
        key = "success_labels" if unseen[0] in good else "failure_labels"
        seen = listing(labels.dropna().unique())
        notices.append(
            warning("unseen_labels", f"dataset.{key}: no {labels.name} is {listing(unseen)}; there are {seen}.", seen)
        )
    failure = labels.isin(bad) if bad else ~success & cells.filled(labels).notna()
    if not bad and len(counts := labels[failure].value_counts()) > 1:
        values = listing(f"{label} ({count:,})" for label, count in counts.items())
        said = (
            f"These values of {labels.name} count as failures: {values}. "
            "If some mean that it is not known, name the real failures in dataset.failure_labels."
        )
        notices.append(warning("several_failures", said, values))
    return success.astype(float).where(success | failure), notices
