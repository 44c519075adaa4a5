"""Dates and times in their usual spellings. The host's own zone never matters."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import numpy as np
import pandas as pd

from dialexp.errors import DialexpError
from dialexp.io import cells
from dialexp.settings import DatasetSettings

MONTHS = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
DAY_AND_MONTH = r"^(?:[a-z]+,? )?(\d{1,2})([./-]) ?(\d{1,2})[./-] ?(\d{4}|\d\d)\b"
DATE = (
    r"(?:[a-z]+,? )?(?:\d{4}[./-]\d{1,2}[./-]\d{1,2}|\d{1,2}[./-] ?\d{1,2}[./-] ?(?:\d{4}|\d\d)|\d{8}t\d{4,6}"
    rf"|\d{{1,2}}(?:st|nd|rd|th|\.)?[ -]?(?:{MONTHS})[a-z]*\.?,?[ -]?\d{{2,4}}"
    rf"|(?:{MONTHS})[a-z]*\.? +\d{{1,2}}[a-z]*,? [\d: ]*(?:[+-]\d{{4}} |[a-z]{{3,4}} )?\d{{4}})"
    r"(?:[ t,_.z+-].{0,32})?"
)
ZONED = r"(?:\d:|t\d\d)\d\d[\d:.,]* ?(?:[ap]m ?)?(?:z|[+-]\d\d?(?::?\d\d)?)(?: \d{4}| \(.*)?$"
# pandas reads offsets, but no names of zones.
HOURS_EAST = {"utc": 0, "gmt": 0, "cet": 1, "cest": 2, "jst": 9, "est": -5, "edt": -4, "cst": -6, "cdt": -5}
HOURS_EAST |= {"mst": -7, "mdt": -6, "pst": -8, "pdt": -7}
MOSTLY = 0.9  # of a column's cells must be dates for it to be one of dates
DAY_RANGE = 2e4, 8e4  # a spreadsheet's days from 1954 to 2119
EPOCH_SECONDS = 1e8  # a smaller number is no moment of our times


def looks_like_dates(column: pd.Series) -> bool:
    """Whether most of the column's first values are written like dates."""
    if pd.api.types.is_datetime64_any_dtype(column):
        return True
    sample = cells.filled(column.dropna().head(200)).dropna()
    return bool(len(sample)) and bool(sample.str.fullmatch(DATE).mean() >= MOSTLY)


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
            raise DialexpError(f"{self.prefix}timezone '{self.timezone}' is no name like Europe/Paris.") from None

    @classmethod
    def of(cls, settings: DatasetSettings) -> "Calendar":
        return cls(settings.timezone, settings.date_order)

    def read(self, column: pd.Series) -> pd.Series:
        """Moments, NaT where a cell is blank or no date."""
        if pd.api.types.is_datetime64_any_dtype(column):
            return self._in_zone(column)
        lower = cells.filled(column)
        counts = pd.to_numeric(lower, errors="coerce")
        if counts.count() == lower.count():
            return self._from_counts(counts.astype(float))
        spelt = lower.where(lower.str.fullmatch(DATE) | lower.str.fullmatch(r"\d{4}-\d\d|\d{8}"))
        # The month is put first, since pandas' own `dayfirst` would misread ISO dates in the same column.
        spelt = spelt.str.replace(DAY_AND_MONTH, r"\3/\1/\4" if self._day_first(spelt) else r"\1/\3/\4", regex=True)
        spelt = spelt.str.replace(r"(?:gmt|utc)([+-]\d)", r"\1", regex=True)
        for name in spelt.str.extract(rf"\b({'|'.join(HOURS_EAST)})\b")[0].dropna().unique():
            spelt = spelt.str.replace(rf"\b{name}\b", f"{HOURS_EAST[name]:+03}00", regex=True)
        moments = pd.to_datetime(spelt.str.upper(), format="mixed", utc=True, errors="coerce")
        return self._in_zone(moments).where(spelt.str.contains(ZONED), self._in_zone(moments.dt.tz_localize(None)))

    def order_in(self, column: pd.Series) -> str | None:
        """The order of day and month that is set, or that the column proves."""
        parts = cells.filled(column).str.extract(DAY_AND_MONTH).dropna()
        first, second = parts[0].astype(int), parts[2].astype(int)
        if self.date_order or (first > 12).any() == (second > 12).any():
            return self.date_order or ("dmy" if len(parts) and (parts[1] == ".").all() else None)
        return "dmy" if (first > 12).any() else "mdy"

    def _day_first(self, lower: pd.Series) -> bool:
        order, parts = self.order_in(lower), lower.str.extract(DAY_AND_MONTH).dropna()
        if order is None and len(unsure := parts.index[parts[0].astype(int) != parts[2].astype(int)]):
            fix = f"Set {self.prefix}date_order=dmy or {self.prefix}date_order=mdy."
            raise DialexpError(f"In '{lower.name}', {lower[unsure[0]]} could have the day or the month first. {fix}")
        return order == "dmy"

    def _from_counts(self, counts: pd.Series) -> pd.Series:
        """Spreadsheet days, 20260304, or seconds to nanoseconds since 1970, told apart by size."""
        usual = counts.median() if counts.count() else 0
        if DAY_RANGE[0] < usual < DAY_RANGE[1]:
            return self._in_zone(pd.to_datetime(counts, unit="D", origin="1899-12-30", errors="coerce").dt.round("s"))
        if re.fullmatch(r"(19|2[01])\d{6}(\d{6})?", f"{usual:.0f}"):
            return self._in_zone(pd.to_datetime(cells.text(counts), format="mixed", errors="coerce"))
        micros = counts * 1e6 / 1000 ** ((np.log10(usual) - 8) // 3) if usual >= EPOCH_SECONDS else counts * np.nan
        return self._in_zone(pd.to_datetime(micros.round(), unit="us", utc=True, errors="coerce"))

    def _in_zone(self, moments: pd.Series) -> pd.Series:
        if moments.dt.tz is None:
            summer = np.ones(len(moments), bool)
            moments = moments.dt.tz_localize(self.zone, ambiguous=summer, nonexistent="shift_forward")
        return moments.dt.tz_convert(self.zone).dt.as_unit("us")


def seconds(moments: pd.Series) -> pd.Series:
    """Seconds since the Unix epoch."""
    return (moments - pd.Timestamp(0, tz="UTC")).dt.total_seconds()


def instant(stamp: Any) -> float:
    """A tracer's timestamp as seconds since the Unix epoch: ISO 8601, in UTC if it names no zone, or a count."""
    if isinstance(stamp, str) and not stamp.isdigit():
        stamp = datetime.fromisoformat(stamp)
    if isinstance(stamp, datetime):
        return stamp.replace(tzinfo=stamp.tzinfo or UTC).timestamp()
    return float(float(stamp) / 1000 ** max(int(np.log10(max(float(stamp), 1)) - 8) // 3, 0))
