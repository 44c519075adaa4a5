"""Messages without their particulars, so that "order 17 not found" and "order 4 not found" are one."""

import pandas as pd

from dialexp.model.columns import where_needed

MASK = "…"
WORDS_KEPT = 12
# Some loggers print a result as an assignment: # x = "Error: ...".
ASSIGNMENT = r"""^[\s#]*[\w.]+ ?= ?["'](.*)["']\s*$"""
QUOTED = r"""(^|[^\pL\pN])(?:'[^'\n]*'|"[^"\n]*"|`[^`\n]*`|“[^”\n]*”)"""
PARTICULAR = r"[^\s,;:()\[\]{}]*[\d@][^\s,;()\[\]{}]*"  # a word that holds a digit, or an address


def templates_of(texts: pd.Series) -> pd.Series:
    """Quoted strings and words with digits are masked. Missing where no word is left."""
    texts = texts.str.slice(0, 40 * WORDS_KEPT)
    texts = where_needed(
        texts, texts.str.contains("['\"`“]"), lambda some: some.str.replace(QUOTED, rf"\1'{MASK}'", regex=True)
    )
    # Masking is slow, and the start of a long text mostly has words enough.
    start = _masked(texts.str.slice(0, 10 * WORDS_KEPT))
    is_short_of_words = (start.str.count(" ") <= WORDS_KEPT + 2) & (texts.str.len() > 10 * WORDS_KEPT)
    masked = where_needed(start, is_short_of_words, lambda _: _masked(texts[is_short_of_words.to_numpy()]))
    shortened = masked.str.replace(rf"^((?:\S+ ){{{WORDS_KEPT}}}).+", rf"\1{MASK}", regex=True)
    return shortened.where(shortened.str.contains(r"\pL\pL"))


def _masked(texts: pd.Series) -> pd.Series:
    masked = texts.str.replace(PARTICULAR, MASK, regex=True).str.replace(r"\s{2,}|[\t\n\f\r]", " ", regex=True)
    return masked.str.replace(rf"{MASK}(?:,? {MASK})+", MASK, regex=True).str.strip(" .")


def unwrapped(results: pd.Series) -> pd.Series:
    return results.str.replace(ASSIGNMENT, r"\1", regex=True).str.strip()
