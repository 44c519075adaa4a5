"""When each dialogue took place."""

from dataclasses import replace

import numpy as np
import pandas as pd
import scipy  # loads scipy.stats on first use, which the workers that read logs are spared

from dialexp.dataset.properties import holds_times
from dialexp.errors import DialexpError, listing
from dialexp.io import cells
from dialexp.io.dates import MOSTLY, Calendar
from dialexp.model.corpus import Corpus
from dialexp.model.notices import note, warning
from dialexp.readers.logs import Logs
from dialexp.settings import NONE, DatasetSettings

ALIKE = 0.8  # the rank correlation from which two fields tell the same time, as a start and an end do
# Two versions ran in turn if a dialogue of one is the later in this share of all pairs of dialogues.
IN_TURN = 0.75
LIVE_DAYS = 3  # on a side, from which on it is traffic and no run of an evaluation, which may pass midnight


def with_times(logs: Logs, settings: DatasetSettings) -> Logs:
    """The logs with each dialogue's time: from `dataset.time`, from the format, or from a field that holds dates."""
    if settings.time == NONE:
        return replace(logs, index=logs.index.drop(columns="time", errors="ignore"))
    if settings.time:
        written = logs.column(settings.time, "dataset.time")
        return replace(logs, time_field=str(written.name)).indexed(time=_read(written, logs, Calendar.of(settings)))
    if "time" in logs.index and logs.index["time"].notna().any():
        return logs
    found, doubts = {}, []
    for name in (name for name, column in logs.fields.items() if holds_times(column)):
        try:
            found[name] = Calendar.of(settings).read(logs.fields[name])
        except DialexpError as error:
            doubts.append(warning("unread_times", f"The dialogues' times are not used. {error}"))
    found = {name: times for name, times in found.items() if times.notna().mean() >= MOSTLY and times.nunique() > 1}
    if not found:
        return logs.noting(doubts[:1])
    # A customer's own dates, such as that of a contract, are whole days and do not follow the log's order.
    marks = {name: (_is_sorted(times), bool((times != times.dt.normalize()).any())) for name, times in found.items()}
    best = [name for name in found if marks[name] == max(marks.values())]
    name = min(best, key=lambda name: found[name].median())
    if any(found[name].rank().corr(found[other].rank()) < ALIKE for other in best):
        said = f"Any of {listing(best)} could be the dialogues' time, so none is used. Name it in dataset.time."
        return logs.noting([warning("several_times", said)])
    said = f"Took {name} as the time; dataset.time names another field, or {NONE}."
    return replace(logs, time_field=name).indexed(time=found[name]).noting([note("time", said)])


def _is_sorted(times: pd.Series) -> bool:
    """Whether the times mostly rise, or mostly fall, from row to row."""
    steps = np.sign(times.diff().dt.total_seconds())
    return bool(abs(steps.sum()) > ALIKE * abs(steps).sum())


def _read(written: pd.Series, logs: Logs, calendar: Calendar) -> pd.Series:
    times = calendar.read(written)
    if (unread := times.isna() & cells.filled(written).notna()).any():
        row = unread.idxmax()
        raise DialexpError(
            f"{logs.index['place'][row]}: '{listing([written[row]])}' in '{written.name}' is not a date. "
            "Write it like 2026-03-04 12:00, or set dataset.time to another field."
        )
    return times


def served_in_turn(corpus: Corpus) -> bool:
    """Whether two versions served live traffic mostly one after the other, so that their days differ too."""
    times, side = corpus.dialogues["time"], corpus.version_numbers
    # The simulator's days are all alike.
    if times.isna().any() or len(set(side)) < 2 or corpus.read_as.get("format") == "simulated":
        return False
    days = times.dt.normalize()
    first, second = ((days[side == number] - days.min()).dt.days for number in (0, 1))
    earlier = scipy.stats.mannwhitneyu(first, second, method="asymptotic").statistic / (len(first) * len(second))
    return bool(max(earlier, 1 - earlier) >= IN_TURN and max(first.nunique(), second.nunique()) >= LIVE_DAYS)
