"""What dialogues have in common: the task that they ran, and a group such as their caller."""

import re

import pandas as pd

from dialexp.errors import counted
from dialexp.io import cells
from dialexp.io.names import needed
from dialexp.model.notices import Notice, note, warning
from dialexp.readers.logs import Logs
from dialexp.settings import DatasetSettings

TASK_NAME = re.compile("(?i)task|item|problem|question|scenario|case")
NO_TASK = "none"  # as dataset.task, says that there is none to be found


def read_units(logs: Logs, settings: DatasetSettings) -> tuple[pd.DataFrame, dict[str, str], list[Notice]]:
    """Each dialogue's `task` and `group`, and the fields that hold them."""
    group = needed(settings.group, logs.fields, "dataset.group") if settings.group else None
    task, notices = _task_field(logs, settings.task, group)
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
    return units, {role: field for role, field in {"task": task, "group": group}.items() if field}, notices


def _task_field(logs: Logs, given: str | None, group: str | None) -> tuple[str | None, list[Notice]]:
    if given is not None:
        return None if given.casefold() == NO_TASK else needed(given, logs.fields, "dataset.task"), []
    field = group if group and TASK_NAME.search(group) else logs.task_field
    said = f"Took {field} as the task; dataset.task names another field, or {NO_TASK}."
    return field, [note("task", said)] if field else []
