"""A separate table of outcomes, systems or features, joined by dialogue id."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from dialexp.errors import DialexpError, counted, listing
from dialexp.io import cells
from dialexp.io.names import find, first_of, needed
from dialexp.io.tables import Cells
from dialexp.model.notices import Notice, skipped, warning
from dialexp.readers.logs import ID_NAMES, Logs
from dialexp.settings import FileSettings


def join(logs: Logs, table: Cells, settings: FileSettings) -> Logs:
    """With the table's columns among the fields. Where both have a value, the table's wins."""
    usual = first_of([*filter(None, [settings.id]), *ID_NAMES, "trace_id"], table.values)
    column = needed(settings.join_id, table.values, "dataset.join_id") if settings.join_id else usual
    if column is None:
        raise DialexpError(
            f"No column of dataset.join looks like an id. Set dataset.join_id to one of: {listing(table.values)}."
        )
    candidates = list(logs.candidates)
    if not settings.id and (shared := first_of([column], logs.fields)):
        logs = logs.indexed(
            id=cells.text(logs.fields[shared]).fillna(logs.index["place"]), numbered=logs.fields[shared].isna()
        )
        candidates = [name for name in candidates if name != shared]
    elif logs.flag("numbered").all() and logs.turns.empty:  # a table's row numbers would match by accident
        raise DialexpError(f"The logs have no column '{column}' and no usual id to join on. Name theirs in dataset.id.")
    ours, theirs = _keys(logs, table, column, settings)

    fields = logs.fields.copy()
    rows = table.values.drop(columns=column).set_axis(theirs)[theirs.notna().to_numpy()]
    for name, values in rows.reindex(ours).reset_index(drop=True).items():
        if present := first_of([name], fields):
            name, values = present, values.astype(object).where(cells.text(values).notna(), fields[present])
        fields[name] = values
        candidates.append(name)
    joined = replace(logs, fields=fields, candidates=tuple(dict.fromkeys(candidates)))
    return replace(joined, decimal=logs.decimal or table.decimal).noting([*table.notices, *_unmatched(ours, theirs)])


def _keys(logs: Logs, table: Cells, column: str, settings: FileSettings) -> tuple[pd.Series, pd.Series]:
    """What each dialogue and each row is matched by: its id, and its system too if both systems use the same ids."""
    ours = cells.ids(logs.index["id"]).fillna(logs.index["id"]).str.casefold()
    theirs = cells.ids(table.values[column]).str.casefold()
    our_system, their_system = (find(settings.system or "system", names) for names in (logs.fields, table.values))
    if ours.duplicated().any() and their_system:
        by_field = our_system is not None and logs.fields[our_system].nunique() > 1
        ours = ours + " of " + cells.labels(logs.fields[our_system] if by_field else logs.index["file"]).str.casefold()
        theirs = theirs + " of " + cells.labels(table.values[their_system]).str.casefold()
    elif ours.duplicated().any() and table.origin["file"].nunique() > 1:
        ours, theirs = ours + " of " + logs.index["file"], theirs + " of " + table.origin["file"]
    if ours.duplicated().any():
        raise DialexpError(
            f"The id '{ours[ours.duplicated()].iloc[0]}' belongs to several dialogues, so dataset.join "
            "cannot tell them apart. Give it a file per path or a column with the system, or name a unique field in "
            "dataset.id."
        )
    if (repeated := theirs.notna() & theirs.duplicated()).any():
        row = repeated.idxmax()
        raise DialexpError(
            f"{table.origin['place'][row]}: duplicate id '{theirs[row]}' in dataset.join. Keep one row per dialogue."
        )
    if not ours.isin(theirs).any():
        raise DialexpError(
            f"No id in dataset.join matches a dialogue: it has {listing(theirs.dropna(), 3)}; the logs have "
            f"{listing(ours, 3)}. Check dataset.join_id and dataset.id."
        )
    return ours, theirs


def _unmatched(ours: pd.Series, theirs: pd.Series) -> Iterator[Notice]:
    for ids, noun, reason in [
        (ours[~ours.isin(theirs)], "dialogue", "no row in dataset.join"),
        (theirs[~theirs.isin(ours)], "row", "no dialogue in the logs"),
    ]:
        if len(ids):
            yield skipped("unmatched", f"{noun}s with {reason}", len(ids))
            said = f"Ids that do not match: {counted(len(ids), noun)} with {reason} ({listing(ids, 5)})."
            yield warning("unmatched", said, listing(ids, 5))
