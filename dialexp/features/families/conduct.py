"""Faults in how an agent uses its tools. Each is bad in itself, whatever the outcome."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from dialexp.features.behaviour import anywhere, behaviour, by_term
from dialexp.features.material import Material
from dialexp.features.matrix import Block
from dialexp.model.columns import matching
from dialexp.model.feature import TERM, Feature, Stage

ORDER = 3
MEASURES = ()


def _fault(family: str, wording: str, stage: Stage = Stage.ACTION, **more: object) -> Feature:
    return behaviour(family, wording, stage, "general", fault=family, **more)


ANY_ERROR = _fault("tool_error", "with a tool error")
FAILED = behaviour("failed", f"in which {TERM} fails", Stage.ACTION, "specific", fault="tool_error")
FAILED_WRITE = _fault("failed_write", "with a write that fails")
UNRECOVERED = _fault("unrecovered_error", "with a tool error that no later call of that tool makes good")
REPEATED = _fault("repeated_call", "that repeat a call exactly")
MALFORMED = _fault("malformed_call", "with a call whose arguments are malformed", Stage.GROUNDING)
UNCONFIRMED = _fault("unconfirmed_write", "that write without asking for and getting the user's assent")
AS_TEXT = _fault("call_as_text", "with a tool call written as text", Stage.GROUNDING, source="turns")
CLAIM = _fault("unsupported_claim", "that say a change was made before any write has succeeded", source="turns")

ASSENT = (
    r"(?i)\b(?:yes|yeah|yep|yup|sure|ok|okay|alright|fine|confirm\w*|proceed|go ahead|go for it|do it|please do|correct"
    r"|agreed?|sounds good|that works|ja|oui|si|sim|da)\b|(?:^|\s)(?:sí|да)|是的|好的|确认|はい"
)
ASSENT_WITHIN = 50  # characters from the start of the user's message
HAND_OVER = r"(?i)transfer_?to|hand_?(?:off|over)|escalat"
ASKS = (
    r"(?i)conf[ie]rm|proceed|\byes\b|go ahead|\b(?:shall|should|may|can) I\b|(?:like|want) me to"
    r"|\b(?:ok|okay|correct|right)\?|bestätig|подтвер|确认|確認"
)
DONE = (
    "(?:cancell?ed|updated|changed|modified|booked|processed|refunded|exchanged|returned|submitted|created|deleted"
    "|sent|issued|completed|initiated|made|applied)"
)
CLAIMS = rf"(?i)\b(?:(?:has|have|'ve|'s) (?:now |already )?(?:been )?|successfully |is now ){DONE}\b"
CALL_MARKUP = (
    r"""<(?:tool_call|function_calls?|invoke|tool_use)\b|<function=|\[TOOL_CALLS\]|"(?:tool_calls|function_call)"\s*:"""
)


def extract(material: Material) -> Iterator[Block]:
    """The faults in how an agent uses its tools, such as failed, repeated and unrecovered calls."""
    if not material.shows_behaviour:
        return
    calls, turns = material.calls, material.turns
    if "system_text" in turns:
        suspects = turns["system_text"][turns["system_text"].str.contains(r'[<\[({"]')]  # far quicker to look for
        # Text before a call may just be that call as the model wrote it.
        starts = (
            calls["said_before"].groupby(material.contrast.turn_of_call).max().reindex(suspects.index, fill_value=0)
        )
        after = pd.Series([text[start:] for text, start in zip(suspects, starts, strict=True)], suspects.index, "str")
        written = after.str.contains(_written_call(list(calls["tool"].unique())))
        yield anywhere(material, AS_TEXT, written.reindex(turns.index, fill_value=False))
    if calls.empty:
        return
    flags, is_write = material.call_flags, calls["tool"].isin(material.contrast.writes)
    last_success = calls["step"].where(~calls["failed"]).groupby([calls["dialogue"], calls["tool"]]).transform("max")
    yield by_term(material, FAILED, calls["tool"][calls["failed"]])
    yield anywhere(material, ANY_ERROR, calls["failed"])
    yield anywhere(material, FAILED_WRITE, calls["failed"] & is_write)
    yield anywhere(material, UNRECOVERED, calls["failed"] & ~(last_success > calls["step"]))
    yield anywhere(material, REPEATED, flags["repeated_calls"] > 0)
    yield anywhere(material, MALFORMED, flags["malformed_arguments"] > 0)
    turn_of_call = material.contrast.turn_of_call
    if is_write.any() and "text" in turns and material.users_take_turns:
        assents = turns["text"].str.slice(0, ASSENT_WITHIN).str.contains(ASSENT)
        if "system_text" in turns:
            assents &= matching(turns["system_text"], ASKS).groupby(turns["dialogue"]).shift(fill_value=False)
        needs_assent = is_write & ~calls["tool"].str.contains(HAND_OVER)
        yield anywhere(material, UNCONFIRMED, needs_assent & ~assents.to_numpy()[turn_of_call])
    if is_write.any() and "system_text" in turns:
        written = pd.Series(np.bincount(turn_of_call, is_write & ~calls["failed"], len(turns)))
        none_yet = written.groupby(turns["dialogue"]).cumsum() == 0
        yield anywhere(material, CLAIM, none_yet & matching(turns["system_text"], CLAIMS))


def _written_call(tools: list[str]) -> str:
    """A known tool's name with its arguments, as code or as JSON, or the markup of a model's own call format."""
    names = "|".join(map(re.escape, tools)).replace("\\ ", " ") or r"[\w.]+"
    as_json = rf""""(?:name|tool|function|action)"\s*:\s*"(?:functions\.)?(?:{names})\""""
    as_json += "" if tools else r'\s*,\s*"(?:arg|param|input|action_input)'
    as_code = rf"""|\b(?:{names})\s*\(\s*(?:\w+\s*=|[{{"')])|\b(?:{names})\s*:?\s*\{{\s*\"""" if tools else ""
    return f"{CALL_MARKUP}|{as_json}{as_code}"
