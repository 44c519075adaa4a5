"""A conversation from its spans."""

from dataclasses import replace

from dialexp.readers.chat.conversation import Conversation
from dialexp.readers.chat.message import Message, Result
from dialexp.readers.spans.tree import Span
from dialexp.readers.spans.usage import Meter


def replay(spans: list[Span]) -> Conversation:
    """`spans` are in order of time. Nested ones repeat a call's messages and usage, so the innermost speak."""
    conversation, meter, heard, begun = Conversation(), Meter(), list[str](), set[str]()
    asking = {span.trace for span in spans if _has_input(span)}
    # A trace that only hands a tool's result to the model goes on with the turn before it.
    continuing = {span.trace for span in spans if span.inputs and span.inputs[-1].results} - asking
    if all(span.failed and span.kind != "tool" for span in spans) and not asking:
        return conversation  # it crashed before anything happened
    opening: Span | None = None  # the first span of a turn that has not begun yet
    for span in spans:
        if span.trace not in begun or (span.kind == "agent" and span.parent is None):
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
        outputs = _not_repeated(span.outputs, [message for other in inner for message in other.outputs])
        for message in outputs:
            conversation.add(message)
        _add_tool(conversation, span)
        conversation.spend(meter.added_by(span))
        if opening is None and (outputs or not inner):
            conversation.turn.system_end = max(conversation.turn.system_end or 0, span.end)
    if not any(turn.text or turn.system_text for turn in conversation.turns):  # the content was not captured
        for turn in conversation.turns:
            turn.text = turn.system_text = None
    return conversation


def _has_input(span: Span) -> bool:
    return any(message.is_input for message in span.inputs)


def _not_repeated(outputs: list[Message], inner: list[Message]) -> list[Message]:
    """Where the spans inside tell only of tool calls, the words are still the outer span's to tell."""
    if not inner:
        return outputs
    if any(message.text for message in inner):
        return []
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
    call = conversation.waiting(span.call.id, span.call.tool) or conversation.call(span.call)
    call.answer(span.result or Result(None, span.failed))
    call.start, call.end = span.start, span.end
