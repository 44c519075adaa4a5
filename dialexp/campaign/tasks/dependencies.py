"""Dependency parsing: CoNLL-U files, scored as in the CoNLL 2018 shared task on given tokens."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from dialexp.campaign.inputs import Checking, is_table
from dialexp.campaign.measure import Measure
from dialexp.campaign.tasks.base import Answers, ControlTask, Key
from dialexp.campaign.tasks.columns import Sentence, check_all_words, is_harmless, key_of, places_of, read_sentences
from dialexp.errors import counted

COLUMNS = 10
ID, FORM, HEAD, DEPREL, MISC = 0, 1, 6, 7, 9
ROOT = 0


class Parse(NamedTuple):
    arcs: tuple[tuple[int, str], ...]  # each word's head, counted from 1, and its relation without the subtype
    words: tuple[str, ...] = ()


@dataclass
class Attachment(Measure):
    """The share of words, punctuation included, with the right head and, if `labelled`, the right relation."""

    labelled: bool = True

    def title(self) -> str:
        return f"{'labelled' if self.labelled else 'unlabelled'} attachment score"

    def statistics(self, key: Parse, response: Parse) -> Sequence[float]:
        pairs = zip(key.arcs, response.arcs, strict=False)  # an item that was left out has no arcs
        return sum(true == given if self.labelled else true[0] == given[0] for true, given in pairs), len(key.arcs)


@dataclass(kw_only=True)
class Dependencies(ControlTask):
    EMPTY, DAMAGES, ENDING = Parse(()), ("wrong heads", "wrong heads and relations"), "conllu"

    def read_key(self, path: Path, checking: Checking) -> Key:
        sentences = read_sentences(path, checking, _is_comment, self.listed)
        answers = _parses(sentences, checking)
        check_all_words(places_of(sentences), answers, self.listed, checking)
        return key_of(sentences, answers)

    def read_inputs(self, path: Path, checking: Checking) -> Key:
        if is_table(path):
            return super().read_inputs(path, checking)
        sentences = read_sentences(path, checking, _is_comment)
        words = {
            item: tuple(row[FORM] for _, row in _words(sentence, checking)) for item, sentence in sentences.items()
        }
        return key_of(sentences, {item: Parse((), forms) for item, forms in words.items()})

    def read_response(self, path: Path, key: Key, checking: Checking) -> Answers:
        sentences = read_sentences(path, checking, _is_comment, key)
        answers = _parses(sentences, checking)
        check_all_words(places_of(sentences), answers, key, checking)
        self.doubt_spelling(
            path, set(_relations(answers.values())), set(_relations(key.answers.values())), "relations", checking
        )
        return answers

    def trivial(self, known: Sequence[Any], wanted: Sequence[Any], rng: np.random.Generator) -> dict[str, list[Any]]:
        usual = max(sorted(counts := _relations(known)), key=counts.__getitem__, default="dep")
        lengths = [len(answer.arcs) for answer in wanted]

        def parse(heads: Sequence[int]) -> Parse:
            return Parse(tuple((head, usual if head else "root") for head in heads))

        return {
            "attaching each word to the next": [parse([*range(2, length + 1), ROOT]) for length in lengths],
            "attaching each word to the one before": [parse(range(length)) for length in lengths],
            "random heads": [parse(rng.integers(length + 1, size=length).tolist()) for length in lengths],
        }

    def damaged(self, answers: Sequence[Any], kind: str, share: float, rng: np.random.Generator) -> list[Any]:
        def hit(relation: str) -> tuple[int, str]:
            return -1, relation if kind == self.DAMAGES[0] else "wrong relation "

        return [Parse(tuple(hit(arc[1]) if rng.random() < share else arc for arc in answer.arcs)) for answer in answers]

    def size(self, answer: Any) -> int:
        return len(answer.arcs)

    def blind(self, written: str) -> str:
        """Words, lemmas and tags stay. Empty nodes, comments and MISC could tell of the tree."""
        lines = []
        for line in written.split("\n"):
            row = line.split("\t")
            if not line or is_harmless(line):
                lines.append(line)
            elif not _is_comment(line) and "." not in row[ID]:
                spacing = "SpaceAfter=No" if "SpaceAfter=No" in row[MISC] else "_"
                lines.append("\t".join([*row[:HEAD], "_", "_", "_", spacing]))
        return "\n".join(lines)


def _is_comment(line: str) -> bool:
    return line.startswith("#")


def _words(sentence: Sentence, checking: Checking) -> list[tuple[str, list[str]]]:
    """Each word's place and columns. A token of several words (1-2) and an empty node (1.1) are no words."""
    words: list[tuple[str, list[str]]] = []
    for place, line in sentence.tokens:
        row = line.split("\t")
        if len(row) != COLUMNS:
            checking.broken(place, f"it has {counted(len(row), 'column')}, but CoNLL-U has 10, with tabs between them")
            return []
        if row[ID] == str(len(words) + 1):
            words.append((place, row))
        elif not re.fullmatch(r"\d+[-.]\d+", row[ID]):
            checking.broken(place, f"its number should be {len(words) + 1}; a blank line goes between sentences")
            return []
    return words


def _parses(sentences: dict[str, Sentence], checking: Checking) -> dict[str, Parse]:
    parses, no_trees = {}, []
    for item, sentence in sentences.items():
        words, arcs = _words(sentence, checking), []
        for place, row in words:
            if row[HEAD].isdecimal() and int(row[HEAD]) <= len(words):
                arcs.append((int(row[HEAD]), row[DEPREL].partition(":")[0]))
            else:
                checking.broken(place, f"its head, '{row[HEAD][:30]}', is no number from 0 to {len(words)}")
        if words and len(arcs) == len(words):
            parses[item] = Parse(tuple(arcs), tuple(row[FORM] for _, row in words))
            no_trees += [] if _is_tree([head for head, _ in arcs]) else [sentence.place]
    if no_trees:
        checking.warn(
            "no_tree",
            f"There is a cycle or more than one root in {counted(len(no_trees), 'sentence')}, first at {no_trees[0]}. "
            "Each word is scored all the same; CoNLL's own scorer would refuse the file.",
        )
    return parses


def _is_tree(heads: list[int]) -> bool:
    ancestors = [ROOT, *heads]
    for _ in range(len(heads).bit_length()):  # each pass doubles the steps towards the root
        ancestors = [ancestors[head] for head in ancestors]
    return heads.count(ROOT) == 1 and not any(ancestors)


def _relations(parses: Any) -> Counter[str]:
    return Counter(relation for parse in parses if parse for head, relation in parse.arcs if head)
