"""The form of the system's replies, which is often what a grader or a program trips over."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from dialexp.features.behaviour import anywhere, behaviour
from dialexp.features.material import Material
from dialexp.features.matrix import Block
from dialexp.features.scripts import share_of_other_letters
from dialexp.model.columns import matching
from dialexp.model.feature import Stage

ORDER = 4
MEASURES = ()
# The end of a sentence of three words or more. A label such as "2." or "option (B)." ends none.
SENTENCE = r"\S \S+ .*(?:[^)]|[^(].\))[.!?]"
FORMS = {
    "code_fence": ("with a code fence in a reply", "```"),
    "tagged_reply": ("with tags such as <b>…</b> in a reply", r"</[\pL\pN_:-]+>"),
    "json_reply": ("with a reply that is JSON", r"""(?s)^\s*(?:\{\s*".*\}|\[\s*[{"\d].*\])\s*$"""),
    # After a whole sentence it stops within a line, or it leaves a fence, an object or a list open.
    "cut_off_reply": (
        "with a reply that is cut off",
        SENTENCE + r""" [^.!?\n]*[\pL,] ?$|^[^`]*```[^`]*$|^\s*[{\[]\s*["{\[][\s\S]*[^}\]\s]\s*$""",
    ),
    "refusal": (
        "in which the system says that it cannot do something",
        r"(?i)\bI(?:'m| am|’m)? (?:cannot|can['’]t|unable to|not able to|won['’]t be able to)\b",
    ),
}
EMPTY = behaviour("empty_reply", "with an empty reply", Stage.REPLY, source="turns", fixed=True)
OTHER_SCRIPT = behaviour(
    "other_script", "with a reply in another script than the user's", Stage.REPLY, source="turns", fixed=True
)
# A text's share of letters that are not Latin, from which it is written in those, and up to which it is not.
MANY_LETTERS, FEW_LETTERS = 0.3, 0.05


def extract(material: Material) -> Iterator[Block]:
    """The runs with a reply of a telling form, such as a refusal or an empty one."""
    if not material.shows_behaviour or "system_text" not in material.turns:
        return
    replies = material.turns["system_text"]
    for family, (wording, pattern) in FORMS.items():
        yield anywhere(
            material, behaviour(family, wording, Stage.REPLY, source="turns", fixed=True), matching(replies, pattern)
        )
    # An agent may end on a call, but owes the user an answer before they speak again.
    acted = np.isin(material.turns.index, material.contrast.turn_of_call)
    user_went_on = material.turns["dialogue"].duplicated(keep="last")
    yield anywhere(material, EMPTY, (replies.str.strip() == "") & (user_went_on | ~acted))
    if "text" in material.turns:
        yield anywhere(material, OTHER_SCRIPT, _in_two_scripts(material.turns["text"], replies))


def _in_two_scripts(asked: pd.Series, replies: pd.Series) -> pd.Series:
    """Whether just one of a message and its reply is written in Latin letters."""
    shares = np.array([share_of_other_letters(asked), share_of_other_letters(replies)])
    differ = pd.Series((shares.max(axis=0) >= MANY_LETTERS) & (shares.min(axis=0) <= FEW_LETTERS), asked.index)
    have_words = matching(asked[differ], r"\pL") & matching(replies[differ], r"\pL")
    return have_words.reindex(asked.index, fill_value=False)
