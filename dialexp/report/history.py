"""A history in a few plain sentences, on the terminal and in a summary; and where its timeline's marks go."""

from collections import Counter
from collections.abc import Iterator
from datetime import date, timedelta

from dialexp.errors import counted, listing
from dialexp.report import charts, markdown, terminal
from dialexp.report.numbers import p_value, percent, plain
from dialexp.results.gaps import Reason
from dialexp.results.history import Change, Day, HistoryResult, NewBehaviour, Outcome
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


def level(outcome: Outcome, value: float | None) -> str:
    """An outcome's level, as a percentage if it is a share."""
    return percent(value) if outcome.binary else plain(value)


def size(outcome: Outcome, value: float) -> str:
    """The size of a change, in points if the outcome is a share."""
    return f"{100 * abs(value):.1f} points" if outcome.binary else plain(abs(value))


def movement(result: HistoryResult, change: Change) -> str:
    """Such as "success fell from 80.0% to 62.1%"."""
    outcome, way = _outcome(result, change.outcome), "rose" if change.after > change.before else "fell"
    said = f"{change.outcome} {way} from {level(outcome, change.before)} to {level(outcome, change.after)}"
    return said + " at the same mix of segments" * change.same_mix


def when(result: HistoryResult, change: Change | NewBehaviour | Reason) -> str:
    """Such as "on 2026-03-04", or "with v3"."""
    first, last = change.interval if isinstance(change, Change) else (change.at, change.at)
    if isinstance(change, Change) and change.kind == "trend":
        return f"bit by bit since about {change.at}"
    if result.by == "version":
        return f"with {change.at}"
    return f"on {change.at}" if first == last else f"around {change.at} ({first} to {last})"


def paragraphs(result: HistoryResult) -> list[str]:
    """A paragraph per outcome, and one on new behaviour."""
    said = [" ".join(_of_outcome(result, outcome)) for outcome in result.outcomes]
    if rows := result.behaviour:
        told = [f"{when(result, row)}, {behaviour(row)}{_events(result, row, ' (', ')')}" for row in rows[-3:]]
        more = f"; the report has {len(rows) - 3} more" if len(rows) > 3 else ""
        said.append(f"Behaviour changed while no outcome did: {'; '.join(told)}{more}.")
    return said


def behaviour(row: NewBehaviour) -> str:
    """Such as "runs with a tool error went from 1% to 12% of dialogues"."""
    return f"{row.description} went from {row.before:.0%} to {row.after:.0%} of dialogues"


def _of_outcome(result: HistoryResult, outcome: Outcome) -> Iterator[str]:
    name, by_time = outcome.name, result.by == "time"
    changes = [change for change in result.changes if change.outcome == name]
    begun = [change for change in changes if change.kind != "recovery"]
    extent = (
        f"In {counted(len(outcome.days), 'day')}" if by_time else f"Over {counted(len(result.versions), 'version')}"
    )
    if Reason(outcome=name, kind="too_few_days") in result.undecided and by_time:
        yield f"The data cannot tell whether {name} changed: {WHY_UNDECIDED['too_few_days']}."
        return
    unclear = [
        f"{pair.baseline} → {pair.alternate}"
        for pair in result.neighbours
        if all(step.verdict == "cannot_tell" for step in pair.gaps if step.outcome == name)
    ]
    nouns = {"step": "lasting step" if by_time else "step", "trend": "trend", "incident": "incident"}
    counts = Counter[str](change.kind for change in begun)
    kinds = [counted(counts[kind], noun) for kind, noun in nouns.items() if counts[kind]]
    if begun:
        yield f"{extent}, {name} had {' and '.join(kinds)}."
    if unclear:
        yield f"The data cannot tell whether {name} changed at {listing(unclear, 4)}; see the warnings."
    if not begun and (by_time or len(unclear) < len(result.neighbours)):
        yield f"{extent}, no {'other ' * bool(unclear)}change in {name} is more than chance would explain."
    told = sorted(begun, key=lambda change: (not change.recent, change.p, -change.least))[:MOST_TOLD]
    for change in (change for change in begun if change in told):
        yield _sentence(result, change, changes)
    if len(begun) > len(told):
        yield f"The report has the other {len(begun) - len(told)}."
    for change in (change for change in result.mix_changes if change.outcome == name):
        yield f"{_capital(when(result, change))}, {movement(result, change)} only because the mix of segments changed."
    if outcome.detectable:
        reach = size(outcome, outcome.detectable)
        yield f"This much data could have shown a step of about {reach}{' in mid-log' * by_time}."
    if any(change.causes for change in told):
        yield "These are associations, not proof of cause."


def _capital(text: str) -> str:
    return text[0].upper() + text[1:]


def _sentence(result: HistoryResult, change: Change, changes: list[Change]) -> str:
    said = f"{_capital(when(result, change))}, {movement(result, change)}"
    if change.kind == "incident":
        said += f", and it came back on {changes[changes.index(change) + 1].at}"
        if _outcome(result, change.outcome).binary and change.after in (0, 1):
            said += "; so uniform a stretch may be a fault of the logging"
    cause = (
        f" {'Over that time' if change.kind == 'trend' else 'At that point'} {change.causes[0]}."
        if change.causes
        else ""
    )
    return f"{said}.{cause}{_events(result, change, ' It ', '.')}"


def _events(result: HistoryResult, row: Change | NewBehaviour, opening: str, closing: str) -> str:
    if not result.events:
        return ""
    return opening + (f"matches “{listing(row.events, 2)}”" if row.events else "matches no known event") + closing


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


def as_markdown(result: HistoryResult) -> str:
    """A history's summary.md."""
    blocks = [f"### dialexp: {markdown.text(result.name)}"]
    blocks += [f"**Gate** {markdown.text(gate)}"] if (gate := gate_line(result)) else []
    blocks += map(markdown.text, paragraphs(result))
    blocks += [markdown.table(*table)] if (table := changes_table(result))[1] else []
    return "\n\n".join([*blocks, *(f"> **Warning:** {markdown.text(said)}" for said in result.warnings)]) + "\n"


def show(result: HistoryResult) -> None:
    """Print a history."""
    terminal.say("Run", f"{result.name}, {counted(result.data.dialogues, 'row')}")
    for paragraph in paragraphs(result):
        terminal.paragraph(paragraph)
    print()
    if (table := changes_table(result))[1]:
        terminal.table(*table)
        print()
    terminal.remarks(result)
    if gate := gate_line(result):
        terminal.say("Gate", gate, terminal.STYLES["worse" if result.gate and result.gate.tripped else "better"])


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


def tasks_by_change(result: HistoryResult, name: str) -> dict[str, list[tuple[str, str]]]:
    """For each task that changed, the versions at which it broke or was mended."""
    tasks: dict[str, list[tuple[str, str]]] = {}
    for pair in result.neighbours:
        for gap in (gap for gap in pair.gaps if gap.outcome == name):
            for changed, said in ((gap.lost, "broke"), (gap.won, "mended")):
                for task in changed or []:
                    tasks.setdefault(task, []).append((said, pair.alternate))
    # First those that are still broken.
    return dict(sorted(tasks.items(), key=lambda item: item[1][-1][0] != "broke"))
