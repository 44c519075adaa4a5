"""Messages without their particulars, so that "order 17 not found" and "order 4 not found" are one."""

import pandas as pd

MASK = "…"
WORDS_KEPT = 12
# Some loggers print a result as an assignment: # x = "Error: ...".
ASSIGNMENT = r"""^[\s#]*[\w.]+ ?= ?["'](.*)["']\s*$"""
QUOTED = r"""(^|[^\pL\pN])(?:'[^'\n]*'|"[^"\n]*"|`[^`\n]*`|“[^”\n]*”)"""
PARTICULAR = r"[^\s,;:()\[\]{}]*[\d@][^\s,;()\[\]{}]*"  # a word that holds a digit, or an address


def templates_of(texts: pd.Series) -> pd.Series:
    """Quoted strings and words with digits are masked. Missing where no word is left."""
    masked = texts.str.slice(0, 40 * WORDS_KEPT).str.replace(QUOTED, rf"\1'{MASK}'", regex=True)
    masked = masked.str.replace(PARTICULAR, MASK, regex=True).str.replace(r"\s+", " ", regex=True)
    masked = masked.str.replace(rf"{MASK}(?:,? {MASK})+", MASK, regex=True).str.strip(" .")
    shortened = masked.str.replace(rf"^((?:\S+ ){{{WORDS_KEPT}}}).+", rf"\1{MASK}", regex=True)
    return shortened.where(shortened.str.contains(r"\pL\pL"))


def unwrapped(results: pd.Series) -> pd.Series:
    return results.str.replace(ASSIGNMENT, r"\1", regex=True).str.strip()
