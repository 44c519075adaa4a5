"""The study's design, found in the fields' values: what pairs the versions, what clusters dialogues, what is a copy."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd
from scipy import special

from dialexp.dataset.properties import SENTENCE_WORDS
from dialexp.dataset.segments import AFTERWARDS, MAX_GUESSED_VALUES
from dialexp.dataset.shared_tasks import ENOUGH_TASKS
from dialexp.io import cells
from dialexp.io.dates import looks_like_dates
from dialexp.io.names import ID_NAME, first_of, squeezed
from dialexp.model.notices import skipped, warning
from dialexp.model.shelf import CALLS, TURNS
from dialexp.readers.logs import ID_NAMES, Logs
from dialexp.stats.counts import independence_p

Labels = dict[str, pd.Series]  # by field
PROMPT = "first_message"  # the name under which a dialogue's first message can be its task
PEOPLE = re.compile(r"(?:^|\.)(user|caller|customer|client|account|speaker|participant)(?:id)?$")
DECIMAL = re.compile(r"[+-]?\d*[.,]\d*[1-9]\d*(?:[eE][+-]?\d+)?")
MOST_FIELDS = 50  # that are looked at in full

# A field pairs two versions if these shares are reached, which measurements do not reach by chance.
SHARED = 0.8  # of the smaller side's values are on both sides
REGULAR = 0.8  # of those are equally often on a side
CLEAR_Z = 4  # the evidence that another field agrees between rows with one number
LAGS = 12  # row numbers are also tried this far apart, since sorted and periodic columns agree there too

REPEATING = 0.1  # the share of the dialogues that must share their value for a field to cluster them
FEWEST_GROUPS = 10
LARGEST_GROUP = 0.1  # of the dialogues; a larger value is a category's usual one, such as "none"
LARGEST_CROSSED = 25  # dialogues per value and version, above which a field that all versions share is a category
CLEAR_P = 0.001


def identifiers(logs: Logs, taken: Collection[str | None]) -> Labels:
    """The fields that could name things, as text, with those first that are named like an id."""
    found: Labels = {}
    for name in sorted((name for name in logs.fields if name not in taken), key=lambda name: not is_id(name)):
        sample = logs.some_fields[name].dropna()
        if len(found) < MOST_FIELDS and _could_be_names(sample.tolist()) and not looks_like_dates(sample):
            found[name] = cells.ids(logs.fields[name])
    return found


def _could_be_names(sample: list[object]) -> bool:
    """Whether the values are many, none has decimals, and at most half have a unit, as 12% and $40 do."""
    if any(DECIMAL.fullmatch(str(value)) for value in sample) or len(distinct := set(map(str, sample))) < ENOUGH_TASKS:
        return False
    values = pd.Series(list(distinct), dtype="str")
    has_unit = cells.numbers(values, "point").notna() & ~values.str.fullmatch(r"[\d\s.+-]+")
    return bool(has_unit.mean() <= 0.5)


def is_id(field: str) -> bool:
    """Whether a field is named like an id or like a person."""
    return bool(ID_NAME.search(field) or PEOPLE.search(squeezed(field)))


def _are_numbers(labels: pd.Series) -> bool:
    return bool(labels.dropna().str.fullmatch(r"-?\d{1,15}").mean() > 0.5)


def first_messages(logs: Logs) -> pd.Series | None:
    """What the user said first in each dialogue; None if the logs hold no such text."""
    if "text" not in logs.turns or logs.system_first:
        return None
    first = logs.turns.loc[~logs.turns["dialogue"].duplicated(), ["dialogue", "text"]]
    return first.set_index("dialogue")["text"].reindex(logs.index.index).astype("str").rename(PROMPT)


def without_copies(logs: Logs) -> Logs:
    """The logs with each dialogue once, where one version repeats an identifier and everything else."""
    versions, ids = logs.index["version"], identifiers(logs, ())
    # In a table of trials, rows repeat their question, and some repeat its outcome too. Those are no copies.
    repeats = {
        name: pd.concat([versions, labels], axis=1).duplicated() | labels.isna()
        for name, labels in ids.items()
        if is_id(name) or (labels.nunique() > MAX_GUESSED_VALUES and not _are_numbers(labels))
    }
    if not repeats or not all(again.any() for again in repeats.values()):
        return logs
    content = pd.util.hash_pandas_object(logs.fields.astype("str"), index=False).to_numpy().copy()
    for table in (logs.turns, logs.calls):
        rows = table.assign(dialogue=table.groupby("dialogue").cumcount())
        np.add.at(content, table["dialogue"].to_numpy(), pd.util.hash_pandas_object(rows, index=False).to_numpy())
    is_copy = logs.index.filter(["version", "time", TURNS, CALLS]).assign(content=content).duplicated()
    if (name := next((name for name, again in repeats.items() if again.equals(is_copy)), None)) is None:
        return logs
    said = f"{is_copy.sum():,} rows repeat an earlier one's {name} and everything else, so each counts once."
    return logs.take(np.flatnonzero(~is_copy)).noting(
        [skipped("copies", "exact copies", is_copy.sum()), warning("copies", said)]
    )


def pairing_field(logs: Logs, candidates: Labels, outcome: pd.Series) -> str | None:
    """The field that names the same items in the two largest versions; of several, the one that pairs the most."""
    versions = logs.index["version"]
    sides = [versions == name for name in versions.value_counts().index[:2]]
    paired = {
        name: count
        for name, labels in candidates.items()
        if len(sides) == 2 and (count := _items_in_common(labels, sides))
        if _drops_fairly(labels, sides, outcome) and not _only_counts_rows(logs, labels, sides, outcome)
    }
    # Of equally good fields the shorter reads best, as an id does beside a question's text.
    return max(paired, key=lambda name: (paired[name], is_id(name), -candidates[name].str.len().mean()), default=None)


def _items_in_common(labels: pd.Series, sides: list[pd.Series]) -> int:
    """The number of shared values if they are laid out as an evaluation's items are, and else 0."""
    counts = [labels[side].value_counts() for side in sides]
    shared = counts[0].index.intersection(counts[1].index)
    if len(shared) < max(ENOUGH_TASKS, SHARED * min(map(len, counts))) or labels.notna().mean() < SHARED:
        return 0
    is_regular = all(own[shared].value_counts(normalize=True).max() >= REGULAR for own in counts)
    is_segment = len(shared) <= MAX_GUESSED_VALUES and min(own[shared].median() for own in counts) > 1
    return len(shared) if is_regular and not is_segment else 0


def _drops_fairly(labels: pd.Series, sides: list[pd.Series], outcome: pd.Series) -> bool:
    """False if the unshared values hold a gap of their own, as a column of the versions' answers would."""
    first, second = (outcome[one & ~labels.isin(labels[other])].dropna() for one, other in (sides, sides[::-1]))
    if is_id(str(labels.name)) or first.empty or second.empty:
        return True
    return bool(abs(first.mean() - second.mean()) <= outcome.std() * np.sqrt(1 / len(first) + 1 / len(second)))


def _serial_numbers(labels: pd.Series, sides: list[pd.Series]) -> pd.Series | None:
    """The number in each label if every side counts its rows from 0 or 1, as in 7 or call-7; else None."""
    parts = labels.str.extract(r"^(\D*)(\d{1,9})$")
    if parts[1].isna().any() or parts[0].nunique() > 1:
        return None
    numbers = parts[1].astype(int)
    counts = all(
        own.is_unique and own.min() <= 1 and np.ptp(own) < len(own) for own in (numbers[side] for side in sides)
    )
    return numbers if counts else None


def _only_counts_rows(logs: Logs, labels: pd.Series, sides: list[pd.Series], outcome: pd.Series) -> bool:
    """Whether the labels are serial numbers, and nothing else shows that equal ones are the same item.

    Bare numbers and dialogues' own ids need another field that agrees. Others, such as q7, must not be contradicted.
    """
    if (numbers := _serial_numbers(labels, sides)) is None:
        return False
    prompts = first_messages(logs)
    others = [*(column for name, column in logs.fields.iloc[:, :MOST_FIELDS].items() if name != labels.name), outcome]
    is_bare = _are_numbers(labels) or first_of(ID_NAMES[:-1], [str(labels.name)])
    if not is_bare and (prompts is None or prompts.nunique() < ENOUGH_TASKS):
        return False
    return not any(_agrees(column, numbers, sides) for column in [*others, prompts] if column is not None)


def _agrees(column: pd.Series, numbers: pd.Series, sides: list[pd.Series]) -> bool:
    """Whether rows with one number have the same value clearly more often than rows with nearby numbers do."""
    codes = pd.Series(pd.factorize(column.astype("str"))[0], numbers.to_numpy())
    size = min(side.sum() for side in sides)
    first, second = (codes[side.to_numpy()].sort_index().to_numpy()[:size] for side in sides)
    if len(set(first)) == size and _serial_numbers(cells.ids(column), sides) is not None:
        return False  # another count of the rows
    by_chance = max((first == np.roll(second, lag)).mean() for lag in range(1, min(LAGS, size - 1) + 1))
    return bool(
        (first == second).mean() - by_chance > CLEAR_Z * np.sqrt((by_chance * (1 - by_chance) + 1 / size) / size)
    )


def grouping_field(logs: Logs, candidates: Labels, outcome: pd.Series, tasks: pd.Series | None) -> str | None:
    """The field by which dialogues repeat; of several, the one within which the outcome is most alike."""
    versions = logs.index["version"]
    residuals = (outcome - outcome.groupby(versions).transform("mean")).fillna(0)
    sides = [versions == name for name in versions.unique()]
    groups = {
        name: labels
        for name, labels in candidates.items()
        if _repeats(labels, versions, residuals)
        and (PEOPLE.search(squeezed(name)) or _serial_numbers(labels, sides) is None)
        and (tasks is None or (tasks.groupby(labels).nunique() > 1).any())
    }
    return max(groups, key=lambda name: (residuals.groupby([versions, groups[name]]).sum() ** 2).sum(), default=None)


def _repeats(labels: pd.Series, versions: pd.Series, residuals: pd.Series) -> bool:
    """Whether the field names units that several dialogues share, and is no category and no measurement."""
    name, counts = str(labels.name), labels.value_counts()
    if counts[counts > 1].sum() < REPEATING * len(labels) or labels.notna().mean() < 0.5:
        return False
    could_be = len(counts) >= FEWEST_GROUPS and counts.max() < len(labels) / 2
    if is_id(name) or not could_be:
        return bool(could_be)
    if AFTERWARDS.search(name):
        return False
    if _are_numbers(labels):
        return len(counts) > MAX_GUESSED_VALUES and _neighbours_differ(
            pd.to_numeric(labels, errors="coerce"), residuals
        )
    table = residuals.groupby([labels, versions]).size().unstack(fill_value=0)
    is_nested = table[(table > 0).sum(axis=1) > 1].sum(axis=None) < len(labels) / 2  # most saw one version only
    is_spread = len(counts) > MAX_GUESSED_VALUES and counts.max() <= LARGEST_GROUP * len(labels)
    if is_nested or not is_spread:  # a version's few set replies are no users
        return bool(is_nested and (is_spread or counts.index.str.count(" ").to_numpy().mean() < SENTENCE_WORDS - 1))
    # A word whose frequency changes with the version, such as a last state, may be the very thing that changed.
    is_even = counts.index.str.contains(r"\d").all() or independence_p(table) > CLEAR_P
    return bool(is_even and table.mean(axis=None) <= LARGEST_CROSSED)


def _neighbours_differ(numbers: pd.Series, residuals: pd.Series) -> bool:
    """Whether the outcome jumps from one number to the next, as it does between ids and not along a measurement."""
    cells = residuals.groupby(numbers).agg(["mean", "size"])
    variances = residuals.var() * (1 / cells["size"] + 1 / cells["size"].shift())
    jumps = (cells["mean"].diff() ** 2 / variances).dropna().clip(upper=9)  # so that one threshold is no evidence
    return bool(len(jumps) and jumps.mean() > 1 + special.ndtri(1 - CLEAR_P) * np.sqrt(3 / len(jumps)))
