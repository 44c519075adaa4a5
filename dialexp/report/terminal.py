"""A result in one screen. Text from logs is never read as markup or control codes."""

from collections.abc import Iterable, Sequence
from textwrap import shorten

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from dialexp.errors import listing, printable
from dialexp.report import answer, defined, gap_sentences
from dialexp.report.numbers import percent
from dialexp.results.comparison import ComparisonResult
from dialexp.results.records import RunResult

NOTE_LENGTH = 150
STYLES = {"better": "bold green", "worse": "bold red"}


def say(label: str, text: object, style: str = "bold") -> None:
    """Print a labelled line. Paths, links and commands are not wrapped, so that they can be copied."""
    whole = label in ("Report", "MLflow", "Command") or not Console().is_terminal
    Console(soft_wrap=whole).print(Text.assemble((printable(f"{label}: "), style), printable(text)))


def paragraph(text: str) -> None:
    """Print a paragraph after an empty line."""
    Console(soft_wrap=not Console().is_terminal).print(Text(f"\n{printable(text)}"))


def table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a table."""
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for header in headers:
        grid.add_column(Text(printable(header)), overflow="fold")
    for row in rows:
        grid.add_row(*(Text(printable(cell)) for cell in row))
    console = Console()
    (console if console.is_terminal else Console(width=160)).print(grid)


def remarks(result: RunResult) -> None:
    """Print what was skipped, the notes and the warnings."""
    if skipped := [f"{reason} ({count:,})" for reason, count in result.data.skipped.items()]:
        say("Skipped", "; ".join(skipped))
    for note in result.notes:
        say("Note", shorten(note, NOTE_LENGTH, placeholder=" … (see the report)"), "dim")
    for warning in result.warnings:
        say("Warning", warning, "bold yellow")


def show(result: ComparisonResult) -> None:
    """Print a comparison."""
    say("Run", result.name)
    for role, side in result.data.sides.items():
        say(role.capitalize(), f"{side.name} ({answer.side_line(side)})")
    for gap, said in zip(result.gaps, answer.answer(result), strict=True):
        paragraph(said)
        say(f"Gap in {gap.outcome}", answer.gap_line(result, gap), STYLES.get(gap.verdict, "bold"))
        if result.causes(gap):
            if not gap.significant and not gap.same_mix:
                say("Power", gap_sentences.reach(gap))
            table(*answer.share_table(result, gap))
    if result.defined:
        print()
        table(*defined.table(result))
    for line in defined.judge_lines(result):
        say("Judge", line)
    print()
    if selection := result.selection:
        scores = (
            f"{task} {percent(accuracy)} (majority {percent(selection.majority[task])})"
            for task, accuracy in selection.accuracy.items()
            if selection.measure[task] == "accuracy"
        )
        say(f"Accuracy of {selection.selector}", ", ".join(scores))
        say("Selected most often", listing(selection.features, 4) or "nothing")
    if crashes := answer.crash_line(result):
        say("Crashes", crashes)
    remarks(result)
    if result.run.choices["dataset"] == "auto":
        say("Command", result.run.command)
    if gate := gap_sentences.gate_line(result):
        say("Gate", gate, STYLES["worse" if result.gate and result.gate.tripped else "better"])


def heading(title: str) -> None:
    """Print a title after an empty line."""
    Console(soft_wrap=True).print(Text(f"\n{printable(title)}", "bold"))
