"""Find which differences between two dialogue systems matter, from their logs."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from dialexp.errors import DialexpError
from dialexp.version import __version__

if TYPE_CHECKING:
    from dialexp.api import compare, load, run
    from dialexp.dataset.frames import make_corpus
    from dialexp.result import Result
    from dialexp.selection.estimators import JEDI, SERENA
    from dialexp.solver.path import multitask_path

__all__ = [
    "JEDI",
    "SERENA",
    "DialexpError",
    "Result",
    "__version__",
    "compare",
    "load",
    "make_corpus",
    "multitask_path",
    "run",
]

# Imported on first use, so that `--help` does not wait for numba or scikit-learn.
_HOMES = {
    "JEDI": "selection.estimators",
    "SERENA": "selection.estimators",
    "Result": "result",
    "compare": "api",
    "load": "api",
    "make_corpus": "dataset.frames",
    "multitask_path": "solver.path",
    "run": "api",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'dialexp' has no attribute {name!r}")
    return getattr(import_module(f"dialexp.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
