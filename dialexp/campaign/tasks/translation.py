"""Machine translation, scored by sacreBLEU."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import zip_longest
from typing import Any

import numpy as np
import pandas as pd
import regex

from dialexp.arrays import Floats
from dialexp.campaign.measure import Measure
from dialexp.campaign.tasks.base import Key
from dialexp.campaign.tasks.texts import References, TextTask
from dialexp.errors import counted
from dialexp.features.tokens import UNSPACED_CHARACTER
from dialexp.io import cells
from dialexp.io.names import first_of
from dialexp.model.notices import warning
from dialexp.settings import require

TOKENISERS = ("13a", "intl", "zh", "char", "none")  # the others need packages or downloads of their own
UNSPACED_SHARE = 0.3  # of a reference's letters, above which its words are not told apart by spaces
NEARLY_ALL = 0.8  # of a language's items, whose tokeniser the others then get too
NOT_CHINESE = regex.compile(r"[^\p{Han}\p{Common}]")
LANGUAGE_NAMES = ("language", "lang")


class _SacreMeasure(Measure):
    """sacreBLEU's own paired tests get their counts from the same two methods, which it marks as private."""

    best = 100.0

    def scorer(self, key: References) -> Any:
        """The one for this item."""
        raise NotImplementedError

    def table(self, keys: Sequence[Any], responses: Sequence[Any]) -> Floats:
        rows: dict[int, Any] = {}
        scorers = list(map(self.scorer, keys))
        for scorer in set(scorers):
            own = [k for k, other in enumerate(scorers) if other is scorer]
            streams = list(zip_longest(*(keys[k].texts for k in own)))
            rows |= zip(own, scorer._extract_corpus_statistics([responses[k] for k in own], streams), strict=True)
        return np.array([rows[k] for k in range(len(keys))], float)

    def signature(self, keys: Sequence[Any]) -> str:
        examples = list({(len(key.texts), key.tokeniser): key for key in keys}.values())
        self.table(examples, [""] * len(examples))  # it counts the references as it scores
        return " and ".join(sorted({str(self.scorer(key).get_signature()) for key in examples}))


@cache
def _scorer(kind: str, **settings: Any) -> Any:
    from sacrebleu import metrics

    return getattr(metrics, kind)(**settings)


@dataclass
class Bleu(_SacreMeasure):
    tokenize: str | None = None  # None takes that of each item's language
    lowercase: bool = False

    def __post_init__(self) -> None:
        require(self.tokenize in (None, *TOKENISERS), "BLEU's tokenize", self.tokenize, " or ".join(TOKENISERS))

    def scorer(self, key: References) -> Any:
        return _scorer("BLEU", tokenize=self.tokenize or key.tokeniser, lowercase=self.lowercase, force=True)

    def title(self) -> str:
        return "overlap of word n-grams with the references, 0 to 100"

    def value(self, totals: Floats) -> float:
        # The two lengths must be whole numbers, and only their ratio counts.
        length, reference_length = (round(1e9 * total) for total in totals[:2])
        right, given = totals[2:].reshape(2, -1).tolist()
        return min(float(_scorer("BLEU").compute_bleu(right, given, length, reference_length, "exp").score), self.best)


@dataclass
class Chrf(_SacreMeasure):
    word_order: int = 0  # 2 gives chrF++
    lowercase: bool = False

    def scorer(self, key: References | None = None) -> Any:
        return _scorer("CHRF", word_order=self.word_order, lowercase=self.lowercase)

    def value(self, totals: Floats) -> float:
        return float(self.scorer()._compute_score_from_stats(totals.tolist()).score)

    def title(self) -> str:
        return "F-score of character n-grams, 0 to 100"


@dataclass(kw_only=True)
class Translation(TextTask):
    ANSWER_NAMES = ("text", "translation", "target", "tgt", "reference", "references", "mt")

    def key(self, alpha: float, seed: int) -> Key:
        key = super().key(alpha, seed)
        own = pd.Series({item: _tokeniser(answer.texts[0]) for item, answer in key.answers.items()}, dtype="str")
        fields = next((part for part in (key.fields, self.listed.fields) if first_of(LANGUAGE_NAMES, part)), None)
        languages = pd.Series("", own.index)
        if fields is not None:
            labels = cells.labels(fields[first_of(LANGUAGE_NAMES, fields)])
            languages = labels[~labels.index.duplicated()].reindex(own.index).fillna("")
        for _, of_language in own.groupby(languages):
            # A Chinese key has lines without a Chinese character, such as an address.
            usual = of_language.mode().iloc[0]
            is_alike = usual != "13a" and (of_language == usual).mean() >= NEARLY_ALL
            for item, tokeniser in of_language.items():
                key.answers[item] = key.answers[item]._replace(tokeniser=usual if is_alike else tokeniser)
        for name, measure in self.scoring().items():
            if isinstance(measure, Bleu) and measure.tokenize in ("13a", "intl") and (own != "13a").any():
                said = (
                    f"{counted(int((own != '13a').sum()), 'reference')} have no spaces between words, so {name} means "
                    f"little for them. Set task.measures.{name}.tokenize=null."
                )
                key.notices.append(warning("unspaced", said))
        return key

    def from_inputs(self, fields: pd.DataFrame) -> dict[str, list[Any]]:
        return {"copying the source": sources} if (sources := self.sources(fields)) else {}


def _tokeniser(text: str) -> str:
    """sacreBLEU's own for Chinese, characters for any other script without spaces, and else its usual one."""
    unspaced = UNSPACED_CHARACTER.findall(text)
    if len(unspaced) <= UNSPACED_SHARE * sum(map(str.isalpha, text)):
        return "13a"
    return "char" if NOT_CHINESE.search("".join(unspaced)) else "zh"
