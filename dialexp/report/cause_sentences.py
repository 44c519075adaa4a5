"""What goes with a gap, in plain sentences: the things that the result's `answer` names, in that order."""

from collections.abc import Collection
from typing import NamedTuple

from dialexp.errors import counted, listing
from dialexp.report.blocks import capital, such_as
from dialexp.report.gap_sentences import shows_gap
from dialexp.report.numbers import Units, movement, plain
from dialexp.results.comparison import Answer
from dialexp.results.gaps import Account, Gap
from dialexp.results.statements import CurvePoint, Difference, Finding, Named, Statement

ORDINALS = ("first", "second", "third")
CAVEAT = "These are associations, not proof of cause."
WORTH_A_WORD = 0.25  # of the largest class of the accounting
NEARLY_ALL = 0.9  # of the runs
MOSTLY_OBSERVED = 0.8  # of the dialogues; a finding that fewer have says so
# How the alternate's run of a task differs from the baseline's.
ACCOUNTS = {
    "crash": "a run crashed",
    "same_writes": "the writes are the same",
    "other_arguments": "a write has other arguments",
    "write_missing_or_extra": "a write is missing or extra",
    "other_write": "another tool is used to write",
    "no_crash": "no run crashed",
}


def sentences(result: Answer, gap: Gap) -> tuple[list[str], list[str]]:
    """A point for each thing that goes with the gap; and then what is left open, and what to read first."""
    if gap.undecided in ("other_scale", "other_judge"):
        return [], []  # there is no gap to explain
    named, findings = result.named(gap), result.causes(gap)
    entries = [entry for entry, _ in named]
    points = [" ".join(filter(None, _statement(result, gap, *own, entries[:k]))) for k, own in enumerate(named)]
    kinds, closing = {entry.kind for entry in entries}, []
    if named and entries[0].kind == "change" and _is_everywhere(named[0][1]):
        closing.append(_where_to_look(gap))
    elif "finding" not in kinds and not gap.undecided:
        is_empty = not result.statements(gap)["finding"] and not result.statements(gap)["lead"]
        points += [_accounting(gap)] * (gap.judged and shows_gap(gap))
        closing.append(_unexplained(gap, kinds - {"change"}, findings, is_empty=is_empty))
        closing += [_where_to_look(gap)] * shows_gap(gap)
    elif named:
        along = [own for own in named if not offsets(gap, *own)]
        if named[0][1] in findings:  # else the first cause has no share, and the rest says nothing
            closing.append(_hidden_rest(result, gap, findings) or _balance(gap, findings))
        closing.append(_first_to_read(result, gap, *along[0]) if along else _where_to_look(gap))
    return [*filter(None, points)], [*filter(None, [*closing, CAVEAT if kinds - {"change"} else ""])]


def _first_to_read(result: Answer, gap: Gap, entry: Named, row: Statement) -> str:
    """The runs behind a cause."""
    named = [own for own, _ in result.named(gap)]
    which = f"with the {ORDINALS[named.index(entry)]} of these" if len(named) > 1 else "with it"
    sort, tasks = ("lost", entry.lost) if _is_loss(gap, entry, row) else ("won", entry.won)
    if gap.judged and row.is_yes_or_no and tasks:
        return f"Read first the {counted(len(tasks), f'{sort} task')} {which}, {such_as(tasks)}."
    side = result.data.alternate if row.rose else result.data.baseline
    runs = "runs" if result.data.unit == "dialogue" else f"{result.data.unit}s"
    which = which if row.is_yes_or_no else which.replace("with", "with much of")
    return f"Read first the {runs} of {side.name} {which}, {such_as(row.having)}." if row.having else ""


def _balance(gap: Gap, findings: list[Finding]) -> str:
    """How the findings stand to the gap, unless they account for most of it."""
    if shows_gap(gap):
        is_open = gap.at_same_mix.unexplained / gap.at_same_mix.difference >= 0.5
        return "Most of the gap stays unexplained." if is_open else ""
    ways = {finding.contribution > 0 for finding in findings if finding.is_clear}
    return ("", "Other changes or chance may offset that.", "These changes pull both ways.")[len(ways)]


def _is_loss(gap: Gap, entry: Named, row: Statement) -> bool:
    """Whether it goes with lost tasks rather than with won ones."""
    if gap.clear_difference:
        return Units(gap).helps(gap.clear_difference) == offsets(gap, entry, row)
    return len(entry.lost or []) >= len(entry.won or [])


class _Class(NamedTuple):
    what: str
    tasks: list[str]
    detail: str = ""


def _classes(gap: Gap, *, lost: bool) -> list[_Class]:
    """The lost or the won tasks by how their runs differ, the largest class first."""
    found = []
    for account in gap.accounting or []:
        if lost and account.kind == "write_missing_or_extra":
            extra = [task for task in account.lost_tasks if task not in account.lost_by_omission]
            found.append(_Class("a write is missing", account.lost_by_omission, _most_often(account)))
            found.append(_Class("there is an extra write", extra))
        elif account.kind != "no_crash":
            tasks = account.lost_tasks if lost else account.won_tasks
            found.append(_Class(ACCOUNTS[account.kind], tasks, _most_often(account) * lost))
    return sorted((own for own in found if own.tasks), key=lambda own: -len(own.tasks))


def _accounting(gap: Gap) -> str:
    """The classes that hold the most tasks that went the gap's way."""
    lost = not Units(gap).helps(gap.at_same_mix.difference)
    if not (classes := _classes(gap, lost=lost)):
        return ""
    first, *others = (own for own in classes[:2] if len(own.tasks) > WORTH_A_WORD * len(classes[0].tasks))
    second = "".join(f", and in {len(own.tasks):,} {own.what}{own.detail}" for own in others)
    return f"In {len(first.tasks):,} of the {'lost' if lost else 'won'} tasks {first.what}{first.detail}{second}."


def _most_often(account: Account) -> str:
    """The tools or the arguments over which the most of its tasks were lost, in brackets."""
    tasks = max(account.lost_over.values(), default=0)
    names = [name for name, count in account.lost_over.items() if count == tasks]
    place = "in place of " if account.kind == "other_write" else ""
    is_in_all = tasks == (len(account.lost_by_omission) or account.lost)
    among = f" in {tasks:,} of them{' each' * (len(names) > 1)}" * (not is_in_all)
    return f" ({place}{listing(names, 4)}{among})" if tasks > 1 else ""


def moved(row: Difference) -> str:
    """Such as "runs with a tool error rose from 2 to 31"."""
    way = "rose" if row.rose else "fell"
    if (runs := row.runs) and row.rose == (runs[1] > runs[0]):
        return f"{row.description} {way} from {runs[0]:,} to {runs[1]:,}"
    if row.rose != (row.alternate > row.baseline):
        return f"{row.description} {way}, extreme values aside"
    return f"{row.description} {way} from {movement(row).replace('→', 'to')}"


def with_doubts(entry: Named, row: Statement) -> str:
    """What moved, and in brackets why it may be no cause."""
    own = {"change": ["only what changed most"], "lead": ["a lead, not shown to be a cause"]}.get(entry.kind, [])
    said = own + doubts(row) if isinstance(row, Finding) else own
    return moved(row) + f" ({'; '.join(said)})" * bool(said)


def _is_everywhere(row: Statement) -> bool:
    return row.is_yes_or_no and abs(row.alternate - row.baseline) >= NEARLY_ALL


def _statement(result: Answer, gap: Gap, entry: Named, row: Statement, earlier: list[Named]) -> list[str]:
    """What moved, in which tasks, and in which words."""
    said, more = moved(row) + " in the sample" * bool(result.data.sampled), _in_tasks(gap, entry, row, earlier)
    if entry.kind == "change" and _is_everywhere(row):
        said, more = f"what changed most: {said}", "That is nearly every run, so its effect cannot be tested."
    elif entry.kind == "change":
        said, more = f"what changed most, which may or may not matter: {said}", ""
    elif entry.kind == "lead":
        said = f"a lead, not shown to be a cause: {said}"
    elif isinstance(row, Finding) and row.giveaway:
        more = (
            f"On both sides {gap.outcome} is nearly always {'higher' if row.tie > 0 else 'lower'} with this. So it may "
            "be the cause or only record the outcome, and no part of the gap is claimed for it."
        )
    else:
        said += f" ({'; '.join([_share(gap, row), *doubts(row)])})" if isinstance(row, Finding) else ""
        said = f"offsetting the gap, {said}" if offsets(gap, entry, row) else said
    return [f"{capital(said)}.", more, _quote(result, entry, row)]


def _share(gap: Gap, finding: Finding) -> str:
    if not finding.is_clear:
        return "its share is unclear"
    if not shows_gap(gap):
        return f"worth {Units(gap).change(finding.contribution)}"
    exceeds = gap.clear_difference and finding.contribution / gap.clear_difference > 1.005
    return Units(gap).change(finding.contribution) + (", more than the whole gap" if exceeds else " of the gap")


def offsets(gap: Gap, entry: Named, row: Statement) -> bool:
    """Whether its change works against the gap. A fault that rose never helps."""
    if isinstance(row, Finding):
        return (row.contribution if row.is_clear else row.tie * (2 * row.rose - 1)) * gap.clear_difference < 0
    return entry.kind == "fault" and gap.verdict in ("better", "worse") and row.rose == (gap.verdict == "better")


def _quote(result: Answer, entry: Named, row: Statement) -> str:
    if not entry.quote or not row.runs or entry.quote.casefold() in entry.description.casefold():
        return ""
    if "“" in entry.description and not row.family.endswith(("_phrase", "_start", "_end")):
        return ""  # its description quotes a whole message
    side, runs = (result.data.alternate, row.runs[1]) if row.rose else (result.data.baseline, row.runs[0])
    holding = "all" if entry.quoted == runs else f"{entry.quoted:,}"
    return f"Of the {runs:,} such runs in {side.name}, {holding} hold “{entry.quote}”."


def _in_tasks(gap: Gap, entry: Named, row: Statement, earlier: list[Named]) -> str:
    """Such as "It appeared in 38 of the 45 lost tasks, and in none of the 32 that stayed solved."."""
    if not gap.tasks or not gap.judged or entry.lost is None or entry.won is None or not row.is_yes_or_no:
        return ""
    is_loss = _is_loss(gap, entry, row)
    own, every, sort = (entry.lost, gap.tasks.lost, "lost") if is_loss else (entry.won, gap.tasks.won, "won")
    if not own:
        return ""
    is_further = any(other.lost if is_loss else other.won for other in earlier)
    among = (
        counted(len(own), f"further {sort} task")
        if is_further
        else f"{len(own):,} of the {counted(len(every), f'{sort} task')}"
    )
    said = f"It {'appeared' if row.rose else 'disappeared'} in {among}"
    if not gap.tasks.kept or entry.kept is None:
        return f"{said}."
    stayed = "stayed solved" if gap.binary and not gap.lower_is_better else "hardly changed"
    return f"{said}, and in {len(entry.kept) or 'none'} of the {len(gap.tasks.kept):,} that {stayed}."


def _unexplained(gap: Gap, named: Collection[str], findings: list[Finding], *, is_empty: bool) -> str:
    if any(finding.contribution for finding in findings):
        return "What else both changed and goes with it is in the table of findings."
    if named:
        return "None of this is shown to account for the gap, which stays unexplained." if shows_gap(gap) else ""
    lacking = "Nothing in the logs was found both to change and to go with it" if is_empty else "No cause is shown"
    return f"{lacking}, so the gap is unexplained." if shows_gap(gap) else f"{lacking}."


def _where_to_look(gap: Gap) -> str:
    tasks, lost = gap.tasks, not Units(gap).helps(gap.at_same_mix.difference)
    if not gap.judged or not tasks or not tasks.paired or not (changed := tasks.lost if lost else tasks.won):
        return "Read first the report's other differences, and consider what the logs do not hold."
    if lost and (largest := next(iter(_classes(gap, lost=True)), None)):
        which = f"{counted(len(largest.tasks), 'lost task')} in which {largest.what}"
        return f"Read first the {which}, {such_as(largest.tasks)}."
    return f"Read first the {'lost' if lost else 'won'} tasks, {such_as(changed)}."


def change(finding: Difference) -> str:
    """Such as "a rise in parse errors"."""
    direction = "rise" if finding.rose else "fall"
    typical = "" if finding.rose == (finding.alternate > finding.baseline) else ", extreme values aside"
    return f"a {direction} in {finding.description}{typical}"


def doubts(finding: Finding) -> list[str]:
    """What a reader must know before acting on a finding."""
    others = [other.description for other in finding.stands_in_for]
    said = {
        _curve_shape(finding.outcome, finding.curve) if finding.curve else "": finding.curve,
        "a change in traffic, not in the system": finding.traffic,
        "it may just record the outcome": finding.giveaway,
        "the failures of both sides have it about as often, so it may be a symptom": finding.in_any_failure,
        "it may be logged on one side only": finding.one_sided,
        "the word may only mark what the system was doing": finding.family == "system_word" and not finding.phrase,
        f"it may only reflect {' or '.join(others[:2])}": others,
        f"counted only in the {finding.observed:.0%} of dialogues that have it": finding.observed < MOSTLY_OBSERVED,
    }
    return [doubt for doubt, holds in said.items() if holds]


def _curve_shape(outcome: str, stretches: list[CurvePoint]) -> str:
    levels = [stretch.outcome for stretch in stretches]
    for word, extreme in (("highest", max(levels)), ("lowest", min(levels))):
        if extreme not in (levels[0], levels[-1]):
            turn = stretches[levels.index(extreme)]
            where = f"from {plain(turn.from_)} to {plain(turn.to)}"
            return f"its effect is curved: {outcome} is {word} {where}"
    return "its effect is curved, and no straight line"


def _hidden_rest(result: Answer, gap: Gap, findings: list[Finding]) -> str:
    """Easier traffic can hide a system that is worse in every kind of dialogue (Simpson's paradox).

    Only for yes-or-no findings: beside any other, the rest may be what a straight line misses of a curved effect.
    """
    if not findings or not all(finding.is_yes_or_no for finding in findings):
        return ""
    way = gap.at_same_mix.difference if shows_gap(gap) else findings[0].contribution
    if max(end * way for end in gap.at_same_mix.unexplained_interval) >= 0:
        return ""
    units, rest = Units(gap), gap.at_same_mix.unexplained
    if all(finding.traffic for finding in findings):
        judged = units.tone(rest) or ("higher" if rest > 0 else "lower")
        return f"At the same traffic, {result.data.alternate.name} is {judged} by {units.size(rest)}."
    return f"The unexplained rest goes the other way ({units.change(rest)}), by more than chance."
