"""The corpora of the Dialog State Tracking Challenges 2 and 3: a log.json and a label.json per call."""

import json
import math
import re
from dataclasses import dataclass
from typing import Any

import pandas as pd

from dialexp.errors import DialexpError
from dialexp.io.json_records import scalars
from dialexp.io.options import MISSHAPEN
from dialexp.io.sources import MAX_RECORD
from dialexp.readers.files import Format, LogFiles
from dialexp.readers.logs import Logs
from dialexp.settings import FileSettings

AGREEMENT = ("strongly disagree", "disagree", "slightly disagree", "slightly agree", "agree", "strongly agree")
# A prompt's state is the first of these acts that it holds.
STATES = ("welcomemsg", "repeat", "canthelp", "offer", "expl-conf", "impl-conf", "select", "request")
FEEDBACK = "task-information.feedback"
SAME_MOMENT = 0.2  # seconds


@dataclass
class DstcCall:
    folder: str
    index: dict[str, Any]
    fields: dict[str, Any]
    turns: list[dict[str, Any]]


def _parse(files: LogFiles[FileSettings]) -> Logs:
    calls: list[DstcCall] = []
    feedback: dict[str, dict[str, Any]] = {}
    notices = []
    for file, source in files.sources(("log.json", "label.json")):
        folder, _, name = source.name.replace("\\", "/").rpartition("/")
        if name not in ("log.json", "label.json"):
            continue
        try:
            content = source.read(MAX_RECORD)
            record = json.loads(content.decode(files.options.encoding) if files.options.encoding else content)
            if name == "label.json":
                feedback[folder] = _feedback(record)
            else:
                index = {"id": str(record["session-id"]), "place": source.name, "file": file}
                calls.append(DstcCall(folder, index, _fields(record, folder), list(map(_turn, record["turns"]))))
        except MISSHAPEN as error:
            notices.append(files.options.broken(source.name, error))
    if not calls:
        raise DialexpError("dataset.path holds no call (a folder with a log.json). Give DSTC's folder or archive.")

    # Folders and archives list the same calls in different orders.
    order = {file: place for place, file in enumerate(dict.fromkeys(call.index["file"] for call in calls))}
    calls.sort(key=lambda call: (order[call.index["file"]], call.index["id"]))
    fields = pd.DataFrame([call.fields | feedback.get(call.folder, {}) for call in calls])
    indexed = pd.DataFrame([call.index for call in calls]).assign(time=files.calendar.read(fields["time"]))
    rows = [{"dialogue": number, **turn} for number, call in enumerate(calls) for turn in call.turns]
    turns = pd.DataFrame(rows, columns=["dialogue", *_turn(EMPTY_TURN)])
    # DSTC2 stamps a prompt's end with the moment the caller starts, which measures no pause or overlap.
    if not ((turns["user_start"] - turns["system_end"]).abs() > SAME_MOMENT).any():
        turns = turns.drop(columns="system_end")
    return Logs(
        fields,
        indexed,
        turns,
        group_field="caller-id" if "caller-id" in fields else None,
        score_fields=("success",),
        higher_is_better=(f"{FEEDBACK}.questionnaire",),
        system_first=True,
        notices=tuple(notices),
    )


def _fields(log: dict[str, Any], folder: str) -> dict[str, Any]:
    specific = log.get("system-specific") or {}
    named = re.findall(r"S\d+A\d+", folder)
    if {"dialog-manager", "acoustic-condition"} <= specific.keys():
        condition = f"S{specific['dialog-manager']}A{specific['acoustic-condition']}"
    else:
        condition = named[-1] if named else folder.split("/")[-2:][0]
    time = f"{log['session-date']} {log['session-time']}" if "session-date" in log else None
    return scalars(log) | {"system": condition, "time": time}


def _feedback(label: dict[str, Any]) -> dict[str, Any]:
    """The outcomes. Nothing else is taken from a label file."""
    feedback = label.get("task-information", {}).get("feedback") or {}
    answers = [answer.strip().lower() for _, answer in feedback.get("questionnaire") or [] if answer]
    rating = AGREEMENT.index(answers[0]) + 1 if answers and answers[0] in AGREEMENT else None
    return {f"{FEEDBACK}.success": feedback.get("success"), f"{FEEDBACK}.questionnaire": rating}


EMPTY_TURN: dict[str, Any] = {"output": {}, "input": {"live": {}}}


def _turn(turn: dict[str, Any]) -> dict[str, Any]:
    prompt, answer = turn["output"], turn["input"]
    acts = [act["act"] for act in prompt.get("dialog-acts", [])]
    heard, parsed = ((answer["live"].get(kind) or [{}])[0] for kind in ("asr-hyps", "slu-hyps"))
    return {
        "state": next((state for state in STATES if state in acts), acts[0] if acts else None),
        "system_text": prompt.get("transcript"),
        "text": heard.get("asr-hyp") or "",
        "system_start": _number(prompt.get("start-time")),
        "system_end": _number(prompt.get("end-time")),
        "user_start": _number(answer.get("start-time")),
        "user_end": _number(answer.get("end-time")),
        "barge_ins": _number(prompt.get("aborted")),
        "reprompts": float("repeat" in acts),
        "parse_errors": float(not parsed.get("slu-hyp")) if "slu-hyps" in answer["live"] else math.nan,
        "asr_confidence": math.exp(min(_number(heard.get("score")), 0)),
        "slu_confidence": _number(parsed.get("score")),
    }


def _number(value: Any) -> float:
    return math.nan if value is None else float(value)


FORMAT = Format("dstc", _parse)
