"""Tags, lemmas, senses and predicted words: tables of ids and labels."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from dialexp.campaign.annotation import adjudicate, agreement, plain_label, read_annotations
from dialexp.campaign.inputs import CHANCE_NAMES, Checking, ItemTable, check_key_ids
from dialexp.campaign.measure import Measure
from dialexp.campaign.tasks.base import Answers, ControlTask, Key
from dialexp.campaign.tasks.spans import are_span_tags
from dialexp.errors import counted
from dialexp.io import cells
from dialexp.io.names import first_of
from dialexp.io.paths import expand
from dialexp.model.notices import warning
from dialexp.results.campaign import RaterAgreement
from dialexp.settings import LabellingSettings, as_list

ROUNDED_ONE = 1.01  # what rounded probabilities may add up to
NEARLY_ALL = 0.95  # of the items must hold their answer for a column to tell it: most words are their own lemma
LABEL_NAMES = ("label", "tag", "lemma", "sense", "answer", "class", "pos")
FLOOR = 2.0**-40  # for a right answer that got no probability, which would cost infinitely many bits


class Guess(NamedTuple):
    labels: tuple[str, ...]  # those given, or the most probable
    probabilities: dict[str, float] | None = None


def _decided(response: Guess) -> bool:
    return len(response.labels) == 1


class Accuracy(Measure):
    """An item is right if it has exactly one label and the key accepts it."""

    def statistics(self, key: frozenset[str], response: Guess) -> Sequence[float]:
        return _decided(response) and response.labels[0] in key, 1


class Decision(Measure):
    """GRACE's: the share of items with exactly one label."""

    def title(self) -> str:
        return "share of items with exactly one label"

    def statistics(self, key: frozenset[str], response: Guess) -> Sequence[float]:
        return _decided(response), 1


class Precision(Measure):
    """GRACE's: the accuracy on those items."""

    def title(self) -> str:
        return "accuracy on the items with exactly one label"

    def statistics(self, key: frozenset[str], response: Guess) -> Sequence[float]:
        return _decided(response) and response.labels[0] in key, _decided(response)


class CrossEntropy(Measure):
    """In bits per item. Not defined for a response without probabilities."""

    best, worst, bounded = 0.0, 10.0, False

    def title(self) -> str:
        return "bits per item"

    def statistics(self, key: frozenset[str], response: Guess) -> Sequence[float]:
        chance = sum(response.probabilities.get(label, 0) for label in key) if response.probabilities else 0
        return -math.log2(min(max(chance, FLOOR), 1)), 1, response.probabilities is not None

    def value(self, totals: Any) -> float:
        return float(totals[0] / totals[1]) if totals[2] else math.nan


@dataclass(kw_only=True)
class Labelling(LabellingSettings, ControlTask):
    EMPTY, DAMAGES = Guess(()), ("wrong labels", "no labels")

    def has_key(self) -> bool:
        return bool(self.gold or self.annotations)

    def key(self, alpha: float, seed: int) -> Key:
        key = (self._from_annotators if self.annotations else super().key)(alpha, seed)
        if are_span_tags(_labels_of(key)):
            said = (
                "These labels are BIO tags, and accuracy counts tokens, so a system that finds no entity scores well. "
                "Use task=entities, which scores whole spans."
            )
            key.notices.append(warning("bio_tags", said))
        for measure in self.measures.values():
            if isinstance(measure, CrossEntropy):
                measure.worst = math.log2(max(len(_labels_of(key)), 2))  # a uniform guess
        return key

    def _from_annotators(self, alpha: float, seed: int) -> Key:
        """Their labels are merged by vote; where `gold` has an item too, it is the adjudicator's decision."""
        paths = expand(self.annotations, "task.annotations")
        checking = self.checking()
        names = [*filter(None, [self.answer]), *LABEL_NAMES]
        labels = read_annotations(paths, checking, self.id, names, as_list(self.annotators))
        checking.conclude()
        decided = super().key(alpha, seed) if self.gold else Key({})
        answers, disputed = adjudicate(labels, decided.answers)
        answers = {
            item: frozenset(part for label in chosen for part in self._split(label)) for item, chosen in answers.items()
        }
        written = {item: (self.separator or "|").join(sorted(chosen)) for item, chosen in answers.items()}
        return Key(
            answers,
            decided.fields,
            paths + decided.files,
            rows=pd.DataFrame({"id": list(written), "label": list(written.values())}, index=list(written)),
            agreement=RaterAgreement(
                coefficients=agreement(labels, "label", self.scale, alpha, seed), disputed=disputed
            ),
            adjudicated=written,
            notices=checking.notices + decided.notices,
        )

    def read_key(self, path: Path, checking: Checking) -> Key:
        table = ItemTable.read(path, checking, self.id, LABEL_NAMES)
        column = table.key_column(self.answer, LABEL_NAMES)
        check_key_ids(table.table.origin["place"].tolist(), table.texts(table.id_column).tolist(), checking)
        texts, answers = table.texts(column), dict[str, frozenset[str]]()
        accepted = {text: frozenset(self._split(text)) for text in texts.unique()}
        for row, (item, text) in enumerate(zip(table.ids.tolist(), texts.tolist(), strict=True)):
            if not accepted[text]:
                checking.broken(table.table.origin["place"][row], "it has no label")
            answers[item] = answers[item] | accepted[text] if item in answers else accepted[text]
        return Key(
            answers, table.fields(column), rows=table.table.values.set_axis(table.ids), spellings=table.spellings()
        )

    def read_response(self, path: Path, key: Key, checking: Checking) -> Answers:
        table = ItemTable.read(path, checking, self.id, LABEL_NAMES)
        if any(_is_wide(name) for name in table.table.values) or first_of(CHANCE_NAMES, table.table.values):
            answers = self._probable(table, checking)
        else:
            table.refuse_repeats(checking)
            texts = table.texts(self.response_column(table, key, LABEL_NAMES, checking))
            guesses = {text: Guess(self._split(text)) for text in texts.unique()}
            answers = dict(zip(table.ids.tolist(), map(guesses.__getitem__, texts.tolist()), strict=True))
            self._doubt_separator(path, answers, key, checking)
        given = {label for labels in {guess.labels for guess in answers.values()} for label in labels}
        self.doubt_spelling(path, given, _labels_of(key), "labels", checking)
        return answers

    def _probable(self, table: ItemTable, checking: Checking) -> dict[str, Guess]:
        """From a column per label, or a row per label."""
        columns, places = table.table.values, table.table.origin["place"]
        if wide := list(filter(_is_wide, columns)):
            table.refuse_repeats(checking)
            labels = {name: pd.Series(name[2:], columns.index, dtype="str") for name in wide}
        else:
            column = table.response_column(self.response, self.answer, LABEL_NAMES)
            labels = {str(first_of(CHANCE_NAMES, columns)): table.texts(column)}
        chances: dict[str, dict[str, float]] = {}
        for name, texts in labels.items():
            numbers = cells.numbers(columns[name], table.table.decimal, "task").tolist()
            rows = zip(table.ids.tolist(), map(plain_label, texts.tolist()), numbers, strict=True)
            for row, (item, label, p) in enumerate(rows):
                of_item = chances.setdefault(item, {})
                if not 0 <= p <= 1 or label in of_item:
                    checking.broken(places[row], f"'{label}' needs one probability from 0 to 1")
                elif sum(of_item.values()) <= ROUNDED_ONE < sum(of_item.values()) + p:
                    checking.broken(places[row], f"the probabilities of '{item}' add up to over 1")
                of_item[label] = p
        return {item: _most_probable(of_item) for item, of_item in chances.items()}

    def _doubt_separator(self, path: Path, answers: dict[str, Guess], key: Key, checking: Checking) -> None:
        """Some tags hold the separator, such as `Case=Nom|Number=Sing`."""
        undecided = [item for item, guess in answers.items() if len(guess.labels) > 1]
        alike = sum(set(answers[item].labels) == key.answers.get(item) for item in undecided)
        if alike > max(len(undecided) / 3, 2):
            checking.warn(
                "separator",
                f"{counted(alike, 'answer')} in {path} equal the key's, but count as undecided, and so as wrong, "
                f"because they hold '{self.separator}'. If that is part of the labels, set task.separator=null.",
            )

    def trivial(self, known: Sequence[Any], wanted: Sequence[Any], rng: np.random.Generator) -> dict[str, list[Any]]:
        counts = Counter(label for answer in known for label in sorted(answer))
        shares = {label: count / counts.total() for label, count in counts.items()}
        labels = list(counts)
        return {
            "always the most common label": [Guess((counts.most_common(1)[0][0],), shares)] * len(wanted),
            "random labels": [Guess((labels[k],)) for k in rng.integers(len(labels), size=len(wanted))],
            "answering only one sure item": [Guess((min(wanted[0]),))] + [self.EMPTY] * (len(wanted) - 1),
        }

    def damaged(self, answers: Sequence[Any], kind: str, share: float, rng: np.random.Generator) -> list[Any]:
        hit = _most_probable({"wrong label ": 1.0}) if kind == self.DAMAGES[0] else self.EMPTY
        lots = rng.random(len(answers))
        return [
            hit if lot < share else _most_probable({min(right): 1.0}) for right, lot in zip(answers, lots, strict=True)
        ]

    def ballot(self, responses: Sequence[Guess]) -> list[str | None]:
        return [guess.labels[0] if _decided(guess) else None for guess in responses]

    def is_told_by(self, texts: Sequence[str], answers: Sequence[Any]) -> bool:
        told = [
            not {label.lower() for label in answer}.isdisjoint(self._split(text.lower()))
            for text, answer in zip(texts, answers, strict=True)
        ]
        return sum(told) > NEARLY_ALL * len(told)

    def _split(self, text: str) -> tuple[str, ...]:
        labels = map(plain_label, text.split(self.separator) if self.separator else [text])
        return tuple(dict.fromkeys(filter(None, labels))) or ((text,) if text else ())


def _is_wide(column: str) -> bool:
    return column.lower().startswith("p:")


def _labels_of(key: Key) -> set[str]:
    """A participant validates against ids without answers."""
    return set().union(*set(key.answers.values()) - {None})


def _most_probable(chances: dict[str, float]) -> Guess:
    highest = max(chances.values())
    return Guess(tuple(label for label, chance in chances.items() if chance == highest), chances)
