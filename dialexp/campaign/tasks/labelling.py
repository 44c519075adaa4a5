"""Tags, lemmas, senses and predicted words: tables of ids and labels."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from dialexp.campaign.annotation import adjudicate, agreement, read_annotations
from dialexp.campaign.inputs import CHANCE_NAMES, Checking, ItemTable
from dialexp.campaign.measure import Measure
from dialexp.campaign.tasks.base import Answers, ControlTask, Key
from dialexp.corpus import Remarks
from dialexp.paths import expand
from dialexp.readers import cells
from dialexp.readers.logs import first_of
from dialexp.settings import LabellingSettings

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

    def statistics(self, key: frozenset[str], response: Guess) -> Sequence[float]:
        return _decided(response), 1


class Precision(Measure):
    """GRACE's: the accuracy on those items."""

    def statistics(self, key: frozenset[str], response: Guess) -> Sequence[float]:
        return _decided(response) and response.labels[0] in key, _decided(response)


class CrossEntropy(Measure):
    """In bits per item. Not defined for a response without probabilities."""

    best, worst, bounded = 0.0, 10.0, False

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

    def key(self, remarks: Remarks, alpha: float, seed: int) -> Key:
        """Annotators' labels are merged by vote; where `gold` has an item too, it is the adjudicator's decision."""
        if not self.annotations:
            return super().key(remarks, alpha, seed)
        paths = expand(self.annotations, "task.annotations")
        reading = self.reading(remarks)
        labels = read_annotations(paths, reading, self.id, [*filter(None, [self.answer]), *LABEL_NAMES])
        reading.conclude()
        decided = super().key(remarks, alpha, seed) if self.gold else Key({})
        answers, disputed = adjudicate(labels, decided.answers)
        written = {item: self.separator.join(sorted(own)) for item, own in answers.items()}
        return Key(
            answers,
            decided.fields,
            paths + decided.files,
            rows=pd.DataFrame({"id": list(written), "label": list(written.values())}, index=list(written)),
            agreement={"coefficients": agreement(labels, "label", self.scale, alpha, seed), "disputed": disputed},
            adjudicated=written,
        )

    def read_key(self, path: Path, reading: Checking) -> Key:
        table = ItemTable.read(path, reading, self.id, LABEL_NAMES)
        column = table.answer_column(self.answer, LABEL_NAMES, response=False)
        texts, answers = table.texts(column), dict[str, frozenset[str]]()
        accepted = {text: frozenset(self._split(text)) for text in texts.unique()}
        for row, (item, text) in enumerate(zip(table.ids.tolist(), texts.tolist(), strict=True)):
            if not accepted[text]:
                reading.broken(table.table.origin["place"][row], "it has no label")
            answers[item] = answers[item] | accepted[text] if item in answers else accepted[text]
        return Key(
            answers, table.fields(column), rows=table.table.cells.set_axis(table.ids), spellings=table.spellings()
        )

    def read_response(self, path: Path, key: Key, reading: Checking) -> Answers:
        table = ItemTable.read(path, reading, self.id, LABEL_NAMES)
        columns, places = table.table.cells, table.table.origin["place"]
        if wide := [name for name in columns if name.lower().startswith("p:")]:
            table.refuse_repeats(reading)
            long = pd.concat(
                pd.DataFrame(
                    {"label": name[2:].strip(), "p": cells.numbers(columns[name], table.table.decimal, "task")}
                )
                for name in wide
            )
        elif chance := first_of(CHANCE_NAMES, columns):
            labels = table.texts(table.answer_column(self.answer, LABEL_NAMES, response=True))
            long = pd.DataFrame({"label": labels, "p": cells.numbers(columns[chance], table.table.decimal, "task")})
        else:
            table.refuse_repeats(reading)
            texts = table.texts(table.answer_column(self.answer, LABEL_NAMES, response=True))
            guesses = {text: Guess(self._split(text)) for text in texts.unique()}
            given = {label for guess in guesses.values() for label in guess.labels}
            self.doubt_spelling(path, given, set().union(*set(key.answers.values()) - {None}), "labels", reading)
            return dict(zip(table.ids.tolist(), map(guesses.get, texts.tolist()), strict=True))

        chances: dict[str, dict[str, float]] = {}
        for row, item, label, p in zip(
            long.index, table.ids[long.index].tolist(), long["label"].tolist(), long["p"].tolist(), strict=True
        ):
            own = chances.setdefault(item, {})
            if not 0 <= p <= 1 or label in own:
                reading.broken(places[row], f"'{label}' needs one probability from 0 to 1")
            elif sum(own.values()) <= 1.01 < sum(own.values()) + p:
                reading.broken(places[row], f"the probabilities of '{item}' add up to over 1")
            own[label] = p
        return {item: _most_probable(own) for item, own in chances.items()}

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
        return [hit if lot < share else _most_probable({min(own): 1.0}) for own, lot in zip(answers, lots, strict=True)]

    def ballot(self, responses: Sequence[Guess]) -> list[str | None]:
        return [own.labels[0] if _decided(own) else None for own in responses]

    def _split(self, text: str) -> tuple[str, ...]:
        """pandas writes the label 1 as 1.0 when its column has a gap."""
        labels = (re.sub(r"^(-?\d+)\.0$", r"\1", own.strip()) for own in text.split(self.separator))
        return tuple(dict.fromkeys(filter(None, labels))) or ((text,) if text else ())


def _most_probable(chances: dict[str, float]) -> Guess:
    highest = max(chances.values())
    return Guess(tuple(label for label, chance in chances.items() if chance == highest), chances)
