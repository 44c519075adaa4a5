"""The gate, which fails a pipeline if an outcome got worse or cannot be judged."""

import shlex
from collections.abc import Iterator

from dialexp.errors import DialexpError, listing, suggestion
from dialexp.model.corpus import Corpus
from dialexp.results.gaps import Gap, Reason, Segment
from dialexp.results.records import Interval

Margins = float | dict[str, float] | None


def margins_for(gate: Margins, corpus: Corpus) -> dict[str, float]:
    """The margin of each gated outcome. A single number holds for all of them. A gate never guesses."""
    margins = gate if isinstance(gate, dict) else {} if gate is None else dict.fromkeys(corpus.outcomes, gate)
    if margins and not corpus.ordered:
        raise DialexpError(
            f"The gate needs to know which version came first: {listing(corpus.versions)}. "
            "Nothing in the logs says. Name it in dataset.baseline; in a history, set order."
        )
    for name, margin in margins.items():
        if name not in corpus.outcomes:
            raise DialexpError(
                f"gate names '{name}', which is not in dataset.outcome. {suggestion(str(name), corpus.outcomes)}"
            )
        if name in corpus.undirected and corpus.outcomes[name].nunique() > 1:
            raise DialexpError(
                f"The gate needs to know whether more {name} is better. If less is, set "
                f"{shlex.quote(f'dataset.lower_is_better={name}')}; if more is, set 'dataset.lower_is_better=[]'."
            )
        if margin >= 1 and corpus.is_binary(name):
            raise DialexpError(
                f"A gate of {margin} can never trip for {name}, a share. For {margin} points, write {margin / 100}."
            )
    return margins


def shared_level(alpha: float, margins: dict[str, float], corpus: Corpus) -> float:
    """The level of each gated outcome's test, so that all together have a single one's rate of false alarms."""
    return alpha / max(sum(corpus.outcomes[name].nunique() > 1 for name in margins if name in corpus.outcomes), 1)


def reasons_against(gap: Gap, segments: list[Segment], margin: float) -> Iterator[Reason]:
    """Why the outcome does not pass, if it does not. `segments` are those that are gated one by one."""

    def exceeds_margin(interval: Interval) -> bool:
        return (interval[0] if gap.lower_is_better else -interval[1]) > margin

    if gap.undecided or (gap.missing and gap.missing.unequal):
        yield Reason(outcome=gap.outcome, kind=gap.undecided or "lost_outcomes")
    if gap.verdict == "worse" and exceeds_margin(gap.at_same_mix.interval):
        yield Reason(outcome=gap.outcome, kind="worse" if exceeds_margin(gap.interval) else "worse_at_same_mix")
    for segment in segments:
        if exceeds_margin(segment.interval):
            yield Reason(outcome=gap.outcome, kind="worse_in_segment", field=segment.field, value=segment.value)
