"""Phrases of one to four tokens in any script. Signs, the start and the end are tokens too, and numbers are masked."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import regex
from scipy import sparse

from dialexp.arrays import Bools, Ints, Matrix
from dialexp.features.tokens import COLOUR_CODE, WORD
from dialexp.masking.contacts import ADDRESS
from dialexp.model.columns import in_batches

START, END, NUMBER = "\x02", "\x03", "N"
TOKEN = regex.compile(rf"\d+(?:[.,:]\d+)+|{WORD.pattern}|(\S)\1*", regex.V1)
PERSON = re.compile(ADDRESS)
LONGEST = 4  # tokens
# A phrase in fewer tasks than either of these could not pass the tests, and would only cost time.
FEWEST_TASKS, SMALLEST_SHARE = 8, 0.03
SHORTEST_WORDS = 7  # bytes
NEARLY_ALL = 0.9  # of a phrase's tasks; if a longer phrase has as many, only that is kept


class Phrase(NamedTuple):
    """A phrase's tokens, and its text with the spaces that it has in a log."""

    tokens: tuple[str, ...]
    text: str

    def is_in(self, tokens: str) -> bool:
        """Whether a text holds it, given that text's `token_line`."""
        return f" {' '.join(self.tokens)} " in tokens


def says_something(text: str) -> bool:
    """Whether it has at least two words, and more letters than "it is" or two Chinese characters."""
    words = [word for word in WORD.findall(text) if not word.isdigit() and word != NUMBER]
    return len(words) >= 2 and len("".join(words).encode(errors="replace")) >= SHORTEST_WORDS


def token_line(text: str) -> str:
    """The text's tokens, each between spaces."""
    return " ".join(["", START, *(token for piece in text.split() for token in _tokens(piece)), END, ""])


@lru_cache(2**16)
def _tokens(piece: str) -> list[str]:
    """Those of a text without spaces. A person's part of an address goes, since alone it could not be masked."""
    if piece.isascii() and piece.isalpha():
        return [piece.lower()]
    piece = unicodedata.normalize("NFKC", PERSON.sub("…", COLOUR_CODE.sub("", piece))).casefold().replace("’", "'")
    return [NUMBER if any(map(str.isdigit, found[0])) else found[0] for found in TOKEN.finditer(piece)]


class Coded(NamedTuple):
    """The tokens of some texts in a row."""

    tokens: Ints  # numbers in a vocabulary
    spaced: Bools  # whether a space comes before each
    text: Ints  # the position of each one's text


def find_phrases(texts: pd.Series, owner: Ints, tasks: Ints, sampled: Bools) -> tuple[list[Phrase], Matrix]:
    """The phrases that recur in many tasks, and a matrix (dialogues, phrases) of which dialogue holds which.

    `owner` is each text's dialogue. The phrases are chosen on the `sampled` dialogues, whatever their side and outcome.
    """
    numbers = {START: 0, END: 1}
    numbered = cache(lambda piece: [numbers.setdefault(token, len(numbers)) for token in _tokens(piece)])
    sample = texts[sampled[owner]].set_axis(owner[sampled[owner]]).sort_values(kind="stable")
    coded, dialogue = _coded(sample, numbered), sample.index.to_numpy()
    fewest = max(FEWEST_TASKS, SMALLEST_SHARE * len(np.unique(tasks[sampled])))
    tables, starts, lengths = _recurring(coded, tasks[dialogue][coded.text], fewest)
    vocabulary = list(numbers)
    phrases = {j: _phrase(coded, slice(start, start + lengths[j]), vocabulary) for j, start in starts.items()}

    def holders(some: Coded, dialogues: Ints) -> Matrix:
        return _holders(some, dialogues, tables, (len(tasks), len(lengths)))

    held = holders(coded, dialogue)
    kept = _distinct(held, sorted(phrases, key=lambda j: (-len(phrases[j].text), phrases[j])))
    kept = sorted((j for j in kept if phrases[j].text), key=lambda j: phrases[j])
    held = held[:, kept]
    for batch in in_batches(texts[~sampled[owner]].set_axis(owner[~sampled[owner]])):
        held += holders(_coded(batch, numbered), batch.index.to_numpy())[:, kept]
    return [phrases[j] for j in kept], (held > 0).astype(np.float32)


def _coded(texts: pd.Series, numbered: Callable[[str], list[int]]) -> Coded:
    """Arrow splits the texts at their spaces; Python then looks at each distinct piece once."""
    framed = pa.chunked_array(pa.array(f"{START} " + texts.astype("str") + f" {END}", pa.large_string()))
    split = pc.utf8_split_whitespace(framed.combine_chunks())
    pieces = split.flatten().dictionary_encode()
    per_piece, which = list(map(numbered, pieces.dictionary.to_pylist())), pieces.indices.to_numpy()
    sizes = np.array(list(map(len, per_piece)), np.int64)
    piece = np.repeat(np.arange(len(which)), sizes[which])
    place = np.arange(len(piece)) - (np.cumsum(sizes[which]) - sizes[which])[piece]
    flat = np.array([token for tokens in per_piece for token in tokens], np.int64)
    tokens = flat[(np.cumsum(sizes) - sizes)[which][piece] + place]
    return Coded(tokens, place == 0, pc.list_parent_indices(split).to_numpy()[piece])


def _longer(coded: Coded, starts: Ints, shorter: Ints, length: int) -> tuple[Bools, Ints]:
    """Which of the phrases at these starts go on in their text, and a key for each of those with its next token."""
    goes_on = coded.tokens[starts + length - 2] != 1 if length > 1 else np.ones(len(starts), bool)
    return goes_on, shorter[goes_on] << 32 | coded.tokens[starts[goes_on] + length - 1]


def _recurring(coded: Coded, task: Ints, fewest: float) -> tuple[list[pd.Index], dict[int, int], list[int]]:
    """For each length, the keys of the phrases that recur; where each that is kept first starts; and all lengths."""
    tables, firsts, lengths = list[pd.Index](), dict[int, int](), list[int]()
    starts, counts = np.arange(len(task)), np.zeros(0, np.int64)
    at = np.zeros(len(task), np.int64)  # the number of the phrase of the last length that starts at each token
    for length in range(1, LONGEST + 1):
        goes_on, keys = _longer(coded, starts, at[starts], length)
        found, distinct = pd.factorize(keys)
        starts = starts[goes_on]
        tasks = np.bincount(pd.unique(found << 32 | task[starts]) >> 32, minlength=len(distinct))
        recurs = tasks >= fewest
        starts, found = starts[recurs[found]], (np.cumsum(recurs) - 1)[found[recurs[found]]]
        first = starts[np.unique(found, return_index=True)[1]]
        for parts in (at[first], at[first + 1]) if length > 1 else ():
            for j in parts[tasks[recurs] >= NEARLY_ALL * counts[parts]].tolist():
                firsts.pop(len(lengths) - len(counts) + j, None)
        firsts |= dict(enumerate(first.tolist(), len(lengths)))
        tables.append(pd.Index(distinct[recurs]))
        at[starts], counts, lengths = found, tasks[recurs], lengths + [length] * len(first)
    return tables, firsts, lengths


def _occurrences(coded: Coded, tables: list[pd.Index]) -> Iterator[tuple[Ints, Ints]]:
    """For each length, where its phrases start, and their numbers among all phrases."""
    starts, before = np.arange(len(coded.tokens)), 0
    found = np.zeros(len(starts), np.int64)
    for length, table in enumerate(tables, 1):
        goes_on, keys = _longer(coded, starts, found, length)
        found = table.get_indexer(keys)
        starts, found = starts[goes_on][found >= 0], found[found >= 0]
        yield starts, found + before
        before += len(table)


def _holders(coded: Coded, dialogue: Ints, tables: list[pd.Index], shape: tuple[int, int]) -> Matrix:
    starts, found = map(np.concatenate, zip(*_occurrences(coded, tables), strict=True))
    places = dialogue[coded.text[starts]].astype(np.int32), found.astype(np.int32)
    return sparse.csc_array((np.ones(len(found), bool), places), shape=shape)


def _distinct(held: Matrix, columns: list[int]) -> list[int]:
    """These columns, without those that the very same dialogues hold as an earlier one."""
    first: dict[bytes, int] = {}
    for j in columns:
        first.setdefault(held.indices[held.indptr[j] : held.indptr[j + 1]].tobytes(), j)
    return list(first.values())


def _phrase(coded: Coded, span: slice, vocabulary: list[str]) -> Phrase:
    tokens = tuple(vocabulary[number] for number in coded.tokens[span].tolist())
    text = "".join(" " * space + token for space, token in zip(coded.spaced[span].tolist(), tokens, strict=True))
    return Phrase(tokens, text.strip(f" {START}{END}"))
