"""explore.html: the dialogues behind a result, in one file. The page only narrows and draws what is prepared here."""

from typing import Any

import numpy as np
import pandas as pd

from dialexp.report import lists
from dialexp.report.html import render
from dialexp.report.numbers import plain
from dialexp.results.comparison import ComparisonResult, of_outcome
from dialexp.results.dialogue_table import column_of
from dialexp.results.gaps import Gap
from dialexp.results.records import as_json
from dialexp.results.sample import MOST_BYTES, MOST_DIALOGUES, Sample, script_json


def as_page(result: ComparisonResult, table: pd.DataFrame, sample: Sample, opened: int | None = None) -> str:
    """The page for this table of dialogues. With the row of a dialogue that is `opened`, it has no list."""
    held = table.iloc[sample.rows]
    content = {
        "versions": {role: side.name for role, side in result.data.sides.items()},
        "dialogues": as_json(held[["id", "side", "task"]].to_dict("records")),
        "outcomes": [_outcome(result, gap, table, sample.rows) for gap in result.gaps],
        "opened": None if opened is None else sample.rows.index(opened),
    }
    return render(
        "explore",
        result=result,
        content=script_json(content),
        sample=script_json(vars(sample)),
        alone=opened is not None,
        cut=len(held) < len(table) and opened is None,
        held=len(held),
        total=len(table),
        limit=f"{MOST_DIALOGUES:,} dialogues and {MOST_BYTES // 10**6} MB of transcripts",
    )


def _outcome(result: ComparisonResult, gap: Gap, table: pd.DataFrame, rows: list[int]) -> dict[str, Any]:
    """What the page needs of one outcome. An option's `dialogues` are positions in the sample."""
    described = [*(row for rows in result.statements(gap).values() for row in rows), *of_outcome(result.defined, gap)]
    statements = {row.feature: row for row in described}.values()
    named = {entry.feature for entry in of_outcome(result.answer, gap)}
    return {
        "name": gap.outcome,
        "values": [_level(value, gap) for value in table[column_of(gap.outcome)].iloc[rows].tolist()],
        "filters": {
            key: {
                "title": title,
                "options": [
                    {"value": value, "label": label, "group": group, "dialogues": _positions(holds, rows)}
                    for value, label, holds, group in options
                ],
            }
            for key, (title, options) in lists.filters(result, gap, table).items()
        },
        # Marking every finding at once would mark every turn.
        "evidence": [
            {"name": row.feature, "label": row.description.rstrip(","), "always": row.feature in named}
            for row in statements
        ],
    }


def _positions(holds: pd.Series, rows: list[int]) -> list[int]:
    return list(np.flatnonzero(holds.to_numpy()[rows]).tolist())


def _level(value: float, gap: Gap) -> str:
    return "not logged" if np.isnan(value) else ("yes" if value else "no") if gap.binary else plain(value)
