"""From logs to a corpus: the settings that every format shares."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from dialexp.arrays import Ints
from dialexp.corpus import Corpus, turns_of
from dialexp.errors import DialexpError, counted, listing
from dialexp.paths import natural
from dialexp.readers import cells, doubts, sides
from dialexp.readers.logs import Logs, find, first_of, needed
from dialexp.readers.moments import Calendar
from dialexp.readers.outcomes import check_outcomes, count_crashes, count_missing, read_outcome
from dialexp.readers.properties import read_properties
from dialexp.settings import DatasetSettings, as_list


@dataclass(kw_only=True)
class Dataset(DatasetSettings):
    """A format implements `read`; `load` applies the settings."""

    def read(self) -> Logs:
        raise NotImplementedError

    def lists_versions(self) -> bool:
        """Whether the user gave the files in an order, as a glob does not."""
        return True

    @cached_property
    def calendar(self) -> Calendar:
        return Calendar(self.timezone, self.date_order)

    def load(self, logs: Logs | None = None) -> Corpus:
        """The baseline and the alternate; from `logs`, if they have been read already."""
        corpus = self.corpus(logs or self.read(), two_sides=True)
        if self.sample is not None:
            corpus = corpus.take(self._draw(corpus, self.sample))
        corpus.remarks.warnings += doubts.coverage(corpus) + doubts.segmenting(corpus)
        check_outcomes(corpus)
        return corpus

    def corpus(self, logs: Logs, *, two_sides: bool) -> Corpus:
        """The dialogues that have an outcome, of two sides or of every system."""
        if logs.fields.empty and logs.known.empty:
            raise DialexpError("The data holds no dialogue. Check dataset.path and the dataset's format.")
        for name, values in (self.where or {}).items():
            labels = cells.labels(logs.column(name, "dataset.where"))
            logs = _rows(logs, np.flatnonzero(labels.isin(sides.matching(values, labels, f"dataset.where.{name}"))))
        if self.time:
            logs.known["time"] = self._times(logs)
        system_field = sides.system_field(logs, self)
        labels = self._labels(logs, system_field)
        if two_sides:
            in_order = system_field is None and self.split_at is None and self.lists_versions()
            members = sides.two_sides(labels, self, in_order, logs.remarks)
        else:
            members = [[label] for label in sorted(labels.dropna().unique(), key=natural)]
        side = labels.map({label: place for place, own in enumerate(members) for label in own})
        logs.remarks.skip("dialogues of other systems", (side.isna() & labels.notna()).sum())
        logs.known["system"] = side
        logs = _rows(logs, side.dropna().sort_values(kind="stable").index.to_numpy())
        _check_ids(logs.known)

        decimal = self.decimal or cells.decimal_mark(logs.fields) or logs.decimal
        if (crashed := first_of(["crashed"], self._spare(logs, system_field))) is not None:
            logs.known["crashed"] = logs.known.get("crashed", False) | (cells.numbers(logs.fields[crashed]) > 0)
            logs.candidates.remove(crashed)
        outcomes = self._outcomes(logs, decimal)
        corpus = Corpus(
            systems=tuple("+".join(own) for own in members),
            dialogues=self._dialogues(logs),
            outcomes=outcomes,
            properties=read_properties(logs.fields[self._spare(logs, system_field)], decimal, logs.remarks),
            turns=logs.turns,
            system_first=logs.system_first,
            simulated=logs.simulated or says_simulated(logs.fields),
            lower_is_better=self._lower_is_better(outcomes),
            exclude=tuple(
                str(pattern) for pattern in as_list(self.exclude) if not first_of([pattern], logs.candidates)
            ),
            remarks=logs.remarks,
        )
        doubts.direction(outcomes, self, logs.remarks)
        doubts.groups(logs, self)
        count_crashes(corpus)
        count_missing(corpus)
        return corpus.take(np.flatnonzero(corpus.outcomes.notna().any(axis=1)))

    def _times(self, logs: Logs) -> pd.Series:
        written = logs.column(self.time, "dataset.time")
        times = self.calendar.read(written)
        if (unread := times.isna() & cells.filled(written).notna()).any():
            row = unread.idxmax()
            raise DialexpError(
                f"{logs.known['place'][row]}: '{listing([written[row]])}' in '{written.name}' is not a date. "
                "Write it like 2026-03-04 12:00, or set dataset.time to another field."
            )
        return times

    def _labels(self, logs: Logs, system_field: str | None) -> pd.Series:
        if self.split_at is None:
            labels = cells.labels(logs.fields[system_field]) if system_field else logs.known["file"]
            logs.remarks.skip("dialogues without a system", labels.isna().sum())
            return labels
        if "time" not in logs.known or logs.known["time"].isna().all():
            raise DialexpError("dataset.split_at needs each dialogue's time. Name its field in dataset.time.")
        times = logs.known["time"]
        logs.remarks.skip("dialogues without a time", times.isna().sum())
        written = logs.column(self.time, "dataset.time") if self.time else times
        return sides.before_and_after(times, written, self.split_at, self.calendar, logs.remarks)

    def _outcomes(self, logs: Logs, decimal: str | None) -> pd.DataFrame:
        outcomes = {}
        for name in map(str, as_list(self.outcome)):
            if name == "system":
                raise DialexpError("An outcome cannot be called 'system', which names the other task. Rename it.")
            column = logs.column(name, "dataset.outcome")
            outcomes[name] = read_outcome(column, logs, self, decimal)
        return pd.DataFrame(outcomes)

    def _lower_is_better(self, outcomes: pd.DataFrame) -> tuple[str, ...]:
        if isinstance(self.lower_is_better, bool):
            return tuple(outcomes) if self.lower_is_better else ()
        return tuple(needed(name, outcomes, "dataset.lower_is_better") for name in as_list(self.lower_is_better))

    def _dialogues(self, logs: Logs) -> pd.DataFrame:
        dialogues = logs.known.filter(["id", "system", "time", "crashed"]).astype({"system": "int64"})
        if self.group:
            groups = cells.text(logs.column(self.group, "dataset.group"))
            if groups.isna().any():
                alone = counted(groups.isna().sum(), "dialogue")
                logs.remarks.warnings.append(f"{self.group} is missing in {alone}; each counts as a group of its own.")
            dialogues["group"] = groups.fillna("\n" + groups.index.to_series().astype("str"))
        return dialogues

    def _spare(self, logs: Logs, system_field: str | None) -> list[str]:
        """The fields that have no role and are not excluded."""
        roles = [self.group, self.time, *as_list(self.outcome), *(self.where or {})]
        used = {system_field} | {find(name, logs.fields) for name in roles if name is not None}
        used |= {first_of([name], logs.candidates) for name in as_list(self.exclude)}
        return [name for name in logs.candidates if name not in used]

    def _draw(self, corpus: Corpus, size: int) -> Ints:
        rng, drawn = np.random.default_rng(self.seed), []
        for place, wanted in enumerate([size // 2, size - size // 2]):
            own = np.flatnonzero(corpus.side == place)
            if len(own) < wanted:
                raise DialexpError(
                    f"dataset.sample={size} needs {wanted:,} dialogues of {corpus.systems[place]}, which has "
                    f"{len(own):,}. Ask for at most {2 * np.bincount(corpus.side, minlength=2).min()}."
                )
            drawn.append(np.sort(rng.choice(own, wanted, replace=False)))
        corpus.remarks.skip("dialogues outside the sample", len(corpus) - size)
        return np.concatenate(drawn)


def says_simulated(fields: pd.DataFrame) -> bool:
    """Made-up logs can mark themselves, and so every result that comes from them."""
    column = first_of(["simulated"], fields)
    return column is not None and bool((cells.numbers(fields[column]) == 1).all())


def _rows(logs: Logs, rows: Ints) -> Logs:
    return replace(
        logs,
        fields=logs.fields.iloc[rows].reset_index(drop=True),
        known=logs.known.iloc[rows].reset_index(drop=True),
        turns=turns_of(logs.turns, rows, len(logs.known)),
    )


def _check_ids(known: pd.DataFrame) -> None:
    """The two sides may share ids, as when both ran the same tasks; one side may not repeat one."""
    repeated = known[known.duplicated(["system", "id"], keep=False)]
    if len(repeated):
        first = repeated[repeated["id"] == repeated["id"].iloc[0]]
        raise DialexpError(
            f"Duplicate id '{first['id'].iloc[0]}' at {' and at '.join(first['place'].head(2))} "
            f"({counted(repeated['id'].nunique(), 'id')} in all). "
            "Remove the copies, name a unique field in dataset.id, or use dataset=turns for a row per utterance."
        )
