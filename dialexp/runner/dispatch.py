"""Which work a command line asks for. Heavy libraries are imported only once the config has proved valid."""

import sys
from collections.abc import Sequence
from pathlib import Path

from omegaconf import DictConfig

from dialexp.errors import DialexpError
from dialexp.runner import shortcuts
from dialexp.runner.command import CONF, RERUN, Command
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
    if arguments[:1] == [RERUN] and not {"-h", "--help"} & set(arguments):
        return _rerun(arguments[1:])
    with noting_mistakes(arguments):
        if (shortcut := "".join(arguments[:1])) in shortcuts.USAGE:
            arguments = shortcuts.as_overrides(shortcut, arguments[1:])
        command = Command.parse(["--help"] if shortcut == RERUN else arguments)
    if command.flags.hydra_help or command.flags.shell_completion:
        return _ask_hydra(arguments)
    if _only_shows(command):
        return 0
    if shortcut == "describe":
        from dialexp.runner.describing import describe_logs

        return describe_logs(command)
    with noting_mistakes(arguments):
        config = command.compose()
    return _carry_out(command, config)


def _only_shows(command: Command) -> bool:
    """Prints the help or the config, if the flags ask for one."""
    flags = command.flags
    if flags.help:
        from dialexp.runner.help import help_text

        print(help_text(command))
    elif flags.cfg or flags.info:
        command.compose()  # for its clear errors, and to take credentials out
        command.check_single()
        if flags.cfg:
            command.hydra.show_cfg(command.config_name, command.overrides, flags.cfg, flags.package, flags.resolve)
        else:
            command.hydra.show_info(flags.info, command.config_name, command.overrides)
    return bool(flags.help or flags.cfg or flags.info)


def _carry_out(command: Command, config: DictConfig) -> int:
    if command.is_sweep(config):
        from dialexp.runner.sweep import run_sweep

        return run_sweep(command, config)
    from dialexp.runner.single import run_single

    result = run_single(command, config, aloud=True)
    invalid = config.get("step") == "validate" and any(participant["errors"] for participant in result["participants"])
    return 1 if invalid else 3 if result.tripped else 0


def _rerun(arguments: Sequence[str]) -> int:
    from dialexp.report.terminal import say
    from dialexp.runner import rerun

    command, saved = rerun.command_for(arguments)
    if _only_shows(command):
        return 0
    config = command.compose()
    place = config.hydra.sweep if command.is_sweep(config) else config.hydra.run
    folder = Path(place.dir).resolve()
    if folder == Path(arguments[0]).expanduser().resolve():
        raise DialexpError("Run again in its own folder, a run would replace its settings. Choose another folder.")
    place.dir = str(folder)
    status = _carry_out(command, config)
    said, differs = rerun.differences(saved, folder, arguments[1:])
    say("Rerun", said, "bold yellow" if differs else "bold")
    return status


def _ask_hydra(arguments: Sequence[str]) -> int:
    import hydra

    sys.argv = [sys.argv[0], *arguments]
    hydra.main(config_path=str(CONF), config_name="config", version_base="1.3")(_ask_hydra)()
    return 0
