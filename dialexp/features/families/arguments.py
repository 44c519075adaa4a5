"""How a tool's arguments are filled in: left out, written in another form, or set to one of a few values."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import pandas as pd

from dialexp.features.behaviour import anywhere, behaviour, by_term
from dialexp.features.fields import lacking, unusual
from dialexp.features.material import Material
from dialexp.features.matrix import Block
from dialexp.features.scripts import has_other_letters
from dialexp.model.feature import TERM, Stage
from dialexp.readers.calls import named_arguments

ORDER = 6
MEASURES = ()
LEFT_OUT = behaviour("without", f"with a call that lacks {TERM}", Stage.GROUNDING, "specific", fixed=True)
FORM = behaviour("argument_form", f"that give {TERM}", Stage.GROUNDING, "specific", fixed=True)
VALUE = behaviour("argument", f"that set {TERM}", Stage.ACTION, "specific", spoken=True, fixed=True)
AS_TEXT = behaviour("value_as_text", "that send a number, a truth value or a list as text", Stage.GROUNDING, fixed=True)
NOT_LATIN = behaviour("non_latin_argument", "with an argument that is not in Latin script", Stage.GROUNDING, fixed=True)
SPELT_OUT = r"(?is)-?\d+(?:\.\d+)?(?:e[+-]?\d+)?|true|false|\[.*\]|\{.*\}"
TYPES = {bool: "true or false", int: "a number", float: "a number", list: "a list", dict: "an object"}
SHORT = 40  # characters; a longer value is no id, date or option
FEW_VALUES = 8  # of an option


def extract(material: Material) -> Iterator[Block]:
    """The arguments, forms and values that are unusual in a tool's calls, and the usual arguments left out."""
    calls = material.calls
    if not material.shows_behaviour or (given := _given(calls)).empty:
        return
    arguments = given["tool"] + "." + given["name"]
    is_option = given["value"].groupby(arguments).transform("nunique").between(2, FEW_VALUES)
    varies = given["form"].groupby(arguments).transform("nunique") > 1
    # A postcode is rightly text, so an argument counts only if some call gives it another type.
    has_a_type = given["form"].isin(TYPES.values()).groupby(arguments).transform("any")
    for feature, chosen in ((AS_TEXT, given["is_spelt_out"] & has_a_type), (NOT_LATIN, given["is_not_latin"])):
        yield anywhere(material, feature, calls.index.isin(given["row"][chosen]))
    yield by_term(material, FORM, unusual(given, (arguments + " as " + given["form"]).where(varies)))
    yield by_term(material, VALUE, unusual(given, (arguments + "=" + given["value"]).where(is_option)))
    yield by_term(material, LEFT_OUT, lacking(given, calls["tool"][calls["arguments"].notna()]))


def _given(calls: pd.DataFrame) -> pd.DataFrame:
    """A row per argument of each call. Arguments that are spelt alike are parsed once."""
    numbers, spellings = pd.factorize(calls["arguments"])
    parts = [
        (number, name, _form(value), _option(value), str(value))
        for number, text in enumerate(spellings.tolist())
        for name, value in named_arguments(text).items()
    ]
    table = pd.DataFrame(parts, columns=["spelling", "name", "form", "value", "text"])
    table = table.astype({"spelling": int, "name": "str", "form": "str", "value": "str", "text": "str"})
    texts = table.pop("text")
    table["is_spelt_out"] = table["form"].str.startswith("text") & texts.str.fullmatch(SPELT_OUT)
    table["is_not_latin"] = has_other_letters(texts)
    return pd.DataFrame({"row": calls.index, "tool": calls["tool"], "spelling": numbers}).merge(table)


def _form(value: Any) -> str:
    if value and isinstance(value, str):
        return _form_of_text(value)
    return "empty" if value is None or value in ("", [], {}) else TYPES[type(value)]


@lru_cache(maxsize=1024)
def _form_of_text(value: str) -> str:
    """A short text with digits keeps its punctuation and case, so that 2026-05-01 and 05/01/2026 differ."""
    if len(value) > SHORT or re.search(r"[\s@]", value) or not re.search(r"\d", value):
        return "text"
    return "text like " + re.sub(
        r"\w+", lambda run: "9" if run[0].isdigit() else "X" if run[0].isupper() else "x", value
    )


def _option(value: Any) -> str | None:
    if isinstance(value, list | dict):
        return None
    text = value if isinstance(value, str) else json.dumps(value)
    return text if 0 < len(text) <= SHORT else None
