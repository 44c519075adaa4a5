"""Labels, yes-or-no answers and numbers, as people and spreadsheets spell them."""

import json
import unicodedata
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from dialexp.errors import DialexpError
from dialexp.io.names import first_of

YES = ("true", "yes", "y", "t", "pass", "passed", "success", "successful", "succeeded")
NO = ("false", "no", "n", "f", "fail", "failed", "failure", "unsuccessful")
TRUTH = dict.fromkeys(YES, 1.0) | dict.fromkeys(NO, 0.0)
# "None" and "NA" can be real categories, so they count as missing only among numbers, dates and answers.
BLANKS = ("", "nan", "null", "n/a", "#n/a", "<na>", "nat", "\\n")
PLACEHOLDERS = ("na", "none", "-", "--", "–", "—", "?", ".", "n.a.", "#div/0!", "#value!", "#ref!", "#num!")

MOSTLY_NUMBERS = 0.9  # the share of a column's cells that must be numbers for it to be numeric
FRACTIONS_UP_TO = 1.5  # the median of bare numbers that are on the scale of 85% = 0.85
SIGNS = r"[$€£¥₹%]|^(?:usd|eur|gbp|chf)|(?:usd|eur|gbp|chf)$"
NOTATIONS = {
    "point": r"[+-]?(?:\d+\.?\d*|\.\d+|[1-9]\d{0,2}(?:(?:,\d\d)*,\d{3}|(?:[, ']\d{3})+)(?:\.\d*)?)(?:e[+-]?\d+)?",
    "comma": r"[+-]?(?:\d+,?\d*|,\d+|[1-9]\d{0,2}(?:[. ']\d{3})+(?:,\d*)?)(?:e[+-]?\d+)?",
}


def text(column: pd.Series, *, blanks: bool = True) -> pd.Series:
    """Trimmed text, missing where blank. The number 3.0 reads as 3, as it does in a CSV file."""
    if not isinstance(column.dtype, pd.StringDtype):
        column = column.astype(object).map(spelled, na_action="ignore").astype("str")
    column = column.str.strip()
    return column.mask(column.str.lower().isin(BLANKS)) if blanks else column


def ids(column: pd.Series) -> pd.Series:
    """Text, in which 100.0 is 100: a program that met a blank cell saves whole numbers so."""
    return text(column).str.replace(r"^(-?\d+)\.0+$", r"\1", regex=True)


def rounded_ids(column: pd.Series) -> pd.Series:
    """The ids that a spreadsheet has rounded: to 4.47701E+11, or to 15 digits and then zeros."""
    written = text(column).dropna()
    long = written[written.str.fullmatch(r"\d{16,}")]
    padded = long.head(0) if len(long) < 10 or not long.str[15:].str.fullmatch("0+").all() else long
    return pd.concat([written[written.str.fullmatch(r"\d(?:[.,]\d+)?[Ee]\+\d\d")], padded])


def spelled(value: Any) -> str:
    """The value as text: a whole number without a point, and a list or an object as JSON."""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    value = value.tolist() if isinstance(value, np.ndarray) else value  # Parquet's lists
    return json.dumps(value, ensure_ascii=False, default=str) if isinstance(value, dict | list) else str(value)


def labels(column: pd.Series) -> pd.Series:
    """Text in which labels that differ only in case or spacing share their most common spelling."""
    written = text(column)
    counts = written.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    chosen: dict[str, str] = {}
    usual = {label: chosen.setdefault(folded(label), " ".join(label.split())) for label in counts.index}
    return written.map(usual).astype("str")


def folded(label: object) -> str:
    """The label in a form that ignores letter case and spacing."""
    return " ".join(unicodedata.normalize("NFKC", spelled(label)).split()).casefold()


def filled(column: pd.Series) -> pd.Series:
    """Lower-case text, missing where blank or a placeholder."""
    lower = text(column).str.lower()
    return lower.mask(lower.isin(PLACEHOLDERS))


def numbers(column: pd.Series, decimal: str | None = None, key: str = "dataset") -> pd.Series:
    """Floats, NaN where a cell is no number. Yes and no are 1 and 0, and 85% is 0.85.

    `decimal` settles what the column's own cells leave open: "point", "comma", "unknown", or None,
    which trusts a point but not a comma.
    """
    if pd.api.types.is_numeric_dtype(column):
        floats = column.to_numpy(dtype=float, na_value=np.nan)
        return pd.Series(np.where(np.isinf(floats), np.nan, floats), column.index, name=column.name)
    if (floats_as_written := plain_numbers(column, decimal)) is not None:
        return floats_as_written
    lower = filled(column)
    bare = _bare(lower)
    point, comma = (bare.str.fullmatch(pattern) for pattern in NOTATIONS.values())
    only_point, only_comma = point & ~comma, comma & ~point
    unsure = point & comma & bare.str.contains(r"[.,]")
    if only_point.any() != only_comma.any():
        decimal = "point" if only_point.any() else "comma"
    elif decimal in (None, "unknown") and unsure.any():
        has_comma = bare[unsure].str.contains(",").any()
        if not has_comma and decimal is None:
            decimal = "point"
        elif bare.str.fullmatch(r"[+-]?[1-9]\d\d").any():  # beside 987, 1,234 is a thousand and more
            decimal = "point" if has_comma else "comma"
        else:
            raise DialexpError(
                f"In '{column.name}', {bare[unsure].iloc[0]} could hold a decimal mark or a thousands separator. "
                f"Set {key}.decimal=comma or {key}.decimal=point."
            )
    with_comma = only_comma | (unsure & (decimal == "comma"))
    plain = bare.str.replace(r"[, ']", "", regex=True)
    if with_comma.any():
        plain = plain.mask(with_comma, bare.str.replace(r"[. ']", "", regex=True).str.replace(",", "."))
    values = plain.where(point | comma).astype(float).replace([np.inf, -np.inf], np.nan)
    return _on_one_scale(values, lower.str.endswith("%")).fillna(lower.map(TRUTH).astype(float))


def plain_numbers(column: pd.Series, decimal: str | None) -> pd.Series | None:
    """Quickly, if every cell is empty or a number as a program writes it; else None."""
    if not isinstance(column.dtype, pd.StringDtype):
        return None
    texts = pa.array(column)
    try:
        floats = pc.cast(pc.if_else(pc.equal(texts, ""), None, texts), pa.float64()).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None
    # Where the mark is in doubt, 1.234 may be a thousand and more; 0.5 or 1.25 in the same column settles that.
    if np.isinf(floats).any() or (decimal in ("comma", "unknown") and not _proves_a_point(texts)):
        return None
    return pd.Series(floats, column.index, name=column.name, copy=True)


def _proves_a_point(texts: Any) -> bool:
    points, thousands = (
        pc.match_substring_regex(texts, pattern) for pattern in (r"\.", r"^[+-]?[1-9]\d{0,2}\.\d{3}(?:[eE]|$)")
    )
    return not pc.any(points).as_py() or bool(pc.any(pc.and_not(points, thousands)).as_py())


def _on_one_scale(values: pd.Series, percent: pd.Series) -> pd.Series:
    """Where cells with and without a percent sign mix, the few follow the many."""
    bare = values[~percent].dropna().abs()
    if not percent.any() or bare.empty or bare.median() <= FRACTIONS_UP_TO:
        return values.mask(percent, values / 100)
    if percent.sum() >= len(bare):  # beside 87%, a bare 87 is a percentage too
        return values / 100
    return values.mask(percent & (values.abs() > 2 * bare.max()))  # 50% among ratings to 5 is no number


def decimal_mark(table: pd.DataFrame) -> str | None:
    """The decimal mark that a table's cells prove, if they prove just one."""
    proved = set()
    for name in table:
        if isinstance(table[name].dtype, pd.StringDtype):
            if plain_numbers(start := table[name].head(1000), "point") is not None and "point" in proved:
                continue  # it could only prove that again
            bare = _bare(filled(start)).dropna()
            point, comma = (bare.str.fullmatch(pattern) for pattern in NOTATIONS.values())
            if (point | comma).all():
                proved |= {mark for mark, only in [("point", point & ~comma), ("comma", comma & ~point)] if only.any()}
    return proved.pop() if len(proved) == 1 else None


def _bare(lower: pd.Series) -> pd.Series:
    """Without currency and percent signs, and with plain minus signs, spaces and apostrophes."""
    lower = lower if lower.str.isascii().all() else lower.str.normalize("NFKC")
    bare = lower.str.replace(SIGNS, "", regex=True).str.strip(" '\u00a0\u202f")
    for pattern, plain in [
        ("[−–]", "-"),
        ("[\u00a0\u202f\u2009]", " "),
        ("’", "'"),
        (r"^\((.*)\)$|^([\d.,]+)-$", r"-\1\2"),
    ]:
        bare = bare.str.replace(pattern, plain, regex=True)
    return bare.str.replace(r"^([+-]) +", r"\1", regex=True)


def clock_seconds(clocks: pd.Series) -> pd.Series:
    """Seconds from durations such as 1:02:03 or 2:03."""
    parts = clocks.str.replace(",", ".").str.extract(r"^(?:(\d+):)?(\d+):(\d\d(?:\.\d+)?)$").astype(float)
    return 3600 * parts[0].fillna(0) + 60 * parts[1] + parts[2]


def says_simulated(table: pd.DataFrame) -> bool:
    """Made-up data can mark itself in a column, and so every result that comes from it."""
    column = first_of(["simulated"], table)
    return column is not None and bool((numbers(table[column]) == 1).all())
