"""Vapi's calls, as its API and its end-of-call reports give them."""

import re
from dataclasses import dataclass

from dialexp.io.dates import instant
from dialexp.io.json_records import at
from dialexp.readers.chat.dialects import openai
from dialexp.readers.chat.message import Raw, Result
from dialexp.readers.exported import facts
from dialexp.readers.voice.calls import PhoneCall, VoicePlatform

NOT_REACHED = re.compile("voicemail|customer-did-not-answer|customer-busy|before-call-connect")
FAILED = re.compile("error|failed|worker-shutdown|assistant-not-")


@dataclass(kw_only=True)
class Vapi(VoicePlatform):
    FORMAT, WRAPPERS = "vapi", ("message", "results", "calls", "data")
    VERSION_FIELDS = ("assistantId", "squadId", "workflowId")

    @classmethod
    def knows(cls, record: Raw) -> bool:
        own = record.keys() & {"assistantId", "orgId", "endedReason", "artifact"}
        return len(own) > 1 and (isinstance(record.get("artifact"), dict) or "orgId" in record or "messages" in record)

    def phone_call(self, record: Raw) -> PhoneCall | None:
        record = (record.get("call") or {}) | record  # a report holds the call as it was when it began
        reason = record.get("endedReason") or ""
        if NOT_REACHED.search(reason) or (not reason and record.get("status") not in (None, "ended")):
            return None
        crashed, started = bool(FAILED.search(reason)), record.get("startedAt") or record.get("createdAt")
        fields = facts(
            **{key: record.get(key) for key in (*self.VERSION_FIELDS, "endedReason", "cost", "metadata")},
            analysis={key: at(record, f"analysis.{key}") for key in ("successEvaluation", "structuredData")},
        )
        index = {"id": record["id"], "time": started and instant(started), "scores": ("analysis.successEvaluation",)}
        call = PhoneCall(
            index | {"crashed": crashed, "crash": reason if crashed else None}, fields, at(record, "customer.number")
        )
        for message in at(record, "artifact.messages") or record.get("messages") or []:
            _add(call, message)
        return call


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
                Result(
                    message.get("result") or message.get("error"), bool(message.get("error")), message.get("toolCallId")
                )
            )
        case "system":
            pass  # the prompt, into which a caller's details may have been filled
        case other:
            call.unknown.append(other)
