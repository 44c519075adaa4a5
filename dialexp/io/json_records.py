"""JSON and JSON Lines, one record at a time."""

import io
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import Any, NamedTuple

from dialexp.errors import DialexpError
from dialexp.io.options import ReadOptions
from dialexp.io.sources import HEAD, MAX_DOCUMENT, MAX_RECORD, Source, too_large, unpacked_name
from dialexp.io.text import encoding_of
from dialexp.model.notices import Notice
from dialexp.settings import dotted

JSON_ENDINGS = (".json", ".jsonl", ".ndjson")
DECODER = json.JSONDecoder(strict=False)
# Half of an emoji, as a logger leaves it when it cuts a text short.
HALF_CHARACTER = re.compile(r"\\u[dD](?:[89abAB]..(?!\\u[dD][c-fC-F])|(?<!\\u[dD][89abAB]..\\u[dD])[c-fC-F])")


class Record(NamedTuple):
    place: str  # the file and line, for messages
    value: Any


def parse_json(text: str) -> Any:
    """Also takes NaN and raw line breaks, which loggers write. Half a character becomes a question mark."""
    value = DECODER.decode(text)
    if HALF_CHARACTER.search(text):
        return json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
    return value


def documents(source: Source, options: ReadOptions) -> Iterator[Record | Notice]:
    """Each line's value, or the one value of a file that is a single document. Only the latter has no line."""
    encoding, notices = encoding_of(source.head(), source.name, options)
    yield from notices
    text = io.TextIOWrapper(source.stream, encoding, newline="\n")
    blocks = iter(lambda: text.read(HEAD) + text.readline(MAX_RECORD), "")
    try:
        first = next(blocks, "").removeprefix("\ufeff")
        if _has_a_value_per_line(first, unpacked_name(source.name).suffix.lower() in JSON_ENDINGS[1:]):
            yield from _line_by_line(chain([first], blocks), source.name, options)
        else:
            yield Record(source.name, parse_json(first + "".join(source.limited(blocks, MAX_DOCUMENT))))
    except json.JSONDecodeError as error:
        raise DialexpError(f"{source.name} line {error.lineno}: {_fault(error)}. Correct it, or the format.") from None
    except RecursionError:
        raise DialexpError(f"{source.name} is nested deeper than can be read. Flatten that record.") from None
    except UnicodeError:
        raise DialexpError(f"{source.name} is not {encoding} text throughout. Set {options.key}.encoding.") from None
    text.detach()  # the stream is its source's to close


def _has_a_value_per_line(head: str, named_so: bool) -> bool:
    """A document that is spread over lines has none that opens a value at the margin and also closes it."""
    first, *others = [line.rstrip() for line in head.strip().split("\n", 3)[:3]]
    if first.startswith("["):
        return first.endswith("]") and bool(others or named_so)
    closed = any(line[:1] + line[-1:] == "{}" for line in [first, *others])
    return not first or (closed and bool(others)) or (named_so and first != "{")


def _line_by_line(blocks: Iterable[str], name: str, options: ReadOptions) -> Iterator[Record | Notice]:
    first_number = 1
    for block in blocks:
        # Only at line feeds, since U+2028 may stand inside a record.
        for number, line in enumerate(block.rstrip().split("\n"), first_number):
            if len(line) > MAX_RECORD:
                raise too_large(f"{name} line {number}", MAX_RECORD, "Remove that record.")
            try:
                if line and not line.isspace():
                    yield Record(f"{name} line {number}", parse_json(line.lstrip("\ufeff")))
            except json.JSONDecodeError as error:
                yield options.broken(f"{name} line {number}", _fault(error), re.findall(r':\s*"([^"]*)"', line))
        first_number += block.count("\n")


def _fault(error: json.JSONDecodeError) -> str:
    return f"not valid JSON ({error.msg} at column {error.colno})"


def scalars(record: Mapping[str, Any]) -> dict[str, Any]:
    """A record's dotted fields, without its lists."""
    return {name: value for name, value in dotted(record).items() if not isinstance(value, list)}
