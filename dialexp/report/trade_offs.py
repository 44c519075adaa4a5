"""Several outcomes at once: one sentence on all of them, the cost of a solved task, and who is beaten."""

from collections.abc import Sequence
from typing import NamedTuple

from dialexp.report.blocks import Opening, joined
from dialexp.report.cause_sentences import change
from dialexp.report.numbers import Units, percent, plain
from dialexp.results.comparison import Answer, ComparisonResult, of_outcome
from dialexp.results.gaps import CLEAR, Cost, Gap


class Point(NamedTuple):
    """A version in the picture of trade-offs."""

    name: str
    outcomes: dict[str, float | None]
    is_beaten: bool


def opening(result: ComparisonResult) -> Opening | None:
    """The sentence on all outcomes, with the costs. None if there is only one outcome."""
    return Opening(sentence(result), " ".join(costs(result.costs))) if len(result.gaps) > 1 else None


def sentence(result: Answer) -> str:
    """Such as "A trade-off: against v1, v2 is 6.0 points higher in solved (better) and 27 higher in ... (worse)"."""
    old, new = result.data.baseline.name, result.data.alternate.name
    clear = [gap for gap in result.gaps if gap.verdict in CLEAR]
    rest = [
        f"{what} {joined(names)}"
        for verdict, what in (("no_gap", "no detectable gap in"), ("cannot_tell", "no verdict on"))
        if (names := [gap.outcome for gap in result.gaps if gap.verdict == verdict])
    ]
    if not clear:
        return f"Between {old} and {new} there is {joined(rest)}."
    said = f"against {old}, {new} is {joined(list(map(_moved, clear)))}{''.join(f', with {part}' for part in rest)}"
    is_traded = {"better", "worse"} <= {gap.verdict for gap in clear}
    return f"{'A trade-off' if is_traded else 'In short'}: {said}{_common_finding(result, clear)}."


def _moved(gap: Gap) -> str:
    difference = gap.clear_difference
    way = "higher" if difference > 0 else "lower"
    return f"{Units(gap).size(difference)} {way} in {gap.outcome}{f' ({gap.verdict})' * gap.judged}"


def _common_finding(result: Answer, gaps: list[Gap]) -> str:
    """The first outcome's largest finding that has a part in all of these gaps, under any related name."""
    along = [
        [row for row in result.causes(gap) if row.contribution * gap.clear_difference > 0 and row.is_clear]
        for gap in gaps
    ]
    for finding in along[0] if len(gaps) > 1 else []:
        names = {finding.feature, *finding.related}
        if all(any(names & {row.feature, *row.related} for row in rows) for rows in along[1:]):
            return f"; {change(finding)} goes with {'both' if len(gaps) == 2 else 'all of these'}"
    return ""


def costs(rows: Sequence[Cost]) -> list[str]:
    """For each amount, what each version spends on a solved task."""
    return [
        f"Per solved task, failed runs included, {row.outcome} is "
        + joined([f"{plain(amount)} for {name}" for name, amount in row.amounts.items() if amount is not None])
        + "."
        for row in rows
        if any(amount is not None for amount in row.amounts.values())
    ]


def variance(result: ComparisonResult, gap: Gap) -> str:
    """How much of the outcome's variance its findings explain."""
    jointly = ", fitted jointly with the other outcomes" * (len(result.gaps) > 1)
    return "".join(
        f"Within a version, they explain {percent(row.explained)} of the variance in {gap.outcome}{jointly}."
        for row in of_outcome(result.variance, gap)
    )


def points(result: ComparisonResult) -> list[Point]:
    """The two versions. One is beaten if the other is clearly better in an outcome, and behind in none."""
    tones = {Units(gap).tone(gap.at_same_mix.difference) for gap in result.gaps if gap.at_same_mix.difference}
    verdicts = {gap.verdict for gap in result.gaps}
    return [
        Point(side.name, {gap.outcome: getattr(gap, role) for gap in result.gaps}, tones == {way} and way in verdicts)
        for (role, side), way in zip(result.data.sides.items(), ("better", "worse"), strict=True)
    ]
