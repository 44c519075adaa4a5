"""The description of an MLflow run, which is the first thing that its page shows."""

import re

from dialexp.report import markdown
from dialexp.report.numbers import p_value, percent
from dialexp.report.views import as_markdown
from dialexp.results.comparison import ComparisonResult
from dialexp.results.selection import AccuracyTest, Selection
from dialexp.results.stored import AnyResult
from dialexp.results.tables import calibrated_first, selector_verdict

LONGEST = 5000  # characters that MLflow keeps
MOST_FOLDS = 15


def fitted(text: str, room: int = LONGEST, rest: str = "summary.md") -> str:
    """The text, cut after a whole line if it is too long, with a pointer to the `rest`."""
    if len(text) <= room:
        return text
    pointer = f"\n\n*Cut here. The rest is in {rest}, among the artifacts.*\n"
    return text[: room - len(pointer)].rpartition("\n")[0].rstrip() + pointer


def describe(result: AnyResult) -> str:
    """The summary, and for a comparison the accuracies, the folds and the tests."""
    summary = _spaced(as_markdown(result))
    if not isinstance(result, ComparisonResult) or not (selection := result.selection):
        return fitted(summary)
    means = [[task, *accuracies(selection, task).values()] for task in selection.measure]
    blocks = ["\n**Mean accuracy over the folds**", markdown.table(["Task", *selection.selectors], means)]
    blocks += [f"**Accuracy of {markdown.text(selection.selector)} in each fold**", markdown.table(*_folds(selection))]
    if tests := calibrated_first(result.significance):
        rows = [[test["task"], test["against"], verdict(test, result.alpha), test["test"]] for test in tests]
        blocks += [
            f"**Tests of {markdown.text(selection.selector)}**",
            markdown.table(["Task", "Against", "Verdict", "Test"], rows),
        ]
    method = fitted(_spaced("\n\n".join(blocks)), LONGEST // 2, "the CSV files")
    return fitted(summary, LONGEST - len(method)) + method


def _spaced(text: str) -> str:
    """With room between the columns of its tables, which MLflow draws without any."""
    return re.sub(r"(?m)^\| (?!---).*", lambda row: row[0].replace(" | ", "&emsp; | "), text)


def _folds(selection: Selection) -> tuple[list[str], list[list[object]]]:
    """A row for each of the first folds, numbered as the steps of `fold_accuracy`."""
    rows: dict[int, dict[str, str]] = {}
    for model in selection.models:
        if model.selector == selection.selector and model.headline:
            score = _score(selection, model.task, model.accuracy)
            rows.setdefault(model.repeat * selection.folds + model.fold, {})[model.task] = score
    shown = [[fold, *(own.get(task, "") for task in selection.measure)] for fold, own in sorted(rows.items())]
    return ["Fold", *selection.measure], shown[:MOST_FOLDS] + [["…"]] * (len(shown) > MOST_FOLDS)


def _score(selection: Selection, task: str, score: float) -> str:
    return percent(score) if selection.measure[task] == "accuracy" else f"R² {score:.2f}"


def accuracies(selection: Selection, task: str) -> dict[str, str]:
    """Each selector's accuracy on one task, as text."""
    return {name: _score(selection, task, scored.accuracy[task]) for name, scored in selection.selectors.items()}


def verdict(test: AccuracyTest, alpha: float) -> str:
    """What a test of accuracy says, with its p-value."""
    return selector_verdict(test, alpha) + ("" if test["p"] is None else f", p {p_value(test['p'])}")
