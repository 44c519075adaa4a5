"""Any format: recognises which it is, and hands the logs to that reader."""

from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any

from dialexp.dataset.file_dataset import FileDataset
from dialexp.dataset.logs import Logs
from dialexp.errors import DialexpError, listing
from dialexp.io.json_records import first_document, lists_in
from dialexp.io.options import ReadOptions
from dialexp.io.tables import TABLE_ENDINGS, holds_json
from dialexp.model.notices import Notice, note, warning
from dialexp.readers.chat.reader import Chat
from dialexp.readers.dstc import Dstc
from dialexp.readers.recognise import EXPORTS, recognise
from dialexp.readers.spans.otel import Otel
from dialexp.readers.spans.traces import MlflowTraces
from dialexp.readers.tables.rows import Table
from dialexp.readers.tables.utterances import Turns
from dialexp.settings import AutoSettings, as_list

KINDS: tuple[type[FileDataset], ...] = (Table, Turns, Chat, Otel, MlflowTraces, Dstc, *EXPORTS)
READERS = {kind.FORMAT: kind for kind in KINDS}
PLAIN = ("table", "turns")  # any file that has no other format is one of these, so they prove nothing


@dataclass(kw_only=True)
class Auto(AutoSettings, FileDataset):
    GUESSES = True

    system: str | None = None
    outcome: Any = None

    @cached_property
    def reader(self) -> FileDataset:
        formats = {str(path): self._format_of(path) for path in as_list(self.path)}
        if len(set(formats.values())) > 1:
            said = listing(f"{format} ({Path(path).name})" for path, format in formats.items())
            raise DialexpError(
                f"The paths seem to have different formats: {said}. Export both alike, or name one in dataset=."
            )
        kind = READERS[next(iter(formats.values()))]
        taken = {key.name for key in fields(kind)}
        for key in (key.name for key in fields(self) if key.name not in taken):
            if (value := getattr(self, key)) and (not isinstance(value, dict) or any(value.values())):
                raise DialexpError(
                    f"dataset.{key} is no setting of {kind.FORMAT}, which these logs seem to be. "
                    "Remove it, or name their format in dataset=."
                )
        return kind(**{key: getattr(self, key) for key in taken})

    def _format_of(self, path: Any) -> str:
        format = recognise(path, _options(self))
        if format in PLAIN and (self.messages or self.role or self.text):
            return "chat"
        return "turns" if format == "table" and any(self.columns.values()) else format

    def as_logged(self) -> Logs:
        said = f"Read the logs as {self.reader.FORMAT}; dataset= names another format."
        return self.reader.as_logged().noting([note("format", said)])

    def inputs(self) -> list[Path]:
        return self.reader.inputs()


def _options(dataset: FileDataset) -> ReadOptions:
    return ReadOptions(True, dataset.encoding, dataset.sheet, records=dataset.records)


def other_format(dataset: FileDataset) -> str | None:
    """The format that the logs seem to have, if it is not that of their reader."""
    try:
        format = recognise(dataset.path, _options(dataset)) if dataset.FORMAT in READERS else dataset.FORMAT
    except (DialexpError, OSError):
        return None
    return None if format == dataset.FORMAT else format


def advice(dataset: FileDataset) -> str:
    """What to add to the error of a reader that failed."""
    reader = dataset.__dict__.get("reader", dataset)
    format = other_format(dataset)
    if format and not (format == "table" and reader.FORMAT in ("chat", "turns") and _holds_lists(dataset)):
        return f" These logs look like dataset={format}; try that, or `dialexp describe PATH`."
    if (
        reader.FORMAT == "table"
        and not dataset.records
        and (nested := [name for name in _holds_lists(dataset) if "." in name])
    ):
        return f" If the rows are in a list inside, set dataset.records to one of: {listing(nested)}."
    return ""


def _holds_lists(dataset: FileDataset) -> list[str]:
    try:
        for _, source in dataset.sources(TABLE_ENDINGS):
            value = first_document(source, _options(dataset)).value if holds_json(source) else None
            return [name for name, _ in lists_in(value[0] if value and isinstance(value, list) else value)]
    except (DialexpError, OSError):
        pass
    return []


def doubts(dataset: FileDataset) -> list[Notice]:
    """A reader may get through another format's logs, and lose what it does not know."""
    format = other_format(dataset)
    if format is None or format in PLAIN:
        return []
    said = (
        f"These logs look like dataset={format}. Read as {dataset.FORMAT}, their messages, calls or scores may be lost."
    )
    return [warning("other_format", said)]
