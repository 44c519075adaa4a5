"""Words in any script, counted per text."""

import unicodedata
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import regex
from scipy import sparse

from dialexp.arrays import Bools, Matrix
from dialexp.masking.contacts import contacts_in
from dialexp.model.columns import matching

# In scripts that are written without spaces each character is a word; a run of katakana is one.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
LETTER = rf"[[\p{{L}}\p{{N}}\p{{M}}_\u200c\u200d]--[{UNSPACED}\p{{Katakana}}\ufe0f]]"
WORD = regex.compile(
    rf"(?=[{UNSPACED}--\p{{P}}]|\p{{Extended_Pictographic}})\X|[\p{{Katakana}}ー]+|{LETTER}+(?:'{LETTER}+)*", regex.V1
)
UNSPACED_CHARACTER = regex.compile(rf"([{UNSPACED}\p{{Katakana}}])")
COLOUR_CODE = regex.compile(r"\x1b\[[0-9;]*m")
BATCH = 40_000
LIKELY_CONTACT = r"\w@\w|\+\d\d|(?:^|[\s(])0\d\d|\d{3}\)?[ .-]\d{3}|(?i:phone|mobile)"


def tokenise(text: str) -> list[str]:
    """The text's words, in lower case."""
    text = COLOUR_CODE.sub(" ", text) if "\x1b" in text else text
    return list(WORD.findall(unicodedata.normalize("NFKC", text).casefold().replace("’", "'")))


@dataclass(frozen=True)
class Counts:
    matrix: Matrix  # (texts, terms), CSR
    terms: list[str]  # sorted
    logged: Bools  # (texts,)

    def totals(self) -> pd.Series:
        """The number of terms in each text."""
        return pd.Series(self.matrix.sum(axis=1), dtype=float).where(self.logged)


def count_labels(labels: pd.Series) -> Counts:
    """Each whole text is a term, such as the name of a tool."""
    numbers, terms = pd.factorize(labels.where(labels != ""), sort=True)
    ends = np.concatenate([[0], np.cumsum(numbers >= 0)])
    return Counts(
        _ones(numbers[numbers >= 0].astype(np.int32), ends, len(terms)), list(terms), labels.notna().to_numpy()
    )


def count_words(texts: pd.Series) -> Counts:
    """Arrow splits the texts into pieces; Python then looks at each distinct piece once."""
    numbers: dict[str, int] = {}
    known: dict[str, list[int]] = {}
    batches = []
    for start in range(0, max(len(texts), 1), BATCH):
        batch = pa.chunked_array(
            pa.array(texts.iloc[start : start + BATCH].astype("str").fillna(""), pa.large_string())
        )
        pieces = pc.utf8_split_whitespace(batch.combine_chunks())
        coded = pieces.flatten().dictionary_encode()
        distinct = coded.dictionary.to_pylist()
        for piece in distinct:
            if piece not in known:
                known[piece] = [numbers.setdefault(term, len(numbers)) for term in tokenise(piece)]
        columns = np.array([number for piece in distinct for number in known[piece]], np.int32)
        ends = np.cumsum([0] + [len(known[piece]) for piece in distinct])
        piece_terms = _ones(columns, ends, len(numbers))
        batches.append(_ones(coded.indices.to_numpy(), pieces.offsets.to_numpy(), len(distinct)) @ piece_terms)
    for batch in batches:
        batch.resize((batch.shape[0], len(numbers)))
    matrix, terms = sparse.vstack(batches, format="csr"), sorted(numbers)
    place = np.argsort([numbers[term] for term in terms]).astype(np.int32)
    return Counts(
        sparse.csr_array((matrix.data, place[matrix.indices], matrix.indptr), matrix.shape),
        terms,
        texts.notna().to_numpy(),
    )


def without_parts_of_contacts(counts: Counts, texts: pd.Series) -> Counts:
    """Without the words that occur only within addresses and phone numbers, which could not be masked as words."""
    likely = texts[matching(texts, LIKELY_CONTACT)].value_counts()
    parts = Counter[str]()
    for text, times in likely.items():
        for word in tokenise(" ".join(contacts_in(text))):
            parts[word] += times
    if not parts:
        return counts
    kept = np.flatnonzero(counts.matrix.sum(axis=0) > [parts[term] for term in counts.terms])
    return Counts(counts.matrix[:, kept], [counts.terms[k] for k in kept], counts.logged)


def _ones(columns: Matrix, ends: Matrix, width: int) -> Matrix:
    ones = np.ones(len(columns), np.float32)
    return sparse.csr_array((ones, columns, ends.astype(np.int32)), shape=(len(ends) - 1, width))
