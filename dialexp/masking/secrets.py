"""Credentials replaced by placeholders, the same one wherever the same credential stands."""

import hashlib
import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any
from urllib.parse import quote

from dialexp.masking.patterns import PLACEHOLDER, is_card, is_cryptic, is_secret_field, spans

# A shorter secret, as card numbers and most passwords are, could be found from its hash by trying. It gets a number.
UNGUESSABLE = 20  # characters


class Masker:
    """Remembers the credentials that it has met, to number them and to find them again where nothing names them."""

    def __init__(self) -> None:
        self.placeholders: dict[str, str] = {}

    def text(self, text: str) -> str:
        """Text that is JSON stays JSON."""
        if not (found := spans(text, self.placeholders.__contains__)):
            return text
        if text.lstrip().startswith(("{", "[")):
            with suppress(ValueError, RecursionError):
                hidden = self.data(parsed := json.loads(text))
                return text if hidden == parsed else json.dumps(hidden, ensure_ascii=False)
        return _replaced(text, [(start, end, self.placeholder(text[start:end])) for start, end in found])

    def data(self, value: Any, name: str = "") -> Any:
        """For any value that JSON can hold. `name` is that of its field."""
        if isinstance(value, dict):
            # Headers and variables also come as {"name": ..., "value": ...}.
            names = {"value": str(value.get("name", value.get("key", "")))}
            return {self.data(key): self.data(inner, names.get(key, str(key))) for key, inner in value.items()}
        if isinstance(value, list):
            return [self.data(inner, name) for inner in value]
        if not isinstance(value, str | int):
            return value
        if is_secret_field(name, written := str(value)):
            return self.placeholder(written.strip())
        if written.isdigit():  # its name may say that it is an id
            return self.placeholder(written) if spans(f"{name} {written}", bool) and is_card(written) else value
        return self.text(value) if isinstance(value, str) else value

    def placeholder(self, secret: str) -> str:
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


def hashed(secret: str) -> str:
    """The placeholder of a long credential, which is the same in every run."""
    return PLACEHOLDER + hashlib.sha256(secret.encode(errors="replace")).hexdigest()[:12]


def masked(text: str) -> str:
    """One text without its credentials."""
    return Masker().text(text)


def _replaced(text: str, changes: list[tuple[int, int, str]]) -> str:
    pieces, done = [], 0
    for start, end, new in changes:
        pieces += [text[done:start], new]
        done = end
    return "".join([*pieces, text[done:]])
