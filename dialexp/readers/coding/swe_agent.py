"""The trajectories of SWE-agent and mini-swe-agent, with any of SWE-bench's reports that lie among them."""

import re
from pathlib import PurePath
from typing import Any

from dialexp.io.json_records import JSON_ENDINGS, JsonRecord, at, documents, unpacked
from dialexp.io.options import MISSHAPEN
from dialexp.model.notices import Notice
from dialexp.readers import endings
from dialexp.readers.chat.conversation import Conversation
from dialexp.readers.chat.dialects import openai
from dialexp.readers.chat.gathering import LoggedDialogue
from dialexp.readers.chat.message import Message, Raw, ToolResult
from dialexp.readers.chat.parsing import read_message
from dialexp.readers.coding import mini, reports
from dialexp.readers.coding.runs import TASK, as_logs, command, patch_facts
from dialexp.readers.exported import facts, records_in
from dialexp.readers.files import Format, LogFiles
from dialexp.readers.logs import Logs
from dialexp.settings import FileSettings

ENDINGS = (".traj", *JSON_ENDINGS)
# SWE-agent logs no exit code. These are its own tools' words for an action that they refused.
REFUSED = re.compile(
    r"\s*(Your (proposed edit has introduced|bash command contained syntax errors|edit was not applied)"
    r"|No replacement was performed|The command .* was cancelled because|Interactive operation .* is not supported)"
)
# A run that gave up or reached a limit has finished; its exit status is a feature.
FINISHED = {"", "submitted", "exit_cost", "exit_forfeit", "exit_command", "exit_total_execution_time", "early_exit"}
FINISHED |= {"Submitted", "LimitsExceeded", "TimeExceeded"}
VOID = {"exit_api": endings.SERVICE_FAILED, "exit_environment_error": endings.SETUP_FAILED}
SETTINGS = ("temperature", "top_p", "per_instance_cost_limit", "per_instance_call_limit")


def _knows(record: Raw) -> bool:
    is_mini = str(record.get("trajectory_format")).startswith("mini-swe-agent") or at(record, "info.mini_version")
    has_steps = isinstance(record.get("trajectory"), list) and not record.keys().isdisjoint(("history", "environment"))
    return bool(is_mini or has_steps or (at(record, "info.model_stats") and "messages" in record))


def _parse(files: LogFiles[FileSettings]) -> Logs:
    entries, found = list[LoggedDialogue | Notice](), list[tuple[str, reports.Report]]()
    for file, source in files.sources(ENDINGS):
        name = PurePath(source.name).name
        for document in documents(source, files.options):
            if isinstance(document, Notice):
                entries.append(document)
            elif report := reports.of_document(source.name, document.value):
                found.append((file, report))
            else:
                runs = [
                    own for own in records_in(FORMAT, document) if isinstance(own.value, dict) and _knows(own.value)
                ]
                entries += (_dialogue(run, name.partition(".traj")[0], file, files) for run in runs)
                if ".traj" in name and not runs:  # a run's folder also holds predictions and settings
                    entries.append(files.options.broken(document.place, "it is no trajectory of SWE-agent's"))
    logs = as_logs(files, entries)
    return reports.with_outcomes(logs, found) if found and not files.settings.join else logs


def _dialogue(record: JsonRecord, name: str, file: str, files: LogFiles[FileSettings]) -> LoggedDialogue | Notice:
    run, info = record.value, record.value.get("info") or {}
    try:
        conversation = _conversation(run) if "trajectory" in run else mini.conversation_of(run["messages"])
    except MISSHAPEN as error:
        return files.options.broken(record.place, error)
    config, stats = unpacked(run.get("replay_config")), info.get("model_stats") or {}
    model = at(config, "agent.model") or at(info, "config.model") or {}
    task = run.get(TASK) or at(config, "problem_statement.id") or name
    # A model without a price or a tokeniser is logged with 0.
    spent = {"cost": "instance_cost", "input_tokens": "tokens_sent", "output_tokens": "tokens_received"}
    fields = facts(
        **{TASK: task, "exit_status": info.get("exit_status"), "resolved": run.get("resolved", info.get("resolved"))},
        **{ours: stats.get(theirs) or None for ours, theirs in spent.items()},
        **{key: model.get(key) for key in SETTINGS},
        **{key: at(info, f"config.agent.{key}") for key in ("step_limit", "cost_limit")},
        model=model.get("name") or model.get("model_name"),
        model_kwargs=model.get("model_kwargs"),
        agent_version=info.get("swe_agent_version") or info.get("mini_version"),
    )
    index = {"id": str(task), "place": record.place, "file": file} | _ending(str(info.get("exit_status") or ""))
    return LoggedDialogue(index, fields | patch_facts(info.get("submission")), conversation)


def _ending(status: str) -> endings.Ending:
    """After an error SWE-agent submits what it has, and logs "submitted (exit_cost)"."""
    cause = status.removeprefix("submitted (").removesuffix(")")
    if cause in VOID:
        return endings.void(VOID[cause])
    if cause in FINISHED:
        return endings.FINISHED
    return endings.crashed(cause) if cause.startswith("exit_") else endings.of_exception(cause)


def _conversation(run: Raw) -> Conversation:
    """The history has the task, and the calls by name; the steps have each action's bare output."""
    conversation = Conversation()
    history = [raw for raw in run.get("history") or [] if not raw.get("is_demo")]
    for role in ("system", "user"):
        for raw in [raw for raw in history if raw.get("role") == role][:1]:
            conversation.add(read_message({"role": role, "content": raw.get("content")}))
    named: dict[str, Any] = {raw.get("action"): raw["tool_calls"][0] for raw in history if raw.get("tool_calls")}
    for step in run["trajectory"]:
        action, output = step.get("action") or "", step.get("observation") or ""
        conversation.add(Message("assistant", pieces=[(step.get("thought") or "").strip()]))
        if action.strip() and not action.startswith("exit_"):
            call = conversation.call(openai.call(named[action]) if action in named else command(action))
            call.answer(ToolResult(output, bool(REFUSED.match(output))))
    return conversation


# Without endings, since a run's folder is full of other files, which are not worth a warning.
FORMAT = Format("swe_agent", _parse, (), _knows)
