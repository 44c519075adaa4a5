"""SWE-bench's reports, which say of each task whether a run's patch resolved it."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import PurePath
from typing import Any

import pandas as pd

from dialexp.errors import DialexpError, counted, listing
from dialexp.io.json_records import JsonRecord, documents
from dialexp.io.names import first_of
from dialexp.io.options import ReadOptions
from dialexp.io.sources import Source
from dialexp.io.tables import holds_json
from dialexp.model.notices import warning
from dialexp.readers import endings
from dialexp.readers.logs import Logs

OUTCOME = "resolved"
UNRESOLVED = ("submitted_ids", "unresolved_ids", "empty_patch_ids", "error_ids", "generated", "no_generation")
NOT_TESTED = ("infra_failure_ids", "install_fail", "reset_failed")


@dataclass
class Report:
    """Whether each task was resolved. A report that lists only the resolved ones `is_closed`: all others failed."""

    resolved: dict[str, bool]
    void: set[str] = field(default_factory=set)  # the tasks whose environment failed
    is_closed: bool = False


def of_document(place: str, value: Any) -> Report | None:
    """The report of a whole run, in today's layout or the older one, or that of single tasks; None for other JSON."""
    if not isinstance(value, dict) or not value:
        return None
    if isinstance(passed := value.get("resolved_ids", value.get("resolved")), list):
        failed, void = ([task for key in keys for task in value.get(key) or []] for keys in (UNRESOLVED, NOT_TESTED))
        is_closed = value.keys().isdisjoint(("submitted_ids", "unresolved_ids", "generated"))
        return Report(dict.fromkeys(failed, False) | dict.fromkeys(passed, True), set(void), is_closed)
    by_task = {PurePath(place).parent.name: value} if "patch_exists" in value else value
    if all(isinstance(own, dict) and {"resolved", "patch_exists"} <= own.keys() for own in by_task.values()):
        return Report({task: bool(own["resolved"]) for task, own in by_task.items()})
    return None


def in_file(source: Source, options: ReadOptions) -> Report | None:
    """The report that a file holds, if it is one."""
    if not holds_json(source) or b'"resolved' not in source.head():
        return None
    first = next((entry for entry in documents(source, options) if isinstance(entry, JsonRecord)), None)
    return of_document(source.name, first.value) if first else None


def with_outcomes(logs: Logs, reports: Iterable[tuple[str, Report]]) -> Logs:
    """With the field `resolved`. Each report comes with the name of its path, or with an empty one."""
    named = first_of(["instance_id"], logs.fields) or logs.task_field
    tasks, paths = (logs.fields[named] if named else logs.index["id"]).astype("str"), logs.index["file"]
    resolved, void = pd.Series(logs.fields.get(OUTCOME), tasks.index, object), logs.text("void")
    judged, unmatched = pd.Series(False, tasks.index), list[str]()
    for path, report in reports:
        own = (paths == path) | (not path)
        if not path and paths.nunique() > 1:
            raise DialexpError(
                f"A report is one version's. Give one per path: 'dataset.join=[{listing(paths.unique())}]'."
            )
        listed = own & (tasks.isin(report.resolved) | report.is_closed)
        if (listed & judged & (resolved != tasks.map(report.resolved).fillna(False))).any():
            raise DialexpError(
                f"Two reports on {path or 'these logs'} disagree. Keep one, or give each run its own path."
            )
        resolved, judged = resolved.mask(listed, tasks.map(report.resolved).fillna(False)), judged | listed
        void = void.mask(own & tasks.isin(report.void), endings.SETUP_FAILED)
        unmatched += sorted(report.resolved.keys() - set(tasks[own]))
    if not judged.any():
        raise DialexpError(
            f"No task of the report is in the logs: it has {listing(unmatched, 3)}; they have {listing(tasks, 3)}. "
            "Check that dataset.join names the report of these runs."
        )
    said = f"The reports have {counted(len(unmatched), 'task')} without a run in the logs ({listing(unmatched, 3)})."
    return replace(
        logs.indexed(void=void).noting([warning("unmatched", f"{said} Those do not count.")] * bool(unmatched)),
        fields=logs.fields.assign(**{OUTCOME: resolved}),
        score_fields=(OUTCOME,),
        task_field=logs.task_field or named,
    )
