"""From logs to a corpus: the settings that every format shares."""

from contextlib import suppress
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np
import pandas as pd

from dialexp.dataset import doubts, guessing, versions
from dialexp.dataset.broken import broken_by_version
from dialexp.dataset.logs import Logs
from dialexp.dataset.masking import without_credentials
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
from dialexp.settings import DatasetSettings, as_list


@dataclass(kw_only=True)
class Dataset(DatasetSettings):
    """A format implements `as_logged`. `corpus` and `load` apply the settings to what it found."""

    # Whether it looks for the version, the outcome and the task under all usual names, unless they are set.
    GUESSES: ClassVar[bool] = False

    def as_logged(self) -> Logs:
        raise NotImplementedError

    def read(self) -> Logs:
        return without_credentials(self.as_logged())

    def lists_versions(self) -> bool:
        """Whether the user gave the files in an order, as a glob does not."""
        return True

    @cached_property
    def calendar(self) -> Calendar:
        return Calendar(self.timezone, self.date_order)

    def corpus(self, logs: Logs | None = None) -> Corpus:
        """Every version's dialogues; from `logs`, if they have been read already."""
        logs, version_field = self._with_versions(logs or self.read(), compared=False)
        settled, logs = self._settled(logs, version_field, compared=False)
        names = versions.in_natural_order(logs.index["version"])
        return settled._typed(logs, names, version_field, broken_by_version(logs))

    def load(self, logs: Logs | None = None) -> Contrast:
        """The baseline and the alternate that the settings choose."""
        logs, version_field = self._with_versions(logs or self.read(), compared=True)
        sides, notices = two_sides(logs.index["version"], self, self._as_listed(logs, version_field))
        # The other versions go first, so that a fault in one of them stops nothing.
        rows = [np.flatnonzero(logs.index["version"].isin(names)) for names in sides]
        notices.append(skipped("other_versions", "dialogues of other systems", len(logs.index) - sum(map(len, rows))))
        settled, chosen = self._settled(logs.take(np.concatenate(rows)).noting(notices), version_field, compared=True)
        corpus = settled._typed(chosen, (*sides[0], *sides[1]), version_field, broken_by_version(logs))
        return contrast(corpus, {"+".join(names): corpus.rows_of(*names) for names in sides}, settled)

    def first_version(self, logs: Logs) -> str:
        """`baseline` if it is set; else the first path, or the oldest by its name, or the first to appear."""
        logs, version_field = self._with_versions(logs, compared=False)
        labels = logs.index["version"]
        if named := versions.matching(self.baseline, labels, "dataset.baseline"):
            return named[0]
        as_listed = self._as_listed(logs, version_field)
        return str(labels.iloc[0]) if as_listed else oldest_by_name(list(labels.unique())) or str(labels.iloc[0])

    def _as_listed(self, logs: Logs, version_field: str | None) -> bool:
        """Whether the order in which the versions appear is their order in time."""
        return logs.oldest_first if version_field else self.split_at is None and self.lists_versions()

    def _settled(self, logs: Logs, version_field: str | None, *, compared: bool) -> tuple[Self, Logs]:
        """With the roles that were left open filled in. Only a comparison needs them."""
        if not self.GUESSES:
            return self, logs
        settled, doubts_allowed = copy(self), suppress(*[] if compared else [DialexpError])
        settled.group = self.group or logs.group_field
        if self.outcome is None and logs.score_fields and not compared:
            settled.outcome = [name for name in logs.score_fields if guessing.is_numeric(logs.fields.get(name))]
        elif self.outcome is None:
            with doubts_allowed:
                settled.outcome, notices = guessing.guess_outcome(logs)
                logs = logs.noting(notices)
        if self.task is None and logs.task_field is None:
            with doubts_allowed:
                task, notices = guessing.guess_task(logs, [version_field, settled.group])
                logs = replace(logs, task_field=task).noting(notices)
        return settled, logs

    def _with_versions(self, logs: Logs, *, compared: bool) -> tuple[Logs, str | None]:
        """The dialogues that `where` keeps, each with its `version`; and the field that names it, if one does."""
        if logs.fields.empty and logs.index.empty:
            raise DialexpError("The data holds no dialogue. Check dataset.path and the dataset's format.")
        for name, values in (self.where or {}).items():
            labels = cells.labels(logs.column(name, "dataset.where"))
            logs = logs.take(np.flatnonzero(labels.isin(versions.matching(values, labels, f"dataset.where.{name}"))))
        if self.time:
            logs = logs.indexed(time=self._times(logs))
        settings = copy(self)
        if self.GUESSES and self.system is None and self.split_at is None:
            with suppress(*[] if compared else [DialexpError]):
                settings.system, notices = guessing.guess_version(logs)
                logs = logs.noting(notices)
        labels, field, notices = versions.read_versions(logs, settings, self.calendar, required=compared)
        return logs.indexed(version=labels).noting(notices).take(np.flatnonzero(labels.notna())), field

    def _times(self, logs: Logs) -> pd.Series:
        written = logs.column(self.time, "dataset.time")
        times = self.calendar.read(written)
        if (unread := times.isna() & cells.filled(written).notna()).any():
            row = unread.idxmax()
            raise DialexpError(
                f"{logs.index['place'][row]}: '{listing([written[row]])}' in '{written.name}' is not a date. "
                "Write it like 2026-03-04 12:00, or set dataset.time to another field."
            )
        return times

    def _typed(
        self, logs: Logs, names: tuple[str, ...], version_field: str | None, broken: dict[str | None, int]
    ) -> Corpus:
        _check_ids(logs.index)
        decimal = self.decimal or cells.decimal_mark(logs.fields) or logs.decimal
        units, unit_fields, unit_notices = read_units(logs, self)
        outcomes, outcome_notices = read_outcomes(logs, self, decimal)
        spare = self._spare(logs, {version_field, *unit_fields.values()})
        crashed = logs.flag("crashed") & ~logs.flag("void")
        if (flag := first_of(["crashed"], spare)) is not None:
            crashed = crashed | (cells.numbers(logs.fields[flag]) > 0)
            spare.remove(flag)
        properties, property_notices = read_properties(logs.fields[spare], decimal)
        taken = {
            version_field,
            *unit_fields.values(),
            *(find(name, logs.fields) for name in [*outcomes, self.time or ""]),
        }
        if self.segments is None:
            taken |= {first_of([name], logs.fields) for name in as_list(self.exclude)}
        segments, segment_notices = read_segments(logs, self.segments, taken, units["task"], outcomes)
        writes, write_notices = read_writes(logs.calls["tool"], self.writes)
        no_time = pd.Series(pd.NaT, logs.index.index, f"datetime64[us, {self.timezone}]")
        dialogues = pd.concat([logs.index[["id", "version"]].astype("str"), units], axis=1)
        patterns = [str(pattern) for pattern in as_list(self.exclude) if not first_of([pattern], logs.candidates)]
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
            lower_is_better=self._lower_is_better(outcomes),
            exclude=tuple(patterns),
            segments_named=self.segments is not None,
            numbered=bool(logs.flag("numbered").any()),
            broken=broken,
            read_as={
                "format": logs.format,
                "system": version_field,
                "outcome": list(outcomes),
                **{role: unit_fields.get(role) for role in ("task", "group")},
                "missing": self.missing,
            },
            notices=(
                *logs.notices,
                *doubts.incomplete(logs),
                *outcome_notices,
                *unit_notices,
                *segment_notices,
                *write_notices,
                *property_notices,
                *doubts.direction(outcomes, self),
                *doubts.ungrouped(logs, unit_fields),
            ),
        )

    def _lower_is_better(self, outcomes: pd.DataFrame) -> tuple[str, ...]:
        if isinstance(self.lower_is_better, bool):
            return tuple(outcomes) if self.lower_is_better else ()
        return tuple(needed(name, outcomes, "dataset.lower_is_better") for name in as_list(self.lower_is_better))

    def _spare(self, logs: Logs, taken: set[str | None]) -> list[str]:
        """The fields that have no role and are not excluded."""
        roles = [self.time, *as_list(self.outcome), *(self.where or {})]
        taken = taken | {find(name, logs.fields) for name in roles if name is not None}
        taken |= {first_of([name], logs.candidates) for name in as_list(self.exclude)}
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
