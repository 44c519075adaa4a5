"""JSON and JSON Lines, one record at a time."""

import codecs
import io
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Any

import numpy as np
import orjson
from charset_normalizer import from_bytes

from dialexp.corpus import Remarks
from dialexp.errors import DialexpError
from dialexp.readers.sources import MAX_DOCUMENT, MAX_NESTING, MAX_RECORD, MB, Source, unpacked_name
from dialexp.settings import dotted

JSON_ENDINGS = (".json", ".jsonl", ".ndjson")
MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
# What taking a field from a record of another shape raises.
MISSHAPEN = (KeyError, IndexError, TypeError, AttributeError, ValueError, OverflowError)


@dataclass(frozen=True)
class Reading:
    """How files are read, and where that is recorded. `key` is the config group, for messages."""

    remarks: Remarks
    skip_broken: bool = False
    encoding: str | None = None
    sheet: str | None = None
    key: str = "dataset"

    def broken(self, place: str, cause: object) -> None:
        """Stop at a broken record, or count it."""
        if isinstance(cause, KeyError):
            cause = f"the field {cause} is missing"
        elif isinstance(cause, TypeError | AttributeError | IndexError):
            cause = f"a field has the wrong type ({cause})"
        if not self.skip_broken:
            skip = ", or set dataset.skip_broken=true to skip and count such records" if self.key == "dataset" else ""
            raise DialexpError(f"{place}: {cause}. Correct it{skip}.")
        if "broken records" not in self.remarks.skipped:
            self.remarks.warnings.append(f"Broken records were skipped. The first is {place}: {cause}.")
        self.remarks.skip("broken records")

    def decode(self, content: bytes, name: str) -> str:
        encoding = self.encoding or _marked_encoding(content) or "utf-8"
        try:
            return content.decode(encoding).removeprefix("\ufeff")
        except LookupError:
            raise DialexpError(f"{self.key}.encoding '{encoding}' is unknown. Use a name like cp1252.") from None
        except UnicodeDecodeError as error:
            # Text that is mostly UTF-8 has a damaged byte, rather than another encoding.
            lossy = content.decode("utf-8", "replace")
            mostly_utf8 = len(content) - len(lossy) > lossy.count("\ufffd")
            guess = None if self.encoding or encoding != "utf-8" or mostly_utf8 else _legacy_encoding(content)
            if guess is None:
                line = content.count(b"\n", 0, error.start) + 1
                raise DialexpError(
                    f"{name} line {line} is not {encoding} text. Save it as UTF-8, or set {self.key}.encoding."
                ) from None
        note = f"Text that is not UTF-8 was read as {guess}; {self.key}.encoding changes that."
        if note not in self.remarks.notes:
            self.remarks.notes.append(note)
        return content.decode(guess, "replace")


def _marked_encoding(content: bytes) -> str | None:
    if marked := next((name for mark, name in MARKS.items() if content.startswith(mark)), None):
        return marked
    even, odd = content[:200:2].count(0), content[1:200:2].count(0)
    return None if max(even, odd) * 4 <= len(content[:200]) else "utf-16-be" if even > odd else "utf-16-le"


def _legacy_encoding(content: bytes) -> str | None:
    """Accents stand alone among plain letters; for other scripts, a detector decides."""
    runs = re.findall(rb"[\x80-\xff]+", content[: 4 * MB])
    if sum(map(len, runs)) <= 1.5 * len(runs):
        return "cp1252"
    best = from_bytes(content[: 4 * MB]).best()
    return best.encoding if best else None


def parse_json(content: bytes, reading: Reading, name: str) -> Any:
    """Raises `json.JSONDecodeError`. Also takes NaN and halves of characters, which Python's loggers write."""
    if content.count(b"[") + content.count(b"{") > MAX_NESTING and _depth(content) > MAX_NESTING:
        raise DialexpError(
            f"{name} is nested deeper than the limit of {MAX_NESTING} levels. Flatten or remove that record."
        )
    if not reading.encoding:
        try:
            return orjson.loads(content)
        except orjson.JSONDecodeError:
            pass
    value = json.loads(reading.decode(content, name), strict=False)
    return json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))


def _depth(content: bytes) -> int:
    plain = content.replace(b"\\\\", b"").replace(b'\\"', b"")
    signs = np.frombuffer(plain.translate(None, bytes(set(range(256)) - set(b'[]{}"'))), np.uint8)
    outside = signs[~np.logical_xor.accumulate(signs == ord('"')) & (signs != ord('"'))]
    return int(np.cumsum(np.where(outside & 2, 1, -1)).max(initial=0))


def documents(source: Source, reading: Reading) -> Iterator[tuple[str, Any]]:
    """Each line's value, or the one value of a file that is a single document, with its place."""
    if _marked_encoding(source.stream.peek(200)) not in (None, "utf-8-sig") or reading.encoding:
        recoded = reading.decode(source.read(), source.name).encode(errors="replace")
        source = Source(source.name, io.BufferedReader(io.BytesIO(recoded)))
        reading = replace(reading, encoding=None)
    by_lines = unpacked_name(source.name).suffix.lower() in JSON_ENDINGS[1:]
    lines = _lines(source, MAX_RECORD if by_lines else MAX_DOCUMENT)
    head = list(islice(lines, 3))
    # A document spread over lines has no line that starts an object at the margin and also ends it.
    starts = [line.removeprefix(codecs.BOM_UTF8).rstrip() for _, line in head]
    single = len(head) == 1 and not by_lines
    if head and (single or starts[0][:1] == b"[" or not any(line[:1] + line[-1:] == b"{}" for line in starts)):
        content, last = bytearray(), 1
        for number, line in head:
            content += b"\n" * (number - last) + line.rstrip(b"\n")
            last = number
        content += b"\n" + source.read()
        try:
            yield source.name, parse_json(bytes(content), reading, source.name)
            return
        except json.JSONDecodeError as error:
            if not by_lines and not (error.msg == "Extra data" and error.lineno == head[0][0] + 1):
                cause = f"line {error.lineno}: not valid JSON ({error.msg} at column {error.colno})"
                raise DialexpError(f"{source.name} {cause}. Correct it, or check the dataset's format.") from None
        head = []
        lines = _lines(Source(source.name, io.BufferedReader(io.BytesIO(content))), MAX_RECORD)
    for number, line in chain(head, lines):
        place = f"{source.name} line {number}"
        try:
            yield place, parse_json(line, reading, place)
        except json.JSONDecodeError as error:
            reading.broken(place, f"not valid JSON ({error.msg} at column {error.colno})")


def _lines(source: Source, limit: int) -> Iterator[tuple[int, bytes]]:
    """Split at line feeds only: U+2028 may stand inside a record."""
    number = 0
    while line := source.stream.readline(limit + 1):
        number += 1
        if len(line) > limit:
            raise DialexpError(
                f"{source.name} line {number} is over the limit of {limit // MB:,} MB for a record. Remove it."
            )
        if not line.isspace():
            yield number, line
        elif (ahead := source.stream.peek()).isspace():  # one by one, millions of blank lines would take minutes
            number += source.stream.read(ahead.rfind(b"\n") + 1).count(b"\n")


def scalars(record: Mapping[str, Any]) -> dict[str, Any]:
    """A record's dotted fields, without its lists."""
    return {name: value for name, value in dotted(record).items() if not isinstance(value, list)}
