"""What errors and results say: as templates, and as the phrases that recur in several of them."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from dialexp.features.behaviour import behaviour, by_term
from dialexp.features.material import Material
from dialexp.features.matrix import Block
from dialexp.features.templates import MASK, templates_of, unwrapped
from dialexp.model.columns import in_batches, matching
from dialexp.model.feature import TERM, Feature, Stage
from dialexp.parallel import in_threads

ORDER = 1
MEASURES = ()
ERROR = behaviour("error", f"with the error “{TERM}”", Stage.MESSAGE, "specific", spoken=True, fault="tool_error")
RESULT = behaviour("result", f"with the result “{TERM}”", Stage.MESSAGE, "specific", spoken=True, fixed=True)
EMPTY = behaviour("empty_result", f"in which {TERM} returns nothing", Stage.MESSAGE, "specific", fixed=True)
CUT_OFF = behaviour("cut_result", f"in which a result of {TERM} is cut off", Stage.MESSAGE, "specific", fixed=True)
PHRASE = behaviour("result_phrase", f"with “{TERM}” in a result", Stage.GROUNDING, "text", spoken=True)
# Data is no message, but may hold one in a field, or have one before or after it.
# These are several times as fast without Unicode's class of letters and without an upper bound.
LETTER = r"[A-Za-z\x{80}-\x{10ffff}]"
IN_A_FIELD = r"""(?i)["'](?:error|message|msg|warning|notice|note|detail|status)["']: ?"(?P<said>[^"]{3,})\""""
WORDY_FIELD = rf""": ?"(?P<said>(?:{LETTER}+[ ,.;:']+){{3}}[^"]+)\""""
AFTER_THE_DATA = rf"[}}\]]\s*(?P<said>{LETTER}[^{{}}\[\]\"]{{10,}})$"
LONGEST = 300  # characters of such a message
LOOKED_AT = 600  # characters at each end of a result
PHRASE_WORDS = 3
MOSTLY = 0.8  # of a message's calls must be of one tool for its description to name that tool


def extract(material: Material) -> Iterator[Block]:
    """A feature for each error and each fixed message that a tool returns."""
    if not material.shows_behaviour or material.calls.empty:
        return
    calls = material.calls
    per_batch = in_threads(partial(_read, calls), in_batches(calls["result"]), allowed=material.is_large)
    templates, empty, cut_off = map(pd.concat, zip(*per_batch, strict=True))
    failed = calls["failed"][templates.index].to_numpy()
    yield _with_tools(material, ERROR, templates[failed])
    yield _with_tools(material, RESULT, templates[~failed])
    yield by_term(material, EMPTY, empty)
    yield by_term(material, CUT_OFF, cut_off)
    if len(templates):
        yield _with_tools(material, PHRASE, _phrases(templates, material.settings.min_dialogues))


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
    matches = pc.extract_regex(pa.array(texts, pa.large_string()), pattern)
    found = pd.Series(pd.array(pc.struct_field(matches, "said"), "str"), texts.index).dropna()
    return found[found.str.len() <= LONGEST]


def _phrases(templates: pd.Series, fewest: int) -> pd.Series:
    """Those that several templates share, as when one message comes in several wordings, and `fewest` calls have."""
    template_of, distinct = pd.factorize(templates)
    split = pc.split_pattern(pa.chunked_array(pa.array(distinct)).combine_chunks(), " ")
    coded, owner = split.flatten().dictionary_encode(), pc.list_parent_indices(split).to_numpy()
    words, vocabulary = coded.indices.to_numpy(), coded.dictionary
    is_plain = ~pc.match_substring(vocabulary, MASK).to_numpy(zero_copy_only=False)[words]
    starts = np.flatnonzero(owner[: 1 - PHRASE_WORDS] == owner[PHRASE_WORDS - 1 :])
    starts = starts[np.all([is_plain[starts + k] for k in range(PHRASE_WORDS)], axis=0)]
    numbers = np.zeros(len(starts), np.int64)
    for k in range(PHRASE_WORDS):
        numbers = pd.factorize(numbers * len(vocabulary) + words[starts + k])[0]
    found = pd.DataFrame({"template": owner[starts], "phrase": numbers, "start": starts})
    found = found[np.bincount(numbers)[numbers] > 1].drop_duplicates(["template", "phrase"])
    calls_with = np.bincount(found["phrase"], np.bincount(template_of)[found["template"]])
    found = found[(calls_with >= fewest)[found["phrase"]] & found["phrase"].duplicated(keep=False)]
    parts = [vocabulary.take(words[found["start"] + k]) for k in range(PHRASE_WORDS)]
    texts = pd.array(pc.binary_join_element_wise(*parts, pa.scalar(" ", vocabulary.type)), "str")
    shared = pd.Series(texts, found["template"], name="phrase")
    return pd.DataFrame({"template": template_of}, templates.index).join(shared, "template", "inner")["phrase"]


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
