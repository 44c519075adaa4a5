"""The entries of `features.define`, checked before any log is read."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from dialexp.errors import DialexpError, listing, suggestion
from dialexp.features.defined import queries
from dialexp.settings import as_list

PATTERNS = ("user", "reply", "arguments", "result")
OF_A_CALL = ("tool", "arguments", "result", "failed")
CONDITION_KEYS = (*PATTERNS, "tool", "failed", "after", "not_after")
# Each kind's keys. The first of the others tells the kind.
KEYS = {"sql": ["sql"], "ask": ["ask", "labels"], "function": ["function"], "condition": [*CONDITION_KEYS, "count"]}
RESERVED = (
    "id",
    "side",
    "task",
    "system",
    "data",
)  # the names of other columns in dialogues.csv, and of a selector's task


@dataclass(frozen=True)
class Condition:
    """What must hold of one message or one call. Patterns are regular expressions, and tools may have wildcards."""

    patterns: Mapping[str, str]
    tools: list[str]
    failed: bool | None
    after: "Condition | None"
    not_after: "Condition | None"

    @property
    def is_of_a_call(self) -> bool:
        """Whether it holds of calls, and not of messages."""
        return bool(self.tools or self.failed is not None or self.patterns.keys() & set(OF_A_CALL))


@dataclass(frozen=True)
class Definition:
    """One feature of the user's. Just one of `condition`, `sql`, `ask` and `function` is set."""

    name: str
    description: str | None = None
    condition: Condition | None = None
    count: bool = False
    sql: str | None = None
    ask: str | None = None
    labels: str | None = None  # the field with the true answers
    function: Callable[..., Any] | None = None
    read: tuple[str, ...] = ()  # the tasks from which the judge proposed it, and on which it is therefore not asked

    @property
    def key(self) -> str:
        """Its setting, by which messages name it."""
        return f"features.define.{self.name}"


def parse(name: str, entry: Any) -> Definition:
    """The definition that an entry of `features.define` gives."""
    key = f"features.define.{name}"
    if not re.fullmatch(r"[^\W\d][\w-]*", name) or name in RESERVED:
        raise DialexpError(f"{key}: a name needs letters, digits and _ alone, and must not be {listing(RESERVED)}.")
    entry = {"function": entry} if callable(entry) else entry
    if not isinstance(entry, dict) or not entry:
        raise DialexpError(f"{key} is {entry!r}, but must be like {{reply: PATTERN}}. See docs/own-features.md.")
    kind = next((kind for kind in ("sql", "ask", "function") if kind in entry), "condition")
    _check_keys(key, entry, [*KEYS[kind], "description"])
    texts = {
        part: _text(f"{key}.{part}", entry[part]) for part in ("description", "sql", "ask", "labels") if part in entry
    }
    if kind == "sql":
        queries.check(key, texts["sql"])
    if kind == "function" and not callable(entry["function"]):
        raise DialexpError(f"{key} must name its function in _target_, as in {{_target_: my_module.my_function}}.")
    condition = _condition(key, entry) if kind == "condition" else None
    count = bool(_flag(f"{key}.count", entry.get("count")))
    return Definition(name, condition=condition, count=count, function=entry.get("function"), read=(), **texts)


def _check_keys(key: str, entry: Mapping[str, Any], allowed: list[str]) -> None:
    known = [name for names in KEYS.values() for name in names]
    for part in (part for part in entry if part not in allowed):
        if part in known:
            raise DialexpError(
                f"{key}: {part} cannot stand beside {allowed[0] if len(allowed) < 4 else 'a condition'}."
            )
        offered = [*(name for name in known if name != "function"), "description", "_target_"]
        raise DialexpError(f"There is no setting {key}.{part}. {suggestion(str(part), offered)}")


def _condition(key: str, entry: Mapping[str, Any]) -> Condition:
    earlier: dict[str, Condition | None] = dict.fromkeys(("after", "not_after"))
    for part in earlier.keys() & entry.keys():
        if not isinstance(entry[part], dict):
            raise DialexpError(f"{key}.{part} is {entry[part]!r}, but must be a condition, such as {{tool: NAME}}.")
        _check_keys(f"{key}.{part}", entry[part], list(CONDITION_KEYS))
        earlier[part] = _condition(f"{key}.{part}", entry[part])
    patterns = {part: _pattern(f"{key}.{part}", entry[part]) for part in PATTERNS if part in entry}
    tools = [_text(f"{key}.tool", tool) for tool in as_list(entry.get("tool"))]
    condition = Condition(patterns, tools, _flag(f"{key}.failed", entry.get("failed")), **earlier)
    if not patterns and not condition.is_of_a_call:
        raise DialexpError(f"{key} says nothing to look for. Give it one of {listing([*PATTERNS, 'tool', 'failed'])}.")
    return condition


def _text(key: str, value: Any) -> str:
    """YAML reads a bare `no` as false, and so changes the word."""
    if isinstance(value, bool) or not isinstance(value, str | int) or not str(value).strip():
        raise DialexpError(f"{key} is {value!r}, but must be a text. Put it in quotes.")
    return str(value)


def _flag(key: str, value: Any) -> bool | None:
    if not isinstance(value, bool | None):
        raise DialexpError(f"{key} is {value!r}, but must be true or false.")
    return value


def _pattern(key: str, value: Any) -> str:
    pattern = "|".join(_text(key, one) for one in as_list(value) or [value])
    try:
        pc.match_substring_regex(pa.array([""]), pattern)
    except pa.ArrowInvalid as error:
        cause = str(error).removeprefix("Invalid regular expression: ")
        raise DialexpError(
            f"{key} is no regular expression ({cause}). Put \\ before a sign that stands for itself; "
            "look-around and back-references are not available."
        ) from None
    return pattern
