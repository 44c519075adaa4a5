"""Right answers that were scored wrong, as when a new format slips past the program that extracts them."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from dialexp.features.material import Material
from dialexp.features.matrix import Block, Column
from dialexp.features.outputs import outputs
from dialexp.features.tokens import tokenise
from dialexp.model.feature import Stage

ORDER = 4
MEASURES = ()
WORDING = "that were scored as wrong although {text} gives the expected answer"
LAST_WORDS = 5  # that may follow the answer, as a unit does
BRIEF = 30  # words, up to which a reply is no working that could pass through the answer by chance


def extract(material: Material) -> Iterator[Block]:
    """The failed runs whose last text is brief and holds the expected answer, or ends with it."""
    contrast = material.contrast
    name = next((name for name in contrast.outcomes if contrast.is_binary(name)), None)
    if "expected" not in contrast.details or name is None or name in contrast.undirected:
        return
    failed = (contrast.outcomes[name] == (name in contrast.lower_is_better)).to_numpy()
    expected = contrast.details["expected"].astype("str")
    for output in outputs(material):
        texts = output.texts.set_axis(output.owner).dropna()
        last = texts[~texts.index.duplicated(keep="last")].reindex(expected.index)
        rows = np.flatnonzero(failed & last.notna() & expected.notna())
        values = pd.Series(0.0, expected.index).where(expected.notna())
        values[rows] = list(map(_gives, last[rows], expected[rows]))
        feature = output.feature("scored_wrong", WORDING, Stage.REPLY, reads_outcome=True)
        yield Column(feature, values.to_numpy())


def _gives(text: str, expected: str) -> float:
    said, wanted = _words(text), _words(expected)
    end = said if len(said) <= BRIEF else said[-len(wanted) - LAST_WORDS :]
    return float(bool(wanted) and f" {' '.join(wanted)} " in f" {' '.join(end)} ")


def _words(text: str) -> list[str]:
    """A number is one word, with its sign and decimals, however its thousands are written."""
    text = re.sub(r"(?<=\d),(?=\d{3}\b)|(?<=\d)\.0+\b", "", text)
    return tokenise(re.sub(r"(?<=\d)[./](?=\d)|(?<![\w)])-(?=\d)", "_", text))
