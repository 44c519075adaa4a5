"""Which script a text is written in, as far as that needs no list of languages: Latin letters, or others."""

import pandas as pd

from dialexp.model.columns import matching, occurrences

OTHER_LETTER = r"[^\PL\p{Latin}\p{Common}]"


def has_other_letters(texts: pd.Series) -> pd.Series:
    """Whether each text holds a letter that is not Latin."""
    suspects = texts[~texts.str.isascii().fillna(True).astype(bool)]
    return matching(suspects, OTHER_LETTER).reindex(texts.index, fill_value=False)


def share_of_other_letters(texts: pd.Series) -> pd.Series:
    """The share of each text's letters that are not Latin."""
    some = texts[has_other_letters(texts)]
    return (occurrences(some, OTHER_LETTER) / occurrences(some, r"\pL")).reindex(texts.index, fill_value=0.0)
