"""Which work a command line asks for. Heavy libraries are imported only once the config has proved valid."""

import sys
from collections.abc import Sequence

from dialexp.runner import shortcuts
from dialexp.runner.command import CONF, Command
from dialexp.runner.folders import noting_mistakes
from dialexp.version import __version__


def dispatch(arguments: Sequence[str]) -> int:
    """The exit status."""
    if arguments[:1] == ["ui"]:
        from dialexp.tracking.ui import serve

        return serve(arguments[1:])
    if arguments[:1] == ["log"]:
        from dialexp.tracking.backfill import log_later

        return log_later(arguments[1:])
    if "--version" in arguments:
        print(f"dialexp {__version__}")
        return 0
    with noting_mistakes(arguments):
        if (shortcut := "".join(arguments[:1])) in shortcuts.USAGE:
            arguments = shortcuts.as_overrides(shortcut, arguments[1:])
        command = Command.parse(arguments)
    if command.flags.help:
        from dialexp.runner.help import help_text

        print(help_text(command))
        return 0
    if any(getattr(command.flags, flag) for flag in ("hydra_help", "cfg", "info", "shell_completion")):
        return _ask_hydra(arguments)

    if shortcut == "describe":
        from dialexp.runner.describing import describe_logs

        return describe_logs(command)

    from dialexp.runner.single import run_single

    with noting_mistakes(arguments):
        config = command.compose()
    if command.is_sweep(config):
        from dialexp.runner.sweep import run_sweep

        return run_sweep(command, config)
    result = run_single(command, config, aloud=True)
    invalid = config.get("step") == "validate" and any(participant["errors"] for participant in result["participants"])
    return 1 if invalid else 3 if result.tripped else 0


def _ask_hydra(arguments: Sequence[str]) -> int:
    import hydra

    sys.argv = [sys.argv[0], *arguments]
    hydra.main(config_path=str(CONF), config_name="config", version_base="1.3")(_ask_hydra)()
    return 0
