"""`dialexp describe`: what some logs hold, and how to compare them."""

import shlex
from contextlib import suppress

from dialexp import credentials
from dialexp.dataset import doubts, guessing
from dialexp.dataset.sides import MOST_VERSIONS
from dialexp.errors import DialexpError, counted, listing
from dialexp.io import cells
from dialexp.masking.secrets import masked
from dialexp.model.notices import skip_counts, texts
from dialexp.progress import step
from dialexp.readers import read
from dialexp.readers.auto import advising
from dialexp.readers.logs import Logs
from dialexp.report import terminal
from dialexp.runner.checks import check_composed
from dialexp.runner.command import Command, setting
from dialexp.runner.hydra_internals import as_if_running
from dialexp.runner.parts import build
from dialexp.settings import FileSettings, as_list

MOST_FIELDS = 80


def describe_logs(command: Command) -> int:
    """Carry out `dialexp describe`, and give its exit status."""
    config = command.compose()
    check_composed(config)
    with credentials.remembered(command.secrets), as_if_running(config), step("Reading the logs"):
        dataset = build(config.dataset, "dataset")
        if not isinstance(dataset, FileSettings):
            raise DialexpError("describe needs a dataset that reads files. Leave out dataset=.")
        with advising(dataset):
            logs = read(dataset)
    logs = logs.indexed(version=logs.index["file"])
    terminal.say("Format", logs.format + " (simulated)" * cells.says_simulated(logs.fields))
    sizes = {"dialogue": len(logs.index), "turn": logs.sizes[0], "tool call": logs.sizes[1]}
    held = [counted(count, noun) for noun, count in sizes.items()]
    terminal.say("Holds", ", ".join([*held, counted(logs.flag("crashed").sum(), "crash", "crashes")]))
    if logs.tools:
        terminal.say("Tools", listing(f"{tool} ({count:,})" for tool, count in logs.tools.most_common()))
    print()
    _show_fields(logs)
    notices = [*logs.notices, *doubts.incomplete(logs)]
    if skipped := skip_counts(notices):
        terminal.say("Skipped", "; ".join(f"{reason} ({count:,})" for reason, count in skipped.items()))
    for said in texts(notices, "warning"):
        terminal.say("Warning", said, "bold yellow")
    _suggest(dataset, logs, command.overrides)
    return 0


def _show_fields(logs: Logs) -> None:
    rows = []
    for name, column in list(logs.fields.items())[:MOST_FIELDS]:
        counts = cells.text(column).value_counts()
        rows.append([name, f"{counts.sum():,}", f"{len(counts):,}", listing(counts.index[:4])])
    terminal.table(["Field", "Filled", "Distinct", "Most common values"], [row for row in rows if row[1] != "0"])
    if more := list(logs.fields)[MOST_FIELDS:]:
        terminal.say("More fields", listing(more, 40))
    print()


def _suggest(dataset: FileSettings, logs: Logs, overrides: list[str]) -> None:
    """Where nothing settles a role, the command has a word in capitals."""
    paths, roles = list(map(str, as_list(dataset.path))), dict[str, str | None]()
    try:
        roles["system"] = dataset.system if dataset.system not in (None, "system") else guessing.guess_version(logs)[0]
    except DialexpError as error:
        is_ambiguous = str(error).startswith("Several")
        terminal.say(
            "Version",
            error if is_ambiguous else "these seem to be one version's logs. Give another's too, or use explain.",
        )
        roles["system"], paths = ("FIELD", paths) if is_ambiguous else (None, [*paths, "NEW"])
    if roles["system"] in logs.fields:
        logs = logs.indexed(version=cells.labels(logs.fields[roles["system"]]))
        if len(names := logs.index["version"].dropna().unique()) > MOST_VERSIONS:
            roles |= {"baseline": names[-2], "alternate": names[-1]}
    try:
        roles["outcome"] = guessing.guess_outcome(logs)[0]
    except DialexpError as error:
        roles["outcome"] = "FIELD"
        terminal.say("Outcome", str(error).partition(" The fields are")[0])
    with suppress(DialexpError):
        roles["task"] = logs.task_field or guessing.guess_task(logs, [roles["system"]])
    given = {
        override.partition("=")[0]: override
        for override in overrides
        if not override.startswith(("dataset=auto", "dataset.path="))
    }
    settings = {f"dataset.{key}": setting(f"dataset.{key}", value) for key, value in roles.items() if value} | given
    terminal.say("Command", masked(shlex.join(["dialexp", "compare", *paths, *settings.values()])))
