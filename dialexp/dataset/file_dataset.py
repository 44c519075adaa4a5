"""What all formats that are stored in files share."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import ClassVar

from dialexp.dataset.base import Dataset
from dialexp.dataset.joining import join
from dialexp.dataset.logs import ID_NAMES, Logs
from dialexp.errors import DialexpError, listing
from dialexp.io.names import needed
from dialexp.io.options import Broken, ReadOptions
from dialexp.io.paths import expand, files_in
from dialexp.io.sources import Source, passed_over, sources, unpacked_name
from dialexp.io.tables import TABLE_ENDINGS, load_tables
from dialexp.model.notices import Notice, skipped, warning
from dialexp.settings import FileSettings, as_list
from dialexp.version import code_version


@dataclass(kw_only=True)
class FileDataset(FileSettings, Dataset):
    """A format implements `parse`."""

    FORMAT: ClassVar[str] = "custom"
    ENDINGS: ClassVar[tuple[str, ...]] = ()  # of the files that it reads in a folder, if others there are worth a word
    # Settings that act only after reading, so that jobs which differ in them can share one reading.
    LATER: ClassVar[tuple[str, ...]] = (
        "baseline",
        "alternate",
        "where",
        "sample",
        "seed",
        "exclude",
        "lower_is_better",
        "segments",
        "missing",
        "writes",
    )

    def parse(self, options: ReadOptions) -> Logs:
        raise NotImplementedError

    def as_logged(self) -> Logs:
        options = ReadOptions(self.skip_broken, self.encoding, self.sheet)
        logs = self.parse(replace(options, records=self.records))
        logs = replace(logs, format=self.FORMAT, notices=(*map(self._with_file, logs.notices), *self._passed_over()))
        included = [needed(name, logs.fields, "dataset.include") for name in as_list(self.include)]
        logs = replace(logs, candidates=tuple(dict.fromkeys([*logs.candidates, *included])))
        if self.join and not logs.index.empty:
            paths = expand(self.join, "dataset.join")
            files = (("", source) for path in paths for source in sources(path, TABLE_ENDINGS))
            logs = join(logs, load_tables(files, options, [*self.expected_columns(), self.join_id or "id"]), self)
        if first := next((notice for notice in logs.notices if isinstance(notice, Broken)), None):
            said = f"Broken records were skipped. The first is {first.place}: {first.cause}."
            logs = logs.noting([warning("broken_records", said, first.cause)])
        return logs

    def _passed_over(self) -> Iterator[Notice]:
        files = (
            [file for _, path in self._named_paths for file in passed_over(path, self.ENDINGS)] if self.ENDINGS else []
        )
        joined = {path.resolve() for path in expand(self.join, "dataset.join")}
        if names := [file.name for file in files if file.resolve() not in joined]:
            yield skipped("passed_over", "files whose names do not end like this format's", len(names))
            said = f"Files were not read, since their names end otherwise: {listing(names, 5)}."
            yield warning("passed_over", f"{said} If they are logs, rename them or name them in dataset.path.")

    def _with_file(self, notice: Notice) -> Notice:
        if not isinstance(notice, Broken) or "://" in str(self.path):
            return notice
        holding = [(len(str(path)), name) for name, path in self._named_paths if notice.place.startswith(str(path))]
        return replace(notice, file=max(holding, default=(0, ""))[1])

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
        named = [self.id, self.system, self.group, self.task, self.time, *as_list(self.outcome)]
        return [*(str(name) for name in named if name), *ID_NAMES]

    def sources(self, endings: tuple[str, ...]) -> Iterator[tuple[str, Source]]:
        """Each file, with the name of the path that it counts under when paths are versions."""
        for name, path in self._named_paths:
            for source in sources(path, endings):
                yield name, source

    @cached_property
    def _named_paths(self) -> list[tuple[str, Path]]:
        entries = [str(entry) for entry in as_list(self.path)]
        found = [expand(entry, "dataset.path") for entry in entries]
        if len(entries) == 1:
            entries = [str(path) for path in found[0]]
            found = [[path] for path in found[0]]
        named = [(name, path) for name, paths in zip(short_names(entries), found, strict=True) for path in paths]
        if twice := [path for path, count in Counter(path.resolve() for _, path in named).items() if count > 1]:
            raise DialexpError(f"dataset.path names {twice[0]} twice. Give each file once.")
        return named


def short_names(paths: list[str]) -> list[str]:
    """The files' stems, or their folders or whole paths where those do not tell them apart."""
    stems = [unpacked_name(path).stem if Path(path).is_file() else Path(path).name for path in paths]
    for names in (stems, [Path(path).parent.name for path in paths]):
        if all(names) and len(set(names)) == len(paths):
            return names
    return paths
