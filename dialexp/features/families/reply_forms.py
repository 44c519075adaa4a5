"""The form of what the system wrote, which is often what a grader or a program trips over."""

import zlib
from collections.abc import Iterator

import numpy as np
import pandas as pd

from dialexp.features.behaviour import anywhere, behaviour
from dialexp.features.material import Material
from dialexp.features.matrix import Block, Column
from dialexp.features.outputs import Output, outputs
from dialexp.features.scripts import share_of_other_letters
from dialexp.model.columns import matching, replaced
from dialexp.model.feature import Stage

ORDER = 4
MEASURES = ()
FORMS = {
    "code_fence": ("with a code fence in {text}", "```"),
    "tagged_reply": ("with tags such as <b>…</b> in {text}", r"</[\pL\pN_:-]+>"),
    "json_reply": ("with {text} that is JSON", r"""(?s)^\s*(?:\{\s*".*\}|\[\s*[{"\d].*\])\s*$"""),
    "refusal": (
        "with {text} which says that it cannot do something",
        r"(?i)\bI(?:'m| am|’m)? (?:cannot|can['’]t|unable to|not able to|won['’]t be able to)\b",
    ),
}
# The end of a sentence of three words or more. A label such as "2." or "option (B)." ends none.
SENTENCE = r"(?:\S \S+ .*(?:[^)]|[^(].\))[.!?] |[。！？])"
# After a whole sentence it stops within a line, a bracket or a quote; or it leaves a fence, an object or a list open.
STOPS_SHORT = (
    rf"""{SENTENCE}[^.!?。！？\n]*[\pL,] ?$|{SENTENCE}[\s\S]* (?:\([^)\n]*|\[[^\]\n]*|"[^"\n]*)$"""
    r"""|^[^`]*```[^`]*$|^\s*[{\[]\s*["{\[][\s\S]*[^}\]\s]\s*$"""
)
OTHER_SCRIPT = behaviour(
    "other_script",
    "with a reply in another script, and so another language, than the user's",
    Stage.REPLY,
    source="turns",
    fixed=True,
)
# A text's share of letters that are not Latin, from which it is written in those, and up to which it is not.
MANY_LETTERS, FEW_LETTERS = 0.3, 0.05
PACKS_TO = 0.2  # of its size, below which a text repeats itself. Prose packs to about half
SHORTEST_LOOP, LOOP_END = 250, 1000  # characters
MUCH_SHORTER = 0.6  # of the length of the other side's runs of the task


def extract(material: Material) -> Iterator[Block]:
    """The runs with a text of a telling form, such as a refusal, an empty one or one that repeats itself."""
    for output in outputs(material):
        texts = output.texts
        if not material.on_both_sides(output.owner[texts.notna()]):
            continue
        found = {family: (wording, matching(texts, pattern)) for family, (wording, pattern) in FORMS.items()}
        found["cut_off_reply"] = "with {text} that is cut off", matching(texts, STOPS_SHORT)
        found["repetitive_reply"] = "with {text} that repeats itself over and over", _repeat_themselves(texts)
        if output.column is None:
            found["empty_reply"] = "with an empty reply", _are_empty(material)
        else:
            found["non_latin_text"] = "with {text} that is not in Latin script", _are_not_latin(texts)
        for family, (wording, chosen) in found.items():
            yield output.anywhere(material, output.feature(family, wording, Stage.REPLY, fixed=True), chosen)
        if output.column is None and "text" in material.turns:
            yield anywhere(material, OTHER_SCRIPT, _in_two_scripts(material.turns["text"], texts))
        if material.contrast.by_task:
            yield from _lengths(material, output)


def _are_empty(material: Material) -> pd.Series:
    """An agent may end on a call, but owes the user an answer before they speak again."""
    acted = np.isin(material.turns.index, material.contrast.turn_of_call)
    user_went_on = material.turns["dialogue"].duplicated(keep="last")
    return (material.turns["system_text"].str.strip() == "") & (user_went_on | ~acted)


def _repeat_themselves(texts: pd.Series) -> pd.Series:
    """By their ends, since a loop may begin late. Numbers may go on counting within it."""
    ends = replaced(texts[texts.str.len() >= SHORTEST_LOOP].str.slice(-LOOP_END), r"[\d\s]+", " ")
    parts = ([text[-size:].encode(errors="replace") for size in (SHORTEST_LOOP, LOOP_END)] for text in ends)
    flags = [any(len(zlib.compress(end)) < PACKS_TO * len(end) for end in both) for both in parts]
    return pd.Series(flags, ends.index, bool).reindex(texts.index, fill_value=False)


def _are_not_latin(texts: pd.Series) -> pd.Series:
    return share_of_other_letters(texts) >= MANY_LETTERS


def _in_two_scripts(asked: pd.Series, replies: pd.Series) -> pd.Series:
    """Whether just one of a message and its reply is written in Latin letters."""
    shares = np.array([share_of_other_letters(asked), share_of_other_letters(replies)])
    differ = pd.Series((shares.max(axis=0) >= MANY_LETTERS) & (shares.min(axis=0) <= FEW_LETTERS), asked.index)
    have_words = matching(asked[differ], r"\pL") & matching(replies[differ], r"\pL")
    return have_words.reindex(asked.index, fill_value=False)


def _lengths(material: Material, output: Output) -> Iterator[Block]:
    """A length says little by itself, since hard tasks get long answers. Beside the same task's it says much."""
    size = len(material.contrast)
    logged = np.bincount(output.owner, output.texts.notna(), size) > 0
    own = np.where(logged, np.bincount(output.owner, output.texts.str.len().fillna(0), size), np.nan)
    usual = material.usual_on_the_other_side(pd.DataFrame({"length": own}))[:, 0]
    old, new = (np.nanmean(own[material.contrast.side == side]) for side in (0, 1))
    what = "replies" if output.column is None else f"texts in {output.column}"
    change = f"{abs(max(new / old, 0.01) - 1):.0%} {'shorter' if new < old else 'longer'}" if old else "longer"
    for way, holds in (("shorter", own < MUCH_SHORTER * usual), ("longer", usual < MUCH_SHORTER * own)):
        wording = f"with much {way} {what} than the other side's for their task (in all, {what} are {change})"
        feature = output.feature(f"{way}_replies", wording, Stage.SYMPTOM, topic="length")
        yield Column(feature, np.where(np.isnan(own + usual), np.nan, holds))
