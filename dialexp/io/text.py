"""Bytes as text."""

from math import inf

from charset_normalizer import from_bytes

from dialexp.errors import DialexpError
from dialexp.io.options import ReadOptions
from dialexp.io.sources import Source
from dialexp.model.notices import Notice, note

# Given every encoding to choose from, the detector garbles ordinary Western names. It stops early only once it
# has tried both ASCII and UTF-8.
ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "cp1251", "cp932", "gb18030"]


def encoding_of(sample: bytes, name: str, options: ReadOptions) -> tuple[str, list[Notice]]:
    """The encoding of a file that begins with this sample, and notices on that choice."""
    setting, allowed = f"{options.key}.encoding", [options.encoding] if options.encoding else ENCODINGS
    fits = from_bytes(sample, 16, 2048, threshold=inf, cp_isolation=allowed, preemptive_behaviour=False)
    if not fits:
        raise DialexpError(f"{name} is not text in {options.encoding or 'a usual encoding'}. Correct {setting}.")
    # Logs are full of signs and ids, by which the detector may rank another encoding above UTF-8 that is valid.
    is_utf_8 = b"\0" not in sample[:4] and any({"ascii", "utf_8"} & {*fit.could_be_from_charset} for fit in fits)
    encoding = options.encoding or ("utf_8" if is_utf_8 else fits[0].encoding)
    guessed = note("encoding", f"Text that is not UTF-8 was read as {encoding}; {setting} changes that.")
    return encoding, [] if options.encoding or encoding.startswith("utf") else [guessed]


def read_text(source: Source, options: ReadOptions) -> tuple[str, list[Notice]]:
    """The whole file, with line feeds at the ends of its lines."""
    encoding, notices = encoding_of(content := source.read(), source.name, options)
    return content.decode(encoding).removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n"), notices
