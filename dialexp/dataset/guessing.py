"""The version, the outcome and the task, where the format or a usual name settles them."""

from collections.abc import Collection, Iterable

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
    "reward score outcome rating csat accuracy success_rate"
)
TASK_NAMES = (
    "task_id task task_name test_id test_case test_case_id test_idx instance_id problem_id question_id "
    "scenario_id scenario case_id example_id item_id sample_id"
)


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
    """A field that lies deeper, such as a part of the reward, yields to one at the top."""
    scores = [name for name in logs.score_fields if name in logs.fields]
    names = scores or named_like(OUTCOME_NAMES, logs)
    names = [name for name in names if logs.fields[name].notna().any()]
    names = [name for name in names if scores or name.count(".") == names[0].count(".")]
    names = [name for name in names if squeezed(name) == "success"] or names
    candidates = _distinct(names, logs) or {name: logs.fields[name] for name in names[:1]}
    if len(candidates) > 1:
        raise _ambiguous("outcome", "outcome", candidates)
    if not candidates:
        possible = [name for name in logs.fields if is_numeric(logs.fields[name]) and logs.fields[name].nunique() > 1]
        choice = f"Add dataset.outcome with one of: {listing(possible, 20)}; or" if possible else "Give"
        raise DialexpError(
            f"No field has the usual name of an outcome, such as success or reward. {choice} a table of outcomes by id "
            f"in dataset.join. The fields are: {listing(logs.fields, 20)}."
        )
    (name,) = candidates
    return name, [note("outcome", f"Took {name} as the outcome; dataset.outcome names another field.")]


def is_numeric(column: pd.Series | None) -> bool:
    """Whether it holds numbers or yes and no, and nothing else."""
    return column is not None and 0 < cells.filled(column).count() == cells.numbers(column, "point").count()


def guess_task(logs: Logs, taken: Collection[str | None]) -> tuple[str | None, list[Notice]]:
    """A field of which the versions share values. One that only sorts the tasks into kinds yields to theirs."""
    versions = logs.index["version"]

    def shared(labels: pd.Series) -> int:
        return int((versions.groupby(labels).nunique() > 1).sum())

    candidates = _distinct([name for name in named_like(TASK_NAMES, logs) if name not in taken], logs)
    if versions.nunique() > 1:
        candidates = {name: labels for name, labels in candidates.items() if shared(labels) >= ENOUGH_TASKS}
    if candidates:
        finest = max(candidates, key=lambda name: candidates[name].nunique())
        if any((labels.groupby(candidates[finest]).nunique() > 1).any() for labels in candidates.values()):
            raise _ambiguous("task", "task", candidates)
        return finest, []
    for name in (name for name in logs.fields if squeezed(name) in ("id", "filename")):
        if 2 * shared(labels := cells.text(logs.fields[name])) > labels.nunique() >= ENOUGH_TASKS:
            said = f"The versions share their values of {name}. If those are tasks, dataset.task={name} pairs them."
            return None, [note("shared_ids", said)]
    return None, []
