"""What errors and results say: as templates, and as the phrases that recur in several of them."""

from collections.abc import Iterator

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from dialexp.features.behaviour import behaviour, by_term
from dialexp.features.material import Material
from dialexp.features.matrix import Block
from dialexp.features.templates import MASK, templates_of, unwrapped
from dialexp.model.feature import TERM, Feature, Stage

ORDER = 1
MEASURES = ()
ERROR = behaviour("error", f"with the error “{TERM}”", Stage.MESSAGE, "specific", spoken=True, fault="tool_error")
RESULT = behaviour("result", f"with the result “{TERM}”", Stage.MESSAGE, "specific", spoken=True, fixed=True)
EMPTY = behaviour("empty_result", f"in which {TERM} returns nothing", Stage.MESSAGE, "specific", fixed=True)
CUT_OFF = behaviour("cut_result", f"in which a result of {TERM} is cut off", Stage.MESSAGE, "specific", fixed=True)
PHRASE = behaviour("result_phrase", f"with “{TERM}” in a result", Stage.GROUNDING, "text", spoken=True)
# Data is no message, but may hold one in a field, or have one before or after it.
IN_A_FIELD = r"""(?i)["'](?:error|message|msg|warning|notice|note|detail|status)["']: ?"(?P<said>[^"]{3,300})\""""
WORDY_FIELD = r""": ?"(?P<said>(?:\pL+[ ,.;:']+){3}[^"]{1,300})\""""
AFTER_THE_DATA = r"[}\]]\s*(?P<said>\pL[^{}\[\]\"]{10,300})$"
LOOKED_AT = 600  # characters at each end of a result
PHRASE_WORDS = 3
MOSTLY = 0.8  # of a message's calls must be of one tool for its description to name that tool


def extract(material: Material) -> Iterator[Block]:
    if not material.shows_behaviour or material.calls.empty:
        return
    calls = material.calls
    head = unwrapped(calls["result"].dropna().str.slice(0, LOOKED_AT))
    tail = calls["result"].dropna().str.slice(-LOOKED_AT)
    templates = templates_of(_messages(head, tail, calls["failed"])).dropna()
    failed = calls["failed"][templates.index].to_numpy()
    yield _with_tools(material, ERROR, templates[failed])
    yield _with_tools(material, RESULT, templates[~failed])
    yield by_term(material, EMPTY, calls["tool"][head.index[head.isin(["", "[]", "{}", "null", "None"])]])
    left_open = head.str.contains(r'^\[?\s*\{\s*"') & ~tail.str.contains(r"""[}\]]["']?(?:\s[^"]*)?$""")
    yield by_term(material, CUT_OFF, calls["tool"][head.index[left_open]])
    if len(templates):
        yield _with_tools(material, PHRASE, _phrases(templates))


def _messages(head: pd.Series, tail: pd.Series, failed: pd.Series) -> pd.Series:
    """Each result's first line and last, or what it says beside its data. The index is the call's row."""
    is_data = head.str.contains(r"^(?:\{|\[[\s\d\[\](){'\"]|\()")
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
    return pd.Series(pd.array(pc.struct_field(matches, "said"), "str"), texts.index).dropna()


def _phrases(templates: pd.Series) -> pd.Series:
    """Those that several templates share, as when one message comes in several wordings."""
    phrases = {}
    for template in templates.unique():
        words = template.split()
        runs = (" ".join(words[k : k + PHRASE_WORDS]) for k in range(len(words) - PHRASE_WORDS + 1))
        phrases[template] = list(dict.fromkeys(run for run in runs if MASK not in run))
    of_template = pd.Series(phrases, dtype=object).explode().dropna()
    shared = of_template[of_template.duplicated(keep=False)].rename("phrase")
    return templates.to_frame("template").join(shared, on="template")["phrase"].astype("str")


def _with_tools(material: Material, pattern: Feature, terms: pd.Series) -> Block:
    terms = terms.dropna()
    pairs = pd.DataFrame({"term": terms.to_numpy(), "tool": material.calls["tool"][terms.index].to_numpy()})
    shares = pairs.groupby("term")["tool"].value_counts(normalize=True)
    return by_term(
        material,
        pattern,
        terms,
        {term: f"{pattern.wording} from {tool}" for term, tool in shares[shares >= MOSTLY].index},
    )
