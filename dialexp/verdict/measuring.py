"""The verdict on every outcome of two sides."""

from typing import NamedTuple

from dialexp.model.contrast import Contrast
from dialexp.results.gaps import Gap, Gate, Reason, Segment
from dialexp.verdict.gaps import measure_gap
from dialexp.verdict.gate import Margins, margins_for, reasons_against, shared_level
from dialexp.verdict.segments import segment_gaps


class Measured(NamedTuple):
    """Each outcome's gap, the gaps within segments, and the gate."""

    gaps: list[Gap]
    segments: list[Segment]
    gate: Gate | None


def measure(contrast: Contrast, alpha: float = 0.05, gate: Margins = None) -> Measured:
    """Measure and judge each outcome. `gate` is a margin for all outcomes, or one for each."""
    margins = margins_for(gate, contrast.unfiltered or contrast)
    gaps, segments, level = [], [], shared_level(alpha, margins, contrast)
    reasons = [Reason(outcome=name, kind="not_measured") for name in margins if name not in contrast.outcomes]
    for outcome in contrast.outcomes:
        gap, parts = measure_gap(contrast, outcome, alpha), segment_gaps(contrast, outcome, alpha)
        gaps.append(gap)
        segments += parts
        if outcome in margins:
            gated = [part for part in parts if contrast.segments_named and part.q <= level]
            is_at_stake = level < alpha and gap.verdict == "worse"
            reasons += reasons_against(
                measure_gap(contrast, outcome, level) if is_at_stake else gap, gated, margins[outcome]
            )
    return Measured(gaps, segments, Gate.of(margins, reasons))
