"""A verdict for pipelines."""

from collections.abc import Iterable
from typing import Any

from dialexp.errors import DialexpError, suggestion


def margins_for(gate: float | dict[str, float] | None, outcomes: Iterable[str]) -> dict[str, float]:
    """A single margin holds for every outcome."""
    if not isinstance(gate, dict):
        return {} if gate is None else dict.fromkeys(outcomes, gate)
    for name in gate.keys() - set(outcomes):
        raise DialexpError(f"gate names '{name}', which is not in dataset.outcome. {suggestion(str(name), outcomes)}")
    return gate


def judge(gaps: list[dict[str, Any]], margins: dict[str, float]) -> dict[str, Any] | None:
    """An outcome trips the gate when its whole interval is worse than the margin."""
    tripped = []
    for gap in gaps:
        least_loss = gap["interval"][0] if gap["lower_is_better"] else -gap["interval"][1]
        if least_loss > margins.get(gap["outcome"], float("inf")):
            tripped.append(gap["outcome"])
    return {"margins": margins, "tripped": tripped} if margins else None
