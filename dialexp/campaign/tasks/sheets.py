"""One file of people's ratings."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from dialexp.campaign.annotation import RATER_NAMES
from dialexp.campaign.inputs import Checking, ItemTable
from dialexp.errors import DialexpError, listing
from dialexp.io import cells
from dialexp.io.names import ID_NAME, first_of, needed
from dialexp.io.sources import unpacked_name
from dialexp.model.notices import skipped
from dialexp.settings import RatingsSettings, as_list

SYSTEM_NAMES = ("participant", "model", "condition")
NO_CRITERIA = ("trial", "order", "position", "block", "round", "simulated")
OUTPUTS, CONTROLS = ("SYSTEM", "REPEAT", "TGT", "CHK"), ("REF", "BAD_REF", "BAD")


@dataclass
class Sheet:
    ratings: pd.DataFrame  # a row per item, system, rater and criterion
    fields: pd.DataFrame  # the columns that hold no ratings, by item

    @classmethod
    def read(cls, file: Path, task: RatingsSettings, checking: Checking) -> "Sheet":
        """The file's name stands in for the system, or else for the rater."""
        table = ItemTable.read(file, checking, task.id, RATER_NAMES)
        columns, places, stem = table.table.values, table.table.origin["place"], unpacked_name(file).stem
        system, rater = _roles(file, list(columns), task)
        criterion, kind = first_of(["criterion"], columns), _kind_column(columns)
        rows = pd.DataFrame({"item": table.ids, "system": cells.labels(columns[system]) if system else stem})
        rows["rater"] = cells.labels(columns[rater]) if rater else stem if system else None
        if kind and (is_control := _are_controls(columns[kind], rows["system"])).any():
            checking.notices.append(skipped("controls", "ratings that only test the rater", int(is_control.sum())))
            rows, columns = rows[~is_control], columns[~is_control]
        for place in places[rows.index[rows["system"].isna()]]:
            checking.broken(place, "it has no system")
        again = rows.assign(criterion=columns[criterion] if criterion else "").duplicated()
        spare = [name for name in columns if name not in (table.id_column, system, rater, criterion)]
        if not system and task.system != "file" and again.any() and (tellers := _telling_apart(rows, columns[spare])):
            raise DialexpError(
                f"In {file}, {listing(tellers, 3)} tells an item's rows apart. If it names the system, set "
                f"task.system={tellers[0]}; if the file is one system's, task.system=file."
            )
        if not rater and again.any():
            rows["rater"] = None
        values = {name: cells.numbers(columns[name], table.table.decimal, "task") for name in spare}
        if task.criteria and not criterion:
            chosen = [needed(name, spare, "task.criteria") for name in as_list(task.criteria)]
        elif kind and (score := first_of(["score"], spare)):
            chosen = [score]  # WMT's other numbers are ids and times
        else:
            chosen = [name for name in spare if _holds_ratings(columns[name], values[name])]
        if not chosen or (criterion and len(chosen) > 1):
            raise DialexpError(
                f"{file} needs a column of numbers per criterion, or one beside 'criterion'; it has {listing(columns)}."
            )
        ratings = []
        for name in chosen:
            for row in rows.index[cells.filled(columns[name]).notna() & ~values[name].between(*task.scale)]:
                fix = "; if that is no rating, set task.criteria" * (len(chosen) > 1 and not task.criteria)
                checking.broken(
                    places[row], f"its {name} is '{columns[name][row]}', outside task.scale={task.scale}{fix}"
                )
            named = cells.labels(columns[criterion]).str.lower() if criterion else name.lower()
            ratings.append(rows.assign(criterion=named, rating=values[name]).dropna(subset="rating"))
        checking.conclude()
        return cls(pd.concat(ratings), columns[spare].drop(columns=chosen).set_axis(rows["item"].to_numpy()))


def _roles(file: Path, columns: list[str], task: RatingsSettings) -> tuple[str | None, str | None]:
    """The system's column and the rater's. A participant is a system in a campaign, and a listener in a lab."""
    rater = needed(task.rater, columns, "task.rater") if task.rater else first_of(RATER_NAMES, columns)
    if task.system == "file":
        return None, rater or first_of(["participant"], columns)
    system = (
        needed(task.system, columns, "task.system")
        if task.system
        else first_of(["system", "system_id", "system_name", "sys", "sys_id"], columns)
    )
    if system:
        return system, rater or first_of(["participant"], set(columns) - {system})
    found = [name for name in columns if name != rater and first_of(SYSTEM_NAMES, [name])]
    if len(found) > 1 or first_of(["condition"], found):
        raise DialexpError(
            f"In {file}, the system could be {' or '.join(found)}, or the file. Set task.system to one, or to file."
        )
    return next(iter(found), None), rater


def _kind_column(columns: pd.DataFrame) -> str | None:
    """The column in which WMT's tools say what a rater was shown."""
    name = first_of(["type", "item_type"], columns)
    return name if name and cells.text(columns[name]).isin(OUTPUTS + CONTROLS).all() else None


def _are_controls(kinds: pd.Series, systems: pd.Series) -> pd.Series:
    """Spoilt outputs and references that stand under a system's name. A system of references alone is the human's."""
    is_control = cells.text(kinds).isin(CONTROLS)
    return is_control & systems.isin(systems[~is_control]) | (is_control & (kinds != "REF"))


def _telling_apart(rows: pd.DataFrame, others: pd.DataFrame) -> list[str]:
    """The columns of names that recur, and differ between one rater's rows of an item."""
    return [
        name
        for name, column in others.items()
        if cells.numbers(column, "point").isna().all()
        and 1 < column.nunique() <= len(column) / 2
        and rows.assign(other=column).duplicated().sum() < rows.duplicated().sum() / 2
    ]


def _holds_ratings(column: pd.Series, values: pd.Series) -> bool:
    if ID_NAME.search(column.name) or first_of(NO_CRITERIA, [column.name]):
        return False
    return bool(values.count() > cells.filled(column).count() / 2)
