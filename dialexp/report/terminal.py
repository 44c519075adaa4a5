"""A result in one screen."""

from rich.console import Console
from rich.text import Text

from dialexp.errors import printable
from dialexp.result import Result


def say(label: str, text: object, style: str = "bold") -> None:
    Console(soft_wrap=True).print(Text.assemble((f"{label}: ", style), printable(text)))


def show(result: Result) -> None:
    data, selection = result["data"], result["selection"]
    say("Run", result.name)
    for role in ("baseline", "alternate"):
        say(
            role.capitalize(),
            f"{data[role]['name']}, {data[role]['dialogues']:,} dialogues, {data[role]['turns']:,} turns",
        )
    for task, accuracy in selection["accuracy"].items():
        say(f"Accuracy on {task}", f"{accuracy:.3f} (majority {selection['majority'][task]:.3f})")
    say("Selected", ", ".join(f"{name} ({folds})" for name, folds in selection["features"].items()))
    for warning in result["warnings"]:
        say("Warning", warning, "bold yellow")
    say("Results", result.folder)
