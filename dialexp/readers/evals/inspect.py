"""Inspect AI's logs: one JSON document, or a zip with a header and a file per sample."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile
from typing import Any

from dialexp.errors import listing
from dialexp.io.dates import instant
from dialexp.io.json_records import JSON_ENDINGS, JsonRecord, at, documents
from dialexp.io.options import MISSHAPEN, ReadOptions
from dialexp.model.notices import Notice, skipped, warning
from dialexp.readers import endings
from dialexp.readers.chat.conversation import Conversation
from dialexp.readers.chat.gathering import LoggedDialogue
from dialexp.readers.chat.message import Raw, Usage, error_text
from dialexp.readers.chat.offered import offered
from dialexp.readers.chat.parsing import read_message
from dialexp.readers.exported import facts, gathered
from dialexp.readers.files import Format, LogFiles
from dialexp.readers.logs import Logs
from dialexp.settings import FileSettings, as_list

GRADES = {"C": 1, "I": 0, "P": 0.5, "N": 0}  # correct, incorrect, partial, no answer
CACHED = ("input_tokens_cache_read", "input_tokens_cache_write")
ATTACHMENT = "attachment://"


def _knows(record: Raw) -> bool:
    return _is_header(record) or {"id", "epoch", "target", "messages"} <= record.keys()


def _parse(files: LogFiles[FileSettings]) -> Logs:
    headers: dict[str, Raw] = {}
    samples: dict[tuple[str, Any, Any], LoggedDialogue | Notice] = {}  # one that was run again is in a zip twice
    notices, evaluations, paths = [], dict[str, set[str]](), dict[str, str]()
    for file, log, entry in _parts(files):
        if isinstance(entry, Notice):
            notices.append(entry)
        elif _is_header(entry.value):
            headers[log], paths[log] = headers.get(log, {}) | entry.value, file
            evaluations.setdefault(file, set()).add(entry.value["eval"].get("task"))
        else:
            samples[log, entry.value["id"], entry.value["epoch"]] = _dialogue(entry, file, files.options)
    if retried := _retried(headers, paths):
        notices.append(
            skipped("retried", "samples of logs that a retry replaced", sum(log in retried for log, *_ in samples))
        )
        samples = {key: entry for key, entry in samples.items() if key[0] not in retried}
        headers = {log: header for log, header in headers.items() if log not in retried}
    several_tasks = any(len(names) > 1 for names in evaluations.values())
    dialogues = [
        _with_header(entry, log, headers.get(log, {}), several_tasks=several_tasks)
        if isinstance(entry, LoggedDialogue)
        else entry
        for (log, *_), entry in samples.items()
    ]
    for log, header in headers.items():
        if header.get("status") != "success":
            said = f"{log} has the status {header.get('status', 'started')}, so samples may be lacking."
            notices.append(warning("unfinished_log", said))
        if reducers := set(as_list(at(header, "eval.config.epochs_reducer"))) - {"mean"}:
            said = (
                f"Inspect joined each sample's epochs by {listing(sorted(reducers))}. Here every epoch counts as a run"
            )
            notices.append(
                warning("epoch_reducer", f"{said}, so the scores differ from its own; pass@k is in the report.")
            )
    logs = gathered(files, [*notices, *dialogues])
    # A folder may hold several logs of one model.
    repeated = logs.index.duplicated(["file", "id"], keep=False)
    logs = logs.indexed(id=logs.index["id"].mask(repeated, logs.index["id"] + " in " + logs.fields["log"]))
    return replace(
        logs,
        task_field="task",
        version_fields=("model", "log"),
        higher_is_better=tuple({name: None for names in logs.index["graded"] for name in names}),
    )


def _retried(headers: dict[str, Raw], paths: dict[str, str]) -> set[str]:
    """The logs that a later one under the same path replaces. A retry keeps its `task_id`, and the finished samples."""
    in_order = sorted(headers, key=lambda log: str(headers[log]["eval"].get("created")))
    latest = {
        (paths[log], headers[log]["eval"].get("task_id") or log, headers[log]["eval"]["model"]): log for log in in_order
    }
    return {log for log in headers if log not in latest.values() and headers[log].get("status") != "success"}


def _parts(files: LogFiles[FileSettings]) -> Iterator[tuple[str, str, JsonRecord | Notice]]:
    """Headers and samples, each with its path's name and its log. A zip's other members sum them up again."""
    for file, source in files.sources():
        log, is_zip, member = source.name.partition(".eval/")
        if is_zip and not member.startswith(("samples/", "header.json", "_journal/start")):
            continue
        for document in documents(source, files.options):
            if isinstance(document, Notice):
                yield file, log, document
            elif isinstance(document.value, dict) and _knows(document.value):
                held = document.value.pop("samples", None) or []
                yield file, log, document
                yield from ((file, log, JsonRecord(f"{log} sample {k}", sample)) for k, sample in enumerate(held, 1))
            elif not source.name.endswith(("logs.json", "eval-set.json", "listing.json")):  # a folder's index
                yield file, log, files.options.broken(document.place, "it is no log of Inspect's")


def _is_header(record: Raw) -> bool:
    return isinstance(record.get("eval"), dict) and "model" in record["eval"]


def _with_header(dialogue: LoggedDialogue, log: str, header: Raw, *, several_tasks: bool) -> LoggedDialogue:
    """Samples of different evaluations are numbered alike."""
    about = header.get("eval", {})
    task = f"{about.get('task')}/{dialogue.fields['task']}" if several_tasks else dialogue.fields["task"]
    fields = facts(
        model=about.get("model"),
        eval=about.get("task"),
        log=log.rpartition("/")[2],
        config=about.get("model_generate_config"),
        task_args=about.get("task_args"),
        judge=at(about, "model_roles.grader.model") or next(iter(as_list(at(about, "scorers.options.model"))), None),
    )
    index = dialogue.index | {"id": f"{task}-{dialogue.fields['epoch']}"}
    return replace(dialogue, index=index, fields=fields | dialogue.fields | {"task": task})


def _dialogue(record: JsonRecord, file: str, options: ReadOptions) -> LoggedDialogue | Notice:
    sample, conversation = record.value, Conversation()
    try:
        events = takewhile(lambda event: event.get("type") not in ("scorer", "scorers"), sample.get("events") or [])
        asked = [event for event in events if event.get("event") == "model" and event.get("role") != "grader"]
        outputs = [event["output"] for event in asked]
        conversation.tools = (
            offered(_resolved(asked[0].get("tools"), sample.get("attachments") or {})) if asked else None
        )
        spent = {
            choice["message"].get("id"): output.get("usage")
            for output in outputs
            for choice in output.get("choices") or []
        }
        for raw in sample.get("messages") or []:
            message = read_message(_with_parse_errors(_resolved(raw, sample.get("attachments") or {})))
            usage = raw.get("id") and spent.pop(raw["id"], None)
            conversation.add(replace(message, usage=_usage(usage) if usage else None))
        # Without spans, a grader's calls cannot be told from those of the solver that left no message.
        is_staged = any(event.get("event") in ("span_begin", "step") for event in sample.get("events") or [])
        for usage in {id(usage): usage for usage in spent.values() if usage}.values():
            if is_staged and conversation.turns:
                conversation.spend(_usage(usage))
        scores = {name: score.get("value") for name, score in (sample.get("scores") or {}).items()}
        graded = tuple(name for name, value in facts(**scores).items() if value in GRADES)
        scores = {name: GRADES.get(value, value) for name, value in facts(**scores).items()}
        stamp = sample.get("started_at") or next((event.get("timestamp") for event in sample.get("events") or []), None)
        totals = [_usage(usage) for usage in (sample.get("model_usage") or {}).values()][:1]
    except MISSHAPEN as error:
        return options.broken(record.place, error)
    fields = {} if conversation.totals() or not totals else facts(**totals[0]._asdict())
    fields |= facts(
        metadata=sample.get("metadata"), limit=at(sample, "limit.type"), total_time=sample.get("total_time")
    )
    index = {"place": record.place, "file": file, "time": instant(stamp) if stamp else None, "scores": tuple(scores)}
    ending = _ending(sample) | {"graded": graded}
    return LoggedDialogue(
        index | ending, fields | {"task": sample["id"], "epoch": sample["epoch"]} | scores, conversation
    )


def _ending(sample: Raw) -> endings.Ending:
    """An error is the agent's only if it came while the solver ran. The sample's events tell how far it got."""
    if sample.get("invalidation"):
        return endings.void(endings.INVALIDATED)
    if not sample.get("error"):
        return endings.FINISHED
    ending = endings.crashed(error_text(sample["error"]))
    events = list(takewhile(lambda event: event.get("event") != "error", sample.get("events") or []))
    stages = {
        event.get(key) for event in events if event.get("event") in ("span_begin", "step") for key in ("type", "name")
    }
    if ending["void"] or sample.get("scores"):
        return ending
    if stages & {"scorer", "scorers"}:
        return endings.void(endings.GRADER_FAILED)
    return (
        endings.void(endings.SETUP_FAILED) if "init" in stages and stages.isdisjoint({"solver", "solvers"}) else ending
    )


def _resolved(value: Any, attachments: dict[str, str]) -> Any:
    if isinstance(value, dict):
        return {key: _resolved(inner, attachments) for key, inner in value.items()}
    if isinstance(value, list):
        return [_resolved(inner, attachments) for inner in value]
    is_attached = isinstance(value, str) and value.startswith(ATTACHMENT)
    return attachments.get(value.removeprefix(ATTACHMENT), value) if is_attached else value


def _with_parse_errors(raw: Raw) -> Raw:
    """Arguments that could not be parsed are logged as empty, beside a message that quotes them."""
    calls = [
        call | {"arguments": call.get("parse_error") or call.get("arguments")} for call in raw.get("tool_calls") or []
    ]
    return raw | {"tool_calls": calls}


def _usage(tokens: Raw) -> Usage:
    """`input_tokens` leaves out the cache, except in older logs of OpenAI's models, as their total shows."""
    given, made, cached = (
        tokens.get("input_tokens") or 0,
        tokens.get("output_tokens") or 0,
        sum(tokens.get(kind) or 0 for kind in CACHED),
    )
    is_included = tokens.get("total_tokens") == given + made and cached <= given
    return Usage(given + cached * (not is_included), made, tokens.get("total_cost"))


FORMAT = Format("inspect", _parse, JSON_ENDINGS, _knows)
