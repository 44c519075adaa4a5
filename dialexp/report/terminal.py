"""A result in one screen. Text from logs is never read as markup or control codes."""

from collections.abc import Iterable, Sequence
from textwrap import shorten

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from dialexp.errors import listing, printable
from dialexp.model.stored import StoredResult
from dialexp.report import answer, cause_sentences, gap_sentences
from dialexp.report.numbers import Units, percent

NOTE_LENGTH = 150
STYLES = {"better": "bold green", "worse": "bold red"}


def say(label: str, text: object, style: str = "bold") -> None:
    """Paths, links and commands are not wrapped, so that they can be copied."""
    whole = label in ("Report", "MLflow", "Command") or not Console().is_terminal
    Console(soft_wrap=whole).print(Text.assemble((printable(f"{label}: "), style), printable(text)))


def paragraph(text: str) -> None:
    Console(soft_wrap=not Console().is_terminal).print(Text(f"\n{printable(text)}"))


def table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for header in headers:
        grid.add_column(Text(printable(header)), overflow="fold")
    for row in rows:
        grid.add_row(*(Text(printable(cell)) for cell in row))
    console = Console()
    (console if console.is_terminal else Console(width=160)).print(grid)


def remarks(result: StoredResult) -> None:
    if skipped := [f"{reason} ({count:,})" for reason, count in result["data"]["skipped"].items()]:
        say("Skipped", "; ".join(skipped))
    for note in result["notes"]:
        say("Note", shorten(note, NOTE_LENGTH, placeholder=" … (see the report)"), "dim")
    for warning in result["warnings"]:
        say("Warning", warning, "bold yellow")


def show(result: StoredResult) -> None:
    say("Run", result.name)
    for role in ("baseline", "alternate"):
        say(role.capitalize(), f"{result['data'][role]['name']} ({answer.side_line(result, role)})")
    for gap, said in zip(result["gaps"], answer.answer(result), strict=True):
        units, findings = Units(gap), cause_sentences.causes_of(result, gap)
        paragraph(said)
        line = f"{units.change(gap['difference'])} ({answer.precision(result, gap)})"
        say(f"Gap in {gap['outcome']}", line, STYLES.get(gap_sentences.verdict(gap), "bold"))
        if findings:
            if not gap["significant"] and not gap.get("same_mix"):
                say("Power", gap_sentences.reach(gap))
            table(*answer.share_table(gap, findings))
    print()
    selection = result["selection"]
    scores = (
        f"{task} {percent(accuracy)} (majority {percent(selection['majority'][task])})"
        for task, accuracy in selection["accuracy"].items()
        if selection["measure"][task] == "accuracy"
    )
    say(f"Accuracy of {selection['selector']}", ", ".join(scores))
    say("Selected most often", listing(selection["features"], 4) or "nothing")
    if crashes := answer.crash_line(result):
        say("Crashes", crashes)
    remarks(result)
    if result["run"]["choices"]["dataset"] == "auto":
        say("Command", result["run"]["command"])
    if gate := gap_sentences.gate_line(result):
        say("Gate", gate, STYLES["worse" if result.tripped else "better"])


def heading(title: str) -> None:
    Console(soft_wrap=True).print(Text(f"\n{printable(title)}", "bold"))
