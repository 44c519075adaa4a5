"""From logs to a corpus: which field is the version, the outcome, the task, the group, a segment or a feature."""

import re
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from dialexp.dataset import doubts, guessing, versions
from dialexp.dataset.broken import broken_by_version
from dialexp.dataset.outcomes import read_outcomes
from dialexp.dataset.properties import read_properties
from dialexp.dataset.segments import read_segments
from dialexp.dataset.sides import contrast, oldest_by_name, two_sides
from dialexp.dataset.units import read_units
from dialexp.dataset.writes import read_writes
from dialexp.errors import DialexpError, counted, listing
from dialexp.io import cells
from dialexp.io.dates import Calendar
from dialexp.io.names import find, first_of, needed
from dialexp.model.contrast import Contrast
from dialexp.model.corpus import Corpus
from dialexp.model.notices import skipped
from dialexp.readers.logs import Logs
from dialexp.settings import DatasetSettings, as_list


def resolve_roles(logs: Logs, settings: DatasetSettings) -> Corpus:
    """Every version's dialogues. A role that neither the settings nor the logs settle is left empty."""
    logs, version_field = _with_versions(logs, settings, required=False)
    settings, logs = _with_guesses(logs, settings, version_field, required=False)
    names = versions.in_natural_order(logs.index["version"])
    return _corpus(settings, logs, names, version_field, broken_by_version(logs))


def choose_sides(logs: Logs, settings: DatasetSettings) -> Contrast:
    """The baseline and the alternate that the settings choose. The version and the outcome must be known."""
    logs, version_field = _with_versions(logs, settings, required=True)
    sides, notices = two_sides(logs.index["version"], settings, _are_in_order(logs, settings, version_field))
    # The other versions go first, so that a fault in one of them stops nothing.
    rows = [np.flatnonzero(logs.index["version"].isin(names)) for names in sides]
    notices.append(skipped("other_versions", "dialogues of other systems", len(logs.index) - sum(map(len, rows))))
    chosen = logs.take(np.concatenate(rows)).noting(notices)
    settings, chosen = _with_guesses(chosen, settings, version_field, required=True)
    corpus = _corpus(settings, chosen, (*sides[0], *sides[1]), version_field, broken_by_version(logs))
    return contrast(corpus, {"+".join(names): corpus.rows_of(*names) for names in sides}, settings)


def first_version(logs: Logs, settings: DatasetSettings) -> str:
    """`baseline` if it is set; else the first path, or the oldest by its name, or the first to appear."""
    logs, version_field = _with_versions(logs, settings, required=False)
    labels = logs.index["version"]
    if named := versions.matching(settings.baseline, labels, "dataset.baseline"):
        return named[0]
    oldest = None if _are_in_order(logs, settings, version_field) else oldest_by_name(list(labels.unique()))
    return oldest or str(labels.iloc[0])


def _are_in_order(logs: Logs, settings: DatasetSettings, version_field: str | None) -> bool:
    """Whether the versions appear in their order in time, as listed paths do and those of a glob need not."""
    is_glob = isinstance(path := getattr(settings, "path", None), str) and re.search(r"[*?\[]", path)
    return logs.oldest_first if version_field else settings.split_at is None and not is_glob


def _with_guesses(
    logs: Logs, settings: DatasetSettings, version_field: str | None, *, required: bool
) -> tuple[DatasetSettings, Logs]:
    """With the group, the outcome and the task filled in, for a format that looks for them."""
    if not settings.GUESSES:
        return settings, logs
    group, outcome, if_possible = settings.group or logs.group_field, settings.outcome, _unless(required)
    if outcome is None and logs.score_fields and not required:
        outcome = [name for name in logs.score_fields if guessing.is_numeric(logs.fields.get(name))]
    elif outcome is None:
        with if_possible:
            outcome, notices = guessing.guess_outcome(logs)
            logs = logs.noting(notices)
    if settings.task is None and logs.task_field is None:
        with if_possible:
            task, notices = guessing.guess_task(logs, [version_field, group])
            logs = replace(logs, task_field=task).noting(notices)
    return replace(settings, group=group, outcome=outcome), logs


def _unless(required: bool) -> AbstractContextManager[None]:
    """Lets a guess fail in silence, unless its role is required."""
    return nullcontext() if required else suppress(DialexpError)


def _with_versions(logs: Logs, settings: DatasetSettings, *, required: bool) -> tuple[Logs, str | None]:
    """The dialogues that `where` keeps, each with its `version`; and the field that names it, if one does."""
    if logs.fields.empty and logs.index.empty:
        raise DialexpError("The data holds no dialogue. Check dataset.path and the dataset's format.")
    for name, values in (settings.where or {}).items():
        labels = cells.labels(logs.column(name, "dataset.where"))
        logs = logs.take(np.flatnonzero(labels.isin(versions.matching(values, labels, f"dataset.where.{name}"))))
    if settings.time:
        logs = logs.indexed(time=_times(settings, logs))
    if settings.GUESSES and settings.system is None and settings.split_at is None:
        with _unless(required):
            system, notices = guessing.guess_version(logs)
            settings, logs = replace(settings, system=system), logs.noting(notices)
    labels, field, notices = versions.read_versions(logs, settings, Calendar.of(settings), required=required)
    return logs.indexed(version=labels).noting(notices).take(np.flatnonzero(labels.notna())), field


def _times(settings: DatasetSettings, logs: Logs) -> pd.Series:
    written = logs.column(settings.time, "dataset.time")
    times = Calendar.of(settings).read(written)
    if (unread := times.isna() & cells.filled(written).notna()).any():
        row = unread.idxmax()
        raise DialexpError(
            f"{logs.index['place'][row]}: '{listing([written[row]])}' in '{written.name}' is not a date. "
            "Write it like 2026-03-04 12:00, or set dataset.time to another field."
        )
    return times


def _corpus(
    settings: DatasetSettings,
    logs: Logs,
    names: tuple[str, ...],
    version_field: str | None,
    broken: dict[str | None, int],
) -> Corpus:
    _check_ids(logs.index)
    decimal = settings.decimal or cells.decimal_mark(logs.fields) or logs.decimal
    units, unit_fields, unit_notices = read_units(logs, settings)
    outcomes, outcome_notices = read_outcomes(logs, settings, decimal)
    spare = _spare(settings, logs, {version_field, *unit_fields.values()})
    crashed = logs.flag("crashed") & ~logs.flag("void")
    if (flag := first_of(["crashed"], spare)) is not None:
        crashed = crashed | (cells.numbers(logs.fields[flag]) > 0)
        spare.remove(flag)
    properties, property_notices = read_properties(logs.fields[spare], decimal)
    taken = {
        version_field,
        *unit_fields.values(),
        *(find(name, logs.fields) for name in [*outcomes, settings.time or ""]),
    }
    if settings.segments is None:
        taken |= {first_of([name], logs.fields) for name in as_list(settings.exclude)}
    segments, segment_notices = read_segments(logs, settings.segments, taken, units["task"], outcomes)
    writes, write_notices = read_writes(logs.calls["tool"], settings.writes)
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
        details=logs.index.filter(["prompt", "crash"]).astype("category").assign(unread=logs.count("unread")),
        writes=writes,
        system_first=logs.system_first,
        simulated=logs.simulated or cells.says_simulated(logs.fields),
        lower_is_better=_lower_is_better(settings, outcomes),
        exclude=tuple(patterns),
        segments_named=settings.segments is not None,
        numbered=bool(logs.flag("numbered").any()),
        broken=broken,
        read_as={
            "format": logs.format,
            "system": version_field,
            "outcome": list(outcomes),
            **{role: unit_fields.get(role) for role in ("task", "group")},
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
            *doubts.direction(outcomes, settings),
            *doubts.ungrouped(logs, unit_fields),
        ),
    )


def _lower_is_better(settings: DatasetSettings, outcomes: pd.DataFrame) -> tuple[str, ...]:
    if isinstance(settings.lower_is_better, bool):
        return tuple(outcomes) if settings.lower_is_better else ()
    return tuple(needed(name, outcomes, "dataset.lower_is_better") for name in as_list(settings.lower_is_better))


def _spare(settings: DatasetSettings, logs: Logs, taken: set[str | None]) -> list[str]:
    """The fields that have no role and are not excluded."""
    roles = [settings.time, *as_list(settings.outcome), *(settings.where or {})]
    taken = taken | {find(name, logs.fields) for name in roles if name is not None}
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
            "Remove the copies, name a unique field in dataset.id, or use dataset=turns for a row per utterance."
        )
