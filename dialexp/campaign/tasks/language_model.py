"""Language models: the log-probability that each gives to each text, as a perplexity."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from dialexp.arrays import Floats
from dialexp.campaign.inputs import Checking, ItemTable, is_table, lines_of, parts_of
from dialexp.campaign.measure import Measure
from dialexp.campaign.tasks.base import Answers, ControlTask, Key
from dialexp.campaign.tasks.labelling import FLOOR
from dialexp.campaign.tasks.texts import words_of
from dialexp.errors import DialexpError, counted
from dialexp.io import cells
from dialexp.io.names import first_of, squeezed
from dialexp.settings import LanguageModelSettings

TEXT_NAMES = ("text", "sentence", "words", "word", "tokens", "token")
LENGTH_NAMES = ("tokens", "words", "length", "n_tokens", "num_tokens", "n_words", "num_words")
LOG_NAMES = (
    *("logprob", "logprobs", "log_probability", "log_probabilities", "token_logprobs", "logp", "log_likelihood"),
    *("log2prob", "log2probs", "log10prob", "log10probs"),
)
UNSEEN_WORDS = 10_000  # among which the baseline guesses if the key has lengths only
MOST_NATS = -math.log(FLOOR)  # per word


class Passage(NamedTuple):
    length: int
    words: tuple[str, ...] = ()


class Perplexity(Measure):
    """Per word of the key, so that different tokens can be compared. The response is a natural logarithm."""

    best, worst, bounded, logarithmic = 1.0, float(UNSEEN_WORDS), False, True

    def title(self) -> str:
        return "the number of equally likely words that would be as hard to guess"

    def statistics(self, key: Passage, response: float | None) -> Sequence[float]:
        return min(-response if response is not None else math.inf, MOST_NATS * key.length), key.length

    def value(self, totals: Floats) -> float:
        return math.exp(totals[0] / totals[1]) if totals[1] else math.nan

    def details(self, totals: Floats) -> dict[str, float]:
        return {"length": int(totals[1]), "bits": totals[0] / totals[1] / math.log(2)}


@dataclass(kw_only=True)
class LanguageModel(LanguageModelSettings, ControlTask):
    """The key is the text itself. Nothing here can check that a model's probabilities add up to 1."""

    EMPTY, DAMAGES = None, ("knowing only how common each word is",)
    READS_LISTS = True
    frequencies: Counter[str] = field(default_factory=Counter, init=False)  # in the whole key

    def key(self, alpha: float, seed: int) -> Key:
        key = super().key(alpha, seed)
        passages = list(key.answers.values())
        self.frequencies = Counter(word for passage in passages for word in passage.words)
        for measure in self.scoring().values():
            if isinstance(measure, Perplexity) and passages:
                totals = measure.table(passages, _by_frequency(self.frequencies, passages)).sum(axis=0)
                measure.worst = max(measure.value(totals), 2)
        return key

    def read_key(self, path: Path, checking: Checking) -> Key:
        if not is_table(path):
            lines = [line for _, line in lines_of(path, checking)]
            texts = dict(zip(self.listed.in_order(path, len(lines), "line"), lines, strict=True))
            answers = {item: Passage(len(words := _words(text)), words) for item, text in texts.items()}
            return Key(answers, rows=pd.DataFrame({"id": list(texts), "text": texts.values()}, list(texts)))
        table = ItemTable.read(path, checking, self.id, TEXT_NAMES)
        counts = _lengths(table)
        names = [name for name in TEXT_NAMES if counts is None or squeezed(name) != squeezed(counts.name)]
        has_text = counts is None or self.answer or first_of(names, table.fields())
        column = table.key_column(self.answer, names) if has_text else None
        answers = {}
        for row, (item, text) in enumerate(zip(table.ids, table.texts(column or table.id_column), strict=True)):
            words = tuple(parts_of(text) if text.startswith(('["', "['")) else _words(text)) if column else ()
            length = len(words) if counts is None else int(counts.iloc[row])
            if length < 1:
                checking.broken(table.table.origin["place"][row], "it has no words")
            before = answers.get(item, Passage(0))  # a row may be one word of its item
            answers[item] = Passage(before.length + length, before.words + words)
        rows = table.table.values.set_axis(table.ids)
        return Key(answers, table.fields(column), rows=rows, spellings=table.spellings())

    def read_response(self, path: Path, key: Key, checking: Checking) -> Answers:
        """A cell holds an item's sum, or its tokens' log-probabilities; or each token has a row."""
        if not is_table(path):
            raise DialexpError(f"{path} is no table. Give a .csv or .jsonl file with the columns id and logprob.")
        table = ItemTable.read(path, checking, self.id, LOG_NAMES)
        column = table.without([*TEXT_NAMES, *LENGTH_NAMES]).response_column(self.response, None, LOG_NAMES)
        named_base = next((base for base in (2, 10) if squeezed(column).startswith(f"log{base}")), math.e)
        parts = table.texts(column).map(lambda cell: parts_of(cell) or [""]).explode()
        # An API gives the first token no probability.
        parts = parts[
            ~(
                parts.str.lower().isin(["null", "none"])
                & ~parts.index.duplicated()
                & parts.index.duplicated(keep="last")
            )
        ]
        logs = cells.numbers(
            parts.astype("str").reset_index(drop=True), table.table.decimal or "point", "task"
        ).set_axis(parts.index)
        logs = logs.mask(parts.str.lower().isin(["-inf", "-infinity"]), -math.inf)
        for row in logs.index[~(logs <= 0)].unique():
            checking.broken(
                table.table.origin["place"][row],
                f"'{column}' must hold log-probabilities, which are 0 or less; negate a loss",
            )
        by_item = logs.groupby(table.ids[logs.index].to_numpy(), sort=False)
        stated = _lengths(table)
        tokens = by_item.size() if stated is None else stated.groupby(table.ids.to_numpy()).sum()
        self._compare_lengths(path, tokens, key, checking)
        return dict(by_item.sum() * math.log(self.base or named_base))

    def _compare_lengths(self, path: Path, tokens: pd.Series, key: Key, checking: Checking) -> None:
        pairs = [(count, key.answers[item].length) for item, count in tokens.items() if key.answers.get(item)]
        given, words = (sum(pair[side] for pair in pairs) for side in (0, 1))
        if given != words and given > len(pairs):
            said = (
                f"{path} has {counted(given, 'token')} for the key's {words:,} words. Perplexity is per word of the key"
            )
            if given < words:
                checking.warn("fewer_tokens", f"{said}, so it is too low if some words were given no probability.")
            else:
                checking.note("more_tokens", f"{said}, so that different tokens can be compared.")

    def trivial(self, known: Sequence[Any], wanted: Sequence[Any], rng: np.random.Generator) -> dict[str, list[Any]]:
        if not self.frequencies:
            return {f"a guess among {UNSEEN_WORDS:,} words": _by_frequency(self.frequencies, wanted)}
        seen = Counter(dict.fromkeys(self.frequencies, 1)) + Counter(
            word for passage in known for word in passage.words
        )
        return {"each word by how common it is": _by_frequency(seen, wanted)}

    def unskilled(self, answers: Sequence[Any], rng: np.random.Generator) -> dict[str, list[Any]]:
        return {self.DAMAGES[0]: _by_frequency(self.frequencies, answers)}

    def damaged(self, answers: Sequence[Any], kind: str, share: float, rng: np.random.Generator) -> list[Any]:
        lots, guesses = rng.random(len(answers)), _by_frequency(self.frequencies, answers)
        return [guess if lot < share else 0.0 for guess, lot in zip(guesses, lots, strict=True)]


def _words(text: str) -> tuple[str, ...]:
    """In a script without spaces, each character counts as one."""
    return tuple(filter(None, map(str.strip, words_of(text))))


def _lengths(table: ItemTable) -> pd.Series | None:
    """A column that counts each row's words or tokens."""
    for name in filter(None, (first_of([name], table.fields()) for name in LENGTH_NAMES)):
        if table.texts(name).str.fullmatch(r"\d+").all():
            return table.texts(name).astype(int).rename(name)
    return None


def _by_frequency(counts: Counter[str], passages: Sequence[Passage]) -> list[float]:
    total = counts.total()
    return [
        sum(math.log(counts[word] / total) for word in passage.words)
        if passage.words
        else -passage.length * math.log(UNSEEN_WORDS)
        for passage in passages
    ]
