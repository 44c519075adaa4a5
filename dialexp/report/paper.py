"""The paper's Tables 3 and 4."""

from typing import Any

SHARE_OF_FOLDS = 0.6  # the paper's three of five


def feature_counts(selection: dict[str, Any]) -> tuple[list[str], list[list[Any]]]:
    """Headers, and a row per feature: in how many folds each task's own classifier chose it, and JEDI."""
    same = selection["selectors"]["same_task"]["features_by_task"]
    columns = {f"For {task}": counts for task, counts in same.items() if task != "system"}
    columns |= {"For the system": same["system"], "JEDI": selection["selectors"]["jedi"]["features"]}
    enough = SHARE_OF_FOLDS * selection["folds"] * selection["repeats"] - 1e-9
    names = dict.fromkeys(name for counts in columns.values() for name, folds in counts.items() if folds >= enough)
    return ["Feature", *columns], [[name, *(counts.get(name, "") for counts in columns.values())] for name in names]
