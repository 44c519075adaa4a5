"""Coreference: CoNLL files, and the measures of CoNLL's reference scorer."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from dialexp.arrays import Floats
from dialexp.campaign.inputs import Checking, is_table, lines_of
from dialexp.campaign.measure import Measure
from dialexp.campaign.tasks.base import Answers, ControlTask, Key
from dialexp.errors import listing
from dialexp.settings import require

Mention = tuple[int, int]  # its first and last token
Entities = list[list[Mention]]
KINDS = {
    "muc": "F-measure of the links between mentions",
    "b_cubed": "F-measure of each mention's entity",
    "ceaf_m": "F-measure of the mentions in matched entities",
    "ceaf_e": "F-measure of matched entities",
}
BEGIN, END = re.compile(r"#\s*begin document"), re.compile(r"#\s*end document")


class Document(NamedTuple):
    entities: Entities
    tokens: int = 0


@dataclass
class CoreferenceMeasure(Measure):
    """The F-measure of recall and precision, each summed over the documents."""

    kind: str

    def __post_init__(self) -> None:
        require(self.kind in KINDS, "A coreference measure's kind", self.kind, " or ".join(KINDS))

    def title(self) -> str:
        return KINDS[self.kind]

    def statistics(self, key: Document, response: Document) -> Sequence[float]:
        """As in the reference scorer, a mention that a key repeats counts each time, and its last entity owns it."""
        true_owner = {mention: k for k, entity in enumerate(key.entities) for mention in entity}
        owner: dict[Mention, int] = {}
        given_sizes = np.zeros(len(response.entities))
        for r, entity in enumerate(response.entities):
            for mention in entity:
                # A response's repeat of a key's mention stays with its first entity.
                given_sizes[r] += mention not in owner or mention not in true_owner
                owner.setdefault(mention, r)
        shared, owned = np.zeros((2, len(key.entities), len(response.entities)))
        for k, entity in enumerate(key.entities):
            np.add.at(shared[k], [owner[mention] for mention in entity if mention in owner], 1)
        for mention in true_owner.keys() & owner.keys():
            owned[true_owner[mention], owner[mention]] += 1
        shared, owned, given = (counts[..., given_sizes > 0] for counts in (shared, owned, given_sizes))
        true = np.array([len(entity) for entity in key.entities], float)
        if self.kind == "muc":
            links = np.maximum(owned - 1, 0).sum()
            return links, (true - 1).sum(), links, (given - 1).sum()
        if self.kind == "b_cubed":
            return (owned * shared / true[:, None]).sum(), true.sum(), (owned * shared / given).sum(), given.sum()
        likeness = shared if self.kind == "ceaf_m" else 2 * shared / (true[:, None] + given)
        matched = likeness[linear_sum_assignment(likeness, maximize=True)].sum()
        return (
            (matched, true.sum(), matched, given.sum())
            if self.kind == "ceaf_m"
            else (matched, len(true), matched, len(given))
        )

    def details(self, totals: Floats) -> dict[str, float]:
        return {
            "recall": totals[0] / totals[1] if totals[1] else 0,
            "precision": totals[2] / totals[3] if totals[3] else 0,
        }

    def value(self, totals: Floats) -> float:
        recall, precision = self.details(totals).values()
        return 2 * recall * precision / (recall + precision) if recall + precision else 0.0


@dataclass
class _Draft:
    """A document while it is read."""

    name: str
    place: str
    lines: list[str]
    chains: dict[str, list[Mention]] = field(default_factory=dict)
    opened: dict[str, list[tuple[int, str]]] = field(default_factory=dict)
    tokens: int = 0

    def add_token(self, marks: str, place: str, checking: Checking) -> None:
        if not re.fullmatch(r"[-_]|(?:\|?(?:\(\d+\+\d\)|\(\d+\)?|\d+\)))+", marks):
            checking.broken(place, f"its last column, '{marks[:30]}', is neither - nor like (3, 3) or (3)")
        found = re.findall(r"(\(?)(\d+)(\)?)", re.sub(r"\(\d+\+\d\)", "", marks))  # (1+2) has two antecedents
        # The reference scorer takes mentions of one token first, then those that open, then those that close.
        for opens, number, closes in sorted(found, key=lambda mark: (not mark[0], not mark[2])):
            self.chains.setdefault(number, [])
            if opens:
                self.opened.setdefault(number, []).append((self.tokens, place))
            if closes and self.opened.get(number):
                self.chains[number].append((self.opened[number].pop()[0], self.tokens))
            elif closes:
                checking.broken(place, f"it closes a mention of entity {number} that is not open")
        self.tokens += 1

    def finish(self, checking: Checking) -> Document:
        for number, starts in self.opened.items():
            for _, place in starts:
                checking.broken(place, f"it opens a mention of entity {number} that is never closed")
        return Document([entity for entity in self.chains.values() if entity], self.tokens)


@dataclass(kw_only=True)
class Coreference(ControlTask):
    EMPTY = Document([])
    DAMAGES = ("misplacing mentions", "splitting mentions off", "merging entities")
    ENDING = "conll"

    def read_key(self, path: Path, checking: Checking) -> Key:
        drafts = list(_drafts(path, checking))
        answers = {draft.name: draft.finish(checking) for draft in drafts}
        mentions = {name: list(chain(*document.entities)) for name, document in answers.items()}
        if repeating := [name for name, given in mentions.items() if len(set(given)) < len(given)]:
            checking.warn(
                "repeated_mentions",
                f"The key has a mention twice in {listing(repeating, 3)}, so no response can be perfect. Keep one.",
            )
        return Key(answers, written={draft.name: "\n".join(draft.lines) + "\n" for draft in drafts})

    def read_inputs(self, path: Path, checking: Checking) -> Key:
        return super().read_inputs(path, checking) if is_table(path) else self.read_key(path, checking)

    def read_response(self, path: Path, key: Key, checking: Checking) -> Answers:
        answers: Answers = {}
        for draft in _drafts(path, checking):
            answers[draft.name], expected = draft.finish(checking), key.answers.get(draft.name)
            if expected and expected.tokens != draft.tokens:
                checking.broken(
                    draft.place, f"this document has {draft.tokens} tokens, but the key's has {expected.tokens}"
                )
        return answers

    def trivial(self, known: Sequence[Any], wanted: Sequence[Any], rng: np.random.Generator) -> dict[str, list[Any]]:
        """They are given the key's mentions."""
        mentions = [list(chain(*answer.entities)) for answer in wanted]
        drawn = [
            rng.integers(max(len(answer.entities), 1), size=len(given))
            for answer, given in zip(wanted, mentions, strict=True)
        ]
        return {
            "merging all mentions": [_grouped(given, [0] * len(given)) for given in mentions],
            "leaving every mention alone": [_grouped(given, range(len(given))) for given in mentions],
            "a random grouping": list(map(_grouped, mentions, drawn)),
        }

    def damaged(self, answers: Sequence[Any], kind: str, share: float, rng: np.random.Generator) -> list[Any]:
        responses = []
        for answer in answers:
            mentions = list(chain(*answer.entities))
            owners = np.repeat(np.arange(len(answer.entities)), [len(entity) for entity in answer.entities])
            hit = rng.random(len(mentions)) < share
            if kind == self.DAMAGES[0]:
                mentions = [
                    (-1 - start, end) if moved else (start, end)
                    for (start, end), moved in zip(mentions, hit, strict=True)
                ]
            elif kind == self.DAMAGES[1]:
                owners = np.where(hit, -1 - np.arange(len(hit)), owners)
            else:
                owners = np.where(hit[owners], -1, owners)
            responses.append(_grouped(mentions, owners))
        return responses

    def size(self, answer: Any) -> int:
        return 1 + sum(map(len, answer.entities))

    def blind(self, written: str) -> str:
        return re.sub(r"(?m)^(?!#\s*(?:begin|end) document)(.*?)\S+[ \t]*$", r"\1-", written)


def _grouped(mentions: list[Mention], owners: Any) -> Document:
    entities: dict[int, list[Mention]] = {}
    for mention, owner in zip(mentions, owners, strict=True):
        entities.setdefault(owner, []).append(mention)
    return Document(list(entities.values()))


def _drafts(path: Path, checking: Checking) -> Iterator[_Draft]:
    draft, names, last = None, set(), 0
    for place, line in lines_of(path, checking):
        number = int(place.rpartition(" ")[2])
        if begin := BEGIN.match(line):
            name = " ".join(line[begin.end() :].lower().split())
            if draft or name in names:
                checking.broken(
                    place, "the document before it has no '#end document'" if draft else f"{name} stands twice"
                )
            draft = _Draft(name, place, [line])
            names.add(name)
        elif draft is None:
            if not line.startswith("#"):
                checking.broken(place, "it stands outside '#begin document' and '#end document'")
        else:
            draft.lines += [""] * (number > last + 1) + [line]  # a blank line ends a sentence
            if END.search(line):
                yield draft
                draft = None
            else:
                draft.add_token(line.split()[-1], place, checking)
        last = number
    if draft:
        checking.broken(draft.place, "this document has no '#end document'")
