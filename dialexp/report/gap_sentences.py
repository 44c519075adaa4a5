"""Whether there is a gap, in plain sentences."""

from dialexp.errors import counted, listing
from dialexp.report.blocks import Line, such_as
from dialexp.report.numbers import Units, rounded
from dialexp.results.comparison import Answer, ComparisonResult, of_outcome
from dialexp.results.gaps import (
    Gap,
    Gate,
    Reason,
    Segment,
    Tasks,
    Verdict,
)
from dialexp.results.standings import Pair, StandingsResult
from dialexp.stats.dependence import FEWEST_DAYS

VERDICTS: dict[Verdict, str] = {
    "better": "better",
    "worse": "worse",
    "rose": "rose",
    "fell": "fell",
    "no_gap": "no detectable gap",
    "cannot_tell": "cannot tell",
}


def shows_gap(gap: Gap) -> bool:
    """Whether the dialogues that have the outcome differ by more than chance, at the same mix."""
    return (gap.same_mix.verdict if gap.same_mix else gap.verdict_overall) != "no_gap"


def sentences(result: Answer, gap: Gap) -> list[str]:
    """The verdict, and then what qualifies it: missing outcomes, segments and tasks."""
    said = [
        *_verdict(result, gap),
        _void(result, gap),
        _as_failures(gap),
        *_segments(result, gap),
        *_tasks(result, gap),
    ]
    return [sentence for sentence in said if sentence]


def _verdict(result: Answer, gap: Gap) -> list[str]:
    units, outcome = Units(gap), gap.outcome
    old, new = result.data.baseline.name, result.data.alternate.name
    levels = f"from {units.level(gap.baseline)} ({old}) to {units.level(gap.alternate)} ({new})"
    if gap.obstacle:
        return [f"The data cannot tell which is better: {gap.obstacle}.", f"As logged, {outcome} went {levels}."]
    if gap.undecided == "lost_outcomes":
        return [
            f"The data cannot tell which is better: {_why_undecided(result, gap, gap.undecided)}.",
            f"Among the rest, it went {levels}.",
        ]
    if gap.undecided:
        why = _why_undecided(result, gap, gap.undecided)
        return [f"The data cannot tell whether {outcome} changed: it went {levels}, but {why}."]
    moved = f"{'rose' if gap.difference > 0 else 'fell'} by {units.size(gap.difference)}"
    moved += f", from {units.level(gap.baseline)} to {units.level(gap.alternate)}"
    if gap.verdict_overall == "no_gap":
        overall = f"There is no detectable gap in {outcome}: it went {levels}, which chance could explain."
    elif not gap.ordered:
        is_first = not units.helps(gap.difference)
        (one, level), (other, its_level) = [(old, gap.baseline), (new, gap.alternate)][:: 1 if is_first else -1]
        overall = f"{one} is {'ahead of' if gap.directed else 'above'} {other} in {outcome}, "
        overall += f"with {units.level(level)} against {units.level(its_level)}."
    elif not gap.directed:
        overall = f"From {old} to {new}, {outcome} {moved}."
    else:
        overall = f"{new} is {gap.verdict_overall} than {old}: {outcome} {moved}."
    if not (same := gap.same_mix):
        return [overall]
    grew, fields = same.grew, " and ".join(same.fields)
    mix = f"{grew.field} is {grew.value} in {grew.alternate:.0%} of dialogues, up from {grew.baseline:.0%}"
    size = f"{units.change(same.difference)} ({units.span(same.interval)})"
    if gap.verdict == gap.verdict_overall:
        return [overall, f"The mix changed too ({mix}); at the same mix of {fields}, the gap is {size}."]
    state = (
        "there is no detectable gap"
        if gap.verdict == "no_gap"
        else f"{new} is {gap.verdict} than {old}"
        if gap.judged
        else f"{new} is {'above' if gap.verdict == 'rose' else 'below'} {old}"
    )
    return [
        f"At the same mix of {fields}, {state}: {outcome} differs by {size}.",
        f"Over all dialogues it went {levels}, because the mix changed: {mix}.",
    ]


def _why_undecided(result: Answer, gap: Gap, kind: str) -> str:
    if gap.obstacle:
        return gap.obstacle.partition(". ")[0]
    if kind == "too_few_days" or not (missing := gap.missing):
        return f"with under {FEWEST_DAYS} days on a side, a change looks like the usual difference between days"
    lost = " and ".join(
        f"{lacking:,} of {counted(expected, 'dialogue')} of {side.name}"
        for lacking, expected, side in zip(
            (missing.baseline, missing.alternate), missing.expected, result.data.sides.values(), strict=True
        )
    )
    unplaced = f", beside {counted(missing.unplaced, 'broken record')} of either" if missing.unplaced else ""
    return f"{gap.outcome} is lacking (void, not logged, broken or not run) for {lost}{unplaced}"


def _void(result: Answer, gap: Gap) -> str:
    """The runs in which something other than the agent failed, by their reason."""
    counts = [
        f"{count:,} of {side.name} ({reason})"
        for reason, per_side in (gap.missing.void if gap.missing else {}).items()
        for count, side in zip(per_side, result.data.sides.values(), strict=True)
        if count
    ]
    return f"Runs that are void, and so have no outcome: {listing(counts, 6)}." if counts else ""


def _as_failures(gap: Gap) -> str:
    """The gap with missing outcomes counted as failures, if that could change the verdict."""
    if not gap.missing or not (counted_in := gap.missing.as_failures):
        return ""
    if not gap.missing.unequal and counted_in.verdict == gap.verdict_overall:
        return ""
    units = Units(gap)
    size = f"{units.change(counted_in.difference)} ({units.span(counted_in.interval)})"
    return f"With missing outcomes counted as failures (dataset.missing=fail), the gap is {size}."


def _segments(result: Answer, gap: Gap) -> list[str]:
    """Of each field, the value that stands out most; a loss before a gain."""
    units, chosen = Units(gap), dict[str, Segment]()
    standing_out = [row for row in of_outcome(result.segments, gap) if row.stands_out]
    for row in sorted(standing_out, key=lambda row: (units.helps(row.difference), row.q)):
        chosen.setdefault(row.field, row)
    return [
        f"One segment {'moves against' if row.rest * row.difference <= 0 else 'moves much more than'} the rest: "
        f"where {row.field} is {row.value}, {gap.outcome} "
        f"{'rose' if row.difference > 0 else 'fell'} from {units.level(row.baseline)} to "
        f"{units.level(row.alternate)}, while elsewhere the gap is {units.change(row.rest)}."
        for row in list(chosen.values())[:2]
        if row.rest is not None
    ]


def _tasks(result: Answer, gap: Gap) -> list[str]:
    if not (tasks := gap.tasks):
        return []
    if not tasks.paired:
        return ["The sides ran different tasks, so this may be the tasks' doing, and none can be called lost or won."]
    lost, won, units = len(tasks.lost), len(tasks.won), Units(gap)
    changed = f"{lost:,} {'was' if lost == 1 else 'were'} lost and {won:,} won" if lost + won else "none changed"
    if lost + won and not gap.judged:
        lower, higher = (won, lost) if gap.lower_is_better else (lost, won)
        changed = f"{result.data.alternate.name} is lower in {lower:,} and higher in {higher:,}"
    said = [f"Of the {counted(tasks.shared, 'task')} that both ran, {changed}.", _luck(gap, tasks)]
    alone = [
        f"{count:,} that only {side.name} has ({gap.outcome} {units.level(mean)})"
        for side, count, mean in [
            (result.data.baseline, tasks.only_baseline, tasks.only_baseline_outcome),
            (result.data.alternate, tasks.only_alternate, tasks.only_alternate_outcome),
        ]
        if count
    ]
    return [*said, f"Left out are {' and '.join(alone)}."] if alone else said


def _luck(gap: Gap, tasks: Tasks) -> str:
    """How many of the lost tasks are more than luck. Luck wins about as many tasks as it loses."""
    lost, won = len(tasks.lost), len(tasks.won)
    if not (lost and gap.binary and gap.judged):
        return ""
    if not gap.repeats:
        some = "any of the lost ones" if won >= lost else f"about {won:,} of the lost ones" if won else "a single loss"
        return f"With one run a task, {some} may be luck."
    if broke := gap.repeats.broke:
        return f"{counted(len(broke), 'task')} broke beyond luck, {such_as(broke)}."
    return "No single task fell by more than luck could explain."


def reach(gap: Gap, unit: str) -> str:
    """What a gap that is not significant does and does not rule out."""
    if gap.detectable is None:
        return "This data cannot say what size of gap it could have shown: it is too small, or too uniform."
    sentence = f"This much data could have shown a gap of about {Units(gap).size(gap.detectable)}"
    if gap.dialogues_needed:
        grouped = ", in groups of the present size" if gap.test not in ("score", "fisher", "welch") else ""
        return f"{sentence}; the observed one would need about {rounded(gap.dialogues_needed)} {unit}s{grouped}."
    return f"{sentence}."


def gate_line(result: ComparisonResult | StandingsResult) -> str | None:
    """Whether the gate passed, and if not why; None without a gate."""
    if (gate := result.gate) is None:
        return None
    if not gate.tripped:
        several = f", allowing for there being {len(gate.margins)} of them" * (len(gate.margins) > 1)
        anywhere = " in any version" * isinstance(result, StandingsResult)
        return f"passed: no outcome is significantly worse by more than its margin{anywhere}{several}."
    if isinstance(result, ComparisonResult):
        said = [_reason(result, reason, gate.margins[reason.outcome]) for reason in gate.reasons]
    else:
        pairs = {pair.participant: pair for pair in result.explanations}
        said = [f"for {row.at}, {_reason(pairs[str(row.at)], row, gate.margins[row.outcome])}" for row in gate.reasons]
    is_worse = any(reason.kind.startswith("worse") for reason in gate.reasons)
    return f"{'tripped' if is_worse else 'not passed'}: {'; '.join(said)}."


def as_line(gate: Gate | None, said: str | None) -> Line | None:
    """What is `said` of a gate, as a line of a summary."""
    return Line("Gate", said, "worse" if gate.tripped else "better") if gate and said else None


def _reason(result: Answer | Pair, reason: Reason, margin: float) -> str:
    if reason.kind == "not_measured" or not isinstance(result, Answer):
        return f"it cannot tell, since {reason.outcome} could not be measured on both sides"
    gap = next(gap for gap in result.gaps if gap.outcome == reason.outcome)
    if not reason.kind.startswith("worse"):
        return f"it cannot tell, since {_why_undecided(result, gap, reason.kind)}"
    said = f"{gap.outcome} is significantly worse by more than {Units(gap).size(margin)}"
    if reason.kind == "worse_in_segment":
        return f"{said} where {reason.field} is {reason.value}"
    if reason.kind == "worse_at_same_mix" and gap.same_mix:
        return f"{said} at the same mix of {listing(gap.same_mix.fields)}"
    return said if gap.verdict == "worse" else f"{said} over all dialogues"
