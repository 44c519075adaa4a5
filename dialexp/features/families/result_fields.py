"""Fields that only some of a tool's results have, as when an API gains or loses one."""

from collections.abc import Iterator

import pandas as pd

from dialexp.features.behaviour import behaviour, by_term
from dialexp.features.fields import lacking, unusual
from dialexp.features.material import Material
from dialexp.features.matrix import Block
from dialexp.model.columns import in_batches
from dialexp.model.feature import TERM, Stage
from dialexp.readers.calls import json_object

ORDER = 8
MEASURES = ()
WITH = behaviour("result_with", f"with a result that has {TERM}", Stage.GROUNDING, "specific", spoken=True, fixed=True)
WITHOUT = WITH._replace(family="result_without", wording=f"runs with a result that lacks {TERM}")


def extract(material: Material) -> Iterator[Block]:
    """The fields that are unusual in a tool's results, and the usual ones that are lacking."""
    calls = material.calls
    is_object = calls["result"].str.startswith("{") & ~calls["failed"]
    if not material.shows_behaviour or not is_object.any():
        return
    batches = (batch[is_object[batch.index]] for batch in in_batches(calls["result"]))
    names = pd.concat(
        [batch.map(lambda text: list(json_object(text))).explode().dropna().astype("str") for batch in batches]
    )
    names = names[~names.str.contains(r"\d")]  # a key with a digit is an id, and no field
    given = pd.DataFrame({"row": names.index, "tool": calls["tool"][names.index].array, "name": names.array})
    yield by_term(material, WITH, unusual(given, given["tool"] + "." + given["name"]))
    yield by_term(material, WITHOUT, lacking(given, calls["tool"][names.index.unique()]))
