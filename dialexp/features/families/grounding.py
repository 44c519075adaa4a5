"""Ids that nothing earlier in the dialogue supports: made up, mangled, or used without being looked up."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from dialexp.features.behaviour import anywhere, behaviour, by_term
from dialexp.features.material import Material
from dialexp.features.matrix import Block
from dialexp.model.feature import TERM, Stage
from dialexp.readers.calls import CUT, named_arguments

ORDER = 2
MEASURES = ()
UNSUPPORTED = "that nothing earlier in the dialogue holds"
ANY = behaviour(
    "ungrounded_argument",
    f"that call a tool with a made-up id or address, one {UNSUPPORTED},",
    Stage.GROUNDING,
    fault="ungrounded_argument",
)
EACH = ANY._replace(
    family="ungrounded", wording=f"runs with a made-up id or address in {TERM}, one {UNSUPPORTED},", tier="specific"
)
IN_REPLY = behaviour(
    "ungrounded_reply", f"with an id in a reply {UNSUPPORTED}", Stage.ACTION, source="turns", fault="ungrounded_reply"
)
OTHER = "other than the one that was talked about"
ANY_SWAP = behaviour("swapped_id", f"that write with an id {OTHER}", Stage.GROUNDING, fault="swapped_id")
SWAP = ANY_SWAP._replace(family="swapped", wording=f"runs that write with a value of {TERM} {OTHER}", tier="specific")
TOKEN = re.compile(r"[\w@][\w@.+-]{3,}\w", re.ASCII)
# Letters with digits, a long number, or an address; but no date, time, amount or measure such as 500ml.
ID_LIKE = re.compile(r"(?!\d{4}-\d\d-\d\d|\d+[.-]\d+[a-z]*$|\d+-?[a-z]+$)(?=.*[\d@])(?:.*[a-z].*|[\d-]{5,})")
SIGN_OF_AN_ID = re.compile("[0-9@]")
REMEMBERED = 50_000  # spellings of arguments
DIALOGUES_AT_ONCE = 500  # whose results are Python objects at the same time


Doubt = tuple[str, int, str]  # its kind, the row of the call or of the reply's turn, and the argument
Call = tuple[int, str, str, str]  # its row, tool, arguments and result


def extract(material: Material) -> Iterator[Block]:
    """The runs that send a tool an id which nothing in the dialogue supports, or that swap two values."""
    if not material.shows_behaviour or material.calls["arguments"].isna().all():
        return
    found = pd.DataFrame(list(_search(material)), columns=["kind", "row", "argument"]).set_index("row")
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
    calls = material.calls.assign(turn=contrast.turn_of_call)
    prompts = contrast.details.get("prompt", pd.Series(np.nan, contrast.dialogues.index)).astype("category")
    prompts = prompts.where(np.full(len(prompts), material.on_both_sides(prompts.notna().to_numpy())))
    prompt_texts, prompt_of = [*map(_lower, prompts.cat.categories), ""], prompts.cat.codes.tolist()
    ids_in = lru_cache(REMEMBERED)(_ids_in_arguments)
    for start in range(0, len(contrast), DIALOGUES_AT_ONCE):
        span = [start, start + DIALOGUES_AT_ONCE]
        some_calls, some_turns = (table.iloc[slice(*table["dialogue"].searchsorted(span))] for table in (calls, turns))
        made: dict[int, list[Call]] = {}
        named = (some_calls[name].tolist() for name in ("tool", "arguments"))
        columns = some_calls.index.tolist(), *named, _lowered(some_calls["result"])
        for turn, call in zip(some_calls["turn"].tolist(), zip(*columns, strict=True), strict=True):
            made.setdefault(turn, []).append(call)
        spoken = (_lowered(some_turns[name]) for name in ("text", "system_text"))
        rows = zip(some_turns["dialogue"].tolist(), some_turns.index.tolist(), *spoken, strict=True)
        for dialogue, own in groupby(rows, itemgetter(0)):
            yield from _in_dialogue(prompt_texts[prompt_of[dialogue]], own, made, contrast.writes, ids_in)


def _in_dialogue(
    prompt: str,
    turns: Iterable[tuple[int, int, str, str]],
    calls: dict[int, list[Call]],
    writes: frozenset[str],
    ids_in: Callable[[str], list[tuple[str, str, bool]]],
) -> Iterator[Doubt]:
    """A turn is its dialogue, its row, what the user said, and the reply."""
    turns = list(turns)
    in_order = [prompt]
    for _, row, said, _ in turns:
        in_order.append(said)
        for call in calls.get(row, ()):
            in_order.append(call[-1])
    # One search in one text is far faster than one in each. Only `supports[:end]` has been seen so far.
    supports = " ".join(in_order)
    end, spoken, found = len(prompt), list[str](), set[str]()

    def is_known(token: str) -> bool:
        if token not in found:
            if not _holds(supports, token, end):
                return False
            found.add(token)
        return True

    for _, row, said, reply in turns:
        end += 1 + len(said)
        spoken.append(said)
        for call_row, tool, arguments, result in calls.get(row, ()):
            for name, token, is_whole in ids_in(arguments):
                if not is_known(token):
                    yield "call", call_row, f"{tool}.{name}"
                elif is_whole and tool in writes and _is_swapped(token, " ".join(spoken)):
                    yield "swap", call_row, name
            if CUT in result:
                return  # anything may have stood in the part that was not kept
            end += 1 + len(result)
        for match in TOKEN.finditer(reply) if SIGN_OF_AN_ID.search(reply) else ():
            if ID_LIKE.fullmatch(match[0]) and not is_known(match[0]):
                yield "reply", row, ""
                break
        spoken.append(reply)


def _lowered(texts: pd.Series) -> list[str]:
    """An id has no other letters than ASCII's."""
    return list(pc.ascii_lower(pa.array(texts.astype("str").fillna(""))).to_pylist())


def _lower(text: Any) -> str:
    return text.lower() if isinstance(text, str) else ""


def _ids(text: Any) -> set[str]:
    return set(filter(ID_LIKE.fullmatch, TOKEN.findall(_lower(text))))


def _is_swapped(token: str, spoken: str) -> bool:
    """Whether the user and the agent never named this id, but named one of the same length."""
    return not _holds(spoken, token, len(spoken)) and any(len(other) == len(token) for other in _ids(spoken))


def _ids_in_arguments(arguments: str) -> list[tuple[str, str, bool]]:
    """The argument's name, the id, and whether the argument is one text. Prose, code and queries have no ids."""
    return [
        (name, token, isinstance(value, str))
        for name, value in named_arguments(arguments).items()
        for text in _leaves(value)
        if " " not in text
        for token in _ids(text)
    ]


def _leaves(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _leaves(item)
    else:
        yield str(value)


def _holds(text: str, token: str, end: int) -> bool:
    """Before `end`, and as a whole, so that an id that was cut short is not found in the real one."""
    while (at := text.rfind(token, 0, end)) >= 0:
        before, after = text[max(at - 2, 0) : at], text[at + len(token) : at + len(token) + 1]
        if not after.isalnum() and (not before[-1:].isalnum() or before[:1] == "\\"):
            return True
        end = at + len(token) - 1
    return False
