"""Tokens and cost, each counted once however many spans state them."""

from dialexp.readers.otel.spans import Span

KEYS = {
    "input_tokens": ("gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens"),
    "output_tokens": ("gen_ai.usage.output_tokens", "gen_ai.usage.completion_tokens"),
    "cost": ("gen_ai.usage.cost",),
}


class Meter:
    """Asked about a conversation's spans in order of time."""

    def __init__(self) -> None:
        self.totals: dict[str, set[float]] = {name: set() for name in KEYS}

    def own_usage(self, span: Span) -> dict[str, float]:
        """What a span states beyond the sum of those inside it.

        Some agents state a running total, which exceeds that sum by just what they stated before.
        """
        usage = {}
        for name, keys in KEYS.items():
            if (amount := _stated(span, keys)) is None:
                continue
            beyond = amount - _inside(span, keys)
            if beyond == amount or (beyond > 0 and round(beyond, 9) not in self.totals[name]):
                usage[name] = beyond
            if span.operation == "invoke_agent":
                self.totals[name].add(round(amount, 9))
        return usage


def _stated(span: Span, keys: tuple[str, ...]) -> float | None:
    return next((float(span.attributes[key]) for key in keys if key in span.attributes), None)


def _inside(span: Span, keys: tuple[str, ...]) -> float:
    return sum(max(_stated(child, keys) or 0, _inside(child, keys)) for child in span.children)
