"""What errors and results say, as templates."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from dialexp.features.behaviour import behaviour, by_term
from dialexp.features.material import Material
from dialexp.features.matrix import Block
from dialexp.features.templates import templates_of, unwrapped
from dialexp.model.columns import extracted, in_batches, matching, replaced
from dialexp.model.feature import TERM, Feature, Stage
from dialexp.parallel import in_threads

ORDER = 1
MEASURES = ()
ERROR = behaviour("error", f"with the error “{TERM}”", Stage.MESSAGE, "specific", spoken=True, fault="tool_error")
RESULT = behaviour("result", f"with the result “{TERM}”", Stage.MESSAGE, "specific", spoken=True, fixed=True)
EMPTY = behaviour("empty_result", f"in which {TERM} returns nothing", Stage.MESSAGE, "specific", fixed=True)
CUT_OFF = behaviour("cut_result", f"in which a result of {TERM} is cut off", Stage.MESSAGE, "specific", fixed=True)
# Data is no message, but may hold one in a field, or have one before or after it.
LONGEST = 300  # characters of such a message
LETTER, ANY_LETTER = r"\pL", r"[A-Za-z\x{80}-\x{10ffff}]"
MESSAGE_FIELDS = "error|message|msg|warning|notice|note|detail|status|output|stdout|stderr"
IN_A_FIELD = rf"""(?i)["'](?:{MESSAGE_FIELDS})["']: ?"(?P<found>[^"]{{3,{LONGEST}}})\""""
WORDY_FIELD = rf""": ?"(?P<found>(?:{LETTER}+[ ,.;:']+){{3}}[^"]{{1,{LONGEST}}})\""""
AFTER_THE_DATA = rf"[}}\]]\s*(?P<found>{LETTER}[^{{}}\[\]\"]{{10,{LONGEST}}})$"
LOOKED_AT = 600  # characters at each end of a result
MOSTLY = 0.8  # of a message's calls must be of one tool for its description to name that tool


def extract(material: Material) -> Iterator[Block]:
    """A feature for each error and each fixed message that a tool returns."""
    if not material.shows_behaviour or material.calls.empty:
        return
    calls = material.calls
    per_batch = in_threads(partial(_read, calls), in_batches(calls["result"]), allowed=material.is_large)
    templates, empty, cut_off = map(pd.concat, zip(*per_batch, strict=True))
    failed = calls["failed"][templates.index].to_numpy()
    yield _with_tools(material, ERROR, _in_one_spelling(templates[failed]))
    yield _with_tools(material, RESULT, templates[~failed])
    yield by_term(material, EMPTY, empty)
    yield by_term(material, CUT_OFF, cut_off)


def _read(calls: pd.DataFrame, results: pd.Series) -> tuple[pd.Series, pd.Series, pd.Series]:
    """The results' templates, the tools that returned nothing, and those that were cut off; by the call's row."""
    results = results.dropna()
    head, tail = unwrapped(results.str.slice(0, LOOKED_AT)), results.str.slice(-LOOKED_AT)
    numbers, messages = pd.factorize(said := _messages(head, tail, calls["failed"]))
    templates = templates_of(pd.Series(messages, dtype="str")).take(numbers).set_axis(said.index).dropna()
    left_open = matching(head, r'^\[?\s*\{\s*"') & ~matching(tail, r"""[}\]]["']?(?:\s[^"]*)?$""")
    empty = head.isin(["", "[]", "{}", "null", "None"])
    return templates, calls["tool"][head.index[empty]], calls["tool"][head.index[left_open]]


def _messages(head: pd.Series, tail: pd.Series, failed: pd.Series) -> pd.Series:
    """Each result's first line and last, or what it says beside its data. The index is the call's row."""
    is_data = matching(head, r"^(?:\{|\[[\s\d\[\](){'\"]|\()")
    text, end = head[~is_data], tail[~is_data].str.strip()
    first = text.str.replace(r"(?s)\n.*", "", regex=True)
    last = end[end.str.contains("\n")].str.replace(r"(?s)^.*\n", "", regex=True)
    # A traceback says what went wrong in its last line.
    first = first[~first.str.startswith("Traceback")]
    inside = [_found(part[is_data], field) for part in (head, tail) for field in (IN_A_FIELD, WORDY_FIELD)]
    messages = pd.concat([first, last, *inside, _found(tail[is_data].str.strip(), AFTER_THE_DATA)])
    unworded = head[is_data & failed[head.index] & ~head.index.isin(messages.index)]
    return pd.concat([messages, unworded.str.replace('"', "")])


def _found(texts: pd.Series, pattern: str) -> pd.Series:
    """The pattern is several times as fast without its bound and Unicode's letters, so those come only where needed."""
    found = extracted(texts, pattern.replace(f",{LONGEST}}}", ",}").replace(LETTER, ANY_LETTER))
    is_sure = (found.str.len() <= LONGEST) & found.str.isascii()
    return found if is_sure.all() else pd.concat([found[is_sure], extracted(texts[found.index[~is_sure]], pattern)])


def _in_one_spelling(errors: pd.Series) -> pd.Series:
    """An error is the same with and without "Error:" before it, as when it is newly wrapped in JSON."""
    spellings = errors.value_counts().sort_index(ascending=False).sort_values(kind="stable").index.to_series()
    bare = replaced(spellings, r"(?i)^(?:error|exception): ", "").str.lower()
    return errors.map(bare.map(dict(zip(bare, spellings, strict=True)))).astype("str")


def _with_tools(material: Material, pattern: Feature, terms: pd.Series) -> Block:
    numbers = pd.factorize(terms := terms.dropna())[0]
    terms = terms[np.bincount(numbers)[numbers] >= material.settings.min_dialogues]  # the rest would go later
    pairs = pd.DataFrame({"term": terms.array, "tool": material.calls["tool"][terms.index].array})
    shares = pairs.groupby("term")["tool"].value_counts(normalize=True)
    return by_term(
        material,
        pattern,
        terms,
        {term: f"{pattern.wording} from {tool}" for term, tool in shares[shares >= MOSTLY].index},
    )
