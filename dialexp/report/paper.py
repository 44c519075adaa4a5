"""The paper's weights, and its Tables 3 and 4, which list what was chosen in at least three folds of five."""

from typing import Any

from dialexp.report.numbers import plain
from dialexp.results.comparison import ComparisonResult
from dialexp.results.selection import Selection
from dialexp.results.sweep import Setting

Counts = dict[str, int]
Table = tuple[list[str], list[list[Any]]]
NAMES = {"jedi": "JEDI", "serena": "SERENA"}


def counts_of_run(selection: Selection) -> Table:
    """The table for one run."""
    selectors, own = selection.selectors, selection.selector
    shown = {name: selectors[name].features for name in ("jedi", own) if name not in ("same_task", "majority")}
    return _counts(selectors["same_task"].features_by_task, shown, selection.all_folds)


def coefficients(result: ComparisonResult, selection: Selection) -> Table:
    """The paper's β*: a row per feature, and a column per task."""
    by_task = selection.coefficients
    rows = [
        [result.features[name].description, *(plain(own[name], 2) if name in own else "" for own in by_task.values())]
        for name in dict.fromkeys(name for own in by_task.values() for name in own)
    ]
    return ["Feature", *(f"Being {result.data.alternate.name}" if task == "system" else task for task in by_task)], rows


def counts_of_setting(setting: Setting) -> Table:
    """The table for one setting of a sweep."""
    shown = {"jedi": setting.jedi, **setting.other_selectors}
    return _counts(setting.same_task, shown, setting.folds)


def _counts(same_task: dict[str, Counts], selectors: dict[str, Counts], folds: int) -> Table:
    """Headers, and a row per feature: in how many folds each task's own classifier chose it, and each selector."""
    columns = {f"For {task}": counts for task, counts in same_task.items() if task != "system"}
    columns |= {"For the system": same_task.get("system", {})}
    columns |= {NAMES.get(name, name): counts for name, counts in selectors.items()}
    names = dict.fromkeys(
        name for counts in columns.values() for name, count in counts.items() if 5 * count >= 3 * folds
    )
    return ["Feature", *columns], [[name, *(counts.get(name, "") for counts in columns.values())] for name in names]
