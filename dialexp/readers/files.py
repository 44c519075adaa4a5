"""What all formats that are stored in files share."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import ClassVar

from dialexp.corpus import Remarks
from dialexp.errors import DialexpError
from dialexp.paths import expand, files_in
from dialexp.readers.dataset import Dataset
from dialexp.readers.joining import join
from dialexp.readers.loader import TABLE_ENDINGS, load_tables
from dialexp.readers.logs import ID_NAMES, Logs, needed
from dialexp.readers.records import Reading
from dialexp.readers.sources import Source, sources, unpacked_name
from dialexp.settings import FileSettings, as_list
from dialexp.version import code_version


@dataclass(kw_only=True)
class FileDataset(FileSettings, Dataset):
    """A format implements `parse`."""

    # Settings that act only after reading, so that jobs which differ in them can share one reading.
    LATER: ClassVar[tuple[str, ...]] = (
        "baseline",
        "alternate",
        "where",
        "sample",
        "seed",
        "exclude",
        "lower_is_better",
    )

    def parse(self, reading: Reading) -> Logs:
        raise NotImplementedError

    def read(self) -> Logs:
        reading = Reading(Remarks(), self.skip_broken, self.encoding, self.sheet)
        logs = self.parse(reading)
        logs.remarks.add(reading.remarks)
        logs.candidates += [
            name
            for name in (needed(own, logs.fields, "dataset.include") for own in as_list(self.include))
            if name not in logs.candidates
        ]
        if self.join and not logs.known.empty:
            tables = (("", own) for path in expand(self.join, "dataset.join") for own in sources(path, TABLE_ENDINGS))
            join(logs, load_tables(tables, reading, [*self.expected_columns(), self.join_id or "id"]), self)
        return logs

    def reading_key(self) -> str:
        """A digest of all that `read` depends on: the code, the settings, and the files' names and content."""
        settings = {name: value for name, value in asdict(self).items() if name not in self.LATER}
        digest = hashlib.sha256(repr((code_version(), type(self).__qualname__, settings)).encode())
        for file in self.inputs():
            with file.open("rb") as stream:
                digest.update(bytes(file) + hashlib.file_digest(stream, "sha256").digest())
        return digest.hexdigest()

    def inputs(self) -> list[Path]:
        return [
            file
            for path in expand(self.path, "dataset.path") + expand(self.join, "dataset.join")
            for file in files_in(path)
        ]

    def lists_versions(self) -> bool:
        return not re.search(r"[*?\[]", self.path) if isinstance(self.path, str) else True

    def expected_columns(self) -> list[str]:
        named = [self.id, self.system, self.group, self.time, *as_list(self.outcome)]
        return [*(str(name) for name in named if name), *ID_NAMES]

    def sources(self, endings: tuple[str, ...]) -> Iterator[tuple[str, Source]]:
        """Each file, after the name of the path that it counts under when paths are versions."""
        entries = [str(entry) for entry in as_list(self.path)]
        found = [expand(entry, "dataset.path") for entry in entries]
        if len(entries) == 1:
            entries = [str(path) for path in found[0]]
            found = [[path] for path in found[0]]
        seen: set[Path] = set()
        for name, paths in zip(short_names(entries), found, strict=True):
            for path in paths:
                if path.resolve() in seen:
                    raise DialexpError(f"dataset.path names {path} twice. Give each file once.")
                seen.add(path.resolve())
                for source in sources(path, endings):
                    yield name, source


def short_names(paths: list[str]) -> list[str]:
    """The files' stems, or their folders or whole paths where those do not tell them apart."""
    stems = [unpacked_name(path).stem if Path(path).is_file() else Path(path).name for path in paths]
    for names in (stems, [Path(path).parent.name for path in paths]):
        if all(names) and len(set(names)) == len(paths):
            return names
    return paths
