"""Which version each dialogue belongs to."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from dialexp.errors import DialexpError, listing
from dialexp.io import cells
from dialexp.io.dates import Calendar
from dialexp.io.names import find
from dialexp.io.paths import natural
from dialexp.masking.secrets import hashed
from dialexp.model.notices import Notice, note, skipped, warning
from dialexp.readers.logs import Logs
from dialexp.settings import DatasetSettings, as_list

ONLY_VERSION = "all"  # for data that names none and came from no file


def read_versions(
    logs: Logs, settings: DatasetSettings, calendar: Calendar, *, required: bool
) -> tuple[pd.Series, str | None, list[Notice]]:
    """Each dialogue's version, missing if it has none; and the field that names it, unless time or files do."""
    if settings.split_at is not None:
        labels, notices = _before_and_after(logs, settings, calendar)
        return labels, None, notices
    files = logs.index.get("file", pd.Series(ONLY_VERSION, logs.index.index, "str"))
    field = _version_field(logs, files, settings.system, required=required)
    labels = cells.labels(logs.fields[field]) if field else files
    notices = [skipped("no_version", "dialogues without a system", labels.isna().sum())]
    if field and settings.system == "system" and files.nunique() == 2 and labels.groupby(files).nunique().min() > 1:
        said = f"Both files are pooled and split by '{field}'. To compare the files, set dataset.system=null."
        notices.append(warning("pooled_files", said))
    return labels, field, notices


def _version_field(logs: Logs, files: pd.Series, given: str | None, *, required: bool) -> str | None:
    if given not in (None, "system"):
        return str(logs.column(given, "dataset.system").name)
    field = find("system", logs.fields)
    if files.nunique() > 1:
        return field if given and field and cells.labels(logs.fields[field]).nunique() > 1 else None
    if field is None and required:
        raise DialexpError(
            "The data has no field 'system'. Name the version's field in dataset.system, give a path per version "
            "('dataset.path=[OLD,NEW]'), or set dataset.time and dataset.split_at. "
            f"Its fields are: {listing(logs.fields, 20)}."
        )
    return field if required or (field and logs.fields[field].notna().any()) else None


def _before_and_after(logs: Logs, settings: DatasetSettings, calendar: Calendar) -> tuple[pd.Series, list[Notice]]:
    if "time" not in logs.index or logs.index["time"].isna().all():
        raise DialexpError("dataset.split_at needs each dialogue's time. Name its field in dataset.time.")
    times, at = logs.index["time"], settings.split_at
    if str(at).casefold() == "median":
        moment = times.dropna().sort_values().iloc[times.count() // 2]
    else:
        asked = pd.Series([at], name="dataset.split_at")
        written = logs.fields[logs.time_field] if logs.time_field else times
        order = calendar.order_in(asked) or calendar.order_in(written.head(10_000))
        moment = replace(calendar, date_order=order).read(asked).iloc[0]
    if pd.isna(moment):
        raise DialexpError(f"dataset.split_at is {at!r}, but must be median or a moment such as 2026-03-04T12:00.")
    if not times.min() < moment <= times.max():
        raise DialexpError(
            f"One side of dataset.split_at ({moment}) is empty: the dialogues run from {times.min()} to "
            f"{times.max()}. Choose a moment between them."
        )
    labels = pd.Series(np.where(times < moment, "before", "after"), times.index, "str").where(times.notna())
    return labels, [
        skipped("no_time", "dialogues without a time", times.isna().sum()),
        note("split", f"The dialogues are split at {moment}, which itself counts as after."),
    ]


def in_natural_order(labels: pd.Series) -> tuple[str, ...]:
    """The distinct labels, with v2 before v10."""
    return tuple(sorted(map(str, labels.dropna().unique()), key=natural))


def matching(values: Any, labels: pd.Series, key: str) -> list[str]:
    """The labels that a setting's values stand for."""
    present, found = [str(label) for label in labels.dropna().unique()], []
    for value in as_list(values):
        # The logs' credentials are masked by now.
        spellings = {cells.folded(value), cells.folded(hashed(str(value)))}
        same = [label for label in present if cells.folded(label) in spellings]
        # YAML has already made the number 1.1 of the version 1.10.
        if isinstance(value, float | bool) or (not same and re.fullmatch(r"-?\d+(\.0+)?", str(value))):
            amounts = cells.numbers(pd.Series(present, dtype="str"), "point")
            same = [label for label, amount in zip(present, amounts, strict=True) if amount == float(value)]
        if len(same) > 1:
            raise DialexpError(f"{key}={value} could mean {listing(same)}. Quote it: \"{key}='{same[-1]}'\".")
        if not same:
            raise DialexpError(f"No dialogue has {key}={value}, so that side is empty. Choose from: {census(labels)}.")
        found += same
    return list(dict.fromkeys(found))


def census(labels: pd.Series) -> str:
    """Each label with its count, for a message."""
    counts = labels.value_counts()
    return listing((f"{name} ({counts[name]:,})" for name in sorted(counts.index, key=natural)), most=20)
