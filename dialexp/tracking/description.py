"""The description of an MLflow run, which is the first thing that its page shows."""

from typing import Any

from dialexp.model.flat import with_verdicts
from dialexp.model.stored import StoredResult
from dialexp.report import markdown
from dialexp.report.numbers import p_value, percent
from dialexp.report.views import as_markdown

LONGEST = 5000  # characters that MLflow keeps


def fitted(text: str, room: int = LONGEST, rest: str = "summary.md") -> str:
    """Cut after a whole line, with a pointer to the `rest`."""
    if len(text) <= room:
        return text
    pointer = f"\n\n*Cut here. The rest is in {rest}, among the artifacts.*\n"
    return text[: room - len(pointer)].rpartition("\n")[0].rstrip() + pointer


def describe(result: StoredResult) -> str:
    if "selection" not in result:
        return fitted(as_markdown(result))
    selection = result["selection"]
    means = [[task, *accuracies(result, task).values()] for task in selection["measure"]]
    blocks = ["\n**Mean accuracy over the folds**", markdown.table(["Task", *selection["selectors"]], means)]
    if tests := with_verdicts(result["significance"], result["alpha"]):
        rows = [[test["task"], test["against"], verdict(test), test["test"]] for test in tests]
        blocks += [
            f"**Tests of {markdown.text(selection['selector'])}**",
            markdown.table(["Task", "Against", "Verdict", "Test"], rows),
        ]
    method = fitted("\n\n".join(blocks), LONGEST * 3 // 5, "significance.csv")
    return fitted(as_markdown(result), LONGEST - len(method)) + method


def accuracies(result: StoredResult, task: str) -> dict[str, str]:
    spell = percent if result["selection"]["measure"][task] == "accuracy" else "R² {:.2f}".format
    return {name: spell(scored["accuracy"][task]) for name, scored in result["selection"]["selectors"].items()}


def verdict(test: dict[str, Any]) -> str:
    return str(test["verdict"]) if test["p"] is None else f"{test['verdict']}, p {p_value(test['p'])}"
