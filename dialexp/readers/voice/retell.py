"""Retell's calls, as its API and its webhooks give them."""

import re
from functools import partial

from dialexp.io.json_records import JSON_ENDINGS, at
from dialexp.readers import endings
from dialexp.readers.chat.message import Call, Raw, ToolResult
from dialexp.readers.exported import facts
from dialexp.readers.files import Format
from dialexp.readers.voice.calls import PhoneCall, parse_calls

# Retell's `disconnection_reason`.
NOT_REACHED = re.compile(
    "voicemail_reached|ivr_reached|machine_detected|dial_|registered_call_timeout|user_declined|invalid_destination|marked_as_spam|network_blocked"
)
FINISHED = re.compile(
    "(user|agent)_hangup|user_requested_|call_transfer|transfer_|inactivity|max_duration_reached|call_take_over|$"
)
VOID = {
    endings.NOBODY_JOINED: re.compile("error_user_not_joined|error_no_audio_received"),
    endings.NO_CREDIT: re.compile("no_valid_payment|credit_exhausted|budget_reached|concurrency_limit|no_concurrency"),
    endings.SETUP_FAILED: re.compile("telephony_provider_|sip_routing_error|error_retell"),
    endings.CANCELLED: re.compile("manual_stopped|scam_detected"),
}
TRANSCRIPTS = ("transcript_with_tool_calls", "scrubbed_transcript_with_tool_calls", "transcript_object")
FIELDS = (
    "agent_id",
    "agent_name",
    "agent_version",
    "direction",
    "disconnection_reason",
    "metadata",
    "retell_llm_dynamic_variables",
)


def _knows(record: Raw) -> bool:
    own = record.keys() & {*TRANSCRIPTS, "call_status", "call_analysis", "disconnection_reason"}
    return "call_id" in record and bool(own) and bool(record.keys() & {"agent_id", "agent_version"})


def _phone_call(record: Raw) -> PhoneCall | None:
    reason, analysis = record.get("disconnection_reason") or "", record.get("call_analysis") or {}
    ending = _ending(reason, record.get("call_status") == "error")
    is_open = record.get("call_status") in ("registered", "ongoing", "not_connected") and not (
        ending["crashed"] or ending["void"]
    )
    if is_open or NOT_REACHED.match(reason) or analysis.get("in_voicemail"):
        return None
    cents, started = at(record, "call_cost.combined_cost"), record.get("start_timestamp")
    fields = facts(
        **{key: record.get(key) for key in FIELDS},
        call_analysis={key: analysis.get(key) for key in ("call_successful", "user_sentiment", "custom_analysis_data")},
        cost=None if cents is None else cents / 100,
    )
    index = {
        "id": record["call_id"],
        "time": started and started / 1000,
        "scores": ("call_analysis.call_successful",),
    }
    caller = record.get("to_number" if record.get("direction") == "outbound" else "from_number")
    call = PhoneCall(index | ending, fields, caller)
    entries: list[Raw] = next((record[key] for key in TRANSCRIPTS if record.get(key)), [])
    call.state = next((entry.get("former_node_name") for entry in entries if entry["role"] == "node_transition"), None)
    for entry in entries:
        _add(call, entry)
    call.read_plain(None if entries else record.get("transcript"))
    return call


def _ending(reason: str, is_error: bool) -> endings.Ending:
    if void := next((why for why, pattern in VOID.items() if pattern.match(reason)), None):
        return endings.void(void)
    if reason.startswith(("error_llm_", "error_asr", "error_unknown")) or (is_error and FINISHED.match(reason)):
        return endings.crashed(reason or None)
    return (
        endings.FINISHED
        if FINISHED.match(reason)
        else endings.unlisted(reason, is_error=is_error or reason.startswith("error_"))
    )


def _add(call: PhoneCall, entry: Raw) -> None:
    match entry["role"]:
        case "agent" | "user" if not at(entry, "metadata.is_backchannel"):
            starts, ends = (at(entry, f"words.{key}") or [None] for key in ("start", "end"))
            call.say("user" if entry["role"] == "user" else "system", entry.get("content"), starts[0], ends[-1])
        case "agent" | "user":
            pass  # "mm-hm" neither prompts nor interrupts
        case "dtmf":
            call.say("user", entry.get("digit"), None, None)
        case "tool_call_invocation":
            call.call(Call(entry["name"], entry.get("arguments"), entry.get("tool_call_id")))
        case "tool_call_result":
            call.answer(ToolResult(entry.get("content"), entry.get("successful") is False, entry.get("tool_call_id")))
        case "node_transition":
            call.state = entry.get("new_node_name") or entry.get("new_node_id")
        case other:
            call.unknown.append(other)


FORMAT = Format(
    "retell",
    partial(parse_calls, _phone_call, ("agent_version", "agent_id")),
    JSON_ENDINGS,
    _knows,
    ("call", "items", "calls", "data"),
)
