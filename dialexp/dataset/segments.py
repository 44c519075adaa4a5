"""Segments: what is fixed before a dialogue begins, such as its language."""

import re
from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from dialexp.arrays import Ints
from dialexp.errors import DialexpError, listing
from dialexp.io import cells
from dialexp.io.names import ID_NAME, needed, squeezed
from dialexp.model.corpus import Corpus
from dialexp.model.notices import Notice, note, warning
from dialexp.readers.logs import Logs
from dialexp.settings import as_list
from dialexp.stats.counts import independence_p
from dialexp.stats.dependence import on_both_sides

USUAL_NAMES = ("language", "lang", "locale", "channel", "country", "category", "domain", "difficulty")
AFTERWARDS = re.compile(
    "(?i)fail|error|reason|status|result|outcome|reward|score|success|solved|pass|grade|verdict|terminat|rating|feedback"
    "|^patch_|^interrupted$"
)
NO_VALUE = "(none)"
MAX_VALUES, MAX_GUESSED_VALUES = 250, 20  # the second for a field without a usual name, or one of numbers
MAX_LABEL = 40  # characters; a longer value is text
DIALOGUES_PER_VALUE = 3  # or tasks per value, below which a field only names them
TELLS_THE_OUTCOME = 0.8  # the share of an outcome's variance that a field explains if it was set afterwards
UNEVEN = 0.05  # the p-value below which the mix differs, before dividing by the number of fields


def read_segments(
    logs: Logs, given: object, taken: Collection[str | None], tasks: pd.Series, outcomes: pd.DataFrame
) -> tuple[pd.DataFrame, list[Notice]]:
    """A column of labels per segment. `taken` are the fields that have another role."""
    if given is not None:
        names = [needed(name, logs.fields, "dataset.segments") for name in as_list(given)]
        for name in names:
            if name in taken or cells.labels(logs.fields[name]).nunique() > MAX_VALUES:
                fault = "has another role" if name in taken else f"has over {MAX_VALUES} values"
                raise DialexpError(
                    f"dataset.segments names '{name}', which {fault}. Name a field such as the language."
                )
    else:
        # Only where runs of a task end differently can a field show that it does not follow the outcome.
        runs_differ = bool((outcomes.groupby(tasks).nunique() > 1).any(axis=None))
        spare = (name for name in logs.fields if name not in taken and not AFTERWARDS.search(name))
        names = [name for name in spare if _is_segment(logs.fields[name], tasks if runs_differ else None, outcomes)]
    segments = pd.DataFrame(
        {name: cells.labels(logs.fields[name]).fillna(NO_VALUE) for name in names}, logs.index.index
    )
    said = f"Took {listing(names)} as fixed before a dialogue begins; dataset.segments names others, or []."
    return segments, [note("segments", said)] if names and given is None else []


def _is_segment(column: pd.Series, tasks: pd.Series | None, outcomes: pd.DataFrame) -> bool:
    name = str(column.name)
    usual = squeezed(name.rpartition(".")[2]) in USUAL_NAMES
    if not usual and (tasks is None or ID_NAME.search(name) or column.astype("str").nunique() > MAX_GUESSED_VALUES):
        return False
    labels = cells.labels(column)
    most = MAX_VALUES if usual and cells.numbers(labels, "point").isna().all() else MAX_GUESSED_VALUES
    units = len(labels) if usual or tasks is None else tasks.nunique()
    if not 1 < labels.nunique() <= min(most, units / DIALOGUES_PER_VALUE) or labels.str.len().max() > MAX_LABEL:
        return False
    labels = labels.fillna(NO_VALUE)
    if tasks is not None and (labels.groupby(tasks).nunique() == 1).all():
        return True
    return usual and not _tells(labels, outcomes)


def read_categories(logs: Logs, taken: Collection[str | None], outcomes: pd.DataFrame) -> pd.DataFrame:
    """The other fields with a few words as their values. Nothing tells whether those were fixed beforehand."""
    found, some = {}, logs.some_fields
    for name in (name for name in logs.fields if name not in taken and not AFTERWARDS.search(name)):
        values = some[name].dropna().tolist()
        if not all(re.search(r"[^\W\d]", value) and len(value) <= MAX_LABEL for value in map(str, values)):
            continue
        sample = set(map(str, values))
        if 1 < len(sample) <= MAX_GUESSED_VALUES and not cells.TRUTH.keys() >= set(map(str.lower, sample)):
            labels = cells.labels(logs.fields[name]).fillna(NO_VALUE)
            if labels.nunique() <= min(MAX_GUESSED_VALUES, len(labels) / DIALOGUES_PER_VALUE) and not _tells(
                labels, outcomes
            ):
                found[name] = labels
    return pd.DataFrame(found, logs.index.index)


def _tells(labels: pd.Series, outcomes: pd.DataFrame) -> bool:
    return bool((outcomes.groupby(labels).transform("mean").var() / outcomes.var() > TELLS_THE_OUTCOME).any())


def with_even_categories(corpus: Corpus) -> Corpus:
    """Two versions, with each category whose mix is alike on both as a segment. The others may be what changed."""
    even = [name for name, labels in corpus.categories.items() if _mix_p(labels, corpus.version_numbers) >= UNEVEN]
    if corpus.has("task"):  # there, a segment is what comes with the task
        return replace(corpus, categories=corpus.categories.drop(columns=even))
    segments = pd.concat([corpus.segments, corpus.categories[even]], axis=1)
    return replace(corpus, segments=segments, categories=corpus.categories.drop(columns=even))


def _mix_p(labels: pd.Series, side: Ints) -> float:
    """The p-value for the claim that the labels' shares differ between the sides."""
    return independence_p(labels.groupby([labels, side]).size().unstack(fill_value=0))


def uneven_segments(corpus: Corpus, *, by_task: bool) -> tuple[tuple[str, ...], list[Notice]]:
    """The segments whose mix differs between the two versions, as far as they leave dialogues to compare."""
    side, segments, p_values = corpus.version_numbers, corpus.segments, {}
    for name, labels in segments.items():
        comes_with_task = by_task and (labels.groupby(corpus.dialogues["task"]).nunique() == 1).all()
        if not comes_with_task and labels.nunique() > 1 and np.ptp(side):
            p_values[name] = _mix_p(labels, side)
    uneven, notices = list[str](), []
    for name in sorted(p_values, key=p_values.__getitem__):
        if p_values[name] >= UNEVEN / len(p_values):
            break
        if on_both_sides(segments.groupby([*uneven, name]).ngroup().to_numpy(), side).mean() > 0.5:
            uneven.append(name)
        else:
            said = f"The sides differ so much in {name} that they cannot be compared at the same mix of it."
            notices.append(warning("no_common_mix", f"{said} The gap may be due to that."))
    return tuple(uneven), notices
