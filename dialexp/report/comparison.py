"""A comparison in one screen."""

from collections.abc import Iterator

from dialexp.errors import counted
from dialexp.report import answer, defined, gap_sentences, repeats, trade_offs
from dialexp.report.blocks import Block, Line, Summary, TextTable
from dialexp.report.numbers import percent
from dialexp.results.comparison import ComparisonResult

MOST_CHOSEN = 3


def summary(result: ComparisonResult) -> Summary:
    """The summary of two versions."""
    data = result.data
    sizes = " → ".join(f"{side.name} ({counted(side.dialogues, data.unit)})" for side in data.sides.values())
    sides = [
        Line(role.capitalize(), f"{side.name} ({answer.side_line(side, data.unit)})")
        for role, side in data.sides.items()
    ]
    return Summary(
        title=f"dialexp{' on simulated data' * data.simulated}: {sizes}",
        head=[Line("Run", result.name), *sides],
        blocks=list(_blocks(result)),
        details=list(_method(result)),
        gate=gap_sentences.as_line(result.gate, gap_sentences.gate_line(result)),
    )


def _blocks(result: ComparisonResult) -> Iterator[Block]:
    yield from filter(None, [trade_offs.opening(result)])
    for gap, opening in zip(result.gaps, answer.openings(result), strict=True):
        yield opening
        yield Line(f"Gap in {gap.outcome}", answer.gap_line(result, gap), gap.verdict)
        yield Line("Repeats", repeats.of_both(gap))
        if result.causes(gap):
            yield TextTable(*answer.share_table(result, gap))
    yield TextTable(*defined.table(result))
    yield from (Line("Judge", line) for line in defined.judge_lines(result.defined))
    yield Line("Crashes", answer.crash_line(result))


def _method(result: ComparisonResult) -> Iterator[Line]:
    if selection := result.selection:
        scores = (
            f"{task} {percent(accuracy)} (majority {percent(selection.majority[task])})"
            for task, accuracy in selection.accuracy.items()
            if selection.measure[task] == "accuracy"
        )
        yield Line(f"Accuracy of {selection.selector}", ", ".join(scores))
        chosen = [result.features[name].description if name in result.features else name for name in selection.features]
        more = f"; and {len(chosen) - MOST_CHOSEN} more" * (len(chosen) > MOST_CHOSEN)
        yield Line("Selected most often", "; ".join(chosen[:MOST_CHOSEN]) + more or "nothing")
