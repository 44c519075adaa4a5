"""JSON and JSON Lines, one record at a time."""

import io
import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import chain, islice
from typing import Any, NamedTuple

from pydantic_core import from_json

from dialexp.errors import DialexpError, listing
from dialexp.io.options import Misfit, ReadOptions
from dialexp.io.sources import HEAD, MAX_DOCUMENT, MAX_RECORD, Source, too_large, unpacked_name
from dialexp.io.text import encoding_of
from dialexp.model.notices import Notice
from dialexp.settings import as_list, dotted

JSON_ENDINGS = (".json", ".jsonl", ".ndjson")
NAME_KEYS, VALUE_KEYS = ("name", "key", "metric"), ("score", "value")
HOLDERS = ("results", "data", "tasks", "runs", "samples")  # usual names for all records
DECODER = json.JSONDecoder(strict=False)
SPACE, AFTER_ITEM = re.compile(r"\s*"), re.compile(r"\s*([,\]])")
# Half of an emoji, as a logger leaves it when it cuts a text short.
HALF_CHARACTER = re.compile(r"\\u[dD](?:[89abAB]..(?!\\u[dD][c-fC-F])|(?<!\\u[dD][89abAB]..\\u[dD])[c-fC-F])")


class JsonRecord(NamedTuple):
    place: str  # the file and line, for messages
    value: Any


class Lines(NamedTuple):
    """Some megabytes of JSON Lines, which can be parsed apart from the rest."""

    name: str
    first_number: int
    text: str


def parse_json(text: str) -> Any:
    """Also takes NaN and raw line breaks, which loggers write. Half a character becomes a question mark."""
    value = DECODER.decode(text)
    if HALF_CHARACTER.search(text):
        return json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
    return value


def parse_start(text: str) -> Any:
    """As much as can be read of JSON that was cut short."""
    return from_json(text, allow_partial="trailing-strings")


def unpacked(value: Any) -> Any:
    """What a field holds that a logger wrote as JSON text, perhaps twice. Any other value stays as it is."""
    while isinstance(value, str) and value.lstrip().startswith(("{", "[", '"')):
        try:
            value = parse_json(value)
        except ValueError:
            break
    return value


def at(value: Any, name: str) -> Any:
    """What stands under a dotted name, or None. Through a list, it is what each of its items has there."""
    if isinstance(value, list):
        found = (at(item, name) for item in value)
        return [inner for item in found if item is not None for inner in as_list(item)] or None
    if not isinstance(value, dict):
        return None
    first, _, rest = name.partition(".")
    return value[name] if name in value else at(value.get(first), rest) if rest else None


def lists_in(value: Any, prefix: str = "") -> Iterator[tuple[str, list[Any]]]:
    """The lists of objects in a document, each with its dotted name."""
    for name, inner in value.items() if isinstance(value, dict) else ():
        if isinstance(inner, list) and inner and isinstance(inner[0], dict):
            yield prefix + name, inner
        yield from lists_in(inner, f"{prefix}{name}.")


def documents(source: Source, options: ReadOptions) -> Iterator[JsonRecord | Notice]:
    """Each line's value, each item of a long array, or else the one value of the file, whose place is its name."""
    for piece in pieces(source, options):
        yield from documents_in(piece, options)


def documents_in(piece: Lines | JsonRecord | Notice, options: ReadOptions) -> Iterator[JsonRecord | Notice]:
    """The JSON documents in one piece of a file, and notices on those that are broken."""
    for entry in _line_by_line(piece, options) if isinstance(piece, Lines) else [piece]:
        yield _listed_records(entry, options) if options.records and isinstance(entry, JsonRecord) else entry


def _listed_records(document: JsonRecord, options: ReadOptions) -> JsonRecord | Notice:
    inner = (items for name, items in lists_in(document.value) if name.endswith(f".{options.records}"))
    found = next(inner, None) if (found := at(document.value, str(options.records))) is None else found
    if isinstance(found, dict):
        is_by_id = all(isinstance(record, dict) for record in found.values())
        found = [{"id": id} | record for id, record in found.items()] if is_by_id else [found]
    if isinstance(found, list):
        return JsonRecord(document.place, found)
    fix = f"Set {options.key}.records to one of its lists ({listing(dict(lists_in(document.value))) or 'it has none'})"
    return options.broken(document.place, Misfit(f"it has no list '{options.records}'", fix))


def first_documents(source: Source, options: ReadOptions, count: int = 1) -> list[JsonRecord]:
    """Of a large one, only its start."""
    head = source.head()
    if len(head) > HEAD // 2:
        with suppress(ValueError):
            start = JsonRecord(source.name, parse_start(head.decode(encoding_of(head, source.name, options)[0])))
            found = _listed_records(start, options) if options.records else start
            if not re.match(rb"[^\n]*}\s*\n\s*{", head):
                return [found if isinstance(found, JsonRecord) else start]
    return list(islice((entry for entry in documents(source, options) if isinstance(entry, JsonRecord)), count))


def pieces(source: Source, options: ReadOptions) -> Iterator[Lines | JsonRecord | Notice]:
    """What `documents_in` makes documents of."""
    encoding, notices = encoding_of(source.head(), source.name, options)
    yield from notices
    text = io.TextIOWrapper(source.stream, encoding, newline="\n")
    blocks = iter(lambda: text.read(HEAD) + text.readline(MAX_RECORD), "")
    try:
        first = next(blocks, "").removeprefix("\ufeff")
        if _has_a_value_per_line(first, unpacked_name(source.name).suffix.lower() in JSON_ENDINGS[1:]):
            first_number = 1
            for block in chain([first], blocks):
                yield Lines(source.name, first_number, block)
                first_number += block.count("\n")
        elif len(first) > HEAD and first.lstrip().startswith("[") and not options.records:
            yield from _long_array(chain([first], iter(lambda: text.read(HEAD), "")), source.name)
        else:
            source.check_size(MAX_DOCUMENT)
            yield JsonRecord(source.name, _one_or_more(first + "".join(source.limited(blocks, MAX_DOCUMENT))))
    except json.JSONDecodeError as error:
        raise DialexpError(f"{source.name} line {error.lineno}: {_fault(error)}. Correct it, or the format.") from None
    except RecursionError:
        raise DialexpError(f"{source.name} is nested deeper than can be read. Flatten that record.") from None
    except UnicodeError:
        raise DialexpError(f"{source.name} is not {encoding} text throughout. Set {options.key}.encoding.") from None
    text.detach()  # the stream is its source's to close


def _long_array(blocks: Iterator[str], name: str) -> Iterator[JsonRecord]:
    """Each item as a record of its own, so that only one is in memory. ijson would refuse NaN and raw line breaks."""
    text = next(blocks)
    start, number, lines_before = text.index("[") + 1, 0, 0
    while True:
        try:
            start = SPACE.match(text, start).end()  # type: ignore[union-attr]
            value, end = DECODER.raw_decode(text, start)
            if (after := AFTER_ITEM.match(text, end)) is None:
                raise json.JSONDecodeError("Expecting ',' delimiter", text, end)
        except json.JSONDecodeError as error:
            # It may only have met the block's end.
            if len(text) - start > MAX_RECORD and error.pos > len(text) - HEAD:
                raise too_large(f"{name} record {number + 1}", MAX_RECORD, "Remove that record.") from None
            if len(text) - start > MAX_RECORD or not (more := next(blocks, "")):
                error.lineno += lines_before
                raise
            text, start, lines_before = text[start:] + more, 0, lines_before + text.count("\n", 0, start)
            continue
        if not number and isinstance(value, dict) and "role" in value:  # one dialogue's messages, or a table of them
            yield JsonRecord(name, parse_json("".join(["[", text[start:], *blocks])))
            return
        number += 1
        yield JsonRecord(
            f"{name} record {number}", parse_json(text[start:end]) if HALF_CHARACTER.search(text, start, end) else value
        )
        start = after.end()
        if after[1] == "]":
            if text[start:].strip() or any(block.strip() for block in blocks):
                raise DialexpError(f"{name} goes on after the end of its array. Correct it, or name it .jsonl.")
            return


def _one_or_more(text: str) -> Any:
    """Programs that print each record indented leave one object after the other."""
    try:
        return parse_json(text)
    except json.JSONDecodeError as error:
        if error.msg != "Extra data" or not text.startswith("{", error.pos):
            raise
        return parse_json("[" + re.sub(r"\n}(?=\s*{)", "\n},", text) + "]")


def _has_a_value_per_line(head: str, named_so: bool) -> bool:
    """A document that is spread over lines has none that opens a value at the margin and also closes it."""
    first, *others = [line.rstrip() for line in head.strip().split("\n", 3)[:3]]
    if first.startswith("["):
        return first.endswith("]") and bool(others or named_so)
    closed = any(line[:1] + line[-1:] == "{}" for line in [first, *others])
    return not first or (closed and bool(others)) or (named_so and first != "{")


def _line_by_line(lines: Lines, options: ReadOptions) -> Iterator[JsonRecord | Notice]:
    # Only at line feeds, since U+2028 may stand inside a record.
    for number, line in enumerate(lines.text.rstrip().split("\n"), lines.first_number):
        place = f"{lines.name} line {number}"
        if len(line) > MAX_RECORD:
            raise too_large(place, MAX_RECORD, "Remove that record.")
        try:
            if line and not line.isspace():
                yield JsonRecord(place, parse_json(line.lstrip("\ufeff")))
        except json.JSONDecodeError as error:
            yield options.broken(place, _fault(error), re.findall(r':\s*"([^"]*)"', line))
        except RecursionError:
            raise DialexpError(f"{place} is nested deeper than can be read. Flatten that record.") from None


def _fault(error: json.JSONDecodeError) -> str:
    return f"not valid JSON ({error.msg.removesuffix(' at')} at column {error.colno})"


def scalars(record: Mapping[str, Any]) -> dict[str, Any]:
    """A record's dotted fields. Of its lists, only scores stay: `[{name: a, score: 1}]` under `s` gives `s.a`."""
    fields = dotted(record)
    for name in [name for name, value in fields.items() if isinstance(value, list)]:
        fields |= {f"{name}.{key}": value for key, value in named_values(fields.pop(name)).items()}
    return fields


def named_values(items: list[Any]) -> dict[str, Any]:
    """The values in a list of names and values; empty for any other list."""
    found: dict[str, Any] = {}
    for item in items:
        name = next((item[key] for key in NAME_KEYS if key in item), None) if isinstance(item, dict) else None
        key = next((key for key in VALUE_KEYS if key in item), None) if isinstance(name, str) else None
        if not isinstance(name, str) or isinstance(item.get(key), dict | list):
            return {}
        found |= {name: item[key]} if key else {}  # a metric that failed has no score
    return found


def keyed_by_id(document: Mapping[str, Any], name: str) -> list[dict[str, Any]] | None:
    """The records of an object whose keys are their ids; None for another. A bare list or number goes under `name`."""
    holders = [inner for key, inner in document.items() if len(document) == 1 or key in HOLDERS]
    for values in [document, *holders]:
        kinds = {type(value) for value in values.values()} if isinstance(values, dict) and len(values) > 1 else set()
        if kinds == {dict} and (first := next(iter(values.values()))):
            if 2 * sum(bool(record.keys() & first.keys()) for record in values.values()) > len(values):
                return [{"id": id} | record for id, record in values.items()]
        elif kinds and (kinds <= {int, float, bool} or kinds == {list}) and all(re.search(r"\d", id) for id in values):
            return [{"id": id, name: value} for id, value in values.items()]
    return None
