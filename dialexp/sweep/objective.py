"""The number in a result that a sweeper optimises."""

from collections.abc import Mapping
from typing import Any

from dialexp.errors import DialexpError, suggestion


def number_at(result: Mapping[str, Any], objective: str) -> float:
    """The number under a dotted name, such as `selection.auc.success` or `gaps.0.difference`."""
    found: Any = result
    rest = objective
    while rest and isinstance(found, Mapping | list):
        parts = found if isinstance(found, Mapping) else {str(k): item for k, item in enumerate(found)}
        # An outcome's name may hold a dot itself.
        key = max((key for key in parts if f"{rest}.".startswith(f"{key}.")), key=len, default=None)
        if key is None:
            missing = rest.partition(".")[0]
            raise DialexpError(
                f"objective={objective}: the result has no '{missing}' there. {suggestion(missing, parts)}"
            )
        found, rest = parts[key], rest[len(key) + 1 :]
    if rest or not isinstance(found, int | float):
        hint = f" {suggestion('', found)}" if isinstance(found, Mapping) else ""
        raise DialexpError(f"objective={objective} is no number in this job's result.{hint}")
    return float(found)
