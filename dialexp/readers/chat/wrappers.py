"""Where a chat log keeps its records, and a record its messages."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from dialexp.errors import DialexpError, listing
from dialexp.io import cells
from dialexp.io.json_records import JsonRecord, at, keyed_by_id, lists_in, unpacked
from dialexp.io.options import Misfit
from dialexp.readers import endings
from dialexp.readers.chat.conversation import Conversation
from dialexp.readers.chat.dialects.openai import CONTENT_KEYS, ROLES
from dialexp.readers.chat.message import Message, Raw, Unknown, Usage, error_text
from dialexp.readers.chat.offered import offered
from dialexp.readers.chat.parsing import read_message, read_reply, result_text, usage_in
from dialexp.readers.chat.tagged import untagged
from dialexp.readers.failures import is_set

TRANSCRIPT_KEYS = ("messages", "traj", "trajectory", "conversation", "contents")
MESSAGE_KEYS = (
    *TRANSCRIPT_KEYS,
    "conversations",
    "items",
    "input",
)  # the last three are also usual names for other things
REQUEST_KEYS = ("request.body", "request", "body")  # under which a logged request has its messages
READ_KEYS = {"role", "content", "tool_calls", "invalid_tool_calls", "tool_call_id", "tool_messages", "function_call"}
READ_KEYS |= {"tool_results", "toolUseResult", "tool_call_ids"}
ABOUT_TOOLS = re.compile("(?i)tool|function")
TAU2_ENDINGS = (
    "user_stop",
    "agent_stop",
    "max_steps",
    "timeout",
    "too_many_errors",
    "agent_error",
    "context_window_exceeded",
)
LOOKED_AT = 20  # items of a list, to tell whether it is the list of records
LONGEST_VERSION = 80  # characters; a longer `system` is a prompt


class Layout(NamedTuple):
    """The dotted names that the user gave, where a log has its own."""

    messages: str | None = None
    role: str | None = None
    text: str | None = None
    user_labels: Collection[str] = ()


def records_in(document: JsonRecord, messages: str | None = None) -> Iterator[JsonRecord]:
    """A document is one record, a list of them, an object that holds such a list, or a bare list of messages."""
    place, value = document
    keys = {*TRANSCRIPT_KEYS, *([messages.partition(".")[0]] if messages else [])}
    if isinstance(value, dict) and value.keys().isdisjoint({*keys, "request", "body"}):
        if value.get("simulation_index") and not value.get("simulations"):
            raise DialexpError(f"{place} is only an index. Give the folder 'simulations' beside it instead.")
        by_id = keyed_by_id(value, "messages")
        holding = (inner for inner in [by_id, *value.values()] if _holds_records(inner, {*keys, "items"}))
        value = next(holding, value)
    if not isinstance(value, list):
        yield JsonRecord(place, value)
    elif value and isinstance(value[0], dict) and "role" in value[0]:
        yield JsonRecord(place, {"messages": value})
    else:
        for number, record in enumerate(value, 1):
            yield JsonRecord(f"{place} record {number}", {"messages": record} if isinstance(record, list) else record)


def _holds_records(value: Any, keys: set[str]) -> bool:
    return isinstance(value, list) and any(isinstance(item, dict) and item.keys() & keys for item in value[:LOOKED_AT])


def messages_key(record: Raw) -> str | None:
    """The dotted name of a record's messages, if it is a usual one."""
    if keys := [key for key in MESSAGE_KEYS if key in record]:
        key = max(keys, key=lambda key: (bool(record[key]), isinstance(record[key], list | str)))
        return f"{key}.messages" if isinstance(record[key], dict) and "messages" in record[key] else key
    inner = (f"{holder}.{key}" for holder in REQUEST_KEYS for key in MESSAGE_KEYS)
    return next((key for key in inner if at(record, key) is not None), None)


def conversation_in(record: Any, layout: Layout) -> Conversation:
    """The conversation that one record holds. Raises ValueError if it holds none."""
    if not isinstance(record, dict):
        raise ValueError("it is not a JSON object")
    key = layout.messages or messages_key(record) or ""
    logged = at(record, key)
    if logged is None and key not in record and not crashed(record):
        raise _without_messages(record, f"it has no list of messages{f' called {key}' * bool(key)}")
    is_request = key.rpartition(".")[2] == "input" or key.partition(".")[0] in ("input", *REQUEST_KEYS)
    if isinstance(logged, str):
        logged = [{"role": "user", "content": logged}] if key.endswith("input") else unpacked(logged)
    logged = logged or []
    if not isinstance(logged, list) or not all(isinstance(message, dict) for message in logged):
        raise _without_messages(record, f"its {key} is not a list of messages")
    if logged and "uuid" in logged[0]:  # a program that resumes a session writes its lines again
        logged = list({raw.get("uuid") or place: raw for place, raw in enumerate(logged)}.values())
    if any(layout[1:]):
        logged = _renamed(logged, layout)
    messages = _with_reply(untagged(list(map(read_message, logged))), record, is_request=is_request)

    told = record.get("system") or record.get("instructions")
    conversation = Conversation(prompt=(result_text(told) or "") if is_prompt(told) else "")
    holder = at(record, key.rpartition(".")[0]) or record
    conversation.tools = offered(holder.get("tools") or holder.get("functions")) if isinstance(holder, dict) else None
    for message in messages:
        conversation.add(message)
    others = [
        name for name, value in record.items() if isinstance(value, dict | list) and name != key.partition(".")[0]
    ]
    elsewhere = [name for name in others if _messages_in(record[name]) > len(messages)]
    # Without turns it would count as a crash.
    if elsewhere and not messages and not crashed(record):
        raise _without_messages(record, f"its messages are in '{elsewhere[0]}', and not in '{key}'")
    keys = set[str]().union(*logged)
    conversation.unknown += [f"the field {name}" for name in elsewhere]
    for kind in _unread_keys(logged, keys):
        conversation.pass_over(Unknown(kind))
    flags = [flag for flag in ("truncated", "is_truncated") if flag in keys or flag in record]
    conversation.cut = any(is_set(raw.get(flag)) for flag in flags for raw in [record, *logged])
    return conversation


def _without_messages(record: Raw, cause: str) -> Misfit:
    """Names the setting that would help: a list whose items hold lists is that of the records."""
    name, items = max(lists_in(record), key=lambda found: len(found[1]), default=("NAME", [{}]))
    fix = f"Set dataset.messages={name}"
    inner = next((inner for inner, listed in lists_in(items[0])), None)
    if inner and items[0].keys().isdisjoint(("role", "speaker", "type")):
        fix = f"Set dataset.records={name} dataset.messages={inner}"
    return Misfit(f"{cause}; its keys are {listing(record)}", fix)


def _renamed(logged: list[Raw], layout: Layout) -> list[Raw]:
    """With the speaker and the words under their usual keys."""
    roles = [at(raw, layout.role or "role") for raw in logged]
    if layout.role and logged and not any(roles):
        raise Misfit(f"no message has '{layout.role}'; the keys are {listing(logged[0])}", "Correct dataset.role")
    if layout.text and logged and all(at(raw, layout.text) is None for raw in logged):
        raise Misfit(f"no message has '{layout.text}'; the keys are {listing(logged[0])}", "Correct dataset.text")
    labels = [None if role is None else cells.folded(role) for role in roles]
    if layout.user_labels:
        known = {label: ROLES[label] for label in labels if label in ROLES and ROLES[label] in ("tool", "system")}
        labels = [
            label and ("user" if label in layout.user_labels else known.get(label, "assistant")) for label in labels
        ]
    if layout.role and "assistant" not in (ROLES.get(label or "") for label in labels):
        labels = ["assistant" if label == "system" else label for label in labels]  # as dialogue corpora call it
    return [
        raw | ({"role": label} if label else {}) | ({"content": at(raw, layout.text)} if layout.text else {})
        for raw, label in zip(logged, labels, strict=True)
    ]


def _response(record: Raw) -> Raw:
    found = (at(record, key) for key in ("response.body", "response"))
    return next((response for response in found if isinstance(response, dict)), record)


def _with_reply(messages: list[Message], record: Raw, *, is_request: bool) -> list[Message]:
    """A logged request has its response beside it. Next to a whole transcript, a plain `output` may be a verdict."""
    response = _response(record)
    reply = read_reply(response) if messages else []
    output = response.get("output") or response.get("response")
    is_open = bool(messages) and messages[-1].role != "assistant"
    if not reply and (is_request or (is_open and output is response.get("response"))):
        reply = [Message("assistant", pieces=[output])] if isinstance(output, str) else read_reply(output)
    if record_usage(record):  # it counts for the whole record
        reply = [replace(message, usage=None) for message in reply]
    if is_open or not reply or not messages:
        return messages + reply
    last = messages[-1]
    if last.calls or any(message.text == last.text for message in reply) or response is record:
        return messages + reply * is_request  # the transcript has the response already
    # The request began the reply, and the model went on from there.
    others = [piece for piece in reply[0].pieces if not isinstance(piece, str)]
    return [*messages[:-1], replace(reply[0], pieces=[last.text + reply[0].text, *others]), *reply[1:]]


def _messages_in(value: Any) -> int:
    if isinstance(value, dict):
        return 1 if value.get("role") in ("user", "assistant") else sum(map(_messages_in, value.values()))
    return sum(map(_messages_in, value)) if isinstance(value, list) else 0


def _unread_keys(messages: list[Raw], keys: set[str]) -> list[str]:
    """Signs that the words or the tool calls stand under names that are not known."""
    unread = [
        key
        for key in sorted(keys - READ_KEYS)
        if ABOUT_TOOLS.search(key) and any(raw.get(key) and isinstance(raw[key], list | dict) for raw in messages)
    ]
    if messages and keys.isdisjoint((*CONTENT_KEYS, "data", "kwargs", "value")):
        unread.append(f"messages without content (dataset.text names one of {listing(sorted(keys))})")
    return unread


def is_prompt(system: Any) -> bool:
    """Anthropic's requests keep the prompt under `system`, which is our name for the version."""
    if not isinstance(system, str):
        return isinstance(system, list | dict)
    is_sentence = " " in system and (system[-1] in ".!" or system.startswith("You ") or "\n" in system)
    return len(system) > LONGEST_VERSION or is_sentence


def record_usage(record: Raw) -> Usage | None:
    """The tokens that a record states for its whole conversation."""
    return usage_in(record, _response(record))


def crashed(record: Raw) -> bool:
    """Whether the record says that its run crashed."""
    return crash_of(record) is not None


def crash_of(record: Raw) -> str | None:
    """What the record says of its crash: an empty text if only that there was one, and None if there was none."""
    response = _response(record)
    errors = (inner.get("error") for inner in (record, record.get("info"), response) if isinstance(inner, dict))
    said = next(filter(None, errors), None) or record.get("crashed")
    if said and str(said).lower() not in (*cells.NO, "0", "none"):
        return error_text(said) or ""
    code = at(record, "response.status_code")
    if isinstance(code, int) and code >= 400:
        return f"HTTP {code}"
    if response.get("status") == "failed" and (response is not record or record.get("object") == "response"):
        return ""
    ending = str(record.get("termination_reason"))
    return ending if ending.endswith("_error") else None


def ending_of(record: Raw) -> endings.Ending:
    """How the record's run ended."""
    reason, crash = record.get("termination_reason"), crash_of(record)
    if reason in ("infrastructure_error", "user_error"):  # tau2-bench's; the second is its simulated user's
        return endings.void(endings.SETUP_FAILED)
    if isinstance(reason, str) and reason not in TAU2_ENDINGS:
        return endings.unlisted(reason, is_error=crash is not None, message=crash)
    return endings.FINISHED if crash is None else endings.crashed(crash)
