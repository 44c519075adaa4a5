"""Vapi's calls, as its API and its end-of-call reports give them."""

import re
from functools import partial

from dialexp.io.dates import instant
from dialexp.io.json_records import JSON_ENDINGS, at
from dialexp.io.names import squeezed
from dialexp.readers import endings
from dialexp.readers.chat.dialects import openai
from dialexp.readers.chat.message import Raw, ToolResult
from dialexp.readers.exported import facts
from dialexp.readers.files import Format
from dialexp.readers.voice.calls import PhoneCall, parse_calls

VERSION_FIELDS = ("assistantId", "assistantVersion", "squadId", "workflowId")
# Vapi's `endedReason`, in the order in which they are tried.
NOT_REACHED = re.compile(
    "voicemail|customer-did-not|customer-busy|before-call-connect|failed-to-connect|outbound-sip|sip-outbound|misdialed|vonage-rejected"
    "|deleted|no-call-received"
)
VOID = {
    endings.NOBODY_JOINED: re.compile("did-not-receive-customer-audio"),
    endings.NO_CREDIT: re.compile("error-subscription|daily-limit|enterprise-feature|fraud-check"),
    endings.CANCELLED: re.compile("manually-canceled"),
    endings.SETUP_FAILED: re.compile(
        r"start\.error-(vapi|get-(phone|customer|transport))|worker-shutdown|closed-websocket|vonage-disconnected"
    ),
}
FINISHED = re.compile(
    r"^$|^(customer|assistant)-(ended|said|forwarded)|forwarding|hook-executed|completed|exceeded-max-duration|silence-timed-out"
)
CRASHED = re.compile("error|assistant-(request-|not-|join-timed-out)")


def _knows(record: Raw) -> bool:
    keys = set(map(squeezed, record))
    is_event = "type" in record and at(record, "call.orgId") is not None
    is_call = bool(keys & {"endedreason", "artifact"} or ("orgId" in record and "assistantId" in record))
    return is_event or (is_call and len(keys & {"assistantid", "orgid", "endedreason", "artifact"}) > 1)


def _phone_call(record: Raw) -> PhoneCall | None:
    if "call" in record and record.get("type") not in (None, "end-of-call-report"):
        return None
    record = _in_camel_case((record.get("call") or {}) | record)  # a report holds the call as it began
    reason = record.get("endedReason") or ""
    if NOT_REACHED.search(reason) or (not reason and record.get("status") not in (None, "ended")):
        return None
    started = record.get("startedAt") or record.get("createdAt")
    fields = facts(
        **{key: record.get(key) for key in (*VERSION_FIELDS, "endedReason", "cost", "metadata")},
        analysis={key: at(record, f"analysis.{key}") for key in ("successEvaluation", "structuredData")},
        assistant={"name": at(record, "assistant.name")},
        structuredOutputs={
            output["name"]: output.get("result") for output in (at(record, "artifact.structuredOutputs") or {}).values()
        },
    )
    index = {"id": record["id"], "time": started and instant(started), "scores": ("analysis.successEvaluation",)}
    call = PhoneCall(index | _ending(reason), fields, at(record, "customer.number"))
    for message in at(record, "artifact.messages") or record.get("messages") or []:
        _add(call, _in_camel_case(message))
    call.read_plain(None if call.rows else at(record, "artifact.transcript") or record.get("transcript"))
    return call


def _ending(reason: str) -> endings.Ending:
    if void := next((why for why, pattern in VOID.items() if pattern.search(reason)), None):
        return endings.void(void)
    if FINISHED.search(reason):
        return endings.FINISHED
    return endings.crashed(reason) if CRASHED.search(reason) else endings.unlisted(reason)


def _in_camel_case(record: Raw) -> Raw:
    """As the API writes it. The Python SDK's own dump has underscores."""
    renamed = {re.sub("_([a-z])", lambda letter: letter[1].upper(), key): value for key, value in record.items()}
    return renamed | {key: _in_camel_case(renamed[key]) for key in ("analysis", "artifact") if renamed.get(key)}


def _add(call: PhoneCall, message: Raw) -> None:
    match message["role"]:
        case "user" | "bot" | "assistant":
            start, end = (None if message.get(key) is None else message[key] / 1000 for key in ("time", "endTime"))
            call.say("user" if message["role"] == "user" else "system", message.get("message"), start, end)
        case "tool_calls":
            for raw in message.get("toolCalls") or []:
                call.call(openai.call(raw))
        case "tool_call_result":
            call.answer(
                ToolResult(
                    message.get("result") or message.get("error"), bool(message.get("error")), message.get("toolCallId")
                )
            )
        case "system":
            pass  # the prompt, into which a caller's details may have been filled
        case other:
            call.unknown.append(other)


FORMAT = Format(
    "vapi",
    partial(parse_calls, _phone_call, VERSION_FIELDS),
    JSON_ENDINGS,
    _knows,
    ("message", "results", "calls", "data"),
)
