"""What dialogues have in common: the task that they ran, and a group such as their caller."""

import re
from dataclasses import replace

import pandas as pd

from dialexp.dataset import design
from dialexp.dataset.guessing import guess_task
from dialexp.errors import counted
from dialexp.io import cells
from dialexp.io.names import needed
from dialexp.model.notices import Notice, note, warning
from dialexp.readers.logs import Logs
from dialexp.settings import NONE, DatasetSettings

TASK_NAME = re.compile("(?i)task|item|problem|question|scenario|case")


def with_units(logs: Logs, settings: DatasetSettings, taken: set[str | None], outcomes: pd.DataFrame) -> Logs:
    """The logs with their `task_field` and `group_field`: as set, as the format has them, or as the values show."""
    if settings.task == design.PROMPT and design.PROMPT not in logs.fields:
        logs = replace(logs, fields=logs.fields.assign(**{design.PROMPT: design.first_messages(logs)}))
    task, group = (
        None if given == NONE else needed(given, logs.fields, f"dataset.{role}") if given else own
        for role, given, own in (("task", settings.task, logs.task_field), ("group", settings.group, logs.group_field))
    )
    outcome = outcomes.iloc[:, 0] if len(outcomes.columns) else pd.Series(0.0, logs.index.index)
    candidates, is_named = design.identifiers(logs, {*taken, task, group}), bool(task)
    if not settings.task and settings.group and group and TASK_NAME.search(group):
        task = group
    elif not settings.task and not task and not (task := guess_task(logs, {*taken, group}, strict=settings.GUESSES)):
        prompts = None if design.PROMPT in logs.fields else design.first_messages(logs)
        # A message pairs only what no field does, since it makes a poor name for a task.
        task = design.pairing_field(logs, candidates, outcome)
        if not task and prompts is not None and (task := design.pairing_field(logs, {design.PROMPT: prompts}, outcome)):
            logs = replace(logs, fields=logs.fields.assign(**{design.PROMPT: prompts}))
    else:
        is_named = True
    if not settings.group and not group:
        # Beside known tasks, a field only sorts them into kinds unless it is an id that varies among a task's runs.
        tasks = cells.ids(logs.fields[task]) if task else None
        others = {
            name: labels
            for name, labels in candidates.items()
            if name != task
            and (not (task and is_named) or (design.is_id(name) and labels.groupby(tasks).nunique().max() > 1))
        }
        group = design.grouping_field(logs, others, outcome, tasks)
    notices = [
        note(role, f"Took {field} as the {role}; dataset.{role} names another field, or {NONE}.")
        for role, field, given in (("task", task, settings.task), ("group", group, settings.group))
        if field and not given
    ]
    return replace(logs, task_field=task, group_field=group).noting(notices)


def read_units(logs: Logs) -> tuple[pd.DataFrame, list[Notice]]:
    """Each dialogue's `task` and `group`."""
    task, group, notices = logs.task_field, logs.group_field, []
    units = pd.DataFrame(index=logs.index.index, columns=["task", "group"], dtype="str")
    for role, field in {"task": task, "group": group}.items():
        if field is not None:
            units[role] = cells.ids(logs.fields[field])
            if len(rounded := cells.rounded_ids(logs.fields[field])):
                said = (
                    f"{counted(len(rounded), 'value')} of {field} look rounded by a spreadsheet, like "
                    f"{rounded.iloc[0]}, so different ones may count as one {role}. Export that column as text."
                )
                notices.append(warning("rounded_ids", said, rounded.iloc[0]))
            if missing := units[role].isna().sum():
                said = f"{field} is missing in {counted(missing, 'dialogue')}; each counts as a group of its own."
                notices.append(warning("missing_unit", said))
    return units, notices
