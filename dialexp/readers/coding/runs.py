"""What the readers of coding agents share."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from dialexp.model.notices import Notice
from dialexp.readers.chat.gathering import LoggedDialogue
from dialexp.readers.chat.message import Call
from dialexp.readers.chat.reader import with_times_read
from dialexp.readers.exported import gathered
from dialexp.readers.files import LogFiles
from dialexp.readers.logs import Logs
from dialexp.settings import FileSettings

TASK = "instance_id"
FEATURES = ("exit_status", "patch_files", "patch_file_count", "patch_new_files", "patch_lines", "interrupted")
CHANGED_FILE = re.compile(r"^diff --git a/.* b/(.*?)\r?$", re.MULTILINE)


def command(text: Any, id: Any = None) -> Call:
    """A command that the model wrote as text."""
    return Call("bash", {"command": text.strip() if isinstance(text, str) else text}, id)


def patch_facts(patch: str | None) -> dict[str, Any]:
    """The files that a patch touches, how many of them are new, and the lines that it adds or removes."""
    files = CHANGED_FILE.findall(patch or "")
    return {
        "patch_files": ", ".join(files),
        "patch_file_count": len(files),
        "patch_new_files": len(re.findall("^new file mode", patch or "", re.MULTILINE)),
        "patch_lines": len(re.findall(r"^(?:\+(?!\+\+ )|-(?!-- ))", patch or "", re.MULTILINE)),
    }


def as_logs(files: LogFiles[FileSettings], runs: Iterable[LoggedDialogue | Notice]) -> Logs:
    """The runs as logs. Several runs of one task under one path are told apart by their places."""
    logs = gathered(files, runs)
    repeated = logs.index.duplicated(["file", "id"], keep=False)
    logs = with_times_read(logs.indexed(id=logs.index["id"].mask(repeated, logs.index["place"])), files.calendar)
    return replace(
        logs,
        candidates=(*logs.candidates, *(name for name in FEATURES if name in logs.fields)),
        text_fields=("patch_files",),
        task_field=TASK if TASK in logs.fields else None,
    )
