"""The command line. Heavy libraries are imported only once the config has proved valid."""

import gc
import io
import os
import signal
import sys
from collections.abc import Sequence

from dialexp import credentials, progress
from dialexp.errors import DialexpError, explained, printable
from dialexp.runner import shortcuts
from dialexp.runner.command import CONF, Command
from dialexp.version import __version__


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    # Importing makes millions of objects that live to the end: looking for garbage among them is wasted.
    gc.set_threshold(200_000)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    status = execute(sys.argv[1:])
    gc.freeze()
    sys.exit(status)


def execute(arguments: Sequence[str]) -> int:
    """The exit status: 0 when done, 1 on failure, 3 if a gate tripped."""
    try:
        with progress.shown():
            return _dispatch(arguments)
    except (DialexpError, OSError) as error:
        if os.environ.get("HYDRA_FULL_ERROR") == "1":
            raise
        print(f"Error: {printable(credentials.public(explained(error)))}", file=sys.stderr)
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
    return 1


def _dispatch(arguments: Sequence[str]) -> int:
    if arguments[:1] == ["ui"]:
        from dialexp.tracking.ui import serve

        return serve(arguments[1:])
    if arguments[:1] == ["log"]:
        from dialexp.tracking.backfill import log_later

        return log_later(arguments[1:])
    if "--version" in arguments:
        print(f"dialexp {__version__}")
        return 0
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
