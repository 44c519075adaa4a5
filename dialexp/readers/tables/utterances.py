"""A row per utterance, folded into turns."""

import numpy as np
import pandas as pd

from dialexp.errors import DialexpError, listing
from dialexp.io import cells, dates
from dialexp.io.names import ID_NAME, find, first_of, needed
from dialexp.io.tables import FIRST_ROWS, TABLE_ENDINGS, Cells, load_tables
from dialexp.model.notices import Notice, note
from dialexp.readers.files import Format, LogFiles
from dialexp.readers.logs import ID_NAMES, Logs
from dialexp.readers.tables.folding import fold
from dialexp.settings import TurnsSettings, as_list

USUAL_NAMES = {
    "speaker": ("speaker", "role", "author", "from", "sender", "who"),
    "text": ("text", "utterance", "content", "message", "transcript"),
    "start": ("start", "start_time", "timestamp", "time", "created_at"),
    "end": ("end", "end_time"),
    "state": ("state", "dialogue_state", "dialog_state"),
    "order": ("turn", "turn_index", "turn_number", "turn_id", "position", "sequence"),
    "tool": ("tool", "tool_name"),
    "arguments": ("arguments", "tool_arguments"),
}
USERS = ("user", "usr", "u", "caller", "customer", "client", "human", "visitor")
SECONDS_PER_DAY, SHORTEST_STEP = 86_400, 0.01
SYSTEMS = ("system", "sys", "s", "assistant", "bot", "agent", "ai", "model")


def usual_column(role: str, table: pd.DataFrame) -> str | None:
    """The column with a usual name for this. A nested one counts as the speaker only if it names a user."""
    usual = ID_NAMES[:-1] if role == "id" else USUAL_NAMES.get(role, [role])
    nested = {
        name.replace(".", "") if role == "id" else name.rpartition(".")[2]: name for name in reversed(list(table))
    }
    if role == "speaker":
        nested = {
            last: name
            for last, name in nested.items()
            if first_of(usual, [last]) and cells.labels(table[name]).str.lower().isin(USERS).any()
        }
    inner = first_of(usual, nested) if role in ("id", "speaker", "text") else None
    return first_of(usual, table) or (nested[inner] if inner else first_of(["id"] * (role == "id"), table))


def _counts_days(times: pd.Series) -> bool:
    """A spreadsheet keeps a moment as days. As seconds, its utterances would come hundreds to the second."""
    steps = times.dropna().diff()
    is_in_range = times.median() < 1 or dates.DAY_RANGE[0] < times.median() < dates.DAY_RANGE[1]
    return bool(is_in_range and steps[steps > 0].median() < SHORTEST_STEP)


def _parse(files: LogFiles[TurnsSettings]) -> Logs:
    named = [name for name in files.settings.columns.values() if name]
    table = load_tables(files.sources(), files.options, [*files.expected_columns(), *named, "speaker", "text"])
    names = _names(files.settings, table.values)
    lost = cells.text(table.values[names["id"]]).isna()
    broken = [files.options.broken(place, f"it has no {names['id']}") for place in table.origin["place"][lost]]
    if (kind := first_of(["type"], table.values)) and (is_said := table.values[kind] == "message").any():
        told = table.values[[names[key] for key in ("text", "tool") if key in names]]
        lost |= ~is_said & told.isna().all(axis=1)  # such as "typing", which is no utterance
    table.values, table.origin = (part[~lost].reset_index(drop=True) for part in (table.values, table.origin))
    decimal = files.settings.decimal or cells.decimal_mark(table.values) or table.decimal

    owner = _owners(files.settings, table, names["id"])
    if owner.is_unique and len(owner) > 1:
        raise DialexpError(
            f"Each row has a {names['id']} of its own. Name the column that a dialogue's rows share in dataset.id."
        )
    rows = pd.DataFrame({"dialogue": owner, "speaker": _speakers(files.settings, table, names)})
    unattributed = table.origin["place"][
        cells.text(table.values[names["speaker"]]).isna() & cells.text(table.values[names["text"]]).notna()
    ]
    broken += [files.options.broken(place, f"it has text but no {names['speaker']}") for place in unattributed]
    rows["text"] = table.values[names["text"]].pipe(cells.text, blanks=False).fillna("")
    rows = rows.assign(**{key: cells.labels(table.values[names[key]]) for key in ("state", "tool") if key in names})
    index = table.origin.assign(id=cells.text(table.values[names["id"]])).groupby(owner).first()
    for key in names.keys() & {"start", "end"}:
        rows[key], dated = _seconds(files.calendar, table, names[key], decimal)
        if dated is not None and key == "start":
            index["time"] = dated.groupby(owner).min()
    if "arguments" in names:
        rows["arguments"] = cells.text(table.values[names["arguments"]])
    if "order" in names:
        rows["order"] = cells.numbers(table.values[names["order"]], decimal)

    fields, properties, notes = _spare_columns(files.settings, table, names, owner, decimal)
    order = [key for key in ("order", "start") if key in rows and rows.loc[rows["speaker"].notna(), key].notna().all()]
    rows = rows[rows["speaker"].notna()].sort_values(["dialogue", *order], kind="stable")
    opens = rows.groupby("dialogue")["speaker"].first() == "system"
    system_first = bool(opens.mean() > 0.5) if files.settings.system_first is None else files.settings.system_first
    index["crashed"] = ~index.index.isin(rows["dialogue"])
    candidates = tuple(name for name in fields if name not in names.values())
    turns, calls = fold(rows, properties.loc[rows.index], system_first)
    notices = (*table.notices, *broken, *notes)
    return Logs(fields, index, turns, calls, candidates, system_first=system_first, decimal=decimal, notices=notices)


def _names(settings: TurnsSettings, table: pd.DataFrame) -> dict[str, str]:
    """The table's column for each of ours that it has."""
    names = {"id": needed(settings.id, table, "dataset.id") if settings.id else usual_column("id", table)}
    taken = {
        find(name, table)
        for name in [settings.system, settings.group, settings.task, *as_list(settings.outcome)]
        if name
    }
    for key, given in (dict.fromkeys(USUAL_NAMES) | settings.columns).items():
        usual = usual_column(key, table[[name for name in table if name not in taken]].head(FIRST_ROWS))
        names[key] = needed(given, table, f"dataset.columns.{key}") if given else usual
    for key, setting in [("id", "id"), ("speaker", "columns.speaker"), ("text", "columns.text")]:
        if names[key] is None:
            raise DialexpError(
                f"No column is recognised as the {key}. Set dataset.{setting} to one of: {listing(table, 20)}."
            )
    return {key: name for key, name in names.items() if name is not None}


def _versions(settings: TurnsSettings, table: Cells) -> pd.Series:
    """Each row's system if all have one, else its file."""
    column = find(settings.system, table.values) if settings.system else None
    system = cells.labels(table.values[column]) if column else None
    return system if system is not None and system.notna().all() and system.nunique() > 1 else table.origin["file"]


def _owners(settings: TurnsSettings, table: Cells, ids: str) -> pd.Series:
    """A number per dialogue. Two systems may use the same ids."""
    return (
        pd.DataFrame({"apart": _versions(settings, table), "id": cells.text(table.values[ids])})
        .groupby(["apart", "id"], sort=False)
        .ngroup()
    )


def _speakers(settings: TurnsSettings, table: Cells, names: dict[str, str]) -> pd.Series:
    """`user`, `system` or `tool`; missing for a row that says nothing, such as that of a crashed dialogue."""
    said = cells.labels(table.values[names["speaker"]]).str.casefold()
    users = [cells.folded(label) for label in as_list(settings.user_labels)]
    roles = dict.fromkeys(said.dropna().unique() if users else SYSTEMS, "system") | {"tool": "tool"}
    speakers = said.map(roles | dict.fromkeys(users or USERS, "user"))
    unknown = said.notna() & speakers.isna()
    if unknown.any() or not (speakers == "user").any():
        row = unknown.idxmax()
        raise DialexpError(
            f"{table.origin['place'][row]}: the user could be any of {listing(said.dropna().unique())}. "
            "Name the user in 'dataset.user_labels=[...]'; all others then count as the system."
        )
    # Where a version has an assistant, its "system" is the prompt, which nobody said.
    return speakers.mask(
        (said == "system") & (said == "assistant").groupby(_versions(settings, table)).transform("any")
    )


def _seconds(
    calendar: dates.Calendar, table: Cells, name: str, decimal: str | None
) -> tuple[pd.Series, pd.Series | None]:
    """Seconds on any clock, and the moments if the column holds dates."""
    column, dated = table.values[name], None
    values = None if dates.looks_like_dates(column) else cells.numbers(column, decimal)
    if values is None or values.median() > dates.EPOCH_SECONDS:
        dated = calendar.read(column)
        values = dates.seconds(dated)
    elif _counts_days(values):
        dated = calendar.read(column) if values.median() > 1 else None
        values = (values * SECONDS_PER_DAY).round(3)
    elif values.isna().all():
        values = cells.clock_seconds(cells.text(column))
    if (unread := values.isna() & cells.filled(column).notna()).any():
        row = unread.idxmax()
        raise DialexpError(
            f"{table.origin['place'][row]}: '{listing([column[row]])}' in '{name}' is not a time. "
            "Give seconds or a date."
        )
    return values, dated


def _spare_columns(
    settings: TurnsSettings, table: Cells, names: dict[str, str], owner: pd.Series, decimal: str | None
) -> tuple[pd.DataFrame, pd.DataFrame, list[Notice]]:
    """What is the same throughout each dialogue is a field; other numbers are turn properties."""
    ours = {name: key for key, name in names.items()}
    roles = {
        find(name, table.values)
        for name in [settings.system, settings.group, settings.task, *as_list(settings.outcome)]
        if name
    }
    fields, properties, ignored = {}, {}, []
    for name, column in table.values.items():
        if ours.get(name) in ("speaker", "text", "state", "tool", "arguments"):
            continue
        labels = cells.labels(column)
        fields[name] = column.where(labels.notna()).groupby(owner).first()
        varies = labels.groupby(owner).nunique() > 1
        if name in roles and varies.any():
            row = owner.eq(varies.idxmax()).idxmax()
            raise DialexpError(
                f"{table.origin['place'][row]}: dialogue '{table.values[names['id']][row]}' has several values of "
                f"'{name}': {listing(labels[owner == owner[row]].dropna().unique())}. "
                "Keep one, or check for duplicate ids."
            )
        if name in roles or ours.get(name) in ("id", *USUAL_NAMES) or not (varies.any() or name in ours):
            continue
        names.setdefault(name, name)  # no longer a candidate for a dialogue's feature
        values = cells.numbers(column, decimal)
        if (
            name == find(settings.time or "", table.values)
            or ID_NAME.search(name)
            or values.count() < cells.MOSTLY_NUMBERS * cells.filled(column).count()
        ):
            ignored.append(name)
        else:
            properties[ours.get(name, name)] = values
    said = f"Columns that vary within a dialogue and are not features: {listing(ignored, 30)}."
    notes = [note("unused_columns", said)] if ignored else []
    return pd.DataFrame(fields), pd.DataFrame(properties, index=table.values.index, dtype=np.float64), notes


FORMAT = Format("turns", _parse, TABLE_ENDINGS)
