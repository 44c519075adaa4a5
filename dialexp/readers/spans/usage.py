"""Tokens and cost, each counted once however many spans state them."""

from dialexp.readers.chat.message import Usage
from dialexp.readers.spans.tree import Span

DECIMALS = 9  # to which two sums of costs must agree to be the same


class Meter:
    """Ask it about a conversation's spans in order of time."""

    def __init__(self) -> None:
        self.agents_totals: dict[str, set[float]] = {name: set() for name in Usage._fields}

    def added_by(self, span: Span) -> Usage:
        """What a span states beyond the sum of those inside it.

        Some agents state a running total, which exceeds that sum by just what they stated before.
        """
        added = {}
        for name, stated in span.usage._asdict().items():
            if stated is None:
                continue
            beyond = float(stated) - _inside(span, name)
            if beyond == float(stated) or (beyond > 0 and round(beyond, DECIMALS) not in self.agents_totals[name]):
                added[name] = beyond
            if span.kind == "agent":
                self.agents_totals[name].add(round(float(stated), DECIMALS))
        return Usage(**added)


def _inside(span: Span, name: str) -> float:
    return sum(max(float(getattr(child.usage, name) or 0), _inside(child, name)) for child in span.children)
