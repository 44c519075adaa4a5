"""Summaries, scored by Google's rouge-score."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from importlib.metadata import version
from types import SimpleNamespace
from typing import Any

import pandas as pd

from dialexp.arrays import Floats
from dialexp.campaign.measure import Measure
from dialexp.campaign.tasks.base import Key
from dialexp.campaign.tasks.texts import References, TextTask
from dialexp.features.tokens import tokenise
from dialexp.model.notices import note
from dialexp.settings import SummarisationSettings, require

LEAD = 3  # sentences in the usual baseline
# ROUGE's tokeniser drops all letters but a to z. Shares of such letters in the references:
WORTH_SAYING, TOO_MANY = 0.005, 0.5


@dataclass
class Rouge(Measure):
    """The mean over the items of the F-measure against the best reference. `kind` is rouge-score's name for it."""

    kind: str = "rougeL"
    stem: bool = field(default=False, init=False)  # the task sets these two
    any_script: bool = field(default=False, init=False)

    def __post_init__(self) -> None:
        known = re.fullmatch("rouge([1-9]|L|Lsum)", self.kind)
        require(bool(known), "ROUGE's kind", self.kind, "like rouge1, rouge2, rougeL or rougeLsum")

    @cached_property
    def scorer(self) -> Any:
        from rouge_score import rouge_scorer, tokenizers

        words = SimpleNamespace(tokenize=tokenise) if self.any_script else tokenizers.DefaultTokenizer(self.stem)
        return rouge_scorer.RougeScorer([self.kind], tokenizer=words)

    def title(self) -> str:
        shared = "the longest common subsequence" if "L" in self.kind else f"shared word {self.kind[-1]}-grams"
        return f"F-measure of {shared}"

    def signature(self, keys: Sequence[Any]) -> str:
        words = "any script" if self.any_script else "a-z, stemmed" if self.stem else "a-z"
        return f"{self.kind}|tok:{words}|rouge-score:{version('rouge-score')}"

    def statistics(self, key: References, response: str) -> Sequence[float]:
        score = self.scorer.score_multi(key.texts, response)[self.kind]
        return score.fmeasure, 1, score.precision, score.recall

    def details(self, totals: Floats) -> dict[str, float]:
        return {"recall": totals[3] / totals[1], "precision": totals[2] / totals[1]}


@dataclass(kw_only=True)
class Summarisation(SummarisationSettings, TextTask):
    ANSWER_NAMES = ("summary", "summaries", "highlights", "abstract", "reference", "references", "target", "text")

    def key(self, alpha: float, seed: int) -> Key:
        key = super().key(alpha, seed)
        letters = [letter for answer in key.answers.values() for letter in answer.texts[0] if letter.isalpha()]
        foreign = sum(not letter.isascii() for letter in letters) / max(len(letters), 1)
        any_script = foreign > TOO_MANY if self.any_script is None else self.any_script
        for measure in self.scoring().values():
            if isinstance(measure, Rouge):
                measure.stem, measure.any_script = self.stem, any_script
        if self.any_script is None and foreign > WORTH_SAYING:
            taken = "Words of any script were counted instead" if any_script else "They were dropped here too"
            said = (
                f"ROUGE's own tokeniser drops letters other than a to z, {foreign:.0%} of the references'. "
                f"{taken}; task.any_script={str(not any_script).lower()} changes that."
            )
            key.notices.append(note("rouge_script", said))
        return key

    def from_inputs(self, fields: pd.DataFrame) -> dict[str, list[Any]]:
        leads = [
            "\n".join(re.split(r"(?<=[.!?])\s+|(?<=[。！？])|\n+", text)[:LEAD]) for text in self.sources(fields) or []
        ]
        return {"the source's first three sentences": leads} if leads else {}
