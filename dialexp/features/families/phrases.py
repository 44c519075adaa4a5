"""The phrases in what the system wrote, in its calls' arguments and in their results. They need no list of words."""

from collections.abc import Iterator
from functools import cache

import numpy as np
import pandas as pd

from dialexp.arrays import Bools, Ints
from dialexp.features.behaviour import behaviour
from dialexp.features.material import Material
from dialexp.features.matrix import Block, Terms
from dialexp.features.outputs import outputs
from dialexp.features.phrases import END, START, Phrase, find_phrases, token_line
from dialexp.model.columns import in_batches, matching, replaced
from dialexp.model.feature import TERM, Feature, Marks, Stage

ORDER = 35
MEASURES = ()
# By whether a phrase holds the start and the end of its text.
PLACES = {
    (False, False): ("phrase", f"with “{TERM}” in {{text}}"),
    (True, False): ("start", f"with {{text}} that begins with “{TERM}”"),
    (False, True): ("end", f"with {{text}} that ends with “{TERM}”"),
    (True, True): ("whole", f"with {{text}} that is just “{TERM}”"),
}
SAMPLED_CHARACTERS = 3_000_000  # on which the phrases are chosen
LOOKED_AT = 300  # characters at each end of a result or of a call's arguments
JSON_AROUND_VALUES = r'^\{"[^"]*": "?|"?, "[^"]*": "?|^\{|"?\}$|\\[nt]'


def extract(material: Material) -> Iterator[Block]:
    """A feature for each phrase that recurs in many tasks. A single word of a reply is left to the family `words`."""
    for output in outputs(material):
        pattern = output.feature("reply", "", Stage.PHRASE, "text", spoken=True, topic="style")
        yield from _phrases(material, pattern, output.name, output.texts, output.owner)
    calls = material.calls
    if material.shows_behaviour and len(calls):
        pattern, owner = behaviour("", "", Stage.PHRASE, "text", spoken=True), calls["dialogue"].to_numpy()
        arguments, results = (pd.concat(map(_ends, in_batches(calls[name]))) for name in ("arguments", "result"))
        values = replaced(arguments, JSON_AROUND_VALUES, " ")
        yield from _phrases(material, pattern._replace(family="argument"), "a call's arguments", values, owner)
        # Data says which task it is, and little else. The messages within it have their own features.
        said = results.where(calls["failed"] | ~matching(results, r"^\s*[\[{(]"))
        yield from _phrases(material, pattern._replace(family="result"), "a tool's result", said, owner)


def _ends(texts: pd.Series) -> pd.Series:
    is_long = texts.str.len() > 2 * LOOKED_AT
    return texts.where(~is_long, texts.str.slice(0, LOOKED_AT) + " … " + texts.str.slice(-LOOKED_AT))


def _phrases(material: Material, pattern: Feature, name: str, texts: pd.Series, owner: Ints) -> Iterator[Block]:
    contrast, logged = material.contrast, texts.notna().to_numpy()
    if not material.on_both_sides(owner[logged]):
        return
    sampled = np.ones(len(contrast), bool)
    if (size := texts.str.len().sum()) > SAMPLED_CHARACTERS:
        sampled[contrast.fixed_order] = _evenly(len(contrast), max(SAMPLED_CHARACTERS / size, 500 / len(contrast)))
    phrases, values = find_phrases(texts[logged], owner[logged], pd.factorize(contrast.labels("task"))[0], sampled)
    line_of = cache(token_line)  # many phrases are marked in the same texts
    for place, (kind, wording) in PLACES.items():
        chosen = [j for j, phrase in enumerate(phrases) if _place(phrase) == place and not _is_word(pattern, phrase)]
        by_text = {phrases[j].text: phrases[j] for j in chosen}

        def mark(term: str, turn_rows: Ints, call_rows: Ints, by_text: dict[str, Phrase] = by_text) -> Marks:
            shown = texts.iloc[call_rows if pattern.source == "calls" else turn_rows].fillna("").tolist()
            flags = np.array([by_text[term].is_in(line_of(text)) for text in shown], bool)
            return Marks(calls=flags) if pattern.source == "calls" else Marks(turns=flags)

        feature = pattern._replace(
            family=f"{pattern.family}_{kind}",
            wording=f"runs {wording.replace('{text}', name)}",
            marker=None if pattern.column else mark,
        )
        observed = logged if pattern.column else material.has_turns
        yield Terms(feature, [phrases[j].text for j in chosen], values[:, chosen], observed)


def _evenly(count: int, share: float) -> Bools:
    return np.asarray(np.diff(np.floor(np.arange(count + 1) * share)) > 0)


def _place(phrase: Phrase) -> tuple[bool, bool]:
    return phrase.tokens[0] == START, phrase.tokens[-1] == END


def _is_word(pattern: Feature, phrase: Phrase) -> bool:
    return pattern.source != "calls" and len(phrase.tokens) == 1 and phrase.text.isalpha()
