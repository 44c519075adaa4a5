"""An agent's messages, tool calls and usage, gathered into turns. Chat logs and traces all end up here."""

import ast
import re
import warnings
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from math import isfinite, isnan, nan
from operator import attrgetter
from typing import Any

import orjson
import pandas as pd

from dialexp.corpus import TEXTS
from dialexp.errors import listing
from dialexp.readers.logs import Logs

# Most formats have no error flag. Some loggers print a result as an assignment: x = "Error: ...".
ERROR = re.compile(
    r"""[\s#"'<\[(]*(?:[\w.]+ ?= ?["'])?(?:(?i:error)|[A-Z]\w*(?:Error|Exception)|Exception|Traceback)\b"""
    r"""|\s*An error occurred\b|\s*\{\s*["'](?:status["']\s*:\s*["']error\b|(?:success|ok)["']\s*:\s*[Ff]alse)"""
    r"""|\s*\{\s*["']error["']\s*:\s*(?!null|None|false|False|0|""|''|\[\]|\{\})\S"""
)
TOOL_COLUMNS = ["tools", "tool_errors", "repeated_calls", "malformed_arguments"]
BATCH = 50_000  # turns held as Python objects


@dataclass(slots=True)
class Turn:
    dialogue: int = 0
    text: str | None = None
    system_text: str | None = None
    tools: str = ""
    tool_errors: float = 0
    repeated_calls: float = 0
    malformed_arguments: float = 0
    input_tokens: float = nan
    output_tokens: float = nan
    cost: float = nan
    user_start: Any = None  # as logged
    system_end: Any = None


@dataclass(slots=True)
class Call:
    id: Any
    name: str
    turn: Turn
    answered: bool = False
    failed: bool = False


@dataclass(slots=True)
class Conversation:
    turns: list[Turn] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    made: set[tuple[str, Any]] = field(default_factory=set)
    unknown: list[str] = field(default_factory=list)  # the parts and fields that were not understood
    greeted: bool = False  # the system spoke first; that joins the first turn

    @property
    def turn(self) -> Turn:
        if not self.turns:
            self.turns.append(Turn())
            self.greeted = True
        return self.turns[-1]

    def user(self, text: str | None, time: Any = None) -> None:
        if not self.greeted:
            self.turns.append(Turn())
        self.turns[-1].text, self.turns[-1].user_start, self.turns[-1].system_end = text, time, None
        self.greeted = False

    def reply(self, text: str, time: Any = None) -> None:
        turn = self.turn
        turn.system_text = f"{turn.system_text}\n{text}" if turn.system_text and text else turn.system_text or text
        turn.system_end = turn.system_end if time is None else time

    def call(self, name: str, arguments: Any, id: Any = None) -> Call:
        """`arguments` is an object, text that should hold one, or None if they were not logged."""
        turn, name = self.turn, " ".join(name.split()) or "unnamed"
        turn.tools = f"{turn.tools}\n{name}" if turn.tools else name
        if arguments is None:
            turn.repeated_calls = turn.malformed_arguments = nan
        else:
            valid, canonical = _canonical(arguments)
            turn.malformed_arguments += not valid
            turn.repeated_calls += (name, canonical) in self.made
            self.made.add((name, canonical))
        self.calls.append(Call(id, name, turn))
        return self.calls[-1]

    def waiting(self, id: Any, name: str | None) -> Call | None:
        """The nearest earlier call without a result. Ids get reused, are missing, or are the framework's own."""
        for call in reversed(self.calls):
            if not call.answered and (call.id == id if id and call.id else name in (None, call.name)):
                return call
        if id and name and all(call.id != id for call in self.calls):
            unanswered = (call for call in self.calls if not call.answered and call.turn is self.turns[-1])
            return next((call for call in unanswered if call.name == name), None)
        return None

    def result(self, call: Call | None, text: str, failed: bool = False) -> None:
        if call is not None:
            call.answered = True
            if not call.failed and (failed or ERROR.match(text[:200])):
                call.failed = True
                call.turn.tool_errors += 1

    def spend(self, input_tokens: Any = None, output_tokens: Any = None, cost: Any = None) -> None:
        if input_tokens is not None:
            self.turn.input_tokens = _plus(self.turn.input_tokens, input_tokens)
        if output_tokens is not None:
            self.turn.output_tokens = _plus(self.turn.output_tokens, output_tokens)
        if cost is not None:
            self.turn.cost = _plus(self.turn.cost, cost)

    def total(self, name: str) -> float | None:
        amounts = [amount for turn in self.turns if not isnan(amount := getattr(turn, name))]
        return sum(amounts) if amounts else None


def _plus(total: float, logged: Any) -> float:
    amount = float(logged)
    return total if not isfinite(amount) else amount if isnan(total) else total + amount


def _canonical(arguments: Any) -> tuple[bool, Any]:
    """Whether the arguments are an object, in JSON or as a Python literal, and one spelling for both."""
    value = arguments
    try:
        if isinstance(arguments, str):
            try:
                value = orjson.loads(arguments.strip() or "{}")
            except orjson.JSONDecodeError:
                with warnings.catch_warnings(action="ignore"):
                    value = ast.literal_eval(arguments.strip()[: 2**20])
        return isinstance(value, dict), orjson.dumps(value, repr, orjson.OPT_SORT_KEYS | orjson.OPT_NON_STR_KEYS)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return isinstance(value, dict), repr(arguments)


def gather(dialogues: Iterable[tuple[dict[str, Any], dict[str, Any], Conversation]]) -> Logs:
    """From each dialogue's `known` row, its fields and its conversation. Times stay as logged."""
    names = [column.name for column in fields(Turn)]
    known, own_fields, batches = [], [], []
    rows: list[tuple[Any, ...]] = []
    unknown: Counter[str] = Counter()

    def flush() -> None:
        batch = pd.DataFrame(rows, columns=names)
        batches.append(batch.astype({name: "str" for name in names if name in TEXTS}))
        rows.clear()

    for number, (row, own, conversation) in enumerate(dialogues):
        unanswered = bool(conversation.calls) and not any(call.answered for call in conversation.calls)
        for turn in conversation.turns:
            turn.dialogue, turn.tool_errors = number, nan if unanswered else turn.tool_errors
        unknown.update(conversation.unknown)
        rows += map(attrgetter(*names), conversation.turns)
        known.append(row | {"crashed": bool(row.get("crashed") or not conversation.turns)})
        totals = {name: conversation.total(name) for name in ("cost", "input_tokens", "output_tokens")}
        own_fields.append({name: total for name, total in totals.items() if total is not None} | own)
        if len(rows) >= BATCH:
            flush()
    if rows or not batches:
        flush()
    turns = pd.concat(batches, ignore_index=True)
    turns = turns.drop(columns=[] if (turns["tools"] != "").any() else TOOL_COLUMNS)
    turns = turns[[name for name in turns if name == "dialogue" or turns[name].notna().any()]]
    logs = Logs(pd.DataFrame(own_fields, dtype=object), pd.DataFrame(known), turns)
    if unknown:
        logs.remarks.skip("parts of messages that were not understood", unknown.total())
        logs.remarks.warnings.append(
            f"Parts of messages were not understood: {listing(unknown)}. If they hold words, tool calls or results, "
            "features of those are wrong; convert the log to OpenAI's or Anthropic's messages."
        )
    return logs
