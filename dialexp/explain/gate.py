"""A verdict for pipelines."""

from dialexp.errors import DialexpError, suggestion
from dialexp.model.corpus import Corpus
from dialexp.model.results import Gap, Gate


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


def judge(gaps: list[Gap], margins: dict[str, float]) -> Gate | None:
    """An outcome trips the gate when its whole interval is worse than the margin."""
    tripped = []
    for gap in gaps:
        least_loss = gap.interval[0] if gap.lower_is_better else -gap.interval[1]
        if least_loss > margins.get(gap.outcome, float("inf")):
            tripped.append(gap.outcome)
    return Gate(margins=margins, tripped=tripped) if margins else None
