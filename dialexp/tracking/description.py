"""The description of an MLflow run, which is the first thing that its page shows."""

from dialexp.report import markdown
from dialexp.report.numbers import p_value, percent
from dialexp.report.views import as_markdown
from dialexp.results.comparison import ComparisonResult
from dialexp.results.selection import AccuracyTest, Selection
from dialexp.results.stored import AnyResult
from dialexp.results.tables import calibrated_first, selector_verdict

LONGEST = 5000  # characters that MLflow keeps


def fitted(text: str, room: int = LONGEST, rest: str = "summary.md") -> str:
    """The text, cut after a whole line if it is too long, with a pointer to the `rest`."""
    if len(text) <= room:
        return text
    pointer = f"\n\n*Cut here. The rest is in {rest}, among the artifacts.*\n"
    return text[: room - len(pointer)].rpartition("\n")[0].rstrip() + pointer


def describe(result: AnyResult) -> str:
    """The summary, and for a comparison the accuracies and their tests."""
    if not isinstance(result, ComparisonResult) or not (selection := result.selection):
        return fitted(as_markdown(result))
    means = [[task, *accuracies(selection, task).values()] for task in selection.measure]
    blocks = ["\n**Mean accuracy over the folds**", markdown.table(["Task", *selection.selectors], means)]
    if tests := calibrated_first(result.significance):
        rows = [[test["task"], test["against"], verdict(test, result.alpha), test["test"]] for test in tests]
        blocks += [
            f"**Tests of {markdown.text(selection.selector)}**",
            markdown.table(["Task", "Against", "Verdict", "Test"], rows),
        ]
    method = fitted("\n\n".join(blocks), LONGEST * 3 // 5, "significance.csv")
    return fitted(as_markdown(result), LONGEST - len(method)) + method


def accuracies(selection: Selection, task: str) -> dict[str, str]:
    """Each selector's accuracy on one task, as text."""
    scores = {name: scored.accuracy[task] for name, scored in selection.selectors.items()}
    return {
        name: percent(score) if selection.measure[task] == "accuracy" else f"R² {score:.2f}"
        for name, score in scores.items()
    }


def verdict(test: AccuracyTest, alpha: float) -> str:
    """What a test of accuracy says, with its p-value."""
    return selector_verdict(test, alpha) + ("" if test["p"] is None else f", p {p_value(test['p'])}")
