"""A separate table of outcomes, systems or features, joined by dialogue id."""

import pandas as pd

from dialexp.errors import DialexpError, counted, listing
from dialexp.readers import cells
from dialexp.readers.loader import Loaded
from dialexp.readers.logs import ID_NAMES, Logs, find, first_of, needed
from dialexp.settings import FileSettings


def join(logs: Logs, table: Loaded, settings: FileSettings) -> None:
    """Adds the table's columns to the fields. Where both have a value, the table's wins."""
    usual = first_of([*filter(None, [settings.id]), *ID_NAMES, "trace_id"], table.cells)
    column = needed(settings.join_id, table.cells, "dataset.join_id") if settings.join_id else usual
    if column is None:
        raise DialexpError(
            f"No column of dataset.join is recognised as the id. Set dataset.join_id to one of: {listing(table.cells)}."
        )
    if not settings.id and (shared := first_of([column], logs.fields)):
        logs.known["id"] = cells.text(logs.fields[shared]).fillna(logs.known["place"])
        logs.candidates = [name for name in logs.candidates if name != shared]
    elif logs.numbered:
        raise DialexpError(f"The logs have no column '{column}' and no usual id to join on. Name theirs in dataset.id.")
    ours = logs.known["id"].str.casefold()
    theirs = cells.text(table.cells[column]).str.casefold()
    if ours.duplicated().any() and (systems := _systems(logs, table, settings)):
        ours = ours + " of " + systems[0].str.casefold()
        theirs = theirs + " of " + systems[1].str.casefold()
    if ours.duplicated().any():
        raise DialexpError(
            f"The id '{ours[ours.duplicated()].iloc[0]}' belongs to several dialogues, so dataset.join "
            "cannot tell them apart. Give that table a column with the system, or name a unique field in dataset.id."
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
    for ids, noun, reason in [
        (ours[~ours.isin(theirs)], "dialogue", "no row in dataset.join"),
        (theirs[~theirs.isin(ours)], "row", "no dialogue in the logs"),
    ]:
        if len(ids):
            logs.remarks.skip(f"{noun}s with {reason}", len(ids))
            logs.remarks.warnings.append(
                f"Ids that do not match: {counted(len(ids), noun)} with {reason} ({listing(ids, 5)})."
            )

    joined = (
        table.cells.drop(columns=column)
        .set_axis(theirs)[theirs.notna().to_numpy()]
        .reindex(ours)
        .reset_index(drop=True)
    )
    for name, values in joined.items():
        own = first_of([name], logs.fields)
        logs.fields[own or name] = (
            values.astype(object).where(cells.text(values).notna(), logs.fields[own]) if own else values
        )
        if (own or name) not in logs.candidates:
            logs.candidates.append(own or name)
    logs.decimal = logs.decimal or table.decimal


def _systems(logs: Logs, table: Loaded, settings: FileSettings) -> tuple[pd.Series, pd.Series] | None:
    """Each dialogue's system and each row's, for when both systems use the same ids."""
    ours, theirs = (find(settings.system or "system", own) for own in (logs.fields, table.cells))
    if theirs is None:
        return None
    by_field = ours is not None and logs.fields[ours].nunique() > 1
    return cells.labels(logs.fields[ours] if by_field else logs.known["file"]), cells.labels(table.cells[theirs])
