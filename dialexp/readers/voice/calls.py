"""What the platforms share: a call as timed utterances, and nothing of it that is secret."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from dialexp.io.json_records import at
from dialexp.io.options import MISSHAPEN
from dialexp.model.notices import Notice, separate, skipped
from dialexp.readers.calls import arguments_text
from dialexp.readers.chat.message import Call, Raw, ToolResult
from dialexp.readers.chat.parsing import result_text
from dialexp.readers.exported import finished, own_records
from dialexp.readers.files import LogFiles
from dialexp.readers.logs import Logs
from dialexp.readers.tables.folding import fold
from dialexp.settings import FileSettings

PRIVATE_NAME = re.compile(
    r"(?i)(secret|token|(api|access|private).?key|password|auth(orization)?|credentials?|phone|mobile|mail|url|sip"
    r"|(?<![a-z_])number|(phone|caller|customer|contact|account|card|from|to).?number|(mail|sip).?(address|uri))(\.|$)"
)
PHONE_NUMBER = re.compile(r"\+\d[\d ()-]{6,}\d")
COLUMNS = {"dialogue": "int64", "speaker": "str", "text": "str", "start": float, "end": float, "state": "str"}
COLUMNS |= {"tool": "str", "arguments": "str", "failed": float}


@dataclass
class PhoneCall:
    """`index` and `fields` are its rows of `Logs`. Times are seconds on any clock."""

    index: dict[str, Any]
    fields: dict[str, Any]
    caller: str | None  # a phone number
    rows: list[dict[str, Any]] = field(default_factory=list)
    unknown: list[str] = field(default_factory=list)
    state: str | None = None

    def say(self, speaker: str, text: str | None, start: float | None, end: float | None) -> None:
        """A recogniser cuts a caller's utterance at each pause, which is no new turn."""
        if speaker == "user" and self.rows and (last := self.rows[-1])["speaker"] == "user":
            last |= {"text": f"{last['text']} {text or ''}".strip(), "end": end or last["end"]}
        else:
            self.rows.append({"speaker": speaker, "text": text or "", "start": start, "end": end, "state": self.state})

    def read_plain(self, transcript: str | None) -> None:
        """Lines such as "User: ...", which have no times."""
        for speaker, text in re.findall(r"^(User|Agent|AI): ?(.*)", transcript or "", re.MULTILINE):
            self.say("user" if speaker == "User" else "system", text, None, None)

    def call(self, call: Call) -> None:
        made = {"tool": call.tool, "arguments": arguments_text(call.arguments), "id": call.id}
        self.rows.append({"speaker": "tool", "text": "", "state": self.state, **made})

    def answer(self, result: ToolResult) -> None:
        waiting = (row for row in self.rows if "tool" in row and not row["text"] and row["id"] == result.id)
        if row := next(waiting, None):
            row |= {"text": result_text(result.content) or "", "failed": 1 if result.failed else None}


def parse_calls(
    phone_call: Callable[[Raw], PhoneCall | None], version_fields: tuple[str, ...], files: LogFiles[FileSettings]
) -> Logs:
    """The calls of a platform. `phone_call` reads one of its records, and gives None if nobody was reached."""
    logged, notices = separate(_calls(phone_call, files))
    # Webhooks tell of a call more than once and in any order. The fullest report has the analysis.
    reports: dict[tuple[str, str], list[PhoneCall]] = {}
    for call in logged:
        reports.setdefault((call.index["file"], call.index["id"]), []).append(call)
    calls = [max(reversed(own), key=lambda call: (len(call.fields), len(call.rows))) for own in reports.values()]
    if not calls:
        return finished(files, Logs(pd.DataFrame(), pd.DataFrame(), notices=tuple(notices)))
    for call in calls:
        call.unknown += (
            [] if call.rows or call.index["crashed"] or call.index["void"] else ["calls without a transcript"]
        )
    rows = pd.DataFrame(
        [{"dialogue": k} | row for k, call in enumerate(calls) for row in call.rows], columns=list(COLUMNS)
    )
    rows = rows.astype(COLUMNS)
    for name in ("text", "arguments"):
        rows[name] = rows[name].str.replace(PHONE_NUMBER, "[phone number]", regex=True)
    spoken = rows[rows["speaker"] != "tool"]
    system_first = bool((spoken.groupby("dialogue")["speaker"].first() == "system").mean() > 0.5)
    turns, made = fold(rows.dropna(axis=1, how="all") if len(rows) else rows, rows[[]], system_first)
    index = pd.DataFrame(
        call.index
        | {
            "unread": len(call.unknown),
            "unread_kinds": call.unknown,
        }
        for call in calls
    )
    fields = pd.DataFrame([_public(call.fields) for call in calls], dtype=object)
    callers = pd.Series([call.caller for call in calls], dtype="str")
    # Only who called again matters, so callers are numbered.
    fields["caller"] = pd.factorize(callers.fillna(callers.index.to_series().astype("str")))[0] + 1
    logs = finished(files, Logs(fields, index, turns, made, system_first=system_first, notices=tuple(notices)))
    returning = (
        "caller" if 2 * fields["caller"].value_counts().max() < len(fields) and not fields["caller"].is_unique else None
    )
    return replace(logs, group_field=returning, version_fields=version_fields)


def _calls(
    phone_call: Callable[[Raw], PhoneCall | None], files: LogFiles[FileSettings]
) -> Iterator[PhoneCall | Notice]:
    reached: dict[tuple[str, str], bool] = {}
    for entry in own_records(files):
        if isinstance(entry, Notice):
            yield entry
            continue
        file, (place, record) = entry
        try:
            call = phone_call(record)
        except MISSHAPEN as error:
            yield files.options.broken(place, error)
            continue
        id = record.get("call_id") or at(record, "call.id") or record.get("id") or place
        reached[file, id] = reached.get((file, id), False) or call is not None
        if call is not None:
            yield replace(call, index=call.index | {"place": place, "file": file})
    lacking = list(reached.values()).count(False)
    yield skipped("not_reached", "calls in which nobody was reached, or that had not ended", lacking)


def _public(fields: dict[str, Any]) -> dict[str, Any]:
    return {
        name: value
        for name, value in fields.items()
        if isinstance(value, bool) or not (PRIVATE_NAME.search(name) or PHONE_NUMBER.search(str(value)))
    }
