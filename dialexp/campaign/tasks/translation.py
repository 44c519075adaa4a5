"""Machine translation, scored by sacreBLEU."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest
from typing import Any

import numpy as np
import pandas as pd

from dialexp.arrays import Floats
from dialexp.campaign.measure import Measure
from dialexp.campaign.tasks.base import Key
from dialexp.campaign.tasks.texts import TextTask
from dialexp.features.tokens import UNSPACED_CHARACTER
from dialexp.model.notices import warning
from dialexp.settings import require

TOKENISERS = ("13a", "intl", "zh", "char", "none")  # the others need packages or downloads of their own
UNSPACED_SHARE = 0.3  # of the references' characters, above which their words are not told apart by spaces


class _SacreMeasure(Measure):
    """sacreBLEU's own paired tests get their counts from the same two methods, which it marks as private."""

    best = 100.0
    scorer: Any

    def table(self, keys: Sequence[Any], responses: Sequence[Any]) -> Floats:
        streams = list(zip_longest(*(key.texts for key in keys)))
        return np.array(self.scorer._extract_corpus_statistics(responses, streams), float)

    def value(self, totals: Floats) -> float:
        return float(self.scorer._compute_score_from_stats(totals.tolist()).score)

    def signature(self, keys: Sequence[Any]) -> str:
        one_of_each_count = list({len(key.texts): key for key in keys}.values())
        self.table(one_of_each_count, [""] * len(one_of_each_count))  # it counts the references as it scores
        return str(self.scorer.get_signature())


@dataclass
class Bleu(_SacreMeasure):
    tokenize: str = "13a"
    lowercase: bool = False

    def __post_init__(self) -> None:
        require(self.tokenize in TOKENISERS, "BLEU's tokenize", self.tokenize, " or ".join(TOKENISERS))

    @cached_property
    def scorer(self) -> Any:
        from sacrebleu.metrics.bleu import BLEU

        return BLEU(tokenize=self.tokenize, lowercase=self.lowercase, force=True)

    def title(self) -> str:
        return "overlap of word n-grams with the references, 0 to 100"

    def value(self, totals: Floats) -> float:
        # The two lengths must be whole numbers, and only their ratio counts.
        length, reference_length = (round(1e9 * total) for total in totals[:2])
        right, given = totals[2:].reshape(2, -1).tolist()
        return min(float(self.scorer.compute_bleu(right, given, length, reference_length, "exp").score), self.best)


@dataclass
class Chrf(_SacreMeasure):
    word_order: int = 0  # 2 gives chrF++
    lowercase: bool = False

    @cached_property
    def scorer(self) -> Any:
        from sacrebleu.metrics.chrf import CHRF

        return CHRF(word_order=self.word_order, lowercase=self.lowercase)

    def title(self) -> str:
        return "F-score of character n-grams, 0 to 100"


@dataclass(kw_only=True)
class Translation(TextTask):
    ANSWER_NAMES = ("text", "translation", "target", "tgt", "reference", "references", "mt")

    def key(self, alpha: float, seed: int) -> Key:
        key = super().key(alpha, seed)
        text = "".join(answer.texts[0] for answer in key.answers.values())
        for name, measure in self.scoring().items():
            by_spaces = isinstance(measure, Bleu) and measure.tokenize in ("13a", "intl")
            if by_spaces and len(UNSPACED_CHARACTER.findall(text)) > max(
                UNSPACED_SHARE * len(text), 4 * text.count(" ")
            ):
                said = (
                    f"The references have no spaces between words, so {name} means little. "
                    f"Set task.measures.{name}.tokenize=zh for Chinese, or char for another language."
                )
                key.notices.append(warning("unspaced", said))
        return key

    def from_inputs(self, fields: pd.DataFrame) -> dict[str, list[Any]]:
        return {"copying the source": sources} if (sources := self.sources(fields)) else {}
