"""What a log's spare columns are: numbers, categories, free text, or nothing to learn from."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from dialexp.arrays import Floats
from dialexp.errors import counted, listing
from dialexp.io import cells
from dialexp.io.dates import looks_like_dates
from dialexp.io.names import ID_NAME
from dialexp.masking.contacts import CONTACT
from dialexp.model.notices import Notice, note, warning

TIME_NAME = re.compile(r"(?i)time|date|epoch|created|updated|start|end|(^|[\W_])(at|ts)$")
LENGTH_NAME = re.compile("(?i)dur|len|wait|hold|talk|handl|elapsed|latency")
MEASURE_NAME = re.compile(f"{LENGTH_NAME.pattern}|token|count|cost|turns|words|chars|second|minute|ms$|size|score")
SERIAL_NAME = re.compile(r"(?i)(^|[\W_])(no|nr|num|number|seq|key|ticket|call|record|line|row|order|case|ref)$")
PLAIN_NUMBER = re.compile(r"-?\d*\.?\d+(?:e[+-]?\d+)?|True|False|")
PHONE_DIGITS = re.compile(r"\+?[0-9]{7,15}")
CLOCK = r"\d{1,3}:\d\d(?::\d\d(?:[.,]\d+)?)?"
# Our times as numbers: seconds to nanoseconds since 1970; a spreadsheet's days; 20260304.
EPOCH_RANGES = [(9e8 * unit, 4e9 * unit) for unit in (1, 1e3, 1e6, 1e9)]
RECENT = 1.4e9, 2.2e9  # the seconds from 2014 to 2039, which tell a time under any name
RECENT_DAYS, LONGEST_LOG = (41_600, 50_800), 730  # the same as a spreadsheet counts them; and days
DAY_RANGES = [(3e4, 6e4), (1.9e7, 2.2e7)]
# Whole numbers count rows if there are this many, none twice, and they rise or have hardly a hole.
ROWS_TO_TELL, FEW_HOLES = 20, 1.1
SIZE_NAMES = (
    "dialogues",
    "calls",
    "conversations",
    "sessions",
    "chats",
    "count",
    "n",
    "total",
    "volume",
)  # in a summary
TIMESTAMP = "a timestamp"
MAX_CATEGORIES = 200
FEW_VALUES = 10  # so few are a category, however small the table
# Free text has this many words per cell on average; or more than one, and more values than a menu would.
SENTENCE_WORDS, PHRASE_WORDS, MENU = 4, 1.5, 20
UNSPACED = "[\u0e00-\u0eff\u3040-\u30ff\u4e00-\u9fff]"  # scripts that put no space between words


def read_properties(
    fields: pd.DataFrame, decimal: str | None, texts: Collection[str] = ()
) -> tuple[pd.DataFrame, list[Notice]]:
    """The fields that can be features, each with its type, and a note on the others."""
    typed, ignored, notices = {}, [], []
    for name, column in fields.items():
        values = column.astype("str") if name in texts else _typed(column, decimal)
        if isinstance(values, str):
            ignored.append(f"{name} ({values})")
            continue
        typed[name] = values
        if (
            values.dtype == float
            and (blank := np.isnan(values.to_numpy())).any()
            and len(unread := cells.filled(column[blank]).dropna())
        ):
            said = f"{name} has {counted(len(unread), 'cell')} without a usable number"
            example = listing(column[unread.index].head(1))
            notices.append(
                warning("not_numbers", f"{said}, such as '{example}'; they count as missing.", f"'{example}'")
            )
    if ignored:
        notices.append(note("unused_columns", f"Columns that are not features: {listing(ignored, 30)}."))
    return pd.DataFrame(typed, index=fields.index), notices


def _typed(column: pd.Series, decimal: str | None) -> pd.Series | str:
    """The column as floats, a category or text; or why it is no feature."""
    name = str(column.name)
    if ID_NAME.search(name) and not cells.filled(column).dropna().isin(["0", "1", *cells.TRUTH]).all():
        return "an id"
    if pd.api.types.is_timedelta64_dtype(column):
        return column.dt.total_seconds()
    if _holds_phone_numbers(column):  # as a measure, a mean or a threshold would show one
        return "phone numbers"
    if (plain := cells.plain_numbers(column, decimal)) is not None:
        known = plain.to_numpy()[~np.isnan(plain.to_numpy())]
        return _disguise(known, name) or plain if len(known) else "empty"
    numeric = pd.api.types.is_numeric_dtype(column)
    present = column.notna() if numeric else cells.filled(column).notna()
    if not present.any():
        return "empty"
    if not numeric and looks_like_dates(column):
        return TIMESTAMP
    values = cells.numbers(column, decimal)
    # Beside yes and no, a third answer is a category and no damaged number.
    if values.count() == present.sum() or (
        values.count() >= cells.MOSTLY_NUMBERS * present.sum() and (numeric or values.nunique() > 2)
    ):
        return _disguise(values.dropna().to_numpy(), name) or values
    spelled = cells.text(column)
    if spelled[present].str.fullmatch(CLOCK + r"(?: ?[AaPp][Mm])?").all():
        return cells.clock_seconds(spelled) if _is_length(spelled[present], name) else "a time of day"
    if spelled.nunique() > FEW_VALUES and spelled[present].str.fullmatch(r"(?:\d[\d.,]* ?[^\W\d]{1,8} ?)+").all():
        measured = _with_units(spelled.where(present), decimal)
        if measured.count() == present.sum():
            return measured
    distinct = spelled.nunique()
    words = spelled.dropna().str.count(r"\s+").mean() + 1
    phrases = words > PHRASE_WORDS or spelled.dropna().str.contains(UNSPACED).mean() > 0.5
    many = distinct > MAX_CATEGORIES or distinct > max(present.sum() / 2, FEW_VALUES)
    if words >= SENTENCE_WORDS or (phrases and (many or distinct > MENU)):
        return spelled
    return "an id" if many else cells.labels(column).astype("category")


def holds_times(column: pd.Series) -> bool:
    """Whether the column holds dates, or numbers that their size or its name shows to be moments."""
    first = column.iloc[:ROWS_TO_TELL].dropna().tolist() or column.dropna().iloc[:ROWS_TO_TELL].tolist()
    if not all(PLAIN_NUMBER.fullmatch(str(value)) for value in first):
        return looks_like_dates(column)
    numbers = pd.to_numeric(np.array(first, object), errors="coerce")
    is_recent = any(((RECENT[0] * unit <= numbers) & (numbers <= RECENT[1] * unit)).all() for unit in (1, 1e3))
    if first and is_recent and not ID_NAME.search(str(column.name)):
        # Times lie within about a year, unlike phone numbers.
        return bool(cells.numbers(column, "point").std() < numbers.mean() / 50)
    return bool(TIME_NAME.search(str(column.name))) and _typed(column, "point") is TIMESTAMP


def _holds_phone_numbers(column: pd.Series) -> bool:
    written = (cells.spelled(value).strip() for value in column.dropna().head(ROWS_TO_TELL).tolist())
    first = [cell for cell in written if cell.lower() not in cells.BLANKS]
    return bool(first) and all(
        PHONE_DIGITS.fullmatch(cell) and CONTACT.search(f"{column.name}: {cell}") for cell in first
    )


def _is_length(clocks: pd.Series, name: str) -> bool:
    """Times of day spread over the hours, and have none past 23."""
    first = clocks.str.extract(r"^(\d+)")[0].astype(int)
    plain = not clocks.str.contains("[Mm]").any()
    return plain and bool(LENGTH_NAME.search(name) or first.max() > 24 or first.median() < 3)


def _disguise(values: Floats, name: str) -> str | None:
    """Numbers that count rows or tell the time would separate any two periods perfectly."""
    low, high = values.min(), values.max()
    ranges = EPOCH_RANGES * bool(TIME_NAME.search(name)) + DAY_RANGES * bool(re.search("(?i)date|stamp", name))
    if any(start < low <= high < end for start, end in ranges):
        return TIMESTAMP
    is_serial_date = RECENT_DAYS[0] < low < high < RECENT_DAYS[1] and not MEASURE_NAME.search(name)
    if is_serial_date and (TIME_NAME.search(name) or (high - low < LONGEST_LOG and len(values) >= ROWS_TO_TELL)):
        return TIMESTAMP
    counts = len(values) >= ROWS_TO_TELL and (values % 1 == 0).all() and len(np.unique(values)) == len(values)
    # Sorting a table by any measure makes that rise too, but over a wider range than serial numbers have.
    is_serial = (np.diff(values) > 0).all() and (high < 2 * low or SERIAL_NAME.search(name))
    is_dense = high - low < FEW_HOLES * len(values)
    return "an id" if counts and (is_dense or is_serial) and not MEASURE_NAME.search(name) else None


def _with_units(texts: pd.Series, decimal: str | None) -> pd.Series:
    """`3.4 kg` throughout is 3.4; mixed units of time, as in `2m 5s`, become seconds."""
    if texts.str.replace(r"^[\d.,]+ ?", "", regex=True).nunique() == 1:
        return cells.numbers(texts.str.replace(r"\D+$", "", regex=True), decimal)
    return pd.to_timedelta(texts.str.replace(",", "."), errors="coerce").dt.total_seconds()
