"""The form of the system's replies, which is often what a grader or a program trips over."""

from collections.abc import Iterator

import numpy as np

from dialexp.features.behaviour import anywhere, behaviour
from dialexp.features.material import Material
from dialexp.features.matrix import Block
from dialexp.model.columns import matching
from dialexp.model.feature import Stage

ORDER = 4
MEASURES = ()
FORMS = {
    "code_fence": ("with a code fence in a reply", "```"),
    "tagged_reply": ("with tags such as <b>…</b> in a reply", r"</[\pL\pN_:-]+>"),
    "json_reply": ("with a reply that is JSON", r"""(?s)^\s*(?:\{\s*".*\}|\[\s*[{"\d].*\])\s*$"""),
    # After a whole sentence it stops within a line, or it leaves a fence, an object or a list open.
    "cut_off_reply": (
        "with a reply that is cut off",
        r"""[.!?] [^.!?\n]*[\pL,] ?$|^[^`]*```[^`]*$|^\s*[{\[]\s*["{\[][\s\S]*[^}\]\s]\s*$""",
    ),
    "refusal": (
        "in which the system says that it cannot do something",
        r"(?i)\bI(?:'m| am|’m)? (?:cannot|can['’]t|unable to|not able to|won['’]t be able to)\b",
    ),
}
EMPTY = behaviour("empty_reply", "with an empty reply", Stage.REPLY, source="turns", fixed=True)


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
