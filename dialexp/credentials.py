"""Keeps the credentials in a URI out of everything that is printed or saved.

Settings carry the URI without them. The whole one travels in the environment, which workers inherit.
"""

import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

VARIABLE = "DIALEXP_CREDENTIALS"
USER = re.compile(r"(?i)\b(?!sqlite|file)([a-z][a-z0-9+]*://)(?!/)\S*@")
SECRET = re.compile(r"(?i)([?&;][\w-]*(?:pass|pwd|token|secret|key|sig|auth)[\w-]*=)[^&;\s'\"]*")


def public(text: str) -> str:
    """The text without the user, the password and the tokens of any URI in it."""
    return SECRET.sub(r"\1hidden", USER.sub(r"\1", text)) if "://" in text else text


def whole(uri: str) -> str:
    """The URI with its credentials again, if they are remembered."""
    return str(json.loads(os.environ.get(VARIABLE, "{}")).get(uri, uri))


@contextmanager
def remembered(uris: Iterable[str]) -> Iterator[None]:
    """Within it, this process and its children can get these URIs back from their public form."""
    before = os.environ.get(VARIABLE)
    os.environ[VARIABLE] = json.dumps(json.loads(before or "{}") | {public(uri): uri for uri in uris})
    try:
        yield
    finally:
        if before is None:
            del os.environ[VARIABLE]
        else:
            os.environ[VARIABLE] = before
