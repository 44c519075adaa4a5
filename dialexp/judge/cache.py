"""What was made of each answer so far: a file per request, so that runs can share the folder and stop at any time."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dialexp.errors import DialexpError
from dialexp.io.paths import write_whole


def key_of(*parts: object) -> str:
    """A digest of all that decides an answer."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


@dataclass(frozen=True)
class AnswerCache:
    """Values that JSON can hold, by key."""

    folder: Path

    def get(self, key: str) -> Any:
        """The value, or None if there is none."""
        try:
            return json.loads(self._file(key).read_bytes())
        except (OSError, ValueError):
            return None

    def put(self, key: str, value: Any) -> None:
        """Store the value."""
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._file(key).parent.mkdir(exist_ok=True)
            write_whole(self._file(key), json.dumps(value))
        except OSError as error:
            raise DialexpError(
                f"The judge's answers cannot be kept in {self.folder} ({error.strerror}). Set judge.cache to a folder."
            ) from None

    def _file(self, key: str) -> Path:
        return self.folder / key[:2] / f"{key}.json"
