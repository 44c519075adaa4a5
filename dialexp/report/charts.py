"""Where things go in a chart, in percent of its width or height. The templates draw them."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import cycle
from typing import NamedTuple

from dialexp.report.answer import Share
from dialexp.report.trade_offs import Point
from dialexp.results.gaps import Gap, Scale
from dialexp.results.selection import PathPoint

COLOURS = {"jedi": "#3563d8", "serena": "#d9822b", "same_task": "#12805c", "majority": "#7d8ba1"}
OTHER_COLOURS = ["#8e4ec6", "#c8402f", "#0e8fa3", "#8a6d3b", "#c2569b", "#6b8e23"]


def colours(names: Iterable[str]) -> dict[str, str]:
    """A colour for each name. A built-in selector has the same one in every report."""
    return COLOURS | dict(zip(sorted(set(names) - set(COLOURS)), cycle(OTHER_COLOURS)))


@dataclass(frozen=True)
class Axis:
    low: float
    high: float

    @classmethod
    def around(cls, values: Iterable[float | None], margin: float = 0.06) -> "Axis":
        """An axis that holds these values, with some room at both ends."""
        known = [value for value in values if value is not None] or [0.0]
        pad = margin * ((max(known) - min(known)) or abs(known[0]) or 1)
        return cls(min(known) - pad, max(known) + pad)

    @classmethod
    def towards_better(cls, points: Iterable[Point], scale: Scale) -> "Axis":
        """An axis for the versions' values of one outcome, whose far end is the better one."""
        axis = cls.around((point.outcomes[scale.outcome] for point in points), 0.15)
        return cls(axis.high, axis.low) if scale.lower_is_better else axis

    def at(self, value: float) -> float:
        """The value's place, from 0 to 100."""
        return round(min(max(100 * (value - self.low) / (self.high - self.low), 0), 100), 2)

    def between(self, one: float, other: float) -> str:
        """The CSS for a bar from one value to another."""
        return f"left:{self.at(min(one, other))}%;width:{abs(self.at(one) - self.at(other)):.2f}%"

    def ticks(self, most: int = 6) -> list[float]:
        """Round values along the axis."""
        low, high = sorted((self.low, self.high))
        unit = 10.0 ** math.floor(math.log10((high - low) / most))
        step = next(unit * k for k in (1, 2, 5, 10, 20) if (high - low) / (unit * k) <= most)
        return [float(f"{k * step:.12g}") for k in range(math.ceil(low / step), math.floor(high / step) + 1)]


class Bar(NamedTuple):
    """One part of a gap in the waterfall, and the ends of its interval there."""

    share: Share
    start: float
    whisker: list[float]


def waterfall(parts: list[Share], gap: Gap) -> tuple[Axis, list[Bar]]:
    """The axis and the bars, of which each starts where the one before it ended."""
    start, bars = 0.0, []
    for part in parts:
        bars.append(Bar(part, start, [start + end for end in part.interval or ()]))
        start += part.contribution
    return Axis.around([0.0, *gap.interval, *(end for bar in bars for end in (bar.start, *bar.whisker))]), bars


def lambda_lines(path: list[PathPoint], task: str) -> dict[str, list[tuple[float, float]]]:
    """Each selector's accuracy against -log10 λ, so that models grow to the right."""
    lines: dict[str, list[tuple[float, float]]] = {}
    for point in path:
        if point.task == task and point.lambda_:
            lines.setdefault(point.selector, []).append((-math.log10(point.lambda_), point.accuracy))
    return lines


def lambda_ticks(axis: Axis) -> list[tuple[float, float]]:
    """Round values of λ, each with its place on the axis."""
    powers = range(math.floor(-axis.high), math.ceil(-axis.low) + 1)
    places = [(-math.log10(k * 10.0**power), k * 10.0**power) for power in powers for k in (1, 2, 5)]
    return [(place, lam) for place, lam in places if axis.low <= place <= axis.high]
