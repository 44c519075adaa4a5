"""A table's own columns: numbers as they are, a feature per value of a category, and one per word of free text."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from dialexp.features.material import PER_DIALOGUE, Material
from dialexp.features.matrix import Block, Column, Terms
from dialexp.features.tokens import count_labels, count_words, without_parts_of_contacts
from dialexp.model.feature import SHARE_OF_DIALOGUES, TERM, Feature, Scope, Stage

ORDER = 20
MEASURES = ()
TRAFFIC = re.compile("(is|start|call|local)?(hour|hourofday|timeofday|evening|weekend|weekendnight|weekday|dayofweek)")
FILLED = "(filled)"


def extract(material: Material) -> Iterator[Block]:
    """A feature for each numeric field, each value of a category, and each word of a text field."""
    properties = material.contrast.properties
    texts = [name for name in properties if isinstance(properties[name].dtype, pd.StringDtype)]
    for name, column in properties.items():
        feature = _feature(material, name)
        if name in texts:
            words, scope = (
                without_parts_of_contacts(count_words(column), column),
                Scope("all" if len(texts) == 1 else name),
            )
            pattern = feature._replace(family="word", wording=f"the word “{TERM}” in {name}", unit=PER_DIALOGUE)
            yield Terms(
                pattern._replace(scope=scope, spoken=True, traffic=False, tier="text", stage=Stage.WORD, topic="style"),
                words.terms,
                words.matrix,
                words.logged,
            )
        elif isinstance(column.dtype, pd.CategoricalDtype):
            labels = count_labels(column.astype("str"))
            pattern = feature._replace(
                wording=f"dialogues whose {name} is {TERM}", spoken=name not in material.contrast.segments
            )
            yield Terms(pattern, labels.terms, labels.matrix, labels.logged)
        else:
            values = column.to_numpy(dtype=float)
            yes_or_no = np.isin(np.nan_to_num(values), (0, 1)).all()
            yield Column(feature if yes_or_no else feature._replace(unit="as logged"), values)
    yield from _blanks(material)


def _feature(material: Material, name: str) -> Feature:
    """Where there are no turns, the columns are all there is, and stand in for the paper's features."""
    traffic = bool(TRAFFIC.fullmatch(re.sub(r"[\W_]", "", name).casefold()))
    return Feature(name, name, SHARE_OF_DIALOGUES, column=name, paper=material.turns.empty, traffic=traffic)


def _blanks(material: Material) -> Iterator[Block]:
    """A blank often means "no", as in a column of error types, so being filled in is a feature too."""
    contrast = material.contrast
    crashed = contrast.dialogues["crashed"].to_numpy()
    for name, filled in zip(contrast.properties, contrast.properties.notna().to_numpy(bool).T, strict=True):
        if (~filled & ~crashed).sum() >= material.settings.min_dialogues and material.on_both_sides(filled):
            feature = _feature(material, name)._replace(wording=f"dialogues with a value for {name}", term=FILLED)
            yield Column(feature._replace(traffic=False), np.where(crashed, np.nan, filled))
