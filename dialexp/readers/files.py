"""What a format is, and the files that it gets to read."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, TypeVar

from dialexp.errors import DialexpError
from dialexp.io.dates import Calendar
from dialexp.io.options import ReadOptions
from dialexp.io.paths import expand, shown
from dialexp.io.sources import Source, sources, unpacked_name
from dialexp.readers.logs import ID_NAMES, Logs
from dialexp.settings import FileSettings, as_list

Settings = TypeVar("Settings", bound=FileSettings, covariant=True)


@dataclass(frozen=True)
class Format:
    """How one kind of log is read.

    Attributes:
        name: its option of `dataset`.
        parse: gives the logs in the files.
        endings: those of the files that it reads in a folder. Others there get a warning, unless this is empty.
        knows: for another tool's export, whether a record is one of its own.
        wrappers: the dotted names under which such an export may list its records.
    """

    name: str
    parse: Callable[["LogFiles[Any]"], Logs]
    endings: tuple[str, ...] = ()
    knows: Callable[[dict[str, Any]], bool] = lambda record: False
    wrappers: tuple[str, ...] = ()


@dataclass(frozen=True)
class LogFiles(Generic[Settings]):
    """The files that `settings` name, to be read in one format."""

    settings: Settings
    format: Format

    @cached_property
    def options(self) -> ReadOptions:
        settings = self.settings
        texts = tuple(map(str, [*as_list(settings.question), *as_list(settings.answer), *as_list(settings.expected)]))
        return ReadOptions(
            settings.skip_broken, settings.encoding, settings.sheet, records=settings.records, unwrapped=texts
        )

    @cached_property
    def calendar(self) -> Calendar:
        return Calendar.of(self.settings)

    @cached_property
    def named_paths(self) -> list[tuple[str, Path]]:
        """Each path, with the name that its dialogues have if the paths are the versions."""
        entries = [str(entry) for entry in as_list(self.settings.path)]
        found = [expand(entry, "dataset.path") for entry in entries]
        if len(entries) == 1:
            entries = [shown(path) for path in found[0]]
            found = [[path] for path in found[0]]
        named = [
            (name, path) for name, paths in zip(_short_names(entries, found), found, strict=True) for path in paths
        ]
        if twice := [path for path, count in Counter(path.resolve() for _, path in named).items() if count > 1]:
            raise DialexpError(f"dataset.path names {twice[0]} twice. Give each file once.")
        return named

    def sources(self, endings: tuple[str, ...] = ()) -> Iterator[tuple[str, Source]]:
        """Each file with these endings, or else the format's, and the name of the path that it counts under."""
        for name, path in self.named_paths:
            for source in sources(path, endings or self.format.endings):
                yield name, source

    def expected_columns(self) -> list[str]:
        """The names that help to find a table's header."""
        given = self.settings
        named = [given.id, given.system, given.group, given.task, given.time, *as_list(given.outcome)]
        return [*(str(name) for name in named if name), *ID_NAMES]


def _short_names(paths: list[str], found: list[list[Path]]) -> list[str]:
    """The files' stems, or their folders or whole paths where those do not tell them apart."""
    stems = [
        unpacked_name(path).stem if first.name == Path(path).name and first.is_file() else Path(path).name
        for path, (first, *_) in zip(paths, found, strict=True)
    ]
    for names in (stems, [Path(path).parent.name for path in paths]):
        if all(names) and len(set(names)) == len(paths):
            return names
    return paths
