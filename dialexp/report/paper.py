"""The paper's Tables 3 and 4, which list what was chosen in at least three folds of five."""

from typing import Any

Counts = dict[str, int]


def feature_counts(same_task: dict[str, Counts], jedi: Counts, folds: int) -> tuple[list[str], list[list[Any]]]:
    """Headers, and a row per feature: in how many folds each task's own classifier chose it, and JEDI."""
    columns = {f"For {task}": counts for task, counts in same_task.items() if task != "system"}
    columns |= {"For the system": same_task["system"], "JEDI": jedi}
    names = dict.fromkeys(
        name for counts in columns.values() for name, count in counts.items() if 5 * count >= 3 * folds
    )
    return ["Feature", *columns], [[name, *(counts.get(name, "") for counts in columns.values())] for name in names]
