"""Ids that nothing earlier in the dialogue supports: made up, mangled, or used without being looked up."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from dialexp.dataset.calls import CUT, named_arguments
from dialexp.features.behaviour import anywhere, behaviour, by_term
from dialexp.features.material import Material
from dialexp.features.matrix import Block
from dialexp.model.feature import TERM, Stage

ORDER = 2
MEASURES = ()
UNSUPPORTED = "that nothing earlier in the dialogue holds"
ANY = behaviour(
    "ungrounded_argument", f"with an id in a call {UNSUPPORTED}", Stage.GROUNDING, fault="ungrounded_argument"
)
EACH = ANY._replace(family="ungrounded", wording=f"runs with an id in {TERM} {UNSUPPORTED}", tier="specific")
IN_REPLY = behaviour(
    "ungrounded_reply", f"with an id in a reply {UNSUPPORTED}", Stage.ACTION, source="turns", fault="ungrounded_reply"
)
OTHER = "other than the one that was talked about"
ANY_SWAP = behaviour("swapped_id", f"that write with an id {OTHER}", Stage.GROUNDING, fault="swapped_id")
SWAP = ANY_SWAP._replace(family="swapped", wording=f"runs that write with a value of {TERM} {OTHER}", tier="specific")
TOKEN = re.compile(r"[\w@][\w@.+-]{3,}\w", re.ASCII)
# Letters with digits, a long number, or an address; but no date, time, amount or measure such as 500ml.
ID_LIKE = re.compile(r"(?!\d{4}-\d\d-\d\d|\d+[.-]\d+[a-z]*$|\d+-?[a-z]+$)(?=.*[\d@])(?:.*[a-z].*|[\d-]{5,})")
DIALOGUES_AT_ONCE = 500  # whose results are Python objects at the same time


class Doubt(NamedTuple):
    kind: str
    row: int  # of the call, or of the turn for a reply
    argument: str = ""


def extract(material: Material) -> Iterator[Block]:
    if not material.shows_behaviour or material.calls["arguments"].isna().all():
        return
    found = pd.DataFrame(list(_search(material)), columns=list(Doubt._fields)).set_index("row")
    ungrounded, swapped, replies = (found["argument"][found["kind"] == kind] for kind in ("call", "swap", "reply"))
    yield by_term(material, EACH, ungrounded.astype("str"))
    yield anywhere(material, ANY, material.calls.index.isin(ungrounded.index))
    yield anywhere(material, IN_REPLY, material.turns.index.isin(replies.index))
    if material.users_take_turns:
        yield by_term(material, SWAP, swapped.astype("str"))
        yield anywhere(material, ANY_SWAP, material.calls.index.isin(swapped.index))


def _search(material: Material) -> Iterator[Doubt]:
    contrast = material.contrast
    turns = material.turns.reindex(columns=["dialogue", "text", "system_text"])
    calls = material.calls[["tool", "arguments", "result"]].assign(turn=contrast.turn_of_call)
    prompts = contrast.details.get("prompt", pd.Series(np.nan, contrast.dialogues.index))
    for start in range(0, len(contrast), DIALOGUES_AT_ONCE):
        span = [start, start + DIALOGUES_AT_ONCE]
        made: dict[int, list[Any]] = {}
        for call in calls.iloc[slice(*np.searchsorted(material.calls["dialogue"], span))].itertuples():
            made.setdefault(call.turn, []).append(call)
        for dialogue, rows in turns.iloc[slice(*np.searchsorted(turns["dialogue"], span))].groupby("dialogue"):
            yield from _in_dialogue(prompts.iloc[dialogue], rows, made, contrast.writes)


def _in_dialogue(
    prompt: Any, turns: pd.DataFrame, calls: dict[int, list[Any]], writes: frozenset[str]
) -> Iterator[Doubt]:
    known, spoken = [_lower(prompt)], list[str]()
    for row, said, reply in zip(turns.index, turns["text"].tolist(), turns["system_text"].tolist(), strict=True):
        known.append(_lower(said))
        spoken.append(_lower(said))
        for call in calls.get(row, []):
            named = named_arguments(call.arguments)
            for name, token in _ids_in_arguments(named):
                if not _holds(known, token):
                    yield Doubt("call", call.Index, f"{call.tool}.{name}")
                elif call.tool in writes and isinstance(named[name], str) and _is_swapped(token, spoken):
                    yield Doubt("swap", call.Index, name)
            if CUT in _lower(call.result):
                return  # anything may have stood in the part that was not kept
            known.append(_lower(call.result))
        if not all(_holds(known, token) for token in _ids(reply)):
            yield Doubt("reply", row)
        spoken.append(_lower(reply))


def _lower(text: Any) -> str:
    return text.lower() if isinstance(text, str) else ""


def _ids(text: Any) -> set[str]:
    return set(filter(ID_LIKE.fullmatch, TOKEN.findall(_lower(text))))


def _is_swapped(token: str, spoken: list[str]) -> bool:
    """Whether the user and the agent never named this id, but named one of the same length."""
    return not _holds(spoken, token) and any(len(other) == len(token) for text in spoken for other in _ids(text))


def _ids_in_arguments(named: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Each with the name of its argument. An argument that is prose, code or a query has none."""
    for name, value in named.items():
        yield from ((name, token) for text in _leaves(value) if " " not in text for token in _ids(text))


def _leaves(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _leaves(item)
    else:
        yield str(value)


def _holds(texts: list[str], token: str) -> bool:
    """As a whole, so that an id that was cut short is not found in the real one."""
    for text in reversed(texts):
        at = text.find(token)
        while at >= 0:
            before, after = text[max(at - 2, 0) : at], text[at + len(token) : at + len(token) + 1]
            if not after.isalnum() and (not before[-1:].isalnum() or before[:1] == "\\"):
                return True
            at = text.find(token, at + 1)
    return False
