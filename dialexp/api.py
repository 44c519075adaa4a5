"""dialexp from Python."""

from collections.abc import Sequence

from dialexp.errors import DialexpError
from dialexp.result import Result
from dialexp.runner.command import Command
from dialexp.runner.single import run_single


def run(overrides: Sequence[str] = ()) -> Result:
    """One run of the command line, such as `run(["dataset=setB", "tracking=none"])`, without its printing."""
    command = Command.parse([overrides] if isinstance(overrides, str) else overrides)
    config = command.compose()
    if command.is_sweep(config):
        raise DialexpError("run() gives one result. Call it once per job, or sweep from the command line.")
    return run_single(command, config)
