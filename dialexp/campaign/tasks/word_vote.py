"""Several transcripts merged into one, by aligning them and voting on each word, as in NIST's ROVER."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from dialexp.arrays import Ints
from dialexp.solver.jit import compiled

NOTHING = -1  # in place of a word's number
SUBSTITUTION, GAP = 4, 3  # sclite's costs


def aligned_vote(texts: Sequence[str]) -> str:
    """The texts' order does not matter: the one that shares most words with the others goes first, and wins ties."""
    commonest, votes = Counter(texts).most_common(1)[0]
    if 2 * votes > len(texts):
        return commonest
    support = Counter(word for text in texts for word in set(text.split()))

    def typicality(text: str) -> tuple[int, str]:
        return sum(2 * support[word] - len(texts) for word in set(text.split())), text

    numbers = {word: number for number, word in enumerate(support)}
    slots: Ints = np.zeros((0, 0), np.int64)
    for text in sorted(texts, key=typicality, reverse=True):
        slots = _joined(slots, np.array([numbers[word] for word in text.split()], np.int64))
    winners, words = (Counter(slot).most_common(1)[0][0] for slot in slots.tolist()), list(numbers)
    return " ".join(words[number] for number in winners if number != NOTHING)


@compiled
def _joined(slots: Ints, words: Ints) -> Ints:
    """`slots` is (places, texts so far). Gives them with one more text, in the cheapest alignment."""
    places, texts = slots.shape
    cost = np.zeros((places + 1, len(words) + 1), np.int32)
    move = np.zeros((places + 1, len(words) + 1), np.int8)  # 1 takes a place, 2 a word, 3 both
    for i in range(places + 1):
        for j in range(len(words) + 1):
            matches = optional = False
            for k in range(texts if i else 0):
                matches |= j > 0 and slots[i - 1, k] == words[j - 1]
                optional |= slots[i - 1, k] == NOTHING
            best = 2**30 if i or j else 0
            if i and j:
                best, move[i, j] = cost[i - 1, j - 1] + SUBSTITUTION * (not matches), 3
            if i and cost[i - 1, j] + GAP * (not optional) < best:
                best, move[i, j] = cost[i - 1, j] + GAP * (not optional), 1
            if j and cost[i, j - 1] + GAP < best:
                best, move[i, j] = cost[i, j - 1] + GAP, 2
            cost[i, j] = best
    joined = np.full((places + len(words), texts + 1), NOTHING, np.int64)
    i, j, row = places, len(words), len(joined)
    while i or j:
        taken, row = move[i, j], row - 1
        if taken & 1:
            i -= 1
            for k in range(texts):
                joined[row, k] = slots[i, k]
        if taken & 2:
            j -= 1
            joined[row, texts] = words[j]
    return joined[row:]
