"""Messages without their particulars, so that "order 17 not found" and "order 4 not found" are one."""

import pandas as pd

from dialexp.model.columns import matching, replaced, where_needed

MASK = "…"
WORDS_KEPT = 12
# Some loggers print a result as an assignment: # x = "Error: ...".
ASSIGNMENT = r"""^[\s#]*[\pL\pN_.]+ ?= ?["'](.*)["']\s*$"""
QUOTED = r"""(^|[^\pL\pN])(?:'[^'\n]*'|"[^"\n]*"|`[^`\n]*`|“[^”\n]*”)"""
# A word that holds a digit, or an address.
PARTICULAR = r"[^\s\pZ,;:()\[\]{}]*[\p{Nd}@][^\s\pZ,;()\[\]{}]*"


def templates_of(texts: pd.Series) -> pd.Series:
    """Quoted strings and words with digits are masked. Missing where no word is left."""
    texts = texts.str.slice(0, 40 * WORDS_KEPT)
    texts = where_needed(texts, texts.str.contains("['\"`“]"), lambda some: replaced(some, QUOTED, rf"\1'{MASK}'"))
    # Masking is slow, and the start of a long text mostly has words enough.
    start = _masked(texts.str.slice(0, 10 * WORDS_KEPT))
    is_short_of_words = (start.str.count(" ") <= WORDS_KEPT + 2) & (texts.str.len() > 10 * WORDS_KEPT)
    masked = where_needed(start, is_short_of_words, lambda _: _masked(texts[is_short_of_words.to_numpy()]))
    shortened = replaced(masked, rf"^((?:[^\s\pZ]+ ){{{WORDS_KEPT}}}).+", rf"\1{MASK}")
    return shortened.where(matching(shortened, r"\pL\pL"))


def _masked(texts: pd.Series) -> pd.Series:
    masked = replaced(replaced(texts, PARTICULAR, MASK), r"[\s\pZ]{2,}|[\t\n\f\r]", " ")
    return replaced(masked, rf"{MASK}(?:,? {MASK})+", MASK).str.strip(" .")


def unwrapped(results: pd.Series) -> pd.Series:
    """The results without an assignment around them."""
    return replaced(results, ASSIGNMENT, r"\1").str.strip()
