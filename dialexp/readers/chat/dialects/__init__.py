"""An adapter per dialect. Every module in this folder is found by itself.

It defines any of these functions. Each returns None for what is not in its dialect.

    message(raw) -> Message         one message, if the dialect wraps it in a way of its own
    part(raw) -> list[Piece]        one part of a message's content; an empty list if it says nothing
    reply(response) -> list[Raw]    the messages in a model's response
    usage(raw) -> Usage             a count of tokens

Dialects borrow from each other, as when LangChain's messages hold Anthropic's parts, so each of these is asked anew.
"""

import pkgutil
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any

from dialexp.readers.chat.message import Raw

COMMON = "openai"  # the others build on it, so it gets what they leave


@cache
def _adapters(function: str) -> list[Callable[[Raw], Any]]:
    names = sorted((module.name for module in pkgutil.iter_modules(__path__)), key=lambda name: name == COMMON)
    modules = [import_module(f"{__name__}.{name}") for name in names]
    return [getattr(module, function) for module in modules if hasattr(module, function)]


def ask(function: str, raw: Raw) -> Any:
    """The answer of the first adapter that knows `raw`, or None."""
    for adapter in _adapters(function):
        if (answer := adapter(raw)) is not None:
            return answer
    return None
