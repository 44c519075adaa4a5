"""An agent's messages, tool calls and usage, sorted into turns. Chat logs and traces all end up here."""

import re
from dataclasses import dataclass, field, replace
from itertools import filterfalse
from math import isfinite, isnan, nan
from operator import attrgetter
from typing import Any

from dialexp.readers.calls import arguments_text, kept_part, reads_as_error
from dialexp.readers.chat.message import Call, Message, ToolResult, Unknown, Usage
from dialexp.readers.chat.parsing import result_text
from dialexp.readers.failures import stated_exit_code

# A simulation's signal, such as ###STOP###, which tells how the dialogue ended.
SIGNAL = re.compile(r"###[A-Z_-]+###")
# Reasoning that a model writes into its reply. A chat template may have supplied the opening tag.
THOUGHT = re.compile(r"<(think|thinking|reasoning)>.*?(?:</\1>|\Z)|\A(?:(?!<think>).)*?</think>", re.DOTALL)
THOUGHT_TAG = re.compile("think>|thinking>|reasoning>")


@dataclass(slots=True)
class Turn:
    """A row of `Corpus.turns`, with times as logged."""

    text: str | None = None
    system_text: str | None = None
    input_tokens: float = nan
    output_tokens: float = nan
    cost: float = nan
    user_start: Any = None
    system_end: Any = None


@dataclass(slots=True)
class MadeCall:
    """A row of `Corpus.calls`, and the id by which its result finds it."""

    id: Any
    turn: int
    step: int
    said_before: int
    tool: str
    arguments: str | None
    result: str | None = None
    result_length: int = 0
    answered: bool = False
    failed: bool = False
    start: float = nan
    end: float = nan
    batch: int = 0  # the same for calls that were made at once

    def answer(self, result: ToolResult) -> None:
        text = result_text(result.content)
        if result.exit_code and stated_exit_code(text or "") is None:
            text = f"{text or ''}\n[exit code {result.exit_code}]".lstrip()
        has_failed = reads_as_error(text or "") if result.exit_code is None else result.exit_code != 0
        self.answered, self.failed = True, self.failed or result.failed or has_failed
        if text is not None:
            self.result, self.result_length = kept_part(text), len(text)


@dataclass(slots=True)
class Conversation:
    turns: list[Turn] = field(default_factory=list)
    calls: list[MadeCall] = field(default_factory=list)
    unknown: list[str] = field(default_factory=list)  # the parts and fields that were not understood
    lost: int = 0  # how many of those seem to hold words, calls or results
    tools: str | None = None  # those that the model was offered, as `offered` spells them
    settings: dict[str, Any] = field(default_factory=dict)  # of the first call of a model
    prompt: str = ""  # what the agent was told beforehand
    greeted: bool = False  # the system spoke first; that joins the first turn
    cut: int = 0  # the spans or records that say that they were cut short
    is_partial: bool = False  # some of its usage was lost
    response: Message | None = None  # the model's latest, with all its rows so far
    batches: int = 0

    @property
    def turn(self) -> Turn:
        """The current one."""
        if not self.turns:
            self.turns.append(Turn())
            self.greeted = True
        return self.turns[-1]

    def add(self, message: Message) -> None:
        role = message.role
        if role == "assistant":
            message = self._news_in(message)
            self.reply(_without_signals(_without_thoughts(message.text)) or "", message.time)
            if message.usage:
                self.spend(message.usage)
        elif role == "system" and message.text not in self.prompt:
            self.prompt = f"{self.prompt}\n{message.text}".lstrip("\n")
        # In their order, since a tool that the provider runs answers within the same message.
        for piece in message.pieces:
            if isinstance(piece, str):
                continue
            if isinstance(piece, Call) and role == "assistant":
                self.call(piece)
            elif isinstance(piece, ToolResult):
                self.answer(piece)
            elif isinstance(piece, Unknown):
                self.pass_over(piece)
        if role == "user" and message.is_input:
            self.user(_without_signals(message.text), message.time)

    def pass_over(self, part: Unknown) -> None:
        self.unknown.append(part.kind)
        self.lost += part.matters

    def _news_in(self, message: Message) -> Message:
        """Rows of one response repeat its usage, and may repeat its parts."""
        earlier = self.response
        if earlier is None or not message.id or message.id != earlier.id:
            self.response, self.batches = message, self.batches + 1
            return message
        counted = [float(amount or 0) for amount in earlier.usage or Usage()]
        more = [
            amount and max(float(amount) - so_far, 0)
            for amount, so_far in zip(message.usage or Usage(), counted, strict=True)
        ]
        pieces = [piece for piece in message.pieces if piece not in earlier.pieces]
        total = Usage(*(so_far + (amount or 0) for amount, so_far in zip(more, counted, strict=True)))
        self.response = replace(earlier, pieces=earlier.pieces + pieces, usage=total)
        return replace(message, pieces=pieces, usage=Usage(*more))

    def user(self, text: str | None, time: Any = None) -> None:
        if self.greeted:
            self.turns[-1].text, self.turns[-1].user_start, self.turns[-1].system_end = text, time, None
        else:
            self.turns.append(Turn(text, user_start=time))
        self.greeted, self.response = False, None

    def reply(self, text: str, time: Any = None) -> None:
        turn = self.turn
        turn.system_text = f"{turn.system_text}\n{text}" if turn.system_text and text else turn.system_text or text
        turn.system_end = turn.system_end if time is None else time

    def call(self, call: Call) -> MadeCall:
        said_before = len(self.turn.system_text or "")
        place = len(self.turns) - 1, len(self.calls), said_before
        tool = " ".join(call.tool.split()) or "unnamed"
        self.calls.append(MadeCall(call.id, *place, tool, arguments_text(call.arguments), batch=self.batches))
        return self.calls[-1]

    def answer(self, result: ToolResult) -> None:
        if call := self.waiting(result.id, result.tool) or (None if result.id else self.waiting(None, None)):
            call.answer(result)
            return
        # A tool's span may have told that the call ended, but not with what.
        silent = (
            call
            for call in reversed(self.calls)
            if call.result is None and (call.id == result.id if result.id else call.tool == result.tool)
        )
        if call := next(silent, None):
            call.answer(result)

    def waiting(self, id: Any, tool: str | None) -> MadeCall | None:
        """The nearest earlier call without a result. Ids get reused, are missing, or are the framework's own."""
        found = None
        for call in reversed(self.calls):
            if found and call.batch != found.batch:
                break
            if not call.answered and (call.id == id if id and call.id else tool in (None, call.tool)):
                found = call  # those that were made at once are answered in their order
        if found:
            return found
        if id and tool and all(call.id != id for call in self.calls):
            unanswered = (call for call in self.calls if not call.answered and call.turn == len(self.turns) - 1)
            return next((call for call in unanswered if call.tool == tool), None)
        return None

    def spend(self, usage: Usage) -> None:
        (inputs, outputs, cost), turn = usage, self.turn
        if inputs is not None and isfinite(amount := float(inputs)):
            turn.input_tokens = _added(turn.input_tokens, amount)
        if outputs is not None and isfinite(amount := float(outputs)):
            turn.output_tokens = _added(turn.output_tokens, amount)
        if cost is not None and isfinite(amount := float(cost)):
            turn.cost = _added(turn.cost, amount)

    def totals(self) -> dict[str, float]:
        """The tokens and the cost of all turns, where any states them."""
        names = () if self.is_partial else Usage._fields
        stated = {name: list(filterfalse(isnan, map(attrgetter(name), self.turns))) for name in names}
        return {name: sum(values) for name, values in stated.items() if values}


def _added(so_far: float, amount: float) -> float:
    return amount if isnan(so_far) else so_far + amount


def _without_thoughts(text: str) -> str:
    return THOUGHT.sub("", text).strip() if ">" in text and THOUGHT_TAG.search(text) else text


def _without_signals(text: str) -> str | None:
    return (SIGNAL.sub("", text).strip() or None) if "###" in text else text
