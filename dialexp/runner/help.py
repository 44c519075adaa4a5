"""The text of `--help`."""

import json
import re
import textwrap
from pathlib import Path

from hydra.types import RunMode

from dialexp.runner.checks import plain_tree
from dialexp.runner.command import Command
from dialexp.settings import dotted

INTRODUCTION = """\
dialexp: version B scores differently from version A. What changed, and which changes matter?

It reads both versions' logs, selects features with JEDI, and writes its results under outputs/ and to MLflow.

Usage:
  dialexp explain LOG            one version: what goes with its failures
  dialexp compare OLD NEW        two versions' logs, in any format that it knows; settings may follow
  dialexp compare A B C ...      three or more: standings, and each against the first
  dialexp describe PATH          what a log holds, and a command for it
  dialexp                        an example on simulated calls
  dialexp dataset=table dataset.path=calls.csv dataset.system=version dataset.outcome=solved
  dialexp -m dataset=setA,setB,setC selector=jedi,serena
  dialexp --config-name history dataset.path=calls.csv dataset.time=started
  dialexp --config-name campaign task=retrieval task.gold=qrels 'task.submissions=[run1,run2]'
  dialexp rerun FOLDER           that run or sweep again, from its saved settings
  dialexp ui                     browse the runs in MLflow
  dialexp log FOLDER             log a run to MLflow later
  dialexp dataset=chat --help    the settings of one option

Exit status: 0 done, 1 failure, 3 the gate did not pass.
"""
CLOSING = "--config-dir DIR adds options of your own; --hydra-help lists Hydra's flags."


def help_text(command: Command) -> str:
    """What `--help` prints for this command's config."""
    config, loader = command.compose(), command.hydra.config_loader
    lines = [INTRODUCTION, "Options (GROUP=OPTION; * is in use):"]
    for group, chosen in reversed(dict(config.hydra.runtime.choices).items()):
        if not group.startswith("hydra") and (names := loader.get_group_options(group)):
            options = ", ".join(f"{name}*" if name == chosen else name for name in names)
            lines.append(textwrap.fill(options, 110, initial_indent=f"  {group:<14}", subsequent_indent=" " * 16))
    lines += ["", "Settings (KEY=VALUE):"]
    comments = _comments(command)
    for key, value in dotted(plain_tree(config)).items():
        if not key.startswith("hydra.") and not key.endswith("_target_"):
            setting = f"  {key}={value if isinstance(value, str) else json.dumps(value)}"
            lines.append(f"{setting:<38} {comments.get((key.split('.')[0], key.split('.')[-1]), '')}".rstrip())
    return "\n".join([*lines, "", CLOSING])


def _comments(command: Command) -> dict[tuple[str, str], str]:
    """The comments of the YAML files in use, by a setting's first and last name."""
    loader = command.hydra.config_loader
    comments: dict[tuple[str, str], str] = {}
    folders = [Path(source.path) for source in loader.get_sources() if source.scheme() == "file"]
    for default in loader.compute_defaults_list(command.config_name, command.overrides, RunMode.MULTIRUN).defaults:
        for file in filter(Path.is_file, (folder / f"{default.config_path}.yaml" for folder in folders)):
            first = (default.package or "").split(".")[0]
            for indent, name, comment in re.findall(
                r"^( *)(\w+):(?:.* # (.*))?", file.read_text("utf-8"), re.MULTILINE
            ):
                first = first if default.package or indent else name
                comments |= {(first, name): comment} if comment else {}
    return comments
