"""The paper's Table 2 in its three encodings, and the properties of text agents."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from dialexp.arrays import Bools, Matrix
from dialexp.corpus import TIMES, Corpus
from dialexp.errors import DialexpError
from dialexp.features import catalogue
from dialexp.features.builder import Builder
from dialexp.features.catalogue import FAMILIES, FAMILY_COLUMNS, OF_DIALOGUES, OF_TURNS, Meaning
from dialexp.features.table import Feature, Features
from dialexp.features.tokens import Counts, count_lines, count_words
from dialexp.features.turns import turn_properties
from dialexp.settings import FeatureSettings

MAX_STATES = 40


class Scope(NamedTuple):
    name: str
    phrase: str
    turns: Bools
    window: int = 0

    def describe(self, measures: str, meaning: Meaning) -> Feature:
        description = meaning.description + self.phrase
        name, early = f"{measures}/{self.name}", self.window > 0
        return Feature(name, description, meaning.unit, measures, self.name, early, window=self.window)


@dataclass(kw_only=True)
class FeatureSet(FeatureSettings):
    def extract(self, corpus: Corpus) -> Features:
        out = Builder(len(corpus), self.min_dialogues)
        counts = {
            family: (count_words if column.endswith("text") else count_lines)(corpus.turns[column])
            for family, column in FAMILY_COLUMNS.items()
            if column in corpus.turns and corpus.turns[column].notna().any()
        }
        per_turn = turn_properties(corpus, counts)
        whole = _dialogue_properties(corpus, per_turn)
        for name, values in whole.items():
            meaning, traffic = OF_DIALOGUES[name], catalogue.is_traffic(name)
            if self._wanted(meaning) and (traffic or not self.early_only) and name not in corpus.properties:
                out.add(Feature(name, meaning.description, meaning.unit, name, "", traffic, traffic), values)
        # Nothing says when a column's value became known.
        if not self.early_only and not (self.paper_only and len(corpus.turns)):
            _add_columns(corpus.properties, out)
            _add_blanks(corpus, out)
        if len(corpus.turns):
            self._report_lacking(corpus, {*whole, *per_turn, *counts})
            for scope in self._scopes(corpus):
                self._add_scope(corpus, scope, per_turn, counts, out)
        elif self.early_only:
            raise DialexpError("features=early needs turns, and this data has a row per dialogue. Use features=all.")
        return out.build(per_turn)

    def _wanted(self, meaning: Meaning) -> bool:
        return meaning.paper or not self.paper_only

    def _scopes(self, corpus: Corpus) -> Iterator[Scope]:
        turns = corpus.turns
        early = (turns.groupby("dialogue").cumcount() < self.window).to_numpy()
        if not self.early_only:
            yield Scope("all", "", np.ones(len(turns), bool))
        yield Scope(f"first{self.window}", f" in the first {self.window} turns", early, self.window)
        if "state" in turns:
            met = turns[early].groupby("state")["dialogue"].nunique().sort_values(ascending=False, kind="stable")
            states = met[met >= self.min_dialogues].index[:MAX_STATES]
            corpus.remarks.leave_out(len(met) - len(states), "of the states as too rare for features of their own")
            for state in sorted(states):
                phrase = f" in the state {state} (first {self.window} turns)"
                yield Scope(f"state:{state}", phrase, early & (turns["state"] == state).to_numpy(), self.window)

    def _add_scope(
        self, corpus: Corpus, scope: Scope, per_turn: pd.DataFrame, counts: dict[str, Counts], out: Builder
    ) -> None:
        owner = corpus.turns["dialogue"].to_numpy()
        inside = _membership(owner, scope.turns, len(corpus))
        own_names = [name for name in per_turn if name not in OF_TURNS and name != "reprompts"]
        for name in [name for name in OF_TURNS if name in per_turn] + own_names:
            meaning = OF_TURNS.get(name, Meaning(name, "mean per turn"))
            if self._wanted(meaning):
                values = per_turn[name].to_numpy()
                total = inside @ np.nan_to_num(values)
                logged = inside @ np.isfinite(values).astype(float)
                divisor = np.where(logged == 0, np.nan, 1 if meaning.pooled == "sum" else logged)
                out.add(scope.describe(name, meaning), total / divisor)
        for family, terms in counts.items():
            if self._wanted(FAMILIES[family]) and not (family == "in_state" and scope.name.startswith("state:")):
                inside = _membership(owner, scope.turns & terms.logged, len(corpus))
                logged, pooled = np.diff(inside.indptr), inside @ terms.matrix
                if FAMILIES[family].pooled == "mean":
                    pooled.data /= np.repeat(logged.astype(np.float32), np.diff(pooled.indptr))
                elif FAMILIES[family].pooled == "any":
                    pooled.data[:] = 1
                out.add_terms(scope.describe(f"{family}:{{}}", FAMILIES[family]), terms.terms, pooled, logged > 0)

    def _report_lacking(self, corpus: Corpus, present: set[str]) -> None:
        meanings = OF_DIALOGUES | OF_TURNS | FAMILIES
        lacking = [name for name, meaning in meanings.items() if name not in present and self._wanted(meaning)]
        lacking = [name for name in lacking if name != "crashed"]
        corpus.remarks.leave_out(len(lacking), f"of the properties, which the logs lack: {', '.join(lacking)}")


def _membership(owner: Matrix, chosen: Bools, dialogues: int) -> Matrix:
    """(dialogues, turns): 1 where a chosen turn belongs to a dialogue."""
    turns = np.flatnonzero(chosen).astype(np.int32)
    ends = np.searchsorted(owner[turns], np.arange(dialogues + 1)).astype(np.int32)
    return sparse.csr_array((np.ones(len(turns), np.float32), turns, ends), shape=(dialogues, len(owner)))


def _dialogue_properties(corpus: Corpus, per_turn: pd.DataFrame) -> dict[str, pd.Series]:
    """A dialogue without turns has no length: the emptiness of a crash is `crashed` alone."""
    owner, values = corpus.turns["dialogue"], {}
    if len(owner):
        values["turns"] = owner.value_counts()
        times = corpus.turns.filter(TIMES).groupby(owner)
        values["duration"] = (times.max().max(axis=1) - times.min().min(axis=1)).astype(float).round(4)
    if "reprompts" in per_turn:
        values["reprompts"] = per_turn["reprompts"].groupby(owner).sum(min_count=1)
    if "time" in corpus.dialogues:
        time = corpus.dialogues["time"]
        night = ~time.dt.hour.between(5, 20) & (time - pd.Timedelta(hours=5)).dt.day_of_week.isin([4, 5])
        clock = {"hour": time.dt.hour, "evening": time.dt.hour >= 18, "weekend": time.dt.day_of_week >= 5}
        values |= {
            name: on.astype(float).where(time.notna()) for name, on in (clock | {"weekend_night": night}).items()
        }
    if "crashed" in corpus.dialogues and corpus.dialogues["crashed"].any():
        values["crashed"] = corpus.dialogues["crashed"]
    return {name: column.reindex(range(len(corpus))) for name, column in values.items() if column.notna().any()}


def _add_columns(properties: pd.DataFrame, out: Builder) -> None:
    texts = [name for name in properties if isinstance(properties[name].dtype, pd.StringDtype)]
    for name, column in properties.items():
        if name in texts:
            scope, words = "all" if len(texts) == 1 else name, count_words(column)
            pattern = Feature(f"word:{{}}/{scope}", f"the word “{{}}” in {name}", "per dialogue", "word:{}", scope)
            out.add_terms(pattern, words.terms, words.matrix, words.logged)
        elif isinstance(column.dtype, pd.CategoricalDtype):
            kinds = count_lines(column.astype("str"))
            pattern = Feature(
                f"{name}={{}}", f"dialogues whose {name} is {{}}", catalogue.SHARE_OF_DIALOGUES, f"{name}={{}}"
            )
            out.add_terms(pattern._replace(traffic=catalogue.is_traffic(name)), kinds.terms, kinds.matrix, kinds.logged)
        else:
            unit = (
                catalogue.SHARE_OF_DIALOGUES if np.isin(np.nan_to_num(column.to_numpy()), (0, 1)).all() else "as logged"
            )
            out.add(Feature(name, name, unit, name, traffic=catalogue.is_traffic(name)), column)


def _add_blanks(corpus: Corpus, out: Builder) -> None:
    """A blank often means "no", as in a column of error types, so being filled in is a feature too."""
    crashed = corpus.dialogues.get("crashed", np.zeros(len(corpus), bool))
    for name, filled in corpus.properties.notna().items():
        blanks = (~filled & ~crashed).sum()
        if blanks >= out.min_dialogues and np.bincount(corpus.side, filled, 2).all():
            about = Feature(
                f"{name}=(filled)",
                f"dialogues with a value for {name}",
                catalogue.SHARE_OF_DIALOGUES,
                f"{name}=(filled)",
            )
            out.add(about, filled.astype(float).mask(crashed))
