"""Lists of chat messages, bare or as tau-bench and tau2-bench wrap them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from dialexp.errors import DialexpError
from dialexp.readers import cells, moments, wrappers
from dialexp.readers.conversation import Conversation, gather
from dialexp.readers.files import FileDataset
from dialexp.readers.logs import ID_NAMES, Logs, find, first_of
from dialexp.readers.messages import tokens_of
from dialexp.readers.records import JSON_ENDINGS, MISSHAPEN, Reading, scalars
from dialexp.readers.sources import unpacked_name

# A record's other fields may tell the outcome, so only these become features unless dataset.include says more.
MEASURES = ("input_tokens", "output_tokens", "cost", "latency")


@dataclass(kw_only=True)
class Chat(FileDataset):
    def parse(self, reading: Reading) -> Logs:
        logs = gather(self._conversations(reading))
        logs.candidates = [name for name in MEASURES if name in logs.fields and name not in logs.turns]
        for name in [name for name in ("user_start", "system_end") if name in logs.turns]:
            stamps = logs.turns[name].rename("timestamp")
            times = self.calendar.read(stamps)
            logs.turns[name] = moments.seconds(times) if times.notna().any() else cells.numbers(stamps)
            if times.notna().any() and "time" not in logs.known:
                logs.known["time"] = times.groupby(logs.turns["dialogue"]).min()
        return logs

    def _conversations(self, reading: Reading) -> Iterator[tuple[dict[str, Any], dict[str, Any], Conversation]]:
        for file, source in self.sources(JSON_ENDINGS):
            number, stem = -1, unpacked_name(source.name).stem
            for number, (place, record) in enumerate(wrappers.records(source, reading)):
                try:
                    conversation, fields = wrappers.conversation_in(record), _fields(record)
                    known = {"id": self._id(fields) or f"{stem}:{number + 1}", "place": place, "file": file}
                except DialexpError:
                    raise
                except MISSHAPEN as error:
                    reading.broken(place, error)
                    continue
                yield known | {"crashed": wrappers.crashed(record)}, fields, conversation
            if number < 0:
                raise DialexpError(f"{source.name} is empty: it holds no dialogue. Check the path.")

    def _id(self, fields: dict[str, Any]) -> str | None:
        name = _id_field(self.id, tuple(fields))
        if self.id and (name is None or fields[name] is None):
            raise KeyError(self.id)
        if name is not None and fields[name] is not None:
            return cells.spelled(fields[name]).strip()
        return f"{fields['task_id']}-{fields['trial']}" if "task_id" in fields and "trial" in fields else None


@lru_cache(maxsize=256)
def _id_field(given: str | None, names: tuple[str, ...]) -> str | None:
    return find(given, names) if given else first_of(ID_NAMES, names)


def _fields(record: dict[str, Any]) -> dict[str, Any]:
    fields = scalars(record)
    # Anthropic's requests keep the prompt under the name that is ours for the version.
    system = fields.get("system")
    if isinstance(system, str) and (
        len(system) > 80
        or (" " in system and (system[-1] in ".!" or system.count(" ") > 3 or system.startswith("You ")))
    ):
        del fields["system"]
    if usage := wrappers.usage_in(record):
        fields |= {name: count for name, count in tokens_of(usage).items() if count is not None}
    return fields
