"""A history in a few plain sentences, on the terminal and in a summary; and where its timeline's marks go."""

from collections import Counter
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import groupby

from dialexp.errors import counted, listing
from dialexp.report import charts, setup
from dialexp.report.blocks import Block, Line, Opening, Summary, TextTable, capital, joined, with_terms
from dialexp.report.cause_sentences import CAVEAT
from dialexp.report.gap_sentences import as_line
from dialexp.report.numbers import level, p_value, size
from dialexp.results.gaps import Reason
from dialexp.results.history import Change, Day, HistoryResult, Neighbours, NewBehaviour, Outcome
from dialexp.results.setup import DatedSetupChange
from dialexp.stats.dependence import FEWEST_DAYS

MOST_TOLD = 4  # changes of one outcome
WHY_UNDECIDED = {
    "too_few_days": f"there are under {2 * FEWEST_DAYS} days, too few to know how days usually differ",
    "lost_outcomes": "many recent dialogues lack it",
    "not_measured": "it could not be measured for the last versions",
    "other_scale": "its scale seems to have changed",
    "other_judge": "its judge changed",
    "sample_ratio": "the traffic was not divided as it seems to have been meant",
    "unequal_rows": "its rows sum up very different numbers of dialogues",
    "unclear_mix": "a mix changed that may hide a loss",
}


def _outcome(result: HistoryResult, name: str) -> Outcome:
    return next(outcome for outcome in result.outcomes if outcome.name == name)


def movement(result: HistoryResult, change: Change) -> str:
    """Such as "success fell from 80.0% to 62.1%"."""
    outcome, way = _outcome(result, change.outcome), "rose" if change.after > change.before else "fell"
    said = f"{change.outcome} {way} from {level(outcome, change.before)} to {level(outcome, change.after)}"
    return said + " at the same mix of segments" * change.same_mix


def when(result: HistoryResult, change: Change | NewBehaviour | DatedSetupChange | Reason) -> str:
    """Such as "on 2026-03-04", or "with v3"."""
    first, last = change.interval if isinstance(change, Change) else (change.at, change.at)
    if isinstance(change, Change) and change.kind == "trend":
        return f"bit by bit since about {change.at}"
    if result.by == "version":
        return f"with {change.at}"
    return f"on {change.at}" if first == last else f"around {change.at} ({first} to {last})"


def openings(result: HistoryResult) -> list[Opening]:
    """The answer on each outcome, and one each on new behaviour and on the set-up."""
    said = [_of_outcome(result, outcome) for outcome in result.outcomes]
    if rows := result.behaviour:
        told = [f"{capital(when(result, row))}, {behaviour(row)}.{_events(result, row)}" for row in rows[-3:]]
        more = f"The report has {len(rows) - 3} more." * (len(rows) > 3)
        said.append(Opening("Behaviour changed while no outcome did.", causes=told, next=more))
    if moments := setup_moments(result):
        told = [
            f"{capital(when(result, own[0]))}, {setup.in_brief(own, logging=True)}." for own in moments[-MOST_TOLD:]
        ]
        more = f"The report has {len(moments) - len(told)} earlier ones." * (len(moments) > len(told))
        said.append(Opening(f"The set-up changed {counted(len(moments), 'time')}.", causes=told, next=more))
    return said


def setup_moments(result: HistoryResult) -> list[list[DatedSetupChange]]:
    """The changes of the set-up, a list for each day or version."""
    return [list(own) for _, own in groupby(result.setup, lambda row: row.at)]


def setup_near(result: HistoryResult, change: Change) -> str:
    """What changed in the set-up when this change may have come."""
    first, last = change.interval
    return setup.in_brief([row for row in result.setup if row.at == first or first < row.at <= last], logging=True)


def behaviour(row: NewBehaviour) -> str:
    """Such as "runs with a tool error went from 1% to 12%"."""
    return f"{row.description} went from {row.before:.0%} to {row.after:.0%}"


def _of_outcome(result: HistoryResult, outcome: Outcome) -> Opening:
    name, by_time = outcome.name, result.by == "time"
    if Reason(outcome=name, kind="too_few_days") in result.undecided and by_time:
        return Opening(f"The data cannot tell whether {name} changed: {WHY_UNDECIDED['too_few_days']}.")
    changes = [change for change in result.changes if change.outcome == name]
    begun = [change for change in changes if change.kind != "recovery"]
    told = sorted(begun, key=lambda change: (not change.recent, change.p, -change.least))[:MOST_TOLD]
    causes = [_sentence(result, change, changes) for change in begun if change in told] + [
        f"{capital(when(result, change))}, {movement(result, change)} only because the mix of segments changed."
        for change in result.mix_changes
        if change.outcome == name
    ]
    closing = [f"The report has the other {len(begun) - len(told)}."] * (len(begun) > len(told))
    if outcome.detectable:
        reach = size(outcome, outcome.detectable)
        closing.append(f"This much data could have shown a step of about {reach}{' in mid-log' * by_time}.")
    closing += [CAVEAT] * any(change.causes for change in told)
    verdict, *context = _verdict(result, outcome, begun)
    return with_terms(Opening(verdict, " ".join(context), causes, " ".join(closing)))


def _verdict(result: HistoryResult, outcome: Outcome, begun: list[Change]) -> Iterator[str]:
    name, by_time = outcome.name, result.by == "time"
    extent = (
        f"In {counted(len(outcome.days), 'day')}" if by_time else f"Over {counted(len(result.versions), 'version')}"
    )
    unclear = [
        f"{pair.baseline} → {pair.alternate}"
        for pair in result.neighbours
        if all(step.verdict == "cannot_tell" for step in pair.gaps if step.outcome == name)
    ]
    nouns = {"step": "lasting step" if by_time else "step", "trend": "trend", "incident": "incident"}
    counts = Counter[str](change.kind for change in begun)
    if begun:
        kinds = [counted(counts[kind], noun) for kind, noun in nouns.items() if counts[kind]]
        yield f"{extent}, {name} had {joined(kinds)}."
    if unclear:
        yield f"The data cannot tell whether {name} changed at {listing(unclear, 4)}; see the warnings."
    if not begun and (by_time or len(unclear) < len(result.neighbours)):
        yield f"{extent}, no {'other ' * bool(unclear)}change in {name} is more than chance would explain."


def _sentence(result: HistoryResult, change: Change, changes: list[Change]) -> str:
    said = f"{capital(when(result, change))}, {movement(result, change)}"
    if change.kind == "incident":
        said += f", and it came back on {changes[changes.index(change) + 1].at}"
        if _outcome(result, change.outcome).binary and change.after in (0, 1):
            said += "; so uniform a stretch may be a fault of the logging"
    cause = (
        f" {'Over that time' if change.kind == 'trend' else 'At that point'} {change.causes[0]}."
        if change.causes
        else ""
    )
    changed = f" In the set-up, {near}." if (near := setup_near(result, change)) else ""
    return f"{said}.{changed}{cause}{_events(result, change)}"


def _events(result: HistoryResult, row: Change | NewBehaviour) -> str:
    if not result.events:
        return ""
    return f" It matches “{listing(row.events, 2)}”." if row.events else " It matches no known event."


def gate_line(result: HistoryResult) -> str | None:
    """Whether the gate passed, and if not why; None without a gate."""
    if (gate := result.gate) is None:
        return None
    window = f"the last {counted(result.window, 'day' if result.by == 'time' else 'version')}"
    trends = {(change.outcome, change.at) for change in result.changes if change.kind == "trend"}
    said = [
        f"it cannot tell of {reason.outcome}, since {WHY_UNDECIDED[reason.kind]}"
        if reason.kind != "worse"
        else f"{reason.outcome} has been getting worse since about {reason.at}"
        if (reason.outcome, reason.at) in trends
        else f"{reason.outcome} got worse {when(result, reason)}, within {window}"
        for reason in gate.reasons
    ]
    return (
        f"not passed: {'; '.join(said)}."
        if said
        else f"passed: no outcome got clearly worse by more than its margin in {window}."
    )


def changes_table(result: HistoryResult) -> tuple[list[str], list[list[str]]]:
    """The headers and the rows of the table of changes."""
    rows = [
        [change.at, movement(result, change), change.kind, p_value(change.p).removeprefix("= ")]
        for change in sorted(result.changes + result.mix_changes, key=lambda change: change.at * (result.by == "time"))
    ]
    return ["From", "Change", "Kind", "p"], rows


def summary(result: HistoryResult) -> Summary:
    """A history in one screen."""
    head = [Line("Run", f"{result.name}, {counted(result.data.dialogues, 'row')}")]
    blocks: list[Block] = [*openings(result), TextTable(*changes_table(result))]
    return Summary(f"dialexp: {result.name}", head, blocks, gate=as_line(result.gate, gate_line(result)))


class Dates:
    """Places dates along a timeline, in percent of its width."""

    def __init__(self, days: list[Day]) -> None:
        self.first, self.last = (date.fromisoformat(days[k].date) for k in (0, -1))
        self.axis = charts.Axis(self.first.toordinal() - 1, self.last.toordinal() + 1)

    def at(self, day: str, shift: float = 0) -> float:
        """The day's place, moved by `shift` days."""
        return self.axis.at(date.fromisoformat(day).toordinal() + shift)

    def holds(self, day: str) -> bool:
        """Whether the day is within the timeline."""
        return self.first <= date.fromisoformat(day) <= self.last

    def ticks(self) -> list[str]:
        """Four dates, evenly spread."""
        days = (self.last - self.first).days
        return [str(self.first + timedelta(round(days * share))) for share in (0.12, 0.37, 0.63, 0.88)]


def tasks_by_change(result: HistoryResult, name: str) -> dict[str, list[tuple[str, Neighbours]]]:
    """For each task that changed, the steps at which it broke or was mended."""
    tasks: dict[str, list[tuple[str, Neighbours]]] = {}
    for pair in result.neighbours:
        for gap in (gap for gap in pair.gaps if gap.outcome == name):
            for changed, said in ((gap.lost, "broke"), (gap.won, "mended")):
                for task in changed or []:
                    tasks.setdefault(task, []).append((said, pair))
    # First those that are still broken.
    return dict(sorted(tasks.items(), key=lambda item: item[1][-1][0] != "broke"))
