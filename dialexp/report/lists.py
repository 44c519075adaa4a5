"""The lists of dialogues behind a result's counts. explore.html and `Result.find` narrow by the same filters."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import urlencode

import pandas as pd
from markupsafe import Markup, escape

from dialexp.errors import printable
from dialexp.report.cause_sentences import ACCOUNTS
from dialexp.report.numbers import plain, with_unit
from dialexp.results.comparison import ComparisonResult, of_outcome
from dialexp.results.dialogue_table import SEGMENT, column_of
from dialexp.results.gaps import Gap
from dialexp.results.statements import Defined, Statement

WRITE_MISSING = "write_missing"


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


def filters(result: ComparisonResult, gap: Gap, table: pd.DataFrame) -> dict[str, Filter]:
    """The filters that apply to this outcome, by key. `table` has all dialogues."""
    sides = [Option(role, side.name, table["side"] == role) for role, side in result.data.sides.items()]
    found = {
        "side": Filter("Version", sides),
        "outcome": Filter("Outcome", _outcomes(gap, table[column_of(gap.outcome)])),
        "tasks": Filter("Task", _tasks(gap, table)),
        "cause": Filter("Counted for", _causes(result, gap, table)),
        "account": Filter("How the runs differ", _accounts(gap, table)),
        "segment": Filter("Segment", _segments(table)),
        "has": Filter("Has", _statements(result, gap, table, having=True)),
        "lacks": Filter("Lacks", _statements(result, gap, table, having=False)),
        "crash": Filter("Crash", _crashes(result, table)),
    }
    return {key: narrowing for key, narrowing in found.items() if narrowing.options}


def _outcomes(gap: Gap, values: pd.Series) -> list[Option]:
    name = gap.outcome
    if gap.binary:
        high, labels = values > 0, [f"{name}: yes", f"{name}: no"]
    else:
        middle = min(values.median(), values[values < values.max()].max())
        high, labels = values > middle, [f"{name} over {plain(float(middle))}", f"{name} up to {plain(float(middle))}"]
    names = ["bad", "good"] if gap.lower_is_better else ["good", "bad"]
    options = list(map(Option, names, labels, [high, values.notna() & ~high]))
    return options + [Option("missing", f"{name} is not logged", values.isna())] * bool(values.isna().any())


def _among(column: pd.Series, names: list[str]) -> pd.Series:
    """A table that was read from its file has no control characters."""
    return column.map(printable, "ignore").isin(list(map(printable, names)))


def _tasks(gap: Gap, table: pd.DataFrame) -> list[Option]:
    if not gap.tasks or not gap.tasks.paired:
        return []
    lost, won = (_among(table["task"], tasks) for tasks in (gap.tasks.lost, gap.tasks.won))
    return [Option("lost", "lost", lost), Option("won", "won", won), Option("same", "unchanged", ~lost & ~won)]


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


def _statements(result: ComparisonResult, gap: Gap, table: pd.DataFrame, *, having: bool) -> list[Option]:
    """Like the report's counts, without the dialogues that lack the outcome."""
    options: dict[str, Option] = {}
    groups: list[tuple[str, Sequence[Statement | Defined]]] = [*result.statements(gap).items()]
    for kind, rows in [*groups, ("your feature", of_outcome(result.defined, gap))]:
        for row in rows:
            values = table[column_of(row.feature)].where(table[column_of(gap.outcome)].notna())
            holds = values > row.threshold if having else values <= row.threshold
            options.setdefault(row.feature, Option(row.feature, having_it(row), holds, f"{kind.capitalize()}s"))
    return list(options.values())


def having_it(statement: Statement | Defined) -> str:
    """Such as "runs with a tool error", or "parse errors (over 0.2 per turn)"."""
    if statement.is_yes_or_no:
        return statement.description.rstrip(",")
    above = f"over {with_unit(statement.threshold, statement.unit)}" if statement.threshold else "above 0"
    return f"{statement.description} ({above})"


def _crashes(result: ComparisonResult, table: pd.DataFrame) -> list[Option]:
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

    gap: Gap
    enabled: bool

    def __call__(self, text: object, **narrowed: object) -> Markup:
        if not self.enabled:
            return escape(text)
        query = urlencode({"of": self.gap.outcome, **narrowed}, errors="replace")
        return Markup('<a class="list" href="explore.html#{}">{}</a>').format(query, text)
