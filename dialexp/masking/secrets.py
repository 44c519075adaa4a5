"""Credentials replaced by placeholders, the same one wherever the same credential stands."""

import hashlib
import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any
from urllib.parse import quote

from dialexp.masking import forms, names
from dialexp.masking.forms import Span, by_form, is_card, is_cryptic
from dialexp.masking.names import PLACEHOLDER, by_name, is_secret, kind_of_field, names_in

HINT = f"{forms.HINT}|{names.HINT}"  # in RE2's syntax; a text without it holds no credential

# A shorter secret, as card numbers and most passwords are, could be found from its hash by trying. It gets a number.
UNGUESSABLE = 20  # characters


class Masker:
    """Remembers the credentials that it has met, to number them and to find them again where nothing names them."""

    def __init__(self) -> None:
        self.placeholders: dict[str, str] = {}

    def text(self, text: str) -> str:
        """The text without its credentials. JSON stays JSON."""
        found = self._spans(text)
        if text.lstrip().startswith(("{", "[")) and (found or any(names_in(text))):
            with suppress(ValueError, RecursionError):
                hidden = self.data(parsed := json.loads(text))
                return text if hidden == parsed else json.dumps(hidden, ensure_ascii=False)
        return _replaced(text, [(start, end, self.placeholder(text[start:end])) for start, end in found])

    def data(self, value: Any, name: str = "") -> Any:
        """Any value that JSON can hold, without its credentials. `name` is that of its field."""
        if isinstance(value, dict):
            # A header, a variable or a form's field may come as {"name": "password", "value": ...}.
            named = next((text for text in value.values() if _is_a_name(text)), "")
            within = f"{name}_" if kind_of_field(name) else ""
            return {
                self.data(key): self.data(inner, named if named and key in ("value", "text") else f"{within}{key}")
                for key, inner in value.items()
            }
        if isinstance(value, list):
            is_pair = len(value) == 2 and _is_a_name(value[0]) and is_cryptic(str(value[1]))
            return [value[0], self.data(value[1], value[0])] if is_pair else [self.data(inner, name) for inner in value]
        if not isinstance(value, str | int | float):
            return value
        if is_secret(kind_of_field(name), written := str(value).strip()):
            return self.placeholder(written)
        if is_card(written):  # unless its name says that it is an id
            return self.placeholder(written) if any(by_form(f"{name} {written}")) else value
        return self.text(value) if isinstance(value, str) else value

    def placeholder(self, secret: str) -> str:
        """What stands in for this credential."""
        if secret not in self.placeholders:
            is_long = len(secret) >= UNGUESSABLE
            self.placeholders[secret] = hashed(secret) if is_long else f"{PLACEHOLDER}{len(self.placeholders) + 1}"
        return self.placeholders[secret]

    def echo_remover(self) -> Callable[[str], str] | None:
        """A function that masks the credentials met so far wherever they stand; None if there are none.

        One that is a plain word or a number is left out, since the same word elsewhere means something else.
        """
        spellings = {
            spelling: placeholder
            for secret, placeholder in self.placeholders.items()
            if is_cryptic(secret, 6)
            for spelling in (secret, json.dumps(secret)[1:-1], quote(secret, safe=""))
        }
        if not spellings:
            return None
        from ahocorasick_rs import AhoCorasick, MatchKind

        finder, by_number = AhoCorasick(list(spellings), MatchKind.LeftmostLongest), list(spellings.values())

        def remove(text: str) -> str:
            found = finder.find_matches_as_indexes(text if text.isascii() else text.encode(errors="replace").decode())
            return _replaced(text, [(start, end, by_number[number]) for number, start, end in found]) if found else text

        return remove

    def _spans(self, text: str) -> list[Span]:
        """Where the credentials are, in order and without overlap."""
        merged: list[Span] = []
        for start, end in sorted([*by_form(text), *by_name(text, self.placeholders.__contains__)]):
            if merged and start < merged[-1][1]:
                merged[-1] = merged[-1][0], max(end, merged[-1][1])
            elif not text.startswith(PLACEHOLDER, start):
                merged.append((start, end))
        return merged


def hashed(secret: str) -> str:
    """The placeholder of a long credential, which is the same in every run."""
    return PLACEHOLDER + hashlib.sha256(secret.encode(errors="replace")).hexdigest()[:12]


def masked(text: str) -> str:
    """One text without its credentials."""
    return Masker().text(text)


def _is_a_name(value: object) -> bool:
    return isinstance(value, str) and len(value) < 60 and " " not in value and kind_of_field(value) is not None


def _replaced(text: str, changes: list[tuple[int, int, str]]) -> str:
    pieces, done = [], 0
    for start, end, new in changes:
        pieces += [text[done:start], new]
        done = end
    return "".join([*pieces, text[done:]])
