"""Dates and times in their usual spellings. The host's own zone never matters."""

import re
import warnings
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import numpy as np
import pandas as pd
from dateutil import parser

from dialexp.errors import DialexpError
from dialexp.readers import cells

MONTHS = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
DAY_AND_MONTH = r"^(?:[a-z]+,? )?(\d{1,2})([./-]) ?(\d{1,2})[./-] ?(?:\d{4}|\d\d)\b"
DATE = (
    r"(?:[a-z]+,? )?(?:\d{4}[./-]\d{1,2}[./-]\d{1,2}|\d{1,2}[./-] ?\d{1,2}[./-] ?(?:\d{4}|\d\d)|\d{8}t\d{4,6}"
    rf"|\d{{1,2}}(?:st|nd|rd|th|\.)?[ -]?(?:{MONTHS})[a-z]*\.?,?[ -]?\d{{2,4}}"
    rf"|(?:{MONTHS})[a-z]*\.? +\d{{1,2}}[a-z]*,? [\d: ]*\d{{4}})"
    r"(?:[ t,_.z+-].{0,32})?"
)
ZONED = r"\d:?\d\d(?:[.,]\d+)? ?(?:z|[+-]\d\d(?::?\d\d)?)$"
# Without these, dateutil would know only the abbreviations of the host's zone.
HOURS_EAST = {"UTC": 0, "GMT": 0, "Z": 0, "CET": 1, "CEST": 2, "JST": 9, "EST": -5, "EDT": -4, "CST": -6, "CDT": -5}
HOURS_EAST |= {"MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
SPREADSHEET_DAYS = 25569  # from a spreadsheet's day 0 to 1970


def looks_like_dates(column: pd.Series) -> bool:
    if pd.api.types.is_datetime64_any_dtype(column):
        return True
    sample = cells.filled(column.dropna().head(200)).dropna()
    return bool(len(sample)) and bool(sample.str.fullmatch(DATE).mean() >= 0.9)


@dataclass(frozen=True)
class Calendar:
    """Reads moments into one zone, in which it also reads those that name none."""

    timezone: str = "UTC"
    date_order: str | None = None
    prefix: str = "dataset."  # of these settings, for messages

    @cached_property
    def zone(self) -> ZoneInfo:
        try:
            return ZoneInfo(self.timezone)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise DialexpError(
                f"{self.prefix}timezone '{self.timezone}' is unknown. Use a name like Europe/Paris."
            ) from None

    def read(self, column: pd.Series) -> pd.Series:
        """Moments, NaT where a cell is blank or no date."""
        if pd.api.types.is_datetime64_any_dtype(column):
            return self._in_zone(column)
        lower = cells.filled(column)
        counts = pd.to_numeric(lower, errors="coerce")
        if counts.count() == lower.count():
            return self._from_counts(counts.astype(float))
        upper = lower.str.upper()
        zoned = lower.str.contains(ZONED) & lower.str.contains(r"[t ]\d")
        iso = pd.to_datetime(upper.where(lower.str.match(r"\d{4}")), format="ISO8601", utc=True, errors="coerce")
        moments = self._in_zone(iso).where(zoned, self._in_zone(iso.dt.tz_localize(None)))
        rest = moments.isna() & lower.str.fullmatch(DATE)
        if rest.any():
            day_first = self._day_first(lower[rest])
            parsed = {cell: self._parse(cell, day_first) for cell in upper[rest].unique()}
            moments = moments.mask(rest, self._in_zone(pd.to_datetime(upper[rest].map(parsed), utc=True)))
        return moments

    def order_in(self, column: pd.Series) -> str | None:
        """The order of day and month that is set, or that the column proves."""
        parts = cells.filled(column).str.extract(DAY_AND_MONTH).dropna()
        first, second = parts[0].astype(int), parts[2].astype(int)
        if self.date_order or (first > 12).any() == (second > 12).any():
            return self.date_order or ("dmy" if len(parts) and (parts[1] == ".").all() else None)
        return "dmy" if (first > 12).any() else "mdy"

    def _day_first(self, lower: pd.Series) -> bool:
        order = self.order_in(lower)
        parts = lower.str.extract(DAY_AND_MONTH).dropna()
        unsure = parts.index[parts[0].astype(int) != parts[2].astype(int)]
        if order is None and len(unsure):
            raise DialexpError(
                f"In '{lower.name}', {lower[unsure[0]]} could have the day or the month first. "
                f"Set {self.prefix}date_order=dmy or {self.prefix}date_order=mdy."
            )
        return order == "dmy"

    def _parse(self, cell: str, day_first: bool) -> datetime | None:
        # dateutil reads "GMT+2" the POSIX way, as two hours west.
        cell = re.sub(r"(?:GMT|UTC)(?=[+-]\d)", "", cell)
        zones = {name: hours * 3600 for name, hours in HOURS_EAST.items()}
        try:
            with warnings.catch_warnings(action="error"):
                moment: datetime = parser.parse(cell, dayfirst=day_first and not cell[:4].isdigit(), tzinfos=zones)
        except (ValueError, OverflowError, Warning):
            return None
        return moment if moment.tzinfo else moment.replace(tzinfo=self.zone)

    def _from_counts(self, counts: pd.Series) -> pd.Series:
        """Spreadsheet days, 20260304, or seconds to nanoseconds since 1970, told apart by size."""
        usual = counts.median() if counts.count() else 0
        if 2e4 < usual < 8e4:
            return self._in_zone(
                pd.to_datetime(((counts - SPREADSHEET_DAYS) * 86400).round(), unit="s", errors="coerce")
            )
        if 1.9e7 < usual < 2.2e7 or 1.9e13 < usual < 2.2e13:
            layout = "%Y%m%d" if usual < 1e8 else "%Y%m%d%H%M%S"
            return self._in_zone(pd.to_datetime(cells.text(counts), format=layout, errors="coerce"))
        if usual < 1e8:
            counts = counts * np.nan
        micros = counts * 1e6 / 1000 ** int(max(np.log10(max(usual, 1)) - 8, 0) // 3)
        return self._in_zone(pd.to_datetime(micros.round(), unit="us", utc=True, errors="coerce"))

    def _in_zone(self, moments: pd.Series) -> pd.Series:
        if moments.dt.tz is None:
            summer = np.ones(len(moments), bool)
            moments = moments.dt.tz_localize(self.zone, ambiguous=summer, nonexistent="shift_forward")
        return moments.dt.tz_convert(self.zone).dt.as_unit("us")


def seconds(moments: pd.Series) -> pd.Series:
    """Since 1970."""
    return (moments - pd.Timestamp(0, tz="UTC")).dt.total_seconds()
