"""`dialexp compare` and `dialexp describe`, which take paths as they are typed."""

import re
from collections.abc import Sequence
from pathlib import Path

from dialexp.errors import DialexpError
from dialexp.runner.command import setting

SETTING = re.compile(r"~|-|\+*[A-Za-z_][\w./@]*=")
USAGE = {"compare": "dialexp compare OLD NEW [KEY=VALUE ...]", "describe": "dialexp describe PATH [KEY=VALUE ...]"}


def as_overrides(name: str, arguments: Sequence[str]) -> list[str]:
    """The paths come first. One that looks like a setting is a path if it exists."""
    count = next(
        (k for k, word in enumerate(arguments) if SETTING.match(word) and not Path(word).expanduser().exists()),
        len(arguments),
    )
    paths, rest = list(arguments[:count]), list(arguments[count:])
    format = [] if any(word.startswith("dataset=") for word in rest) else ["dataset=auto"]
    if {"-h", "--help"} & set(rest):
        return [*format, "--help"]
    if not paths or (name == "compare" and len(paths) > 2):
        many = f"It got {len(paths)} paths; put a pattern in quotes, or give its folder. " if paths else ""
        raise DialexpError(f"{many}Write: {USAGE[name]}. One path is enough if it holds both versions.")
    if odd := [path for path in paths if "${" in path]:
        raise DialexpError(f"{odd[0]} holds ${{, which a config would take for a variable. Rename it.")
    # The first path is the baseline, whatever a field calls the versions.
    by_path = (
        ["dataset.system=null"]
        if len(paths) == 2 and not format and not any(word.startswith("dataset.system=") for word in rest)
        else []
    )
    return [*format, setting("dataset.path", paths), *by_path, *rest]
