"""From logs to a corpus: which field is the version, the outcome, the task, the group, a segment or a feature."""

import re
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import replace
from functools import partial
from itertools import chain

import numpy as np
import pandas as pd

from dialexp.dataset import doubts, guessing, versions
from dialexp.dataset.broken import broken_by_version
from dialexp.dataset.derived import Defines, true_labels, with_derived_outcomes
from dialexp.dataset.design import is_id, without_copies
from dialexp.dataset.direction import directions
from dialexp.dataset.obstacles import read_judges
from dialexp.dataset.order import order_of
from dialexp.dataset.outcomes import read_outcomes
from dialexp.dataset.properties import read_properties
from dialexp.dataset.questions import expected_answers, scored_in_several_ways, with_questions
from dialexp.dataset.segments import read_categories, read_segments
from dialexp.dataset.setup import read_setup
from dialexp.dataset.sides import contrast, sides_of
from dialexp.dataset.times import with_times
from dialexp.dataset.units import read_units, with_units
from dialexp.dataset.writes import read_writes
from dialexp.errors import DialexpError, counted
from dialexp.io import cells
from dialexp.io.dates import Calendar
from dialexp.io.names import find, first_of
from dialexp.model.corpus import LABELS, Corpus
from dialexp.model.notices import skipped
from dialexp.model.shelf import CALLS, NUMBER, TURNS
from dialexp.readers.logs import Logs
from dialexp.settings import DatasetSettings, as_list


def resolve_roles(
    logs: Logs, settings: DatasetSettings, *, needs_outcome: bool = False, defines: Defines | None = None
) -> Corpus:
    """Every version's dialogues. A role that neither the settings nor the logs settle is left empty."""
    logs, version_field = _with_versions(logs, settings, required=False)
    settings, logs = _with_outcome(logs, settings, required=needs_outcome)
    names = versions.in_natural_order(logs.index["version"])
    return _corpus(settings, logs, names, version_field, broken_by_version(logs), defines)


def choose_sides(logs: Logs, settings: DatasetSettings, defines: Defines | None = None) -> Corpus:
    """The versions that the settings choose, the baseline first; two come as a `Contrast`. They need an outcome."""
    logs, version_field = _with_versions(logs, settings, required=True)
    sides, ordered, notices = sides_of(logs, settings, as_listed=_are_in_order(logs, settings, version_field))
    # The other versions go first, so that a fault in one of them stops nothing.
    rows = [np.flatnonzero(logs.index["version"].isin(names)) for names in sides]
    others = skipped("other_versions", "dialogues of other systems", len(logs.index) - sum(map(len, rows)))
    chosen = logs.take(np.concatenate(rows)).noting([*notices, others])
    settings, chosen = _with_outcome(chosen, settings, required=True)
    corpus = _corpus(settings, chosen, tuple(chain(*sides)), version_field, broken_by_version(logs), defines)
    corpus, named = replace(corpus, ordered=ordered), {"+".join(names): corpus.rows_of(*names) for names in sides}
    return contrast(corpus, named, settings) if len(sides) == 2 else corpus.regrouped(named)


def first_version(logs: Logs, settings: DatasetSettings) -> str:
    """`baseline` if it is set; else the first path, or the one that came first, or the first to appear."""
    logs, version_field = _with_versions(logs, settings, required=False)
    labels = logs.index["version"]
    if named := versions.matching(settings.baseline, labels, "dataset.baseline"):
        return named[0]
    order = order_of(list(labels.unique()), labels, logs.index.get("time"))
    return order.names[0] if order and not _are_in_order(logs, settings, version_field) else str(labels.iloc[0])


def _are_in_order(logs: Logs, settings: DatasetSettings, version_field: str | None) -> bool:
    """Whether the versions appear in their order in time, as listed paths do and those of a glob need not."""
    is_glob = isinstance(path := getattr(settings, "path", None), str) and re.search(r"[*?\[]", path)
    return logs.oldest_first if version_field else settings.split_at is None and not is_glob


def _with_outcome(logs: Logs, settings: DatasetSettings, *, required: bool) -> tuple[DatasetSettings, Logs]:
    """With the outcome filled in, for a format that looks for it."""
    if not settings.GUESSES or settings.outcome is not None:
        return settings, logs
    if logs.score_fields and not required:
        return replace(
            settings, outcome=[name for name in logs.score_fields if guessing.is_numeric(logs.fields.get(name))]
        ), logs
    with _unless(required):
        outcome, notices = guessing.guess_outcome(logs)
        settings, logs = replace(settings, outcome=outcome), logs.noting(notices)
    return settings, logs


def _unless(required: bool) -> AbstractContextManager[None]:
    """Lets a guess fail in silence, unless its role is required."""
    return nullcontext() if required else suppress(DialexpError)


def _with_versions(logs: Logs, settings: DatasetSettings, *, required: bool) -> tuple[Logs, str | None]:
    """The dialogues that `where` keeps, each with its `version`; and the field that names it, if one does."""
    if logs.fields.empty and logs.index.empty:
        if broken := sum(broken_by_version(logs).values()):
            raise DialexpError(
                f"All {counted(broken, 'record')} are broken, so none is left. Without dataset.skip_broken, the error "
                "says what is wrong with the first; `dialexp describe PATH` shows how the file is read."
            )
        raise DialexpError("The data holds no dialogue. Check dataset.path and the dataset's format.")
    for name, values in (settings.where or {}).items():
        labels = cells.labels(logs.column(name, "dataset.where"))
        logs = logs.take(np.flatnonzero(labels.isin(versions.matching(values, labels, f"dataset.where.{name}"))))
    logs = with_times(with_questions(logs, settings), settings)
    if settings.GUESSES and settings.system is None and settings.split_at is None:
        with _unless(required):
            system, notices = guessing.guess_version(logs)
            settings, logs = replace(settings, system=system), logs.noting(notices)
    labels, field, notices = versions.read_versions(logs, settings, Calendar.of(settings), required=required)
    logs = without_copies(logs.indexed(version=labels).noting(notices).take(np.flatnonzero(labels.notna())))
    return logs.noting(scored_in_several_ways(logs)), field


def _corpus(
    settings: DatasetSettings,
    logs: Logs,
    names: tuple[str, ...],
    version_field: str | None,
    broken: dict[str | None, int],
    defines: Defines | None,
) -> Corpus:
    _check_ids(logs.index)
    logged, unscored = logs.fields.columns, replace(settings, outcome=None, lower_is_better=None)
    logs = with_derived_outcomes(
        logs, settings, defines, partial(_corpus, unscored, logs, names, version_field, broken, defines)
    )
    labels = true_labels(logs, defines)
    decimal = settings.decimal or cells.decimal_mark(logs.fields) or logs.decimal
    outcomes, outcome_notices = read_outcomes(logs, settings, decimal)
    taken = {
        version_field,
        logs.time_field,
        *(find(name.removeprefix(LABELS), logs.fields) for name in [*outcomes, *labels]),
    }
    is_guessed = not (settings.group or logs.group_field)
    logs = with_units(logs, settings, taken, outcomes)
    units, unit_notices = read_units(logs)
    # A field that only seems to group dialogues may also be what changed, so it stays a feature.
    taken |= {logs.task_field, None if is_guessed and not is_id(str(logs.group_field)) else logs.group_field}
    spare = _spare(settings, logs, taken)
    void = logs.text("void").fillna(logs.text("unlisted").where(outcomes.isna().all(axis=1) & bool(outcomes.size)))
    crashed = logs.flag("crashed") & void.isna()
    if (flag := first_of(["crashed"], spare)) is not None:
        crashed = crashed | (cells.numbers(logs.fields[flag]) > 0)
        spare.remove(flag)
    properties, property_notices = read_properties(logs.fields[spare], decimal, logs.text_fields)
    better, judges = directions(logs, settings, outcomes), read_judges(logs, taken)
    undirected = tuple(name for name in better if not better[name])
    excluded = {first_of([name], logs.fields) for name in as_list(settings.exclude)}
    setup = read_setup(logs, taken - {version_field} | excluded)
    if settings.segments is None:
        taken |= excluded
    segments, segment_notices = read_segments(logs, settings.segments, taken, units["task"], outcomes)
    writes, write_notices = read_writes(logs.tools, settings.writes)
    no_time = pd.Series(pd.NaT, logs.index.index, f"datetime64[us, {settings.timezone}]")
    dialogues = pd.concat([logs.index[["id", "version"]].astype("str"), units], axis=1)
    patterns = [str(pattern) for pattern in as_list(settings.exclude) if not first_of([pattern], logs.candidates)]
    return Corpus(
        versions=names,
        dialogues=dialogues.assign(time=logs.index.get("time", no_time), crashed=crashed),
        outcomes=outcomes,
        properties=properties,
        turns=logs.turns,
        calls=logs.calls,
        segments=segments,
        details=logs.index.filter(["prompt", "tools", "crash"])
        .assign(void=void, **expected_answers(logs, settings))
        .astype("category")
        .assign(unread=logs.count("unread"), **labels, **logs.index.filter([NUMBER, TURNS, CALLS])),
        categories=read_categories(
            logs, {*taken, *segments} if settings.segments is None else set(logs.fields), outcomes
        ),
        judges=judges,
        setup=setup,
        writes=writes,
        system_first=logs.system_first,
        simulated=logs.simulated or cells.says_simulated(logs.fields),
        lower_is_better=tuple(name for name in better if better[name] < 0),
        undirected=undirected,
        exclude=tuple(patterns),
        included=tuple(filter(None, (find(name, logs.fields) for name in as_list(getattr(settings, "include", None))))),
        derived=tuple(logs.fields.columns.difference(logged)),
        segments_named=settings.segments is not None,
        numbered=bool(logs.flag("numbered").any()),
        broken=broken,
        shelf=logs.shelf,
        read_as={
            "format": logs.format,
            "system": version_field,
            "outcome": list(outcomes),
            "task": logs.task_field,
            "group": logs.group_field,
            "missing": settings.missing,
        },
        notices=(
            *logs.notices,
            *doubts.incomplete(logs),
            *outcome_notices,
            *unit_notices,
            *segment_notices,
            *write_notices,
            *property_notices,
            *doubts.direction(undirected),
        ),
    )


def _spare(settings: DatasetSettings, logs: Logs, taken: set[str | None]) -> list[str]:
    """The fields that have no role and are not excluded."""
    taken = taken | {find(name, logs.fields) for name in settings.where or {}}
    taken |= {first_of([name], logs.candidates) for name in as_list(settings.exclude)}
    return [name for name in logs.candidates if name not in taken]


def _check_ids(index: pd.DataFrame) -> None:
    """Two versions may share ids, as when both ran the same tasks; one version may not repeat one."""
    repeated = index[index.duplicated(["version", "id"], keep=False)]
    if len(repeated):
        first = repeated[repeated["id"] == repeated["id"].iloc[0]]
        raise DialexpError(
            f"Duplicate id '{first['id'].iloc[0]}' at {' and at '.join(first['place'].head(2))} "
            f"({counted(repeated['id'].nunique(), 'id')} in all). "
            "If they are trials of one task, name that field in dataset.task. Otherwise name a unique field in "
            "dataset.id, or use dataset=turns for a row per utterance."
        )
