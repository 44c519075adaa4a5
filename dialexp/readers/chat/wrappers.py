"""Where a chat log keeps its records, and a record its messages."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from dialexp.errors import DialexpError
from dialexp.io import cells
from dialexp.io.json_records import Record
from dialexp.readers.chat.conversation import Conversation
from dialexp.readers.chat.dialects.openai import CONTENT_KEYS
from dialexp.readers.chat.message import Message, Raw
from dialexp.readers.chat.parsing import read_message, read_reply, result_text

TRANSCRIPT_KEYS = ("messages", "traj", "trajectory", "conversation", "contents")
MESSAGE_KEYS = (*TRANSCRIPT_KEYS, "items", "input")  # the last two are also usual names for other things
READ_KEYS = {"role", "content", "tool_calls", "invalid_tool_calls", "tool_call_id", "tool_messages", "function_call"}
ABOUT_TOOLS = re.compile("(?i)tool|function")
LOOKED_AT = 20  # items of a list, to tell whether it is the list of records


def records_in(document: Record) -> Iterator[Record]:
    """A document is one record, a list of them, an object that holds such a list, or a bare list of messages."""
    place, value = document
    if isinstance(value, dict) and value.keys().isdisjoint(TRANSCRIPT_KEYS):
        if value.get("simulation_index") and not value.get("simulations"):
            raise DialexpError(f"{place} is only an index. Give the folder 'simulations' beside it instead.")
        value = next(filter(_holds_conversations, value.values()), value)
    if not isinstance(value, list):
        yield Record(place, value)
    elif value and isinstance(value[0], dict) and "role" in value[0]:
        yield Record(place, {"messages": value})
    else:
        for number, record in enumerate(value, 1):
            yield Record(f"{place} record {number}", {"messages": record} if isinstance(record, list) else record)


def _holds_conversations(value: Any) -> bool:
    keys = {*TRANSCRIPT_KEYS, "items"}
    return isinstance(value, list) and any(isinstance(item, dict) and item.keys() & keys for item in value[:LOOKED_AT])


def conversation_in(record: Any) -> Conversation:
    if not isinstance(record, dict):
        raise ValueError("it is not a JSON object")
    if "resourceSpans" in record or "batches" in record:
        raise DialexpError("These records are OpenTelemetry spans, not messages. Use dataset=otel.")
    keys = [key for key in MESSAGE_KEYS if key in record]
    if not keys and not crashed(record):
        raise ValueError(f"it has no list of messages ({', '.join(MESSAGE_KEYS)})")
    key = max(keys, key=lambda key: (bool(record[key]), isinstance(record[key], list | str)), default="")
    logged = record.get(key) or []
    if key == "input" and isinstance(logged, str):
        logged = [{"role": "user", "content": logged}]
    if not isinstance(logged, list) or not all(isinstance(message, dict) for message in logged):
        raise ValueError(f"its {key} is not a list of messages")
    messages = list(map(read_message, logged))
    if messages and (key == "input" or messages[-1].role != "assistant"):
        messages += _reply(record, to_a_request=key == "input")

    conversation = Conversation(prompt=result_text(record.get("system") or record.get("instructions")) or "")
    for message in messages:
        conversation.add(message)
    elsewhere = [name for name, value in record.items() if name != key and _messages_in(value) > len(messages)]
    # Without turns it would count as a crash.
    if elsewhere and not messages and not crashed(record):
        raise ValueError(f"its messages are in '{elsewhere[0]}', but must be in 'messages', each whole and in order")
    conversation.unknown += [f"the field {name}" for name in elsewhere] + _unread_keys(logged)
    return conversation


def _reply(record: Raw, *, to_a_request: bool) -> list[Message]:
    """A logged request has its response beside it. Next to a whole transcript, a plain `output` may be a verdict."""
    response = record["response"] if isinstance(record.get("response"), dict) else record
    messages = read_reply(response)
    output = response.get("output") or response.get("response")
    if to_a_request and not messages:
        messages = [Message("assistant", pieces=[output])] if isinstance(output, str) else read_reply(output)
    # The response's own usage counts for the whole record.
    return [replace(message, usage=None) for message in messages] if usage_in(record) else messages


def _messages_in(value: Any) -> int:
    if isinstance(value, dict):
        return 1 if value.get("role") in ("user", "assistant") else sum(map(_messages_in, value.values()))
    return sum(map(_messages_in, value)) if isinstance(value, list) else 0


def _unread_keys(messages: list[Raw]) -> list[str]:
    """Signs that the words or the tool calls stand under names that are not known."""
    keys = set[str]().union(*messages)
    unread = [
        key
        for key in sorted(keys - READ_KEYS)
        if ABOUT_TOOLS.search(key) and any(raw.get(key) and isinstance(raw[key], list | dict) for raw in messages)
    ]
    wordless = messages and keys.isdisjoint((*CONTENT_KEYS, "data", "kwargs"))
    return [*unread, "messages without content"] if wordless else unread


def usage_in(record: Raw) -> Raw:
    holders = (holder for holder in (record, record.get("response")) if isinstance(holder, dict))
    return next((holder["usage"] for holder in holders if isinstance(holder.get("usage"), dict)), {})


def crashed(record: Raw) -> bool:
    return crash_of(record) is not None


def crash_of(record: Raw) -> str | None:
    """What the record says of its crash: an empty text if only that there was one, and None if there was none."""
    errors = (inner.get("error") for inner in (record.get("info"), record.get("response")) if isinstance(inner, dict))
    said = record.get("error") or next(filter(None, errors), None) or record.get("crashed")
    if said and str(said).lower() not in (*cells.NO, "0", "none"):
        message = said.get("message") or said.get("type") or "" if isinstance(said, dict) else said
        return message if isinstance(message, str) and message.lower() not in cells.YES else ""
    ending = str(record.get("termination_reason"))
    return ending if ending.endswith("_error") else None


def is_void(record: Raw) -> bool:
    """Whether the run was stopped by something other than the agent, so that its result says nothing."""
    return record.get("termination_reason") == "infrastructure_error"
