"""What a log's spare columns are: numbers, categories, free text, or nothing to learn from."""

import re

import numpy as np
import pandas as pd

from dialexp.arrays import Floats
from dialexp.corpus import Remarks
from dialexp.errors import counted, listing
from dialexp.readers import cells
from dialexp.readers.moments import looks_like_dates

ID_NAME = re.compile(r"(?i:(^|[\W_])(id|uuid|guid|sid)$|^(row|index|unnamed: \d+|#|no\.?)$)|[a-z]I[dD]$")
TIME_NAME = re.compile(r"(?i)time|date|epoch|created|updated|start|end|(^|[\W_])(at|ts)$")
LENGTH_NAME = re.compile("(?i)dur|len|wait|hold|talk|handl|elapsed|latency")
CLOCK = r"\d{1,3}:\d\d(?::\d\d(?:[.,]\d+)?)?"
MAX_CATEGORIES = 200


def read_properties(fields: pd.DataFrame, decimal: str | None, remarks: Remarks) -> pd.DataFrame:
    typed, ignored = {}, []
    for name, column in fields.items():
        values = _typed(column, decimal, remarks)
        if isinstance(values, str):
            ignored.append(f"{name} ({values})")
        else:
            typed[name] = values
    if ignored:
        remarks.notes.append(f"Columns that are not features: {listing(ignored, 30)}.")
    return pd.DataFrame(typed, index=fields.index)


def _typed(column: pd.Series, decimal: str | None, remarks: Remarks) -> pd.Series | str:
    """The column as floats, a category or text; or why it is no feature."""
    if ID_NAME.search(str(column.name)) and not cells.filled(column).dropna().isin(["0", "1", *cells.TRUTH]).all():
        return "an id"
    if pd.api.types.is_timedelta64_dtype(column):
        return column.dt.total_seconds()
    numeric = pd.api.types.is_numeric_dtype(column)
    present = column.notna() if numeric else cells.filled(column).notna()
    if not present.any():
        return "empty"
    if not numeric and looks_like_dates(column):
        return "a timestamp"
    values = cells.numbers(column, decimal)
    if values.count() >= 0.9 * present.sum() and (numeric or values.nunique() > 2 or values.count() == present.sum()):
        if (unread := present & values.isna()).any():
            remarks.warnings.append(
                f"{column.name} has {counted(unread.sum(), 'cell')} without a usable number, such as "
                f"'{listing(column[unread].head(1))}'; they count as missing."
            )
        return _disguise(values.dropna().to_numpy(), str(column.name)) or values
    spelled = cells.text(column)
    if spelled[present].str.fullmatch(CLOCK + r"(?: ?[AaPp][Mm])?").all():
        return cells.clock_seconds(spelled) if _is_length(spelled[present], str(column.name)) else "a time of day"
    if spelled.nunique() > 10 and spelled[present].str.fullmatch(r"(?:\d[\d.,]* ?[^\W\d]{1,8} ?)+").all():
        measured = _with_units(spelled.where(present), decimal)
        if measured.count() == present.sum():
            return measured
    distinct = spelled.nunique()
    words = spelled.dropna().str.count(r"\s+").mean() + 1
    unspaced = spelled.dropna().str.contains("[\u0e00-\u0eff\u3040-\u30ff\u4e00-\u9fff]").mean() > 0.5
    many = distinct > MAX_CATEGORIES or distinct > max(0.5 * present.sum(), 10)
    if words >= 4 or ((words > 1.5 or unspaced) and (many or distinct > 20)):
        return spelled
    return "an id" if many else cells.labels(column).astype("category")


def _is_length(clocks: pd.Series, name: str) -> bool:
    """Times of day spread over the hours, and have none past 23."""
    first = clocks.str.extract(r"^(\d+)")[0].astype(int)
    plain = not clocks.str.contains("[Mm]").any()
    return plain and bool(LENGTH_NAME.search(name) or first.max() > 24 or first.median() < 3)


def _disguise(values: Floats, name: str) -> str | None:
    """Numbers that count rows or tell the time would separate any two periods perfectly."""
    low, high = values.min(), values.max()
    if TIME_NAME.search(name) and any(9e8 * unit < low <= high < 4e9 * unit for unit in (1, 1e3, 1e6, 1e9)):
        return "a timestamp"
    if re.search("(?i)date|stamp", name) and (3e4 < low <= high < 6e4 or 1.9e7 < low <= high < 2.2e7):
        return "a timestamp"
    counts = len(values) >= 20 and (values % 1 == 0).all() and len(np.unique(values)) == len(values)
    return "an id" if counts and (high - low < 1.1 * len(values) or (np.diff(values) > 0).all()) else None


def _with_units(texts: pd.Series, decimal: str | None) -> pd.Series:
    """`3.4 kg` throughout is 3.4; mixed units of time, as in `2m 5s`, become seconds."""
    if texts.str.replace(r"^[\d.,]+ ?", "", regex=True).nunique() == 1:
        return cells.numbers(texts.str.replace(r"\D+$", "", regex=True), decimal)
    return pd.to_timedelta(texts.str.replace(",", "."), errors="coerce").dt.total_seconds()
