"""Where a chat log keeps its records, and a record its messages."""

import re
from collections.abc import Iterator
from typing import Any

from dialexp.errors import DialexpError
from dialexp.readers import cells
from dialexp.readers.conversation import Conversation
from dialexp.readers.messages import CONTENT_KEYS, Message, add_message, role_of, unwrapped
from dialexp.readers.records import Reading, documents
from dialexp.readers.sources import Source

Record = dict[str, Any]
MESSAGE_KEYS = ("messages", "traj", "trajectory", "conversation", "items", "input")
KNOWN_KEYS = {"role", "content", "tool_calls", "tool_call_id", "tool_messages", "function_call"}
ABOUT_TOOLS = re.compile("(?i)tool|function")


def records(source: Source, reading: Reading) -> Iterator[tuple[str, Any]]:
    for place, document in documents(source, reading):
        if isinstance(document, dict) and not any(key in document for key in MESSAGE_KEYS[:-2]):
            if document.get("simulation_index") and not document.get("simulations"):
                raise DialexpError(f"{place} is only an index. Give the folder 'simulations' beside it instead.")
            document = next((value for value in document.values() if _holds_conversations(value)), document)
        if not isinstance(document, list):
            yield place, document
        elif document and isinstance(document[0], dict) and "role" in document[0]:
            yield place, {"messages": document}
        else:
            for number, record in enumerate(document, 1):
                yield f"{place} record {number}", {"messages": record} if isinstance(record, list) else record


def _holds_conversations(value: Any) -> bool:
    return isinstance(value, list) and any(
        isinstance(own, dict) and own.keys() & MESSAGE_KEYS[:-1] for own in value[:20]
    )


def conversation_in(record: Any) -> Conversation:
    if not isinstance(record, dict):
        raise ValueError("it is not a JSON object")
    if "resourceSpans" in record or "batches" in record:
        raise DialexpError("These records are OpenTelemetry spans, not messages. Use dataset=otel.")
    keys = [key for key in MESSAGE_KEYS if key in record]
    if not keys and not crashed(record):
        raise ValueError(f"it has no list of messages ({', '.join(MESSAGE_KEYS)})")
    key = next((key for key in keys if record[key]), "")
    messages = record[key] if key else []
    if key == "input" and isinstance(messages, str):
        messages = [{"role": "user", "content": messages}]
    if not isinstance(messages, list) or not all(isinstance(message, dict) for message in messages):
        raise ValueError(f"its {key} is not a list of messages")
    if key == "input" or (messages and role_of(unwrapped(messages[-1])) != "assistant"):
        messages = messages + _reply(record, key)

    conversation = Conversation()
    for message in messages:
        add_message(conversation, message)
    elsewhere = [name for name, value in record.items() if name != key and _messages_in(value) > len(messages)]
    # Without turns it would count as a crash.
    if elsewhere and not messages and not crashed(record):
        raise ValueError(f"its messages are in '{elsewhere[0]}', but must be in 'messages', each whole and in order")
    conversation.unknown += [f"the field {name}" for name in elsewhere] + _unread_keys(messages)
    return conversation


def _reply(record: Record, key: str) -> list[Message]:
    """A logged request has its response beside it. Next to whole transcripts, a plain `output` may be a verdict."""
    response = record["response"] if isinstance(record.get("response"), dict) else record
    if response is not record and response.get("role") == "assistant":
        return [response | {"usage": None}]  # which counts for the whole record
    first = response["choices"][0] if isinstance(response.get("choices"), list) and response["choices"] else None
    if isinstance(first, dict) and "message" in first:
        return [first["message"]]
    if key != "input":
        return []
    output = response.get("output") or response.get("response")
    if isinstance(output, dict) and "role" in output:
        return [output]
    if isinstance(output, str):
        return [{"role": "assistant", "content": output}]
    return output if isinstance(output, list) else []


def _messages_in(value: Any) -> int:
    if isinstance(value, dict):
        return 1 if value.get("role") in ("user", "assistant") else sum(map(_messages_in, value.values()))
    return sum(map(_messages_in, value)) if isinstance(value, list) else 0


def _unread_keys(messages: list[Message]) -> list[str]:
    """Signs that the words or the tool calls stand under names that are not known."""
    keys = set[str]().union(*messages)
    unread = [
        key
        for key in sorted(keys - KNOWN_KEYS)
        if ABOUT_TOOLS.search(key) and any(own.get(key) and isinstance(own[key], list | dict) for own in messages)
    ]
    return [*unread, "messages without content"] if messages and keys.isdisjoint((*CONTENT_KEYS, "data")) else unread


def usage_in(record: Record) -> dict[str, Any]:
    holders = (own for own in (record, record.get("response")) if isinstance(own, dict))
    return next((own["usage"] for own in holders if isinstance(own.get("usage"), dict)), {})


def crashed(record: Record) -> bool:
    info = record.get("info")
    said = record.get("crashed") or record.get("error") or (isinstance(info, dict) and info.get("error"))
    flagged = bool(said) and str(said).lower() not in (*cells.NO, "0", "none")
    return flagged or str(record.get("termination_reason")).endswith("_error")
