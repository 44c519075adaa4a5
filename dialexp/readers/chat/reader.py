"""Lists of chat messages, bare or as tau-bench and tau2-bench wrap them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from dialexp.dataset.file_dataset import FileDataset
from dialexp.dataset.logs import ID_NAMES, Logs
from dialexp.errors import DialexpError
from dialexp.io import cells, dates
from dialexp.io.json_records import JSON_ENDINGS, Record, documents, scalars
from dialexp.io.names import find, first_of
from dialexp.io.options import MISSHAPEN, ReadOptions
from dialexp.io.sources import Source, unpacked_name
from dialexp.model.notices import Notice
from dialexp.readers.chat import wrappers
from dialexp.readers.chat.gathering import Dialogue, gather
from dialexp.readers.chat.parsing import read_usage

# A record's other fields may tell the outcome, so only these become features unless dataset.include says more.
MEASURES = ("input_tokens", "output_tokens", "cost", "latency")
TASK_FIELD = "task_id"  # in tau-bench and tau2-bench
LONGEST_VERSION = 80  # characters; a longer `system` is a prompt


@dataclass(kw_only=True)
class Chat(FileDataset):
    def parse(self, options: ReadOptions) -> Logs:
        files = self.sources(JSON_ENDINGS)
        logs = gather(entry for file, source in files for entry in self._dialogues(file, source, options))
        candidates = tuple(name for name in MEASURES if name in logs.fields and name not in logs.turns)
        logs = replace(logs, candidates=candidates, task_field=TASK_FIELD if TASK_FIELD in logs.fields else None)
        return self._with_times_read(logs)

    def _dialogues(self, file: str, source: Source, options: ReadOptions) -> Iterator[Dialogue | Notice]:
        count, stem = 0, unpacked_name(source.name).stem
        for document in documents(source, options):
            if isinstance(document, Notice):
                yield document
                continue
            for record in wrappers.records_in(document):
                count += 1
                yield self._dialogue(record, file, f"{stem}:{count}", options)
        if not count:
            raise DialexpError(f"{source.name} is empty: it holds no dialogue. Check the path.")

    def _dialogue(self, record: Record, file: str, position: str, options: ReadOptions) -> Dialogue | Notice:
        try:
            conversation, fields = wrappers.conversation_in(record.value), _fields(record.value)
            id = self._id(fields)
        except MISSHAPEN as error:
            return options.broken(
                record.place, error, scalars(record.value).values() if isinstance(record.value, dict) else ()
            )
        index = {"id": id or position, "numbered": not id, "place": record.place, "file": file}
        crash = wrappers.crash_of(record.value)
        ending = {"crashed": crash is not None, "crash": crash, "void": wrappers.is_void(record.value)}
        return Dialogue(index | ending, fields, conversation)

    def _id(self, fields: dict[str, Any]) -> str | None:
        name = _id_field(self.id, tuple(fields))
        if self.id and (name is None or fields[name] is None):
            raise KeyError(self.id)
        if name is not None and fields[name] is not None:
            return cells.spelled(fields[name]).strip()
        return f"{fields[TASK_FIELD]}-{fields['trial']}" if TASK_FIELD in fields and "trial" in fields else None

    def _with_times_read(self, logs: Logs) -> Logs:
        """Timestamps are dates, which also say when a dialogue began, or seconds on any clock."""
        for name in [name for name in ("user_start", "system_end") if name in logs.turns]:
            stamps = logs.turns[name].rename("timestamp")
            moments = self.calendar.read(stamps)
            seconds = dates.seconds(moments) if moments.notna().any() else cells.numbers(stamps)
            logs = replace(logs, turns=logs.turns.assign(**{name: seconds}))
            if moments.notna().any() and "time" not in logs.index:
                logs = logs.indexed(time=moments.groupby(logs.turns["dialogue"]).min())
        return logs


@lru_cache(maxsize=256)
def _id_field(given: str | None, names: tuple[str, ...]) -> str | None:
    return find(given, names) if given else first_of(ID_NAMES, names)


def _fields(record: dict[str, Any]) -> dict[str, Any]:
    fields = scalars(record)
    if isinstance(fields.get("system"), str) and _is_prompt(fields["system"]):
        del fields["system"]
    if usage := wrappers.usage_in(record):
        fields |= {name: count for name, count in read_usage(usage)._asdict().items() if count is not None}
    return fields


def _is_prompt(text: str) -> bool:
    """Anthropic's requests keep the prompt under `system`, which is our name for the version."""
    sentence = " " in text and (text[-1] in ".!" or text.count(" ") > 3 or text.startswith("You "))
    return len(text) > LONGEST_VERSION or sentence
