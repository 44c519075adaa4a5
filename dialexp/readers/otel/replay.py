"""A conversation from its spans."""

from dialexp.readers.conversation import Conversation
from dialexp.readers.messages import Message, add_message, content_of, is_input, role_of
from dialexp.readers.otel.content import messages_of
from dialexp.readers.otel.spans import Span
from dialexp.readers.otel.usage import Meter
from dialexp.readers.parts import text_of

MERGED = "(merged tools)"  # Google ADK's summary of parallel calls, each of which has a span too


def replay(spans: list[Span]) -> Conversation:
    """Nested spans repeat a call's messages and usage, so the innermost ones speak."""
    conversation, meter, heard, traces = Conversation(), Meter(), list[str](), set[str]()
    said = {id(span): messages_of(span) for span in spans}
    with_text = {span.trace for span in spans if any(map(is_input, said[id(span)][0]))}
    opening: Span | None = None  # the first span of a trace whose turn has not begun yet
    if all(span.failed and not span.is_tool for span in spans) and not with_text:
        return conversation  # it crashed before anything happened
    for span in spans:
        outermost_agent = span.operation == "invoke_agent" and span.is_outermost
        if span.trace not in traces or outermost_agent:
            traces.add(span.trace)
            opening = span
        inputs, outputs = said[id(span)]
        inner = [said[id(own)] for own in span.descendants() if id(own) in said]
        if opening and span.trace not in with_text:
            conversation.user(None, span.start)
            opening = None
        if inputs and not any(own[0] for own in inner):
            turns = len(conversation.turns)
            for message in _news(inputs, heard, opening is not None):
                add_message(conversation, message)
            if len(conversation.turns) > turns:
                conversation.turn.user_start = (opening or span).start
            opening = None
        if not any(own[1] for own in inner):
            for message in outputs:
                add_message(conversation, message)
        if span.is_tool:
            _add_tool(conversation, span)
        conversation.spend(**meter.own_usage(span))
        if opening is None and not inner:
            conversation.turn.system_end = max(conversation.turn.system_end or 0, span.end)
    if not any(turn.text or turn.system_text for turn in conversation.turns):  # the content was not captured
        for turn in conversation.turns:
            turn.text = turn.system_text = None
    return conversation


def _news(history: list[Message], heard: list[str], new_request: bool) -> list[Message]:
    """What a call's input adds to the user's messages `heard` so far. Histories may be cut short."""
    places = [k for k, message in enumerate(history) if is_input(message)]
    texts = [text_of(content_of(history[k])) for k in places]
    known = next(k for k in range(min(len(heard), len(texts)), -1, -1) if heard[len(heard) - k :] == texts[:k])
    replied = max((k for k, message in enumerate(history) if role_of(message) == "assistant"), default=-1)
    if heard and not known:  # the history was reworded, but what has been answered is still not new
        known = sum(place < replied for place in places)
    if texts and known == len(texts) and new_request and places[-1] == len(history) - 1:
        known -= 1  # the user said the same again
    heard += texts[known:]
    return (
        history[places[known] :] if known < len(texts) else [own for own in history[replied + 1 :] if not is_input(own)]
    )


def _add_tool(conversation: Conversation, span: Span) -> None:
    own = span.attributes
    name = own.get("gen_ai.tool.name", "unnamed")
    id = own.get("gen_ai.tool.call.id")
    wrapper = span.parent.attributes if span.parent and span.parent.is_tool else {}
    if name in (MERGED, wrapper.get("gen_ai.tool.name")):
        return
    call = conversation.waiting(id, name) or conversation.call(name, own.get("gen_ai.tool.call.arguments"), id)
    conversation.result(call, str(own.get("gen_ai.tool.call.result", "")), span.failed or "error.type" in own)
