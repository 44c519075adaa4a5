"""`dialexp compare`, `explain` and `describe`, which take paths as they are typed."""

import re
from collections.abc import Sequence
from pathlib import Path

from dialexp.errors import DialexpError
from dialexp.runner.command import setting

SETTING = re.compile(r"~|-|\+*[A-Za-z_][\w./@]*=")
USAGE = {
    "compare": "dialexp compare OLD NEW [NEWER ...] [KEY=VALUE ...]",
    "explain": "dialexp explain LOG [KEY=VALUE ...]",
    "describe": "dialexp describe PATH [KEY=VALUE ...]",
}


def as_overrides(name: str, arguments: Sequence[str]) -> list[str]:
    """The paths come first. One that looks like a setting is a path if it exists."""
    count = next(
        (k for k, word in enumerate(arguments) if SETTING.match(word) and not Path(word).expanduser().exists()),
        len(arguments),
    )
    paths, rest = list(arguments[:count]), list(arguments[count:])
    format = [] if any(word.startswith("dataset=") for word in rest) else ["dataset=auto"]
    config = ["--config-name", name] * (name == "explain")
    if {"-h", "--help"} & set(rest):
        return [*config, *format, "--help"]
    if not paths:
        raise DialexpError(f"Write: {USAGE[name]}. One path is enough if it holds all versions.")
    if odd := [path for path in paths if "${" in path]:
        raise DialexpError(f"{odd[0]} holds ${{, which a config would take for a variable. Rename it.")
    # The first path is the baseline, whatever a field calls the versions.
    by_path = (
        ["dataset.system=null"]
        if len(paths) > 1 and not format and not any(word.startswith("dataset.system=") for word in rest)
        else []
    )
    return [*config, *format, setting("dataset.path", paths), *by_path, *rest]
