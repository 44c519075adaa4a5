"""The answer and its table, for the report, the terminal and the summary alike."""

from textwrap import shorten
from typing import NamedTuple

from dialexp.errors import counted, listing
from dialexp.report import cause_sentences, gap_sentences, setup
from dialexp.report.blocks import Opening, with_terms
from dialexp.report.gap_sentences import reach
from dialexp.report.numbers import Units, movement, p_value
from dialexp.results.comparison import Answer, ComparisonResult, Side
from dialexp.results.explanation import ExplanationResult
from dialexp.results.gaps import Estimate, Gap
from dialexp.results.records import Interval
from dialexp.results.statements import Finding, Statement

CRASH_LENGTH = 80  # characters
KINDS = {
    "finding": "changed and goes with the outcome",
    "changed_only": "changed, with no detectable association with the outcome",
    "outcome_only": "goes with the outcome, with no detectable change",
    "unclear": "may do both, but falls short of a finding",
    "neither": "no evidence of either",
}


class Share(NamedTuple):
    """One part of a gap: a finding's, or that of something else, such as what is unexplained."""

    name: str
    contribution: float
    interval: Interval | None = None
    row: Statement | None = None

    @property
    def is_claimed(self) -> bool:
        """Whether it has a share. A fault, a lead or a giveaway is named without one."""
        return self.row is None or self.interval is not None


def openings(result: Answer) -> list[Opening]:
    """The answer on each outcome. The first also says what differs in the set-up."""
    said = [_opening(result, gap) for gap in result.gaps]
    return [first._replace(setup=setup.line(result)) for first in said[:1]] + said[1:]


def answer(result: Answer) -> list[str]:
    """The same, as a paragraph each."""
    return list(map(str, openings(result)))


def _opening(result: Answer, gap: Gap) -> Opening:
    verdict, *context = gap_sentences.sentences(result, gap)
    causes, closing = cause_sentences.sentences(result, gap)
    if gap.verdict == gap.verdict_overall == "no_gap":
        context.append(reach(gap, result.data.unit))
    if result.data.sampled:
        total = result.data.baseline.dialogues + result.data.alternate.dialogues
        context.append(
            f"The gap is that of all {total:,} dialogues; the explanation is on a sample of {result.data.sampled:,}."
        )
    opening = Opening(verdict, " ".join(context), causes, " ".join(closing), gap.verdict)
    return with_terms(opening._replace(named=_lists_of_tasks(result, gap)))


def _lists_of_tasks(result: Answer, gap: Gap) -> list[list[str]]:
    lists = [gap.tasks.lost, gap.tasks.won] if gap.tasks else []
    lists += [gap.repeats.broke] if gap.repeats else []
    lists += [own for row in gap.accounting or [] for own in (row.lost_tasks, row.lost_by_omission)]
    return lists + [own or [] for entry, _ in result.named(gap) for own in (entry.lost, entry.won)]


def precision(result: Answer, gap: Gap, estimate: Estimate) -> str:
    """The interval and the p-value of one of a gap's estimates."""
    return f"{100 * (1 - result.alpha):g}% interval {Units(gap).span(estimate.interval)}, p {p_value(estimate.p)}"


def gap_line(result: Answer, gap: Gap) -> str:
    """The gap in figures. Where the mix differs, those on which the verdict rests come first."""
    own, overall = (
        f"{Units(gap).change(row.difference)} ({precision(result, gap, row)})" for row in (gap.at_same_mix, gap)
    )
    return f"{own} at the same mix; {overall} over all dialogues" if gap.same_mix else overall


def tags(finding: Finding) -> list[str]:
    """The labels that stand beside a finding's name."""
    labels = {
        "traffic, not the system": finding.traffic,
        "early": finding.early,
        "gives the outcome away": finding.giveaway,
        "curved": finding.curve,
    }
    return [label for label, holds in labels.items() if holds]


def shares(result: Answer, gap: Gap, most: int) -> list[Share]:
    """The gap's parts: what the answer names, the largest other findings, the rest, the mix and what is unexplained.

    Only a finding has a share.
    """
    findings, named = result.causes(gap), [row for _, row in result.named(gap)]
    others = [row for row in findings if not any(row is own for own in named)]
    room = max(most - len(named), 0)
    rest = others[room:] if len(others) > room + 1 else []
    parts = [
        Share(row.feature, row.contribution, row.interval, row)
        if isinstance(row, Finding) and (row.contribution or not row.giveaway)
        else Share(row.feature, 0, None, row)
        for row in [*named, *others[: len(others) - len(rest)]]
    ]
    if rest:
        parts.append(Share(counted(len(rest), "smaller finding"), sum(finding.contribution for finding in rest)))
    if same := gap.same_mix:
        parts.append(Share(f"the mix of {' and '.join(same.fields)}", gap.difference - same.difference))
    return [*parts, Share("unexplained", gap.at_same_mix.unexplained, gap.at_same_mix.unexplained_interval)]


def share_table(result: Answer, gap: Gap) -> tuple[list[str], list[list[str]]]:
    """The headers and the rows of the table of the gap's parts."""
    units = Units(gap)
    rows = [
        [
            " ".join([part.name, *(f"[{tag}]" for tag in (tags(part.row) if isinstance(part.row, Finding) else []))]),
            movement(part.row) if part.row else "",
            (units.signed(part.contribution) if part.is_claimed else "no share")
            + (f" ({units.span(part.interval)})" if part.interval else ""),
        ]
        for part in shares(result, gap, most=4)
    ]
    return ["Finding", "Baseline → alternate", "Points of the gap" if gap.binary else "Part of the gap"], rows


def side_line(side: Side, unit: str = "dialogue") -> str:
    """Such as "115 dialogues, 1,204 turns"."""
    counts = {
        unit: side.dialogues,
        "turn": side.turns,
        "tool call": side.tool_calls,
        "broken record": side.broken,
    }
    return ", ".join(counted(count, noun) for noun, count in counts.items() if count)


def crash_line(result: ComparisonResult | ExplanationResult) -> str:
    """The most common messages, each with its side and its first ids."""
    said = [
        f"{crash.dialogues:,} in {result.data.sides[crash.side].name}: "
        f"{shorten(crash.message, CRASH_LENGTH, placeholder=' …')} ({listing(crash.ids, 3)})"
        for crash in result.crashes[:3]
    ]
    return "; ".join(said + ["more in the report"] * (len(result.crashes) > 3))
