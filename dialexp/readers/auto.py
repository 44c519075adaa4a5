"""Which format reads a dataset: the one that is named, or the one that is recognised."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import fields
from pathlib import Path
from typing import Any

from dialexp.errors import DialexpError, listing
from dialexp.io.json_records import first_documents, lists_in
from dialexp.io.options import ReadOptions
from dialexp.io.tables import TABLE_ENDINGS, holds_json
from dialexp.model.notices import Notice, note, warning
from dialexp.readers import dstc
from dialexp.readers.chat import reader as chat
from dialexp.readers.files import Format, LogFiles
from dialexp.readers.recognise import EVENTS, EXPORTS, recognise
from dialexp.readers.spans import otel, traces
from dialexp.readers.tables import rows, utterances
from dialexp.settings import AutoSettings, ChatSettings, FileSettings, TracesSettings, TurnsSettings, as_list

FORMATS = {
    format.name: format
    for format in (rows.FORMAT, utterances.FORMAT, chat.FORMAT, otel.FORMAT, traces.FORMAT, dstc.FORMAT, *EXPORTS)
}
MORE_SETTINGS = {"chat": ChatSettings, "turns": TurnsSettings, "mlflow_traces": TracesSettings}
PLAIN = ("table", "turns")  # any file that has no other format is one of these, so they prove nothing


def format_of(settings: FileSettings) -> Format:
    """For `dataset=auto`, the format that all paths seem to have. A setting of another format is refused."""
    if not isinstance(settings, AutoSettings):
        return FORMATS[settings.FORMAT]
    formats = {str(path): _recognised(path, settings) for path in as_list(settings.path)}
    if len(set(formats.values())) > 1:
        said = listing(f"{format} ({Path(path).name})" for path, format in formats.items())
        raise DialexpError(
            f"The paths seem to have different formats: {said}. Export both alike, or name one in dataset=."
        )
    (name,) = set(formats.values())
    taken = {key.name for key in fields(MORE_SETTINGS.get(name, FileSettings))}
    for key in (key.name for key in fields(settings) if key.name not in taken):
        if (value := getattr(settings, key)) and (not isinstance(value, dict) or any(value.values())):
            raise DialexpError(
                f"dataset.{key} is no setting of {name}, which these logs seem to be. "
                "Remove it, or name their format in dataset=."
            )
    return FORMATS[name]


def notices(settings: FileSettings, format: Format) -> list[Notice]:
    """Which format was recognised; or a warning, since a reader may get through another's logs and lose much."""
    if isinstance(settings, AutoSettings):
        return [note("format", f"Read the logs as {format.name}; dataset= names another format.")]
    if (other := _other_format(settings)) is None or other in PLAIN:
        return []
    said = f"These logs look like dataset={other}. Read as {format.name}, their messages, calls or scores may be lost."
    return [warning("other_format", said)]


@contextmanager
def advising(settings: object) -> Iterator[None]:
    """Adds to an error which format or setting the logs seem to need. That of the wrong reader says little."""
    try:
        yield
    except DialexpError as error:
        advice = _advice(settings) if isinstance(settings, FileSettings) else ""
        raise DialexpError(f"{error}{advice}") from error.__cause__


def _recognised(path: Any, settings: AutoSettings) -> str:
    format = recognise(path, _options(settings))
    if format in PLAIN and (settings.messages or settings.role or settings.text):
        return "chat"
    if format in ("table", EVENTS) and any(settings.columns.values()):
        return "turns"
    if format == EVENTS:
        raise DialexpError(
            f"{path} seems to have a row per message or event, in an unknown form. Read it with dataset=turns, "
            "and name its fields in dataset.id, dataset.columns.speaker and dataset.columns.text; "
            f"`dialexp describe {path} dataset=table` lists them. If each row is a whole dialogue, add dataset=table."
        )
    return format


def _options(settings: FileSettings) -> ReadOptions:
    return ReadOptions(True, settings.encoding, settings.sheet, records=settings.records)


def _other_format(settings: FileSettings) -> str | None:
    """The format that the logs seem to have, if another one is named."""
    with suppress(DialexpError, OSError):
        if settings.FORMAT in FORMATS and (format := recognise(settings.path, _options(settings))) != settings.FORMAT:
            return "turns" if format == EVENTS else format
    return None


def _advice(settings: FileSettings) -> str:
    other = _other_format(settings)
    if other and not (other == "table" and settings.FORMAT in ("chat", "turns") and _lists_inside(settings)):
        return f" These logs look like dataset={other}; try that, or `dialexp describe PATH`."
    with suppress(DialexpError, OSError):
        is_table = format_of(settings).name == "table" and not settings.records
        if is_table and (nested := [name for name in _lists_inside(settings) if "." in name]):
            return f" If the rows are in a list inside, set dataset.records to one of: {listing(nested)}."
    return ""


def _lists_inside(settings: FileSettings) -> list[str]:
    """The dotted names of the lists in the first record, if that is JSON."""
    with suppress(DialexpError, OSError):
        for _, source in LogFiles(settings, rows.FORMAT).sources(TABLE_ENDINGS):
            found = first_documents(source, _options(settings)) if holds_json(source) else []
            value = found[0].value if found else None
            return [name for name, _ in lists_in(value[0] if value and isinstance(value, list) else value)]
    return []
