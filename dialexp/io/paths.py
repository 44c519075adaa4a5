"""Finding the files that a setting names, and writing files whole or not at all."""

import glob
import os
import re
from pathlib import Path
from typing import Any

from dialexp.errors import DialexpError, listing
from dialexp.settings import as_list


def natural(name: object) -> list[Any]:
    """A sort key that puts v9 before v10."""
    parts = re.split(r"([0-9]{1,30})", str(name).casefold())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)]


def expand(setting: Any, key: str) -> list[Path]:
    """The files and folders that one path or glob, or a list of them, stands for."""
    found: list[Path] = []
    for entry in as_list(setting):
        path = Path(str(entry)).expanduser()
        matched = [str(path)] if path.exists() else glob.glob(str(path), recursive=True)  # noqa: PTH207
        matches = sorted(map(Path, matched), key=natural)
        if not matches or not str(entry):
            beside = sorted(p.name for p in path.parent.glob("[!.]*")) if path.parent.is_dir() else []
            hint = f"its folder holds {listing(beside, 6)}" if beside else f"relative paths start at {Path.cwd()}"
            raise DialexpError(f"{key}: there is no file or folder '{entry}'. Correct the path; {hint}.")
        found += matches
    return found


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
    partial = path.with_name(f".{os.getpid()}.partial")
    try:
        with partial.open("wb") as file:
            file.write(content.encode(errors="replace") if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
