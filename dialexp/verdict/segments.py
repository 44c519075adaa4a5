"""The gap within each value of each segment."""

from dataclasses import replace

import numpy as np
from scipy import special

from dialexp.arrays import Bools
from dialexp.io.paths import natural
from dialexp.model.contrast import Contrast
from dialexp.results.gaps import Segment
from dialexp.stats.gaps import GapTest, gap
from dialexp.stats.multiplicity import benjamini_hochberg
from dialexp.stats.slopes import two_sided

FEWEST_DIALOGUES = 5  # on each side, below which a value has no gap of its own
LARGEST_REST = 1 / 3  # a segment stands out only if the gap of the other dialogues is under this share of its own


def segment_gaps(contrast: Contrast, outcome: str, alpha: float) -> list[Segment]:
    """The gap in each value of each segment, with q-values that allow for the number of all of them."""
    known = contrast.outcomes[outcome].notna().to_numpy()
    tested = [
        (name, value, inside, found)
        for name, labels in contrast.segments.items()
        for value in sorted(labels.unique(), key=natural)
        if (found := _gap_among(contrast, outcome, inside := known & (labels == value).to_numpy(), alpha))
    ]
    if not tested:
        return []
    segments = []
    for (name, value, inside, found), q in zip(
        tested, benjamini_hochberg(np.array([row[3].p for row in tested])), strict=True
    ):
        rest = _gap_among(contrast, outcome, known & ~inside, alpha, same_mix=True) if q <= alpha else None
        segments.append(
            Segment(
                outcome=outcome,
                field=name,
                value=value,
                baseline=found.baseline,
                alternate=found.alternate,
                difference=found.difference,
                interval=found.interval,
                q=q,
                dialogues=np.bincount(contrast.side[inside]).tolist(),
                rest=rest.difference if rest else None,
                stands_out=rest is not None and _moves_against(found, rest, alpha, len(tested)),
            )
        )
    return segments


def _gap_among(
    contrast: Contrast, outcome: str, chosen: Bools, alpha: float, *, same_mix: bool = False
) -> GapTest | None:
    rows = np.flatnonzero(chosen)
    side, design = (
        contrast.side[rows],
        (contrast.design if same_mix else replace(contrast.design, strata=None)).take(rows),
    )
    units = np.arange(len(rows)) if design.clusters is None else design.clusters
    if (
        np.bincount(side, minlength=2).min() < FEWEST_DIALOGUES
        or min(len(np.unique(units[side == k])) for k in (0, 1)) < 2
    ):
        return None
    return gap(contrast.outcomes[outcome].to_numpy(dtype=float)[rows], side, design, contrast.is_binary(outcome), alpha)


def _moves_against(segment: GapTest, rest: GapTest, alpha: float, comparisons: int) -> bool:
    """Whether the rest went the other way or hardly moved, and the two differ by more than chance."""
    errors = np.array([np.ptp(found.interval) for found in (segment, rest)]) / (2 * special.ndtri(1 - alpha / 2))
    differs = two_sided(segment.difference - rest.difference, errors @ errors, np.inf) * comparisons <= alpha
    return bool(differs and rest.difference / segment.difference < LARGEST_REST)
