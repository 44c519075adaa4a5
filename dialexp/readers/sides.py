"""Which system each dialogue belongs to, and which two are compared."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from dialexp.corpus import Remarks
from dialexp.errors import DialexpError, listing
from dialexp.paths import natural
from dialexp.readers import cells
from dialexp.readers.logs import Logs, find
from dialexp.readers.moments import Calendar
from dialexp.settings import DatasetSettings, as_list

EARLIER = ("old", "before", "control", "baseline", "base", "pre", "previous", "original", "legacy", "champion", "off")
LATER = ("new", "after", "treatment", "alternate", "candidate", "post", "variant", "test", "challenger", "on", "canary")


def system_field(logs: Logs, settings: DatasetSettings) -> str | None:
    """The field that names the version, unless the time or the files do."""
    if settings.split_at is not None:
        return None
    by_file = "file" in logs.known and logs.known["file"].nunique() > 1
    if by_file and settings.system in (None, "system"):
        column = settings.system and find(settings.system, logs.fields)
        if not column or cells.labels(logs.fields[column]).nunique() < 2:
            return None
        if (
            logs.known["file"].nunique() == 2
            and cells.labels(logs.fields[column]).groupby(logs.known["file"]).nunique().min() > 1
        ):
            logs.remarks.warnings.append(
                f"Both files are pooled and split by '{column}'. To compare the files, set dataset.system=null."
            )
        return column
    if find(settings.system or "system", logs.fields) is None and settings.system in (None, "system"):
        raise DialexpError(
            "The data has no field 'system'. Name the version's field in dataset.system, give a path per version "
            "('dataset.path=[OLD,NEW]'), or set dataset.time and dataset.split_at. "
            f"Its fields are: {listing(logs.fields, 20)}."
        )
    return str(logs.column(settings.system or "system", "dataset.system").name)


def before_and_after(times: pd.Series, written: pd.Series, at: Any, calendar: Calendar, remarks: Remarks) -> pd.Series:
    """`before` or `after` for each of the `times`; `written` is how the log spells them."""
    if str(at).casefold() == "median":
        moment = times.dropna().sort_values().iloc[times.count() // 2]
    else:
        asked = pd.Series([at], name="dataset.split_at")
        order = calendar.order_in(asked) or calendar.order_in(written.head(10_000))
        moment = replace(calendar, date_order=order).read(asked).iloc[0]
    if pd.isna(moment):
        raise DialexpError(f"dataset.split_at is {at!r}, but must be median or a moment such as 2026-03-04T12:00.")
    if not times.min() < moment <= times.max():
        raise DialexpError(
            f"One side of dataset.split_at ({moment}) is empty: the dialogues run from {times.min()} to "
            f"{times.max()}. Choose a moment between them."
        )
    remarks.notes.append(f"The dialogues are split at {moment}, which itself counts as after.")
    return pd.Series(np.where(times < moment, "before", "after"), index=times.index, dtype="str").where(times.notna())


def matching(values: Any, labels: pd.Series, key: str) -> list[str]:
    """The labels that a setting's values stand for."""
    present, found = [str(label) for label in labels.dropna().unique()], []
    for value in as_list(values):
        same = [label for label in present if cells.folded(label) == cells.folded(value)]
        # The command line has already made the number 1.1 of the version 1.10.
        if isinstance(value, int | float) and (isinstance(value, float | bool) or not same):
            amounts = cells.numbers(pd.Series(present, dtype="str"), "point")
            same = [label for label, amount in zip(present, amounts, strict=True) if amount == value]
        if len(same) > 1:
            raise DialexpError(f"{key}={value} could mean {listing(same)}. Quote it: \"{key}='{same[-1]}'\".")
        if not same:
            raise DialexpError(f"No dialogue has {key}={value}, so that side is empty. Choose from: {census(labels)}.")
        found += same
    return list(dict.fromkeys(found))


def census(labels: pd.Series) -> str:
    counts = labels.value_counts()
    return listing((f"{name} ({counts[name]:,})" for name in sorted(counts.index, key=natural)), most=20)


def two_sides(labels: pd.Series, settings: DatasetSettings, in_order: bool, remarks: Remarks) -> list[list[str]]:
    """The baseline's labels and the alternate's. With `in_order`, the first to appear is the baseline."""
    present = [str(label) for label in labels.dropna().unique()]
    baseline = matching(settings.baseline, labels, "dataset.baseline")
    alternate = matching(settings.alternate, labels, "dataset.alternate")
    if both := set(baseline) & set(alternate):
        raise DialexpError(
            f"{listing(sorted(both))} is in both dataset.baseline and dataset.alternate. Keep it in one."
        )
    if baseline and alternate:
        return [baseline, alternate]
    rest = [label for label in present if label not in baseline + alternate]
    if len(rest) < (1 if baseline or alternate else 2):
        raise DialexpError(
            f"One side is empty: the only versions are {census(labels) or 'none'}. Name the field that tells two "
            "versions apart in dataset.system, give two paths, or set dataset.time and dataset.split_at."
        )
    if len(rest) > (1 if baseline or alternate else 2):
        raise DialexpError(
            f"There are {len(present):,} versions: {census(labels)}. "
            "Choose two with dataset.baseline and dataset.alternate; each also takes a list."
        )
    if baseline or alternate:
        return [baseline or rest, alternate or rest]
    first, second = rest if in_order else sorted(rest, key=lambda label: (_lateness(label), natural(label)))
    remarks.notes.append(f"Took {first} as the baseline and {second} as the alternate; dataset.baseline changes that.")
    return [[first], [second]]


def _lateness(label: str) -> int:
    words = set(label.casefold().replace("_", " ").replace("-", " ").split())
    return len(words.intersection(LATER)) - len(words.intersection(EARLIER))
