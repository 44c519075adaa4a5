"""A conversation from its spans."""

from dataclasses import replace
from itertools import takewhile
from math import isnan

from dialexp.readers import endings
from dialexp.readers.calls import arguments_text
from dialexp.readers.chat.conversation import Conversation
from dialexp.readers.chat.message import Message, ToolResult, Usage
from dialexp.readers.spans.tree import Span
from dialexp.readers.spans.usage import Meter


def replay(spans: list[Span]) -> Conversation:
    """`spans` are in order of time. Nested ones repeat a call's messages and usage, so the innermost speak."""
    told = (message.text for span in spans for message in span.inputs if message.role == "system" and message.text)
    prompt = next(told, "")
    _silence_asides(spans)
    conversation, meter, heard, begun = Conversation(), Meter(), list[str](), set[str]()
    conversation.tools = next((span.tools for span in spans if span.tools), None)
    conversation.settings = next((span.settings for span in spans if span.settings), {})
    conversation.cut = sum(span.is_cut for span in spans)
    conversation.is_partial = any(span.is_cut and span.kind != "tool" and span.usage == Usage() for span in spans)
    asking = {span.trace for span in spans if _has_input(span)}
    # A trace that only hands a tool's result to the model goes on with the turn before it.
    continuing = {span.trace for span in spans if span.inputs and span.inputs[-1].results} - asking
    if all(span.failed and span.kind != "tool" for span in spans) and not asking:
        return conversation  # it crashed before anything happened
    opening: Span | None = None  # the first span of a turn that has not begun yet
    closing: list[tuple[Span, list[Message]]] = []  # what outer spans say once those inside them are done
    for span in spans:
        while closing and closing[-1][0] not in span.ancestors():
            _say(conversation, *closing.pop())
        if span.trace not in begun or (span.kind in ("agent", "workflow") and span.parent is None):
            begun.add(span.trace)
            opening = span
        if opening and span.trace not in asking:
            if not (conversation.turns and span.trace in continuing):
                conversation.user(None, span.start)
            opening = None
        inner = list(span.descendants())
        if span.inputs and not any(map(_has_input, inner)):
            conversation.prompt = conversation.prompt or "\n".join(m.text for m in span.inputs if m.role == "system")
            turns_before = len(conversation.turns)
            for message in _news(span.inputs, heard, opening is not None):
                conversation.add(message)
            if len(conversation.turns) > turns_before:
                conversation.turn.user_start = (opening or span).start
            opening = None
        outputs = _not_repeated(span.outputs, inner)
        if outputs and inner and span.kind != "model":
            closing.append((span, outputs))
        elif outputs or (not inner and opening is None):
            _say(conversation, span, outputs)
        _add_tool(conversation, span)
        conversation.spend(meter.added_by(span))
    while closing:
        _say(conversation, *closing.pop())
    conversation.prompt = conversation.prompt or prompt
    if not any(turn.text or turn.system_text for turn in conversation.turns):  # the content was not captured
        for turn in conversation.turns:
            turn.text = turn.system_text = None
    return conversation


def crash_of(spans: list[Span]) -> dict[str, object]:
    """For a dialogue's index: it has crashed if its last outermost span failed."""
    last = next((span for span in reversed(spans) if span.kind != "tool" and not span.parent), None)
    return endings.crashed(last.error) if last and last.failed else endings.FINISHED


def _say(conversation: Conversation, span: Span, outputs: list[Message]) -> None:
    for message in outputs:
        conversation.add(replace(message, usage=None))
    conversation.turn.system_end = max(conversation.turn.system_end or 0, span.end)


def _silence_asides(spans: list[Span]) -> None:
    """What a tool says to another agent, or a chain to its model, is no part of the dialogue."""
    for span in spans:
        questions = [message.text for message in span.inputs if message.is_input]
        if span.kind == "tool":
            for inner in span.descendants():
                inner.inputs, inner.outputs = [], []
        elif span.kind != "model" and questions:
            asked = [[m.text for m in inner.inputs if m.is_input][-1:] for inner in span.descendants()]
            replies = "\n".join(message.text for inner in span.descendants() for message in inner.outputs)
            is_reworded = replies.strip() and span.outputs and span.outputs[-1].text.strip() not in replies
            is_passed_on = (
                span.kind == "agent" and not is_reworded and all(last in ([], questions[-1:]) for last in asked)
            )
            for inner in span.descendants():
                if is_passed_on:  # without what the framework put before it
                    inner.inputs = _last_inputs(inner.inputs, len(questions))
                else:
                    inner.inputs = _closing_results(inner.inputs)
                    inner.outputs = _only_calls(inner.outputs) if span.outputs else inner.outputs


def _last_inputs(history: list[Message], count: int) -> list[Message]:
    start = [k for k, message in enumerate(history) if message.is_input][-count:][:1] or [0]
    return [message for k, message in enumerate(history) if k >= start[0] or message.role == "system"]


def _closing_results(history: list[Message]) -> list[Message]:
    return list(takewhile(lambda m: m.results and not m.is_input and m.role != "assistant", reversed(history)))[::-1]


def _only_calls(messages: list[Message]) -> list[Message]:
    kept = (replace(m, pieces=[piece for piece in m.pieces if not isinstance(piece, str)]) for m in messages)
    return [message for message in kept if message.pieces]


def _has_input(span: Span) -> bool:
    return any(message.is_input for message in span.inputs)


def _not_repeated(outputs: list[Message], inner: list[Span]) -> list[Message]:
    """Where the spans inside tell only of tool calls, the words are still the outer span's to tell."""
    said = [message for span in inner for message in span.outputs]
    if any(message.text for message in said):
        return []
    if not said and not any(span.call for span in inner if span.parent and span.parent.kind != "model"):
        return outputs
    return [replace(message, pieces=[message.text]) for message in outputs if message.role == "assistant"]


def _news(history: list[Message], heard: list[str], new_request: bool) -> list[Message]:
    """What a call's input adds to the user's messages `heard` so far. Histories may be cut short."""
    places = [k for k, message in enumerate(history) if message.is_input]
    texts = [history[k].text for k in places]
    known = next(k for k in range(min(len(heard), len(texts)), -1, -1) if heard[len(heard) - k :] == texts[:k])
    replied = max((k for k, message in enumerate(history) if message.role == "assistant"), default=-1)
    if heard and not known:  # the history was reworded, but what has been answered is still not new
        known = sum(place < replied for place in places)
    if texts and known == len(texts) and new_request and places[-1] == len(history) - 1:
        known -= 1  # the user said the same again
    heard += texts[known:]
    if known < len(texts):
        return history[places[known] :]
    return [message for message in history[replied + 1 :] if not message.is_input]


def _add_tool(conversation: Conversation, span: Span) -> None:
    wrapper = span.parent.call if span.parent else None
    if span.call is None or (wrapper and wrapper.tool == span.call.tool):
        return
    # Calls that were made at once may run in any order.
    arguments = span.call.tool, arguments_text(span.call.arguments)
    alike = (call for call in conversation.calls if not call.answered and (call.tool, call.arguments) == arguments)
    call = (None if span.call.id else next(alike, None)) or conversation.waiting(span.call.id, span.call.tool)
    # A span's clock may be late, so that the model's next input has told of its result already.
    told = (call for call in conversation.calls if span.call.id and call.id == span.call.id and isnan(call.start))
    call = call or next(told, None) or conversation.call(span.call)
    result = span.result or ToolResult(None, span.failed)
    call.answer(result._replace(content=span.error or None) if result.content is None and result.failed else result)
    call.start, call.end = span.start, span.end
