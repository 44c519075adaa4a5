"""The version, the outcome and the task, where the format or a usual name settles them."""

from collections.abc import Collection, Iterable

import numpy as np
import pandas as pd

from dialexp.dataset.shared_tasks import ENOUGH_TASKS
from dialexp.errors import DialexpError, listing
from dialexp.io import cells
from dialexp.io.names import squeezed
from dialexp.model.notices import Notice, note, warning
from dialexp.readers.logs import Logs

VERSION_NAMES = "system version variant arm condition treatment release build model agent_version prompt_version"
OUTCOME_NAMES = (
    "success successful is_success task_success solved resolved is_resolved pass passed correct is_correct "
    "reward score outcome rating csat accuracy success_rate exact_match acc"
)
TASK_NAMES = (
    "task_id task task_name test_id test_case test_case_id test_idx instance_id problem_id question_id "
    "scenario_id scenario case_id example_id item_id sample_id doc_id doc_hash"
)
CLEAR_Z = 1.96


def named_like(usual: str, logs: Logs) -> list[str]:
    """The fields whose last part is one of the `usual` names, in that order."""
    order = [squeezed(name) for name in usual.split()]
    ranks = {name: order.index(last) for name in logs.fields if (last := squeezed(name.rpartition(".")[2])) in order}
    return sorted(ranks, key=lambda name: (name.count("."), ranks[name]))


def _distinct(names: Iterable[str], logs: Logs) -> dict[str, pd.Series]:
    """The labels of those that vary. Of fields that part the dialogues in the same way, the first stands for all."""
    found: dict[bytes, tuple[str, pd.Series]] = {}
    for name in names:
        if name in logs.fields and (labels := cells.labels(logs.fields[name])).nunique() > 1:
            found.setdefault(pd.factorize(labels)[0].tobytes(), (name, labels))
    return dict(found.values())


def _ambiguous(role: str, key: str, candidates: dict[str, pd.Series]) -> DialexpError:
    shown = [f"dataset.{key}={name} ({listing(labels.dropna().unique(), 3)})" for name, labels in candidates.items()]
    return DialexpError(f"Several fields could be the {role}. Add one of: {'; '.join(shown[:12])}.")


def guess_version(logs: Logs) -> tuple[str | None, list[Notice]]:
    """None stands for the paths, which are the versions if there are several."""
    candidates = _distinct([*logs.version_fields, *named_like(VERSION_NAMES, logs)], logs)
    files = logs.index.get("file")
    if files is not None and files.nunique() > 1:
        mixed = [name for name, labels in candidates.items() if (labels.groupby(files).nunique() > 1).any()]
        said = (
            f"Each path counts as one version, though {listing(mixed)} varies within one. "
            "dataset.where keeps one value, and dataset.system compares the values instead."
        )
        return None, [warning("mixed_versions", said)] if mixed else []
    if len(candidates) > 1 and "system" not in candidates:
        raise _ambiguous("version", "system", candidates)
    if not candidates:
        raise DialexpError(
            "No field with a usual name tells two versions apart. Give a path per version, name the field in "
            f"dataset.system, or set dataset.time and dataset.split_at. The fields are: {listing(logs.fields, 20)}."
        )
    name = "system" if "system" in candidates else next(iter(candidates))
    return name, [note("version", f"Took {name} as the version; dataset.system names another field.")]


def guess_outcome(logs: Logs) -> tuple[str, list[Notice]]:
    """The format's score, or the field with an outcome's usual name. It is an error if several could be.

    A field that lies deeper, such as a part of the reward, yields to one at the top. Others yield to `success`
    only if they move as it does, since it may just say that the run ended.
    """
    scores = [name for name in logs.score_fields if name in logs.fields]
    names = scores or named_like(OUTCOME_NAMES, logs)
    names = [name for name in names if logs.fields[name].notna().any()]
    names = [name for name in names if scores or name.count(".") == names[0].count(".")]
    if success := next((name for name in names if squeezed(name) == "success"), None):
        measured = {name: _movement(logs, name) for name in names if is_numeric(logs.fields[name]) and len(names) > 1}
        if others := [name for name in measured if measured[name] != measured.get(success, measured[name])]:
            raise _ambiguous(
                "outcome", "outcome", {name: cells.labels(logs.fields[name]) for name in [success, *others]}
            )
        names = [success]
    candidates = _distinct(names, logs) or {name: logs.fields[name] for name in names[:1]}
    if len(candidates) > 1:
        raise _ambiguous("outcome", "outcome", candidates)
    if not candidates:
        kinds = {name: cells.labels(column).nunique() for name, column in logs.fields.items()}
        possible = [name for name in kinds if kinds[name] == 2]
        possible += [name for name in kinds if kinds[name] > 2 and is_numeric(logs.fields[name])]
        possible += ["turns"] * int(logs.sizes[0] > len(logs.index)) + ["tool_calls"] * bool(logs.tools)
        choice = f"Add dataset.outcome with one of: {listing(possible, 20)}; or" if possible else "Give"
        raise DialexpError(
            f"No field has the usual name of an outcome, such as success or reward. {choice} a table of outcomes by id "
            "or a SWE-bench report in dataset.join. A feature that you define can be one too. "
            f"The fields are: {listing(logs.fields, 20)}."
        )
    (name,) = candidates
    return name, [note("outcome", f"Took {name} as the outcome; dataset.outcome names another field.")]


def _movement(logs: Logs, field: str) -> list[int]:
    """From each version to the next, 1 if the field clearly rose, -1 if it fell, and else 0. One version is halved."""
    values, versions = cells.numbers(logs.fields[field], "point"), logs.index["version"]
    if versions.nunique() < 2:
        versions = logs.index.get("time", logs.index.index.to_series()).rank(pct=True) > 0.5
    tasks = logs.task_field or guess_task(logs, [], strict=False)
    if tasks:  # so that a task's difficulty hides nothing
        values = values - values.groupby(cells.ids(logs.fields[tasks])).transform("mean")
    means = values.groupby(versions).agg(["mean", "sem"])
    errors = np.hypot(means["sem"], means["sem"].shift()) * (np.sqrt(2) if tasks else 1)
    return list((np.sign(means["mean"].diff()) * (means["mean"].diff().abs() > CLEAR_Z * errors)).fillna(0))


def is_numeric(column: pd.Series | None) -> bool:
    """Whether it holds numbers or yes and no, and nothing else."""
    return column is not None and 0 < cells.filled(column).count() == cells.numbers(column, "point").count()


def guess_task(logs: Logs, taken: Collection[str | None], *, strict: bool = True) -> str | None:
    """The field with a task's usual name of which the versions share values; the finest, if some only sort the tasks.

    If `strict`, it is an error that two such fields cross each other. Otherwise, a single version has no task.
    """
    versions = logs.index["version"]
    candidates = _distinct([name for name in named_like(TASK_NAMES, logs) if name not in taken], logs)
    if versions.nunique() > 1 or not strict:
        shared = {name: (versions.groupby(labels).nunique() > 1).sum() for name, labels in candidates.items()}
        candidates = {name: labels for name, labels in candidates.items() if shared[name] >= ENOUGH_TASKS}
    finest = max(candidates, key=lambda name: candidates[name].nunique(), default=None)
    if (
        strict
        and finest
        and any((labels.groupby(candidates[finest]).nunique() > 1).any() for labels in candidates.values())
    ):
        raise _ambiguous("task", "task", candidates)
    return finest
