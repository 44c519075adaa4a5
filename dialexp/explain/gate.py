"""A verdict for pipelines."""

from collections.abc import Iterator

from dialexp.errors import DialexpError, suggestion
from dialexp.model.corpus import Corpus
from dialexp.model.results import Gap, Gate, Interval, Segment


def margins_for(gate: float | dict[str, float] | None, corpus: Corpus) -> dict[str, float]:
    """A single margin holds for every outcome."""
    margins = gate if isinstance(gate, dict) else {} if gate is None else dict.fromkeys(corpus.outcomes, gate)
    for name, margin in margins.items():
        if name not in corpus.outcomes:
            raise DialexpError(
                f"gate names '{name}', which is not in dataset.outcome. {suggestion(str(name), corpus.outcomes)}"
            )
        if margin >= 1 and corpus.is_binary(name):
            raise DialexpError(
                f"A gate of {margin} can never trip for {name}, a share. For {margin} points, write {margin / 100}."
            )
    return margins


def judge(gaps: list[Gap], segments: list[Segment], margins: dict[str, float], alpha: float) -> Gate | None:
    """An outcome passes only if the data can tell, and no interval that counts is wholly worse than the margin.

    `segments` are those that are gated one by one.
    """
    reasons = [
        {"outcome": gap.outcome, **reason}
        for gap in gaps
        if gap.outcome in margins
        for reason in _reasons(
            gap, [s for s in segments if s.outcome == gap.outcome and s.q <= alpha], margins[gap.outcome]
        )
    ]
    tripped = list(dict.fromkeys(reason["outcome"] for reason in reasons))
    return Gate(margins=margins, tripped=tripped, reasons=reasons) if margins else None


def _reasons(gap: Gap, segments: list[Segment], margin: float) -> Iterator[dict[str, str]]:
    def is_worse(interval: Interval) -> bool:
        return (interval[0] if gap.lower_is_better else -interval[1]) > margin

    if gap.missing and gap.missing.unequal:
        yield {"kind": "lost_outcomes"}
    if gap.test == "too_few_days":
        yield {"kind": "too_few_days"}
    if is_worse(gap.interval):
        yield {"kind": "worse"}
    elif gap.same_mix and is_worse(gap.same_mix.interval):
        yield {"kind": "worse_at_same_mix"}
    for segment in segments:
        if is_worse(segment.interval):
            yield {"kind": "worse_in_segment", "field": segment.field, "value": segment.value}
