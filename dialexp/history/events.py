"""Known events, such as releases, and the changes that they match."""

from pathlib import Path

import pandas as pd

from dialexp.errors import DialexpError, listing
from dialexp.io import cells
from dialexp.io.dates import Calendar
from dialexp.io.names import first_of
from dialexp.io.options import ReadOptions
from dialexp.io.paths import expand
from dialexp.io.sources import sources
from dialexp.io.tables import TABLE_ENDINGS, load_tables
from dialexp.results.history import Event

DATES, TEXTS = ("date", "day", "time", "at", "when"), ("text", "event", "description", "change", "note", "title")
LEEWAY = pd.Timedelta(days=2)  # a release late in the day shows in the next day's logs


def read_events(path: str | Path, calendar: Calendar) -> list[Event]:
    """The events in a table with a date and a text, in order."""
    files = (("", source) for found in expand(path, "events") for source in sources(found, TABLE_ENDINGS))
    table = load_tables(files, ReadOptions(), [*DATES, *TEXTS])
    date, text = (first_of(names, table.values) for names in (DATES, TEXTS))
    if date is None or text is None:
        raise DialexpError(f"events needs the columns date and text, but has {listing(table.values)}. Rename them.")
    days = calendar.read(table.values[date])
    if days.isna().any():
        row = days.isna().idxmax()
        raise DialexpError(
            f"{table.origin['place'][row]}: '{table.values[date][row]}' is not a date. Write it like 2026-03-04."
        )
    events = pd.DataFrame({"date": days.dt.strftime("%Y-%m-%d"), "text": cells.text(table.values[text]).fillna("")})
    return list(map(Event.from_json, events.sort_values("date", kind="stable").to_dict("records")))


def between(events: list[Event], first: object, last: object) -> list[str]:
    """The texts of the events from about the first day to about the last."""
    start, end = pd.Timestamp(first) - LEEWAY, pd.Timestamp(last) + LEEWAY
    return [event.text for event in events if start <= pd.Timestamp(event.date) <= end]
