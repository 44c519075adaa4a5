"""The lists of dialogues behind a result's counts. explore.html and `Result.find` narrow by the same filters."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple
from urllib.parse import urlencode

import pandas as pd
from markupsafe import Markup, escape

from dialexp.errors import listing, printable
from dialexp.report import explanation
from dialexp.report.blocks import such_as
from dialexp.report.cause_sentences import ACCOUNTS
from dialexp.report.numbers import plain, with_unit
from dialexp.results.comparison import ComparisonResult, of_outcome
from dialexp.results.dialogue_table import SEGMENT, column_of
from dialexp.results.explanation import ExplanationResult, Level, Pattern
from dialexp.results.gaps import Gap, Scale
from dialexp.results.standings import StandingsResult
from dialexp.results.statements import Defined, Statement
from dialexp.results.stored import Explorable

WRITE_MISSING = "write_missing"
TITLES = {
    "side": "Version",
    "outcome": "Outcome",
    "tasks": "Task",
    "cause": "Counted for",
    "account": "How the runs differ",
    "segment": "Segment",
    "has": "Has",
    "lacks": "Lacks",
    "crash": "Crash",
}
TASKS = {"broke": "broke beyond luck", "flaky": "flaky", "never": "never passed"}
Listed = Statement | Defined | Pattern


class Option(NamedTuple):
    """One choice in a filter."""

    value: str
    label: str
    holds: pd.Series  # a flag per dialogue
    group: str = ""


class Filter(NamedTuple):
    """One way to narrow the dialogues."""

    title: str
    options: list[Option]


class View(NamedTuple):
    """The dialogues as one outcome sees them."""

    scale: Scale
    filters: dict[str, Filter]  # by key
    evidence: dict[str, tuple[str, bool]]  # by feature, its label and whether the answer names it
    first: pd.Series  # a flag for the dialogues that head every list


def views(result: Explorable, table: pd.DataFrame) -> list[View]:
    """A view per outcome. `table` has all dialogues."""
    match result:
        case ComparisonResult():
            return [_of_gap(result, gap, table) for gap in result.gaps]
        case ExplanationResult():
            return [_of_level(result, level, table) for level in result.outcomes]
        case StandingsResult():
            return [_view(result, scale, table, {"tasks": _solved(result, scale, table)}) for scale in result.outcomes]


def _view(result: Explorable, scale: Scale, table: pd.DataFrame, own: dict[str, list[Option]]) -> View:
    """With the filters that every kind of result has, beside its `own`."""
    sides = [Option(key, side.name, table["side"] == key) for key, side in result.data.sides.items()]
    options = {
        "side": sides * (len(sides) > 1),
        "outcome": _outcomes(scale, table[column_of(scale.outcome)]),
        "segment": _segments(table),
        "crash": [] if isinstance(result, StandingsResult) else _crashes(result, table),
    } | own
    filters = {key: Filter(title, options[key]) for key, title in TITLES.items() if options.get(key)}
    return View(scale, filters, {}, pd.Series(False, table.index))


def _of_gap(result: ComparisonResult, gap: Gap, table: pd.DataFrame) -> View:
    groups: dict[str, Sequence[Statement | Defined]] = {
        f"{k.capitalize()}s": v for k, v in result.statements(gap).items()
    }
    groups["Your features"] = of_outcome(result.defined, gap)
    own = {"tasks": _tasks(gap, table), "cause": _causes(result, gap, table), "account": _accounts(gap, table)}
    named = {entry.feature for entry in of_outcome(result.answer, gap)}
    return _view(result, gap, table, own | _having(gap, groups, table))._replace(
        evidence={row.feature: (row.description.rstrip(","), row.feature in named) for row in chain(*groups.values())},
        first=_among(table["task"], gap.repeats.broke if gap.repeats else []),
    )


def _of_level(result: ExplanationResult, level: Level, table: pd.DataFrame) -> View:
    patterns = of_outcome(result.patterns, level)
    groups = {"Patterns": patterns, "Leads": of_outcome(result.leads, level)}
    groups["Your features"] = of_outcome(result.defined, level)
    values = table[column_of(level.outcome)]
    left, causes = values > level.threshold if level.above else values <= level.threshold, []
    for pattern in patterns:
        causes.append(Option(pattern.feature, having_it(pattern), left & _has(pattern, level, table)))
        left = left & ~causes[-1].holds
    tasks = {"flaky": level.repeats.flaky, "never": level.never_passed or []} if level.repeats else {}
    own = {
        "cause": [*causes, Option("rest", "no pattern", left)],
        "tasks": [Option(key, TASKS[key], _among(table["task"], names)) for key, names in tasks.items()],
    }
    return _view(result, level, table, own | _having(level, groups, table))._replace(
        evidence={row.feature: (row.description, row in patterns) for row in chain(*groups.values())}
    )


def _solved(result: StandingsResult, scale: Scale, table: pd.DataFrame) -> list[Option]:
    options = []
    for own in of_outcome(result.solved, scale):
        options.append(Option("none", "solved by no version", _among(table["task"], own.by_none)))
        for name, tasks in own.by_one.items():
            options += [Option(f"only:{name}", f"solved only by {name}", _among(table["task"], tasks))] * bool(tasks)
    return options


def _outcomes(scale: Scale, values: pd.Series) -> list[Option]:
    name, middle = scale.outcome, min(values.median(), values[values < values.max()].max())
    is_high_bad = scale.lower_is_better
    if isinstance(scale, Level):
        middle, is_high_bad = scale.threshold, scale.above
    if scale.binary:
        high, labels = values > 0, [f"{name}: yes", f"{name}: no"]
    else:
        high, labels = values > middle, [f"{name} over {plain(float(middle))}", f"{name} up to {plain(float(middle))}"]
    names = ["bad", "good"] if is_high_bad else ["good", "bad"]
    options = list(map(Option, names, labels, [high, values.notna() & ~high]))
    return options + [Option("missing", f"{name} is not logged", values.isna())] * bool(values.isna().any())


def _among(column: pd.Series, names: list[str]) -> pd.Series:
    """A table that was read from its file has no control characters."""
    return column.map(printable, "ignore").isin(list(map(printable, names)))


def _tasks(gap: Gap, table: pd.DataFrame) -> list[Option]:
    if not gap.tasks or not gap.tasks.paired:
        return []
    lost, won = (_among(table["task"], tasks) for tasks in (gap.tasks.lost, gap.tasks.won))
    options = [Option("lost", "lost", lost), Option("won", "won", won), Option("same", "unchanged", ~lost & ~won)]
    if repeats := gap.repeats:
        tasks = {"broke": repeats.broke, "flaky": repeats.baseline.flaky + repeats.alternate.flaky}
        options += [Option(key, TASKS[key], _among(table["task"], names)) for key, names in tasks.items()]
    return options


def _causes(result: ComparisonResult, gap: Gap, table: pd.DataFrame) -> list[Option]:
    """The lost and won tasks that each entry of the answer takes, and the rest."""
    options = [
        Option(row.feature, having_it(row), _among(table["task"], entry.lost + entry.won))
        for entry, row in result.named(gap)
        if entry.lost is not None and entry.won is not None
    ]
    if not options or not gap.tasks:
        return []
    taken = pd.concat([option.holds for option in options], axis=1).any(axis=1)
    return [*options, Option("rest", "none of these", _among(table["task"], gap.tasks.lost + gap.tasks.won) & ~taken)]


def _accounts(gap: Gap, table: pd.DataFrame) -> list[Option]:
    options = []
    for account in gap.accounting or []:
        changed = _among(table["task"], account.lost_tasks + account.won_tasks)
        options.append(Option(account.kind, ACCOUNTS[account.kind], changed))
        if omitting := account.lost_by_omission:
            options.append(Option(WRITE_MISSING, "lost, and a write is missing", _among(table["task"], omitting)))
    return options


def _segments(table: pd.DataFrame) -> list[Option]:
    return [
        Option(segment_of(field, value), f"{field}: {value}", table[column] == value, field)
        for column in table
        if (field := column.removeprefix(SEGMENT)) != column and table[column].dtype == "str"
        for value in sorted(table[column].dropna().unique())
    ]


def segment_of(field: str, value: str) -> str:
    """The option of the filter `segment` for a field's value."""
    return printable(f"{field}={value}")


def _having(scale: Scale, groups: Mapping[str, Sequence[Listed]], table: pd.DataFrame) -> dict[str, list[Option]]:
    """The options of `has` and `lacks`. Like the report's counts, they omit the dialogues that lack the outcome."""
    rows: dict[str, tuple[Listed, str]] = {}
    for group, own in groups.items():
        rows |= {row.feature: (row, group) for row in own if row.feature not in rows}
    return {
        key: [
            Option(name, having_it(row), _has(row, scale, table, having=key == "has"), group)
            for name, (row, group) in rows.items()
        ]
        for key in ("has", "lacks")
    }


def _has(row: Listed, scale: Scale, table: pd.DataFrame, *, having: bool = True) -> pd.Series:
    values = table[column_of(row.feature)].where(table[column_of(scale.outcome)].notna())
    is_above = having == (not isinstance(row, Pattern) or row.above)
    return values > row.threshold if is_above else values <= row.threshold


def having_it(row: Listed) -> str:
    """Such as "runs with a tool error", or "parse errors (over 0.2 per turn)"."""
    if isinstance(row, Pattern):
        return explanation.runs(row)
    if row.is_yes_or_no:
        return row.description.rstrip(",")
    return f"{row.description} ({f'over {with_unit(row.threshold, row.unit)}' if row.threshold else 'above 0'})"


def _crashes(result: ComparisonResult | ExplanationResult, table: pd.DataFrame) -> list[Option]:
    options = [
        Option(
            str(number),
            f"{result.data.sides[crash.side].name}: {crash.message}",
            (table["side"] == crash.side) & _among(table["id"], crash.ids),
        )
        for number, crash in enumerate(result.crashes, 1)
    ]
    if not options:
        return []
    return [Option("any", "any crash", pd.concat([option.holds for option in options], axis=1).any(axis=1)), *options]


@dataclass(frozen=True)
class Links:
    """Makes a count in the report lead to its list, if explore.html lies beside the report."""

    outcome: str
    enabled: bool
    folder: str = ""  # of explore.html, with its slash, if that is not the report's

    def __call__(self, text: object, **narrowed: object) -> Markup:
        if not self.enabled:
            return escape(text)
        query = urlencode({"of": self.outcome, **narrowed}, errors="replace")
        return Markup('<a class="list" href="{}explore.html#{}">{}</a>').format(self.folder, query, text)

    def within(self, text: str, named: Sequence[Sequence[str]]) -> Markup:
        """The text, in which the examples that it gives of these lists of tasks lead to their transcripts."""
        for tasks in filter(None, named):
            before, examples, after = text.partition(such_as(tasks))
            if examples:
                shown = {listing([task]): task for task in tasks[:3]}
                names = "|".join(map(re.escape, shown))
                parts = re.split(f"(?<=[ “])({names})(?=, |”$|$)", examples)
                linked = Markup().join(self(part, task=shown[part]) if part in shown else part for part in parts)
                return self.within(before, named) + linked + self.within(after, named)
        return escape(text)
