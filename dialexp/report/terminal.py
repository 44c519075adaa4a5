"""A result in one screen. Text from logs is never read as markup or control codes."""

import re
from collections.abc import Iterable, Sequence
from textwrap import shorten

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from dialexp.errors import printable
from dialexp.report.blocks import Line, Opening, Summary, TextTable
from dialexp.results.records import RunResult

NOTE_LENGTH = 90  # characters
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
    """Print the warnings, what was skipped, and the notes."""
    warn(result.warnings)
    _notes(result)


def warn(warnings: Iterable[str]) -> None:
    """Print these warnings."""
    for warning in warnings:
        say("Warning", warning, "bold yellow")


def _notes(result: RunResult) -> None:
    if skipped := [f"{reason} ({count:,})" for reason, count in result.data.skipped.items()]:
        say("Skipped", "; ".join(skipped))
    if notes := result.notes:
        # A note's first clause says what was assumed, and the rest how to change that.
        brief = (shorten(re.split(r"[;:.] |\.$", note)[0], NOTE_LENGTH, placeholder=" …") for note in notes)
        say("Notes", f"{'. '.join(brief)}. The report has them in full.", "dim")


def answer(summary: Summary, result: RunResult) -> None:
    """Print the first part of a result's summary: the answer and the warnings."""
    for line in summary.head:
        say(*line)
    for block in summary.blocks:
        match block:
            case Opening():
                _opening(block)
            case Line() if block.text:
                say(block.label, block.text, STYLES.get(block.tone, "bold"))
            case TextTable() if block.rows:
                print()
                table(*block)
    print(flush=True)
    warn(result.warnings)


def closing(summary: Summary, result: RunResult) -> None:
    """Print the rest. The gate comes last."""
    for line in summary.details:
        if line.text:
            say(line.label, line.text)
    _notes(result)
    if result.run.choices.get("dataset") == "auto" and result.kind == "comparison":
        say("Command", result.run.command)
    if gate := summary.gate:
        say(gate.label, gate.text, STYLES[gate.tone])


def _opening(opening: Opening) -> None:
    console = Console(soft_wrap=not Console().is_terminal)
    console.print(Text(f"\n{printable(opening.verdict)}", STYLES.get(opening.tone, "bold")))
    for text in filter(
        None, [opening.context, opening.setup, *(f"- {cause}" for cause in opening.causes), opening.next, opening.terms]
    ):
        console.print(Text(printable(text)))


def heading(title: str) -> None:
    """Print a title after an empty line."""
    Console(soft_wrap=True).print(Text(f"\n{printable(title)}", "bold"))
