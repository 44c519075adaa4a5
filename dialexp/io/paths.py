"""Finding the files that a setting names, and writing files whole or not at all."""

import glob
import os
import re
from pathlib import Path
from typing import Any, cast

from dialexp import credentials
from dialexp.errors import DialexpError, listing
from dialexp.settings import as_list


def natural(name: object) -> list[Any]:
    """A sort key that puts v9 before v10."""
    parts = re.split(r"([0-9]{1,30})", str(name).casefold())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)]


def is_remote(entry: object) -> bool:
    """Whether it is the address of a file system that fsspec knows, such as s3://bucket/logs."""
    protocol, sign, _ = str(entry).partition("://")
    if not sign:
        return False
    from fsspec import available_protocols

    return protocol in available_protocols()


def path_at(entry: str) -> Path:
    """A local path, or a remote one, which does all that the readers ask of a `Path`."""
    if not is_remote(entry):
        return Path(entry).expanduser()
    from upath import UPath

    return cast(Path, UPath(credentials.whole(entry)))


def shown(path: object) -> str:
    """A path as messages and results name it."""
    return credentials.public(str(path))


def expand(setting: Any, key: str) -> list[Path]:
    """The files and folders that one path or glob, or a list of them, stands for."""
    return [path for entry in as_list(setting) for path in (_remote if is_remote(entry) else _local)(str(entry), key)]


def _local(entry: str, key: str) -> list[Path]:
    path = path_at(entry)
    matched = [str(path)] if path.exists() else glob.glob(str(path), recursive=True)  # noqa: PTH207
    if not matched or not entry:
        beside = sorted(p.name for p in path.parent.glob("[!.]*")) if path.parent.is_dir() else []
        hint = f"its folder holds {listing(beside, 6)}" if beside else f"relative paths start at {Path.cwd()}"
        raise DialexpError(f"{key}: there is no file or folder '{entry}'. Correct the path; {hint}.")
    return sorted(map(Path, matched), key=natural)


def _remote(entry: str, key: str) -> list[Path]:
    try:
        path: Any = path_at(entry)
        path.fs.invalidate_cache()  # it would have a file's size from before it grew
        try:
            path.stat()
            matched = [path]
        except FileNotFoundError:
            matched = [path.with_segments(path.fs.unstrip_protocol(name)) for name in path.fs.glob(path.path)]
    except ImportError as error:
        raise DialexpError(f"{key}: {shown(entry)} needs another package. {error}.") from None
    except Exception as error:  # each file system's client has errors of its own
        # It may quote any part of an address that holds a credential.
        cause = error if credentials.whole(entry) == shown(entry) else type(error).__name__
        raise DialexpError(
            f"{key}: {shown(entry)} cannot be reached ({cause}). Check the address and the credentials, "
            "which come from the environment as for that service's own tools."
        ) from None
    if not matched:
        raise DialexpError(f"{key}: there is no file or folder '{shown(entry)}'. Correct the path.")
    return sorted(matched, key=natural)


def files_in(path: Path) -> list[Path]:
    """The file itself, or the files under a folder that are not hidden."""
    if not path.is_dir():
        return [path]
    under = (file for file in path.rglob("*") if file.is_file() and not hidden(file.relative_to(path).as_posix()))
    return sorted(under, key=natural)


def hidden(name: str) -> bool:
    """Dot files, and what macOS and Excel leave beside real ones."""
    return any(part.startswith((".", "__MACOSX", "~$")) and part not in (".", "..") for part in name.split("/"))


def write_whole(path: Path, content: str | bytes) -> None:
    """Whoever reads `path` sees all of the content or none, even after a crash."""
    partial = path.with_name(f".{os.urandom(6).hex()}.partial")  # processes on two machines may have one id
    try:
        with partial.open("wb") as file:
            file.write(content.encode(errors="replace") if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
