"""Lists of chat messages, a record per dialogue: in files, or in a column of a DataFrame."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import accumulate, chain, repeat
from pathlib import PurePath
from typing import Any, NamedTuple

import pandas as pd

from dialexp.io import cells, dates
from dialexp.io.json_records import JSON_ENDINGS, JsonRecord, Lines, documents_in, pieces, scalars, unpacked
from dialexp.io.names import find, first_of
from dialexp.io.options import MISSHAPEN, Misfit, ReadOptions
from dialexp.io.paths import shown
from dialexp.io.sources import MB, Source, unpacked_name
from dialexp.io.tables import Cells, holds_json, load_tables, records_of
from dialexp.model.notices import Notice
from dialexp.model.shelf import Shelf
from dialexp.parallel import in_processes
from dialexp.readers.chat import wrappers
from dialexp.readers.chat.gathering import Gathering, LoggedDialogue
from dialexp.readers.chat.shelving import gather_shelving
from dialexp.readers.files import Format, LogFiles
from dialexp.readers.logs import ID_NAMES, Logs
from dialexp.readers.masking import without_credentials
from dialexp.settings import ChatSettings, DatasetSettings, as_list

# A record's other fields may tell the outcome, so only these become features unless dataset.include says more.
MEASURES = ("input_tokens", "output_tokens", "cost", "latency")
TASK_FIELD = "task_id"  # in tau-bench and tau2-bench
LARGE = 60 * MB  # a file of lines from which more processes pay
Piece = Cells | Lines | JsonRecord | Notice  # of a file


class Origin(NamedTuple):
    """Where records come from."""

    file: str  # the path that they count under
    name: str  # the file's own, by which records without an id are called
    is_inside: bool  # a folder


def _parse(files: LogFiles[ChatSettings]) -> Logs:
    roots = {name: PurePath(shown(path)) for name, path in files.named_paths}
    layout = wrappers.Layout(
        files.settings.messages,
        files.settings.role,
        files.settings.text,
        list(map(cells.folded, as_list(files.settings.user_labels))),
    )
    reader = Reader(files.settings, layout, files.options)
    return reader.logs(entry for file, source in files.sources() for entry in reader.in_file(file, source, roots[file]))


def read_chat_frame(frame: pd.DataFrame, messages: str, settings: DatasetSettings) -> Logs:
    """The logs in a DataFrame with a column of messages. As in any table, its spare columns are features."""
    reader = Reader(settings, wrappers.Layout(messages), ReadOptions())
    records = (JsonRecord(f"row {number}", row) for number, row in enumerate(records_of(frame)))
    logs = reader.logs(reader.dialogue(record, {"id": str(number)}) for number, record in enumerate(records))
    own_id = _id_field(settings.id, tuple(logs.fields))
    spare = [name for name in logs.fields if name in frame and name not in (messages, own_id)]
    return without_credentials(
        replace(logs, format="chat", candidates=tuple(dict.fromkeys([*logs.candidates, *spare])))
    )


def messages_column(frame: pd.DataFrame) -> str | None:
    """The column that holds lists of messages, or such lists as JSON."""
    for row in records_of(frame.head(wrappers.LOOKED_AT).select_dtypes([object, "str"])):
        for name, cell in row.items():
            first = listed[0] if isinstance(listed := unpacked(cell), list) and listed else None
            if isinstance(first, dict) and first.keys() & {"role", "type"}:
                return name
    return None


@dataclass
class Reader:
    settings: DatasetSettings
    layout: wrappers.Layout
    options: ReadOptions

    def logs(self, entries: Iterable[LoggedDialogue | Notice | Gathering]) -> Logs:
        calendar = dates.Calendar.of(self.settings)
        logs = gather_shelving(entries, Shelf(partial(_with_seconds, calendar)))
        if "system" in logs.fields and all(map(wrappers.is_prompt, logs.fields["system"].dropna().unique())):
            logs = replace(logs, fields=logs.fields.drop(columns="system"))
        candidates = tuple(name for name in MEASURES if name in logs.fields and name not in logs.turns)
        logs = replace(logs, candidates=candidates, task_field=TASK_FIELD if TASK_FIELD in logs.fields else None)
        return with_times_read(logs, calendar)

    def in_file(self, file: str, source: Source, root: PurePath) -> Iterator[LoggedDialogue | Notice | Gathering]:
        """`root` is the path that the user gave. Under a folder, a file's name may be all that tells its task."""
        path, count = PurePath(source.name), 0
        is_inside = path != root and path.is_relative_to(root)
        inside = path.relative_to(root) if is_inside else PurePath(path.name)
        name = inside.with_name(inside.name if inside.suffix[1:].isdigit() else unpacked_name(inside).stem).as_posix()
        origin, remaining = Origin(file, name, is_inside), self._pieces(source)
        for piece in remaining:
            if isinstance(piece, Lines) and (source.size or 0) > LARGE:
                for part, records in in_processes(partial(self._gathered, origin), chain([piece], remaining)):
                    for row in part.index:
                        row["id"] = (
                            f"{name}:{count + int(row['id'].rpartition(':')[2])}" if row["numbered"] else row["id"]
                        )
                    count += records
                    yield part
            else:
                for record in self._records(piece):
                    count += isinstance(record, JsonRecord)
                    yield self._numbered(record, origin, count)
        if not count:
            yield self.options.broken(source.name, Misfit("it is empty, and holds no dialogue", "Check the path"))

    def _gathered(self, origin: Origin, piece: Piece) -> tuple[Gathering, int]:
        """A piece's dialogues, numbered from 1, and how many records it had."""
        records = list(self._records(piece))
        counts = list(accumulate((isinstance(record, JsonRecord) for record in records), initial=0))
        return Gathering(map(self._numbered, records, repeat(origin), counts[1:])), counts[-1]

    def _numbered(self, record: JsonRecord | Notice, origin: Origin, number: int) -> LoggedDialogue | Notice:
        index, more = {"id": f"{origin.name}:{number}", "file": origin.file}, {"file_name": origin.name}
        return (
            self.dialogue(record, index, more if origin.is_inside else {}) if isinstance(record, JsonRecord) else record
        )

    def _pieces(self, source: Source) -> Iterator[Piece]:
        if not holds_json(source) and unpacked_name(source.name).suffix in (".parquet", ".csv", ".tsv", ".xlsx"):
            yield load_tables([("", source)], replace(self.options, with_lists=True), wrappers.MESSAGE_KEYS)
        else:
            yield from pieces(source, self.options)

    def _records(self, piece: Piece) -> Iterator[JsonRecord | Notice]:
        if isinstance(piece, Cells):
            yield from piece.notices
            yield from map(JsonRecord, piece.origin["place"], records_of(piece.values))
            return
        for document in documents_in(piece, self.options):
            yield from (
                [document] if isinstance(document, Notice) else wrappers.records_in(document, self.layout.messages)
            )

    def dialogue(
        self, record: JsonRecord, index: dict[str, str], more: dict[str, str] | None = None
    ) -> LoggedDialogue | Notice:
        """The id in `index` stands in where the record has none. `more` are further fields."""
        try:
            conversation, fields = wrappers.conversation_in(record.value, self.layout), _fields(record.value)
            id = self._id(fields)
        except MISSHAPEN as error:
            values = scalars(record.value).values() if isinstance(record.value, dict) else ()
            return self.options.broken(record.place, error, values)
        fields.pop(self.layout.messages or wrappers.messages_key(record.value) or "", None)
        facts = {"id": id or index["id"], "numbered": not id, "place": record.place}
        ending = wrappers.ending_of(record.value)
        return LoggedDialogue({**index, **facts, **ending}, (more or {}) | fields, conversation)

    def _id(self, fields: dict[str, Any]) -> str | None:
        name = _id_field(self.settings.id, tuple(fields))
        if self.settings.id and (name is None or fields[name] is None):
            raise KeyError(self.settings.id)
        if name is not None and fields[name] is not None:
            return cells.spelled(fields[name]).strip()
        return f"{fields[TASK_FIELD]}-{fields['trial']}" if TASK_FIELD in fields and "trial" in fields else None


def with_times_read(logs: Logs, calendar: dates.Calendar) -> Logs:
    """Timestamps are dates, which also say when a dialogue began, or seconds on any clock."""
    for name in [name for name in ("user_start", "system_end") if name in logs.turns]:
        stamps = logs.turns[name].rename("timestamp")
        moments = calendar.read(stamps)
        seconds = dates.seconds(moments) if moments.notna().any() else cells.numbers(stamps)
        logs = replace(logs, turns=logs.turns.assign(**{name: seconds}))
        if moments.notna().any() and "time" not in logs.index:
            logs = logs.indexed(time=moments.groupby(logs.turns["dialogue"]).min())
    return logs


def _with_seconds(calendar: dates.Calendar, turns: pd.DataFrame) -> pd.DataFrame:
    return with_times_read(Logs(pd.DataFrame(), pd.DataFrame(columns=["time"]), turns), calendar).turns


@lru_cache(maxsize=256)
def _id_field(given: str | None, names: tuple[str, ...]) -> str | None:
    return find(given, names) if given else first_of(ID_NAMES, names)


def _fields(record: dict[str, Any]) -> dict[str, Any]:
    fields = scalars(record)
    if isinstance(fields.get("system"), str) and len(fields["system"]) > wrappers.LONGEST_VERSION:
        del fields["system"]
    if usage := wrappers.record_usage(record):
        fields |= {name: count for name, count in usage._asdict().items() if count is not None}
    return fields


FORMAT = Format("chat", _parse, JSON_ENDINGS)
