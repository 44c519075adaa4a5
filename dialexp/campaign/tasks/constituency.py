"""Constituency parsing: trees in the Penn Treebank's brackets, scored as by evalb with Collins's settings."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from dialexp.campaign.inputs import Checking, lines_of
from dialexp.campaign.tasks.base import Key
from dialexp.campaign.tasks.notation import NotationTask, Written
from dialexp.campaign.tasks.overlap import Tagged, spoilt, types_in

PUNCTUATION = (",", ":", "``", "''", ".")  # as tags
TRACE, TOPS = "-NONE-", ("", "TOP", "ROOT", "S1")
NODE = re.compile(r"\(\s*([^\s()]+)\s+([^\s()]+)\s*\)|\(\s*([^\s()]*)|(\))|(\S+)")


class Tree(NamedTuple):
    spans: frozenset[tuple[str, int, int, int]]  # label, start, end, and which one of equal brackets it is
    counts: tuple[bool, ...]  # for each word, whether it is no punctuation


@dataclass(kw_only=True)
class Constituency(NotationTask):
    EMPTY, DAMAGES, ANSWER_NAMES = Tagged(frozenset()), ("wrong brackets", "dropping brackets"), ("tree", "parse")

    def lines(self, path: Path, checking: Checking, key: Key) -> Written:
        """A tree may go over several lines."""
        trees, depth = list[list[str]](), 0
        for place, line in lines_of(path, checking):
            trees += [[place]] if depth <= 0 else []
            trees[-1].append(line.strip())
            depth = max(depth, 0) + line.count("(") - line.count(")")
        if depth > 0:
            checking.broken(trees[-1][0], "this tree is never closed; a bracket in a word is -LRB- or -RRB-")
            checking.conclude()
        for item, (place, *parts) in zip(key.in_order(path, len(trees), "tree"), trees, strict=True):
            yield place, item, " ".join(parts)

    def parse(self, text: str, key: Tree | None) -> Tree | Tagged:
        tags, brackets = _read(text)
        if not tags:  # as parsers write that they failed
            return self.EMPTY
        counts = getattr(key, "counts", None) or tuple(tag not in PUNCTUATION for tag in tags)
        if len(counts) != len(tags):
            raise ValueError(
                f"this tree has {len(tags)} words, but its item has {len(counts)}; keep the words as given"
            )
        place = np.cumsum([0, *counts]).tolist()
        found = Counter(
            (label, place[start], place[end]) for label, start, end in brackets if place[start] < place[end]
        )
        return Tree(frozenset((*span, k) for span, times in found.items() for k in range(times)), counts)

    def trivial(self, known: Sequence[Any], wanted: Sequence[Any], rng: np.random.Generator) -> dict[str, list[Any]]:
        usual = max(sorted(counts := types_in(known)), key=counts.__getitem__, default="S")
        lengths = [sum(getattr(tree, "counts", ())) for tree in wanted]
        trees = [Tagged(frozenset((usual, start, length, 0) for start in range(length - 1))) for length in lengths]
        return {"branching to the right, with the most common label": trees}

    def damaged(self, answers: Sequence[Any], kind: str, share: float, rng: np.random.Generator) -> list[Any]:
        return spoilt(answers, share, rng, drop=kind == self.DAMAGES[1])

    def size(self, answer: Any) -> int:
        return 1 + len(answer.spans)


def _read(text: str) -> tuple[list[str], list[tuple[str, int, int]]]:
    """The words' tags, without traces; and each bracket's label, start and end."""
    tags, brackets, opened = list[str](), [], list[tuple[str, int]]()
    for node in NODE.finditer(text):
        tag, _, label, closing, stray = node.groups()
        if stray or (closing and not opened):
            raise ValueError(f"'{node[0][:30]}' stands outside a (TAG word); write a tree like (S (NP (PRP I)) ...)")
        if tag:
            tags += [tag] * (tag != TRACE)
        elif not closing:
            opened.append((label, len(tags)))
        elif (begun := opened.pop())[0] not in TOPS:
            plain = re.split(r"(?<=.)[-=]", begun[0])[0]  # without its function, as in NP-SBJ
            brackets.append(("ADVP" if plain == "PRT" else plain, begun[1], len(tags)))
    if opened:
        raise ValueError("this tree is never closed; a bracket in a word is -LRB- or -RRB-")
    return tags, brackets
