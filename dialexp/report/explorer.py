"""explore.html: the dialogues behind a result, in one file. The page only narrows and draws what is prepared here."""

from typing import Any

import numpy as np
import pandas as pd

from dialexp.report import lists
from dialexp.report.differences import differences
from dialexp.report.html import render
from dialexp.report.numbers import plain
from dialexp.results.dialogue_table import column_of
from dialexp.results.gaps import Scale
from dialexp.results.records import as_json
from dialexp.results.sample import MOST_BYTES, MOST_DIALOGUES, Sample, script_json
from dialexp.results.stored import Explorable


def as_page(result: Explorable, table: pd.DataFrame, sample: Sample, opened: int | None = None) -> str:
    """The page for this table of dialogues. With the row of a dialogue that is `opened`, it has no list."""
    held = table.iloc[sample.rows]
    dialogues = as_json(held[["id", "side", "task"]].to_dict("records"))
    content = {
        "versions": [[key, side.name] for key, side in result.data.sides.items()],
        "dialogues": dialogues,
        "differences": differences(sample, [facts["task"] for facts in dialogues]),
        "unit": result.data.read_as.get("row", "dialogue"),
        "isWhole": len(held) == len(table),
        "outcomes": [_outcome(view, table, sample.rows) for view in lists.views(result, table)],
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


def _outcome(view: lists.View, table: pd.DataFrame, rows: list[int]) -> dict[str, Any]:
    """What the page needs of one outcome. An option's `dialogues` are positions in the sample."""
    return {
        "name": view.scale.outcome,
        "judged": view.scale.directed,
        "values": [_level(value, view.scale) for value in table[column_of(view.scale.outcome)].iloc[rows].tolist()],
        "first": _positions(view.first, rows),
        "filters": {
            key: {
                "title": title,
                "options": [
                    {"value": value, "label": label, "group": group, "dialogues": _positions(holds, rows)}
                    for value, label, holds, group in options
                ],
            }
            for key, (title, options) in view.filters.items()
        },
        # Marking every finding at once would mark every turn.
        "evidence": [
            {"name": name, "label": label, "always": always} for name, (label, always) in view.evidence.items()
        ],
    }


def _positions(holds: pd.Series, rows: list[int]) -> list[int]:
    return list(np.flatnonzero(holds.to_numpy()[rows]).tolist())


def _level(value: float, scale: Scale) -> str:
    return "not logged" if np.isnan(value) else ("yes" if value else "no") if scale.binary else plain(value)
