"""Trajectories in ATIF, with the rewards that Harbor and Terminal-Bench keep beside them."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any

from dialexp.io.json_records import JSON_ENDINGS, JsonRecord, at, documents
from dialexp.io.options import MISSHAPEN, Misfit, ReadOptions
from dialexp.io.paths import natural, path_at
from dialexp.io.sources import Source, sources
from dialexp.model.notices import Notice, skipped
from dialexp.readers import endings
from dialexp.readers.chat.conversation import Conversation
from dialexp.readers.chat.gathering import LoggedDialogue
from dialexp.readers.chat.message import Raw, ToolResult, Usage, flagged
from dialexp.readers.chat.offered import offered
from dialexp.readers.chat.parsing import read_message
from dialexp.readers.chat.reader import with_times_read
from dialexp.readers.exported import facts, gathered, records_in
from dialexp.readers.files import Format, LogFiles
from dialexp.readers.logs import Logs
from dialexp.settings import FileSettings, as_list

RESULT, REWARDS = "result.json", ("verifier/reward.txt", "verifier/reward.json")  # in a trial's folder
# As a trajectory's final metrics and a trial's result call them.
TOTALS = {
    "input_tokens": ("total_prompt_tokens", "n_input_tokens"),
    "output_tokens": ("total_completion_tokens", "n_output_tokens"),
    "cost": ("total_cost_usd", "cost_usd"),
}
NEXT = "continued_trajectory_ref"


def _knows(record: Raw) -> bool:
    is_trajectory = str(record.get("schema_version")).startswith("ATIF") or {"agent", "steps"} <= record.keys()
    return is_trajectory or {"task_name", "trial_name"} <= record.keys()


def _parse(files: LogFiles[FileSettings]) -> Logs:
    found: dict[str, dict[str, Any]] = {}  # for each path that was given, the documents by their place
    notices = []
    for file, source in _sources(files, found):
        for entry in _documents(source, files.options):
            if isinstance(entry, Notice):
                notices.append(entry)
            else:
                found.setdefault(file, {})[posixpath.normpath(Path(entry.place).as_posix())] = entry.value
    logs = gathered(
        files, [*notices, *(run for file, held in found.items() for run in _runs(file, held, files.options))]
    )
    repeated = logs.index.duplicated(["file", "id"], keep=False)
    logs = with_times_read(logs.indexed(id=logs.index["id"].mask(repeated, logs.index["place"])), files.calendar)
    versions = tuple(f"agent.{key}" for key in ("name", "version", "model_name"))
    return replace(
        logs,
        task_field="task_name" if "task_name" in logs.fields else None,
        version_fields=versions,
        higher_is_better=tuple(name for name in logs.score_fields if "reward" in name),
    )


def _sources(files: LogFiles[FileSettings], found: dict[str, dict[str, Any]]) -> Iterator[tuple[str, Source]]:
    """A trajectory that is named by itself brings its trial's result, and what it is `found` to go on in."""
    yield from files.sources((*JSON_ENDINGS, "reward.txt"))
    for file, path in files.named_paths:
        read, last = found.get(file, {}), posixpath.normpath(path.as_posix())
        for name in (RESULT, *REWARDS) if last in read else ():
            yield from ((file, source) for source in _if_there(f"{_trial_of(last)}/{name}"))
        while (name := at(read.get(last), NEXT)) and (last := _beside(last, name)) not in read:
            yield from ((file, source) for source in _if_there(last))


def _documents(source: Source, options: ReadOptions) -> Iterator[JsonRecord | Notice]:
    name = Path(source.name).as_posix()
    if name.endswith(REWARDS[0]):
        yield JsonRecord(name, source.read().decode(errors="replace").strip())
    elif name.endswith((RESULT, REWARDS[1])) or "trajectory" in Path(name).name or b'"steps"' in source.head():
        for document in documents(source, options):
            for record in [document] if isinstance(document, Notice) else records_in(FORMAT, document):
                if isinstance(record, Notice) or name.endswith(REWARDS[1]) or _knows(record.value):
                    yield record


def _if_there(name: str) -> Iterator[Source]:
    path = path_at(re.sub(r"^(\w\w+):/", r"\1://", name))  # as a normalised path, an address has lost a slash
    return sources(path, ()) if path.is_file() else iter(())


def _trial_of(trajectory: str) -> str:
    folder = PurePosixPath(trajectory).parent
    return str(folder.parent if folder.name == "agent" else folder)


def _beside(place: str, name: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(place), name))


def _runs(file: str, files: dict[str, Any], options: ReadOptions) -> Iterator[LoggedDialogue | Notice]:
    trajectories = {place: value for place, value in files.items() if isinstance(value, dict) and "steps" in value}
    simulated = [trajectories.pop(place) for place in list(trajectories) if "/user-agent/" in place]
    yield skipped("simulated_users", "trajectories of simulated users", len(simulated))
    continuations = {_beside(place, value[NEXT]) for place, value in trajectories.items() if value.get(NEXT)}
    helpers = {
        _beside(place, name)
        for place, value in trajectories.items()
        for name in as_list(at(value, "steps.observation.results.subagent_trajectory_ref.trajectory_path"))
    }
    yield skipped("subagents", "trajectories of subagents", len(helpers & trajectories.keys()))
    trials = {str(PurePosixPath(place).parent): place for place, value in files.items() if at(value, "trial_name")}
    # A trial that crashed early has only its result, and one of several steps has a trajectory for each.
    runs: dict[str, list[str]] = {place: [] for place in trials.values()}
    for place in sorted(trajectories.keys() - continuations - helpers, key=natural):
        folders = map(str, PurePosixPath(place).parents)
        runs.setdefault(next((trials[folder] for folder in folders if folder in trials), place), []).append(place)
    for place in sorted(runs, key=natural):
        main = [part for part in runs[place] if part.endswith("/trajectory.json")] or runs[place]
        yield skipped("subagents", "trajectories of subagents", len(runs[place]) - len(main))
        try:
            yield _dialogue(file, place, main, files)
        except MISSHAPEN as error:
            yield options.broken(place, error)


def _conversation(firsts: list[str], files: dict[str, Any]) -> Conversation:
    conversation, seen, earlier = Conversation(), set(), list[Raw]()
    for part in firsts:
        while part and part not in seen:
            if part not in files:
                raise Misfit(f"it goes on in {part}, which was not found", "Put that file beside it")
            seen.add(part)
            steps = files[part].get("steps") or []
            conversation.tools = conversation.tools or offered(at(files[part], "agent.tool_definitions"))
            # A step of a task that resumes the one before has all of that one's trajectory in its own.
            is_resumed = len(steps) > len(earlier) and list(map(_said, steps[: len(earlier)])) == list(
                map(_said, earlier)
            )
            steps, earlier = steps[len(earlier) * is_resumed :], steps
            for step in steps:
                if not step.get("is_copied_context"):
                    _add(conversation, step)
            part = files[part].get(NEXT) and _beside(part, files[part][NEXT])
    conversation.unknown += [] if firsts else ["trials without a trajectory"]
    return conversation


def _said(step: Raw) -> list[Any]:
    return [step.get(key) for key in ("source", "message", "tool_calls")]


def _dialogue(file: str, place: str, firsts: list[str], files: dict[str, Any]) -> LoggedDialogue:
    """`place` is that of the trial's result, or else of the trajectory."""
    conversation, first = _conversation(firsts, files), files[firsts[0]] if firsts else {}
    result, *written = (files.get(posixpath.normpath(f"{_trial_of(place)}/{name}")) for name in (RESULT, *REWARDS))
    rewards = at(result, "verifier_result.rewards") or written[1] or ({"reward": written[0]} if written[0] else {})
    agent = {
        key: at(first, f"agent.{key}") or at(result, f"agent_info.{key}") for key in ("name", "version", "model_name")
    }
    agent["model_name"] = at(result, "agent_info.model_info.name") or agent["model_name"]  # all trials have the first
    totals = {
        name: at(first, f"final_metrics.{own}") or at(result, f"agent_result.{other}")
        for name, (own, other) in TOTALS.items()
    }
    fields = facts(
        agent=agent,
        task_name=at(result, "task_name"),
        extra=first.get("extra"),
        **totals | conversation.totals() | rewards,
    )
    failures = [
        *as_list(at(result, "exception_info")),
        *filter(None, (step.get("exception_info") for step in at(result, "step_results") or [])),
    ]
    if failures and not firsts:
        conversation.unknown.clear()
    index = {"id": at(result, "trial_name") or first.get("session_id") or place, "place": place, "file": file}
    index |= {"unlogged": not firsts, "scores": ("reward",) if "reward" in rewards else tuple(rewards)}
    ending = _ending(failures, is_invalid=bool(rewards) and at(result, "reward_valid") is False)
    return LoggedDialogue(index | ending, fields, conversation)


def _ending(failures: list[Raw], *, is_invalid: bool) -> endings.Ending:
    """From the exceptions of a trial and its steps, and whether Harbor says that its reward does not count."""
    found = [endings.of_exception(str(own.get("exception_type")), own.get("exception_message")) for own in failures]
    void = [ending for ending in found if ending["void"]] + [endings.void(endings.INVALIDATED)] * is_invalid
    return [*void, *found, endings.FINISHED][0]


def _add(conversation: Conversation, step: Raw) -> None:
    metrics = step.get("metrics") or {}
    said = {key: step.get(key) for key in ("tool_calls", "timestamp")} | {"content": step.get("message")}
    message = read_message(said | {"role": step["source"]})
    made_before = len(conversation.calls)
    conversation.add(
        replace(message, usage=Usage(*map(metrics.get, ("prompt_tokens", "completion_tokens", "cost_usd"))))
    )
    results = [result for result in at(step, "observation.results") or [] if result.get("content") is not None]
    if len(results) == 1 and at(step, "extra.tool_result_is_error"):
        results = [results[0] | {"is_error": True}]
    for result in results:
        if result.get("source_call_id"):
            conversation.answer(ToolResult(result["content"], flagged(result), result["source_call_id"]))
    # A terminal shows its output once, after the last command.
    unnamed = [result for result in results if not result.get("source_call_id")]
    waiting = [call for call in conversation.calls[made_before:] if not call.answered]
    for call, result in zip(reversed(waiting), reversed(unnamed), strict=False):
        call.answer(ToolResult(result["content"], flagged(result)))
    conversation.unknown += ["observations of no call"] * len(unnamed[len(waiting) :])


# Without endings, since a trial's folder is full of other files, which are not worth a warning.
FORMAT = Format("atif", _parse, (), _knows)
