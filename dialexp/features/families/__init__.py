"""A module per family of features. Every module in this folder is found by itself, and defines:

ORDER      its place among the families. Of two features that are exact copies, the earlier one is kept
MEASURES   what it can compute, as features without a term or a scope
extract    a function from `Material` to the blocks of those that these logs give, and any notices
"""

import pkgutil
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from importlib import import_module
from typing import Protocol

from dialexp.features.material import Material
from dialexp.features.matrix import Block
from dialexp.model.feature import Feature
from dialexp.model.notices import Notice


class Family(Protocol):
    ORDER: int
    MEASURES: Sequence[Feature]
    extract: Callable[[Material], Iterable[Block | Notice]]


@cache
def families() -> dict[str, Family]:
    """By name, in their order."""
    modules = {found.name: import_module(f"{__name__}.{found.name}") for found in pkgutil.iter_modules(__path__)}
    return dict(sorted(modules.items(), key=lambda item: item[1].ORDER))
