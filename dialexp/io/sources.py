"""Streams of bytes from files, folders and archives, unpacked on the fly and within limits."""

import bz2
import gzip
import io
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Generator, Iterable, Iterator
from copy import copy
from dataclasses import dataclass
from pathlib import Path, PurePath, PurePosixPath
from typing import IO, Any, AnyStr

import pyarrow as pa

from dialexp.errors import DialexpError
from dialexp.io.paths import files_in, hidden, natural, shown
from dialexp.progress import reached

MB = 2**20
MAX_RECORD = 64 * MB
MAX_DOCUMENT = 2048 * MB
HEAD = 4 * MB  # how much of a stream can be looked at before it is read
# Unpacking stops once a file has grown past both of these.
MAX_EXPANSION, FREE_EXPANSION = 500, 256 * MB

PACKED = (".gz", ".bz2", ".xz", ".zst")
ARCHIVES = (".tar", ".tgz", ".zip", ".eval")  # the last is a zip of Inspect's
ROTATED = re.compile(r"(?<=[A-Za-z])[.-]\d[\d_-]*$")  # as in calls.jsonl.1 or calls.jsonl-20260304
ZIP_ZSTANDARD = 93  # the number of that method
UNPACKERS: dict[bytes, Callable[[Any], Any]] = {
    b"\x1f\x8b": lambda stream: gzip.GzipFile(fileobj=stream),
    **{b"BZh%d1AY" % level: bz2.BZ2File for level in range(1, 10)},
    b"\xfd7zXZ\x00": lzma.LZMAFile,
    b"\x28\xb5\x2f\xfd": lambda stream: pa.CompressedInputStream(stream, "zstd"),
}
DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile, NotImplementedError)


@dataclass(frozen=True)
class Source:
    """One file's content. It can be read until the next source is asked for."""

    name: str
    stream: "io.BufferedReader[Any]"
    size: int | None = None  # in bytes, if that is known before reading

    def check_size(self, limit: int) -> None:
        if self.size is not None and self.size > limit:
            raise too_large(self.name, limit, "Split it into smaller files.")

    def read(self, limit: int = MAX_DOCUMENT) -> bytes:
        self.check_size(limit)
        return b"".join(self.limited(iter(lambda: self.stream.read(HEAD), b""), limit))

    def head(self) -> bytes:
        """The start, without using it up. In every encoding, a character ends at a sign in every fourth place."""
        head = self.stream.peek(HEAD)
        ends = (end for end in range(HEAD, 0, -4) if head[end - 1] < ord("0"))
        return head if len(head) < HEAD else head[: next(ends, HEAD)]

    def limited(self, chunks: Iterable[AnyStr], limit: int) -> Iterator[AnyStr]:
        size = 0
        for chunk in chunks:
            if (size := size + len(chunk)) > limit:
                raise too_large(self.name, limit, "Split it into smaller files.")
            yield chunk


def too_large(place: str, limit: int, fix: str) -> DialexpError:
    """The error for input that is over a limit in bytes."""
    return DialexpError(f"{place} is over the limit of {limit // MB:,} MB. {fix}")


def unpacked_name(name: str | PurePath) -> PurePosixPath:
    """The file's name without folders or the endings of its compression and rotation."""
    path = PurePosixPath(Path(str(name)).name)
    path = path.with_suffix("") if path.suffix.lower() in PACKED else path
    unrotated = PurePosixPath(ROTATED.sub("", path.name))
    return unrotated if unrotated.suffix else path


def passed_over(path: Path, endings: tuple[str, ...]) -> list[Path]:
    """The files of a folder that `sources` does not read."""
    return [file for file in files_in(path) if file != path and not _ends(file.name, endings + ARCHIVES)]


def sources(path: Path, endings: tuple[str, ...]) -> Generator[Source, None, None]:
    """The file at `path`, or the files in a folder or archive whose names have one of the `endings`."""
    found, done = False, 0
    files = [file for file in files_in(path) if file == path or _ends(file.name, endings + ARCHIVES)]
    total = sum(file.stat().st_size for file in files)
    for file in files:
        try:
            with file.open("rb") as opened, io.BufferedReader(_Watched(opened, done, total)) as stream:
                for source in _members(file, stream, endings, size := file.stat().st_size):
                    found = True
                    yield source
            done += size
        except DAMAGE as error:
            raise _damaged(shown(file), error) from error
    if not found:
        raise DialexpError(
            f"{shown(path)} holds no file ending in {', '.join(endings)}. Check the path and the format."
        )


class Budget:
    """How many more bytes a file of this size may unpack to."""

    def __init__(self, file: str, size: int) -> None:
        self.file, self.left = file, max(FREE_EXPANSION, MAX_EXPANSION * size)

    def spend(self, count: int) -> None:
        self.left -= count
        if self.left < 0:
            raise self.exceeded()

    def exceeded(self) -> DialexpError:
        limit = f"{FREE_EXPANSION // MB} MB and over {MAX_EXPANSION} times its size, which is the limit"
        return DialexpError(f"{self.file} unpacks to over {limit}. Unpack it yourself, or save it as CSV.")


class _Watched(io.RawIOBase):
    """Tells how far the reading of a path has come."""

    def __init__(self, file: "io.BufferedReader[Any]", before: int, total: int) -> None:
        self.file, self.done, self.total = file, before, total

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return self.file.seekable()

    def seek(self, offset: int, whence: int = 0) -> int:
        return self.file.seek(offset, whence)

    def readinto(self, buffer: Any) -> int | None:
        count = self.file.readinto(buffer)
        self.done = min(self.done + (count or 0), self.total)
        if self.total > MB:
            reached(self.done / MB, self.total / MB, "MB")
        return count


class _Metered(io.RawIOBase):
    """`packed` is what it unpacks. Its pace so far shows long before the end that the budget would not last."""

    def __init__(self, name: str, stream: IO[bytes], budget: Budget, packed: "_Metered | None" = None) -> None:
        self.name, self.stream, self.budget, self.packed, self.count = name, stream, budget, packed, 0

    @property
    def outpaces(self) -> bool:
        return self.packed is not None and self.count > MAX_EXPANSION * self.packed.count

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            chunk = self.stream.read(len(buffer))
        except DAMAGE as error:
            raise _damaged(self.name, error) from error
        self.count += len(chunk)
        self.budget.spend(len(chunk))
        if self.count > FREE_EXPANSION and self.outpaces:
            raise self.budget.exceeded()
        buffer[: len(chunk)] = chunk
        return len(chunk)


def _members(path: Path, file: "io.BufferedReader[Any]", endings: tuple[str, ...], size: int) -> Iterator[Source]:
    name = shown(path)
    budget = Budget(name, size)
    if file.peek(4).startswith(b"PK\x03\x04") and not _ends(name, (".xlsx", ".xlsm", ".xlsb", ".ods")):
        with zipfile.ZipFile(file) as archive:
            entries = [
                entry for entry in archive.infolist() if _ends(entry.filename, endings) and not hidden(entry.filename)
            ]
            Budget(name, size).spend(sum(entry.file_size for entry in entries))
            for entry in sorted(entries, key=lambda entry: natural(entry.filename)):
                if entry.flag_bits & 1:
                    raise DialexpError(f"{name} has a password. Unpack it yourself and give that path.")
                yield _unpacked(f"{name}/{entry.filename}", _member(archive, entry), budget, entry.file_size)
        return
    source = _unpacked(name, file, budget, size)
    if len(source.stream.peek(HEAD)) == HEAD and source.stream.raw.outpaces and path.is_file():
        _try_unpacking(path, size)
    if source.stream.peek(512)[257:262] != b"ustar":
        yield source
        return
    budget = Budget(name, size)  # a new one, or the members' bytes would count twice
    with tarfile.open(fileobj=source.stream, mode="r|") as tar:
        for member in tar:
            if member.isfile() and _ends(member.name, endings) and not hidden(member.name):
                yield _unpacked(f"{name}/{member.name}", tar.extractfile(member), budget, member.size)
    # Only the stream's very end shows whether the archive was cut short.
    while source.stream.read(MB):
        pass


def _member(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> IO[bytes]:
    """Python reads Zstandard in a zip only from 3.14 on, so such a member is handed on still packed."""
    if entry.compress_type == ZIP_ZSTANDARD:
        entry = copy(entry)
        entry.compress_type, entry.file_size = zipfile.ZIP_STORED, entry.compress_size
        del entry.CRC
    return archive.open(entry)


def _unpacked(name: str, stream: Any, budget: Budget, size: int) -> Source:
    # A buffer of HEAD bytes for each of many small files would take longer than reading them. A pipe has no size.
    buffered = io.BufferedReader(_Metered(name, stream, budget), min(size + 1, HEAD) if size else HEAD)
    head = buffered.peek(8)[:8]
    for magic, unpack in UNPACKERS.items():
        if head.startswith(magic):
            packed = _Metered(name, buffered, Budget(name, size))
            return Source(name, io.BufferedReader(_Metered(name, unpack(packed), budget, packed), HEAD))
    return Source(name, buffered, size or None)


def _try_unpacking(path: Path, size: int) -> None:
    """Keeps and parses nothing, and so finds at once whether the file unpacks too far."""
    with path.open("rb") as file:
        stream = _unpacked(shown(path), file, Budget(shown(path), size), size).stream
        while stream.read(HEAD):
            pass


def _ends(name: str, endings: tuple[str, ...]) -> bool:
    return unpacked_name(name).name.lower().endswith(endings)


def _damaged(name: str, error: Exception) -> DialexpError:
    return DialexpError(f"{name} cannot be read ({error}). Check that it is complete and that you may read it.")
