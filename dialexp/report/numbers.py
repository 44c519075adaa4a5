"""Numbers as people read them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from dialexp.results.gaps import Measurement, Scale
from dialexp.results.history import Outcome
from dialexp.results.statements import Difference


def plain(value: float | None, digits: int = 3) -> str:
    """About `digits` significant digits, without an exponent unless the number is tiny."""
    if value is None:
        return "–"
    if value == round(value) or not 1e-6 <= abs(value) < 1e15:
        text = f"{value:,.0f}" if value == round(value) and abs(value) < 1e15 else f"{value:.2g}"
    else:
        text = f"{value:,.{max(digits - 1 - math.floor(math.log10(abs(value))), 0)}f}"
        text = text.rstrip("0").rstrip(".") if "." in text else text
    return text.replace("-", "−")


def percent(value: float | None) -> str:
    """A share, such as `12.5%`."""
    return "–" if value is None else f"{value:.1%}".replace("-", "−")


def p_value(p: float) -> str:
    """Such as `= 0.03` or `< 0.001`."""
    return "< 0.001" if p < 0.001 else f"= {p:.3f}" if p < 0.1 else f"= {p:.2f}"


def rounded(count: int) -> str:
    """The count rounded up to two significant digits."""
    unit = 10 ** max(len(str(count)) - 2, 0)
    return f"{math.ceil(count / unit) * unit:,}"


def amount(value: float | None, unit: str) -> str:
    """A value as a percentage if its unit is a share, and else as a plain number."""
    return percent(value) if unit.startswith("share") else plain(value)


def with_unit(value: float | None, unit: str) -> str:
    """Such as `0.14 per turn`."""
    return f"{amount(value, unit)} {'' if unit in ('as logged', 'score') else unit.removeprefix('share ')}".strip()


def movement(row: Difference) -> str:
    """A feature's means, such as `0.21 → 0.14 per turn`."""
    return f"{amount(row.baseline, row.unit)} → {with_unit(row.alternate, row.unit)}"


def level(outcome: Scale | Outcome, value: float | None) -> str:
    """An outcome's level, as a percentage if it is a share."""
    return percent(value) if outcome.binary else plain(value)


def size(outcome: Scale | Outcome, value: float) -> str:
    """The size of a change, in points if the outcome is a share."""
    return f"{100 * abs(value):.1f} points" if outcome.binary else plain(abs(value))


def between(outcome: Scale | Outcome, interval: Sequence[float] | None) -> str:
    """The interval of a level."""
    return " to ".join(level(outcome, end) for end in interval) if interval and None not in interval else "no interval"


def rank(ends: Sequence[int] | None) -> str:
    """Such as "1" or "1–3"."""
    return "–" if not ends else str(ends[0]) if ends[0] == ends[1] else f"{ends[0]}–{ends[1]}"


@dataclass(frozen=True)
class Units:
    """One outcome's values: percent and points for a binary one, else its own units."""

    gap: Measurement

    def level(self, value: float | None) -> str:
        """One side's mean."""
        return percent(value) if self.gap.binary else "–" if value is None else self._fixed(value)

    def signed(self, value: float) -> str:
        """A difference with its sign."""
        text = self._fixed(100 * value if self.gap.binary else value)
        return text if text[0] == "−" or not text.strip("0.") else f"+{text}"

    def change(self, value: float) -> str:
        """A difference with its sign and its unit."""
        return self.signed(value) + (" points" if self.gap.binary else "")

    def size(self, value: float) -> str:
        """A difference with its unit, but no sign."""
        return self.change(abs(value)).removeprefix("+")

    def span(self, interval: Sequence[float]) -> str:
        """An interval, such as `−3.1 to +0.4`."""
        return f"{self.signed(interval[0])} to {self.signed(interval[1])}"

    def helps(self, value: float) -> bool:
        """Whether this difference is for the better."""
        return bool((value > 0) != self.gap.lower_is_better)

    def tone(self, value: float) -> str:
        """`better` or `worse`, or an empty text if neither may be said."""
        return "" if not self.gap.judged else "better" if self.helps(value) else "worse"

    def _fixed(self, value: float) -> str:
        """As many decimals as the gap's own precision supports."""
        width = (self.gap.interval[1] - self.gap.interval[0]) * (100 if self.gap.binary else 1)
        decimals = (
            max(1 - math.floor(math.log10(width)), int(self.gap.binary))
            if width > max(1e-12, 1e-6 * abs(self.gap.difference))
            else 2
        )
        return f"{round(value, decimals) + 0.0:,.{decimals}f}".replace("-", "−")
