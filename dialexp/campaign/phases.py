"""Training, dry run and test: which items belong to each, and which of them are scored."""

import hashlib
import re
from collections.abc import Collection
from pathlib import Path

import numpy as np
import pandas as pd

from dialexp.errors import DialexpError, counted, listing
from dialexp.io import cells
from dialexp.io.names import first_of, needed, squeezed
from dialexp.io.paths import files_in, natural
from dialexp.model.notices import Notice, note, warning
from dialexp.settings import SplitSettings

Phases = dict[str, list[str]]
PHASES = {
    "training": ("training", "train"),
    "dry_run": ("dry_run", "dev", "development", "valid", "validation", "val"),
    "test": ("test", "tests", "testing", "eval", "evaluation"),
}
HIDDEN = ("dry_run", "test")  # the phases whose key participants do not get


def split(units: pd.Series, shares: SplitSettings, seed: int) -> Phases:
    """`units` gives each item's group, which stays in one phase. The items' order does not matter."""
    order = _shuffled(units, str(seed))
    weights = np.array([getattr(shares, phase) for phase in PHASES])
    parts = np.split(
        np.array(order, object), np.round(np.cumsum(weights)[:-1] / weights.sum() * len(order)).astype(int)
    )
    for phase, part, weight in zip(PHASES, parts, weights, strict=True):
        if weight and not len(part):
            raise DialexpError(
                f"With {len(order)} items or groups, the phase {phase} is empty. Raise splits.{phase}, or set it to 0."
            )
    return {
        phase: sorted(units.index[units.isin(part)], key=natural) for phase, part in zip(PHASES, parts, strict=True)
    }


def own_phases(fields: pd.DataFrame, field: str | None, units: pd.Series) -> tuple[Phases | None, list[Notice]]:
    """The phases that the organiser gave in `field`, or else in a field with a usual name."""
    column = needed(field, fields, "task.phase") if field else first_of(["phase", "split"], fields)
    if column is None:
        return None, []
    written = cells.text(fields[column]).fillna("")
    meanings = {squeezed(name): phase for phase, names in PHASES.items() for name in names}
    phase_of = written.map(squeezed).map(meanings)
    if len(unknown := written[phase_of.isna()]):
        cause = (
            f"'{column}' gives no phase for {counted(len(unknown), 'item')}: {unknown.index[0]} has "
            f"'{unknown.iloc[0]}'. Write training, dry_run or test (or train, dev) for each item"
        )
        if field or phase_of.notna().any():
            raise DialexpError(f"{cause}{'' if field else ', or rename the column'}.")
        return None, [warning("unknown_phases", f"{cause}. The phases were drawn at random instead.")]
    notices = (
        [] if field else [note("own_phases", f"Took each item's phase from '{column}'; task.phase names another.")]
    )
    spread = phase_of.groupby(units).nunique()
    if len(shared := spread.index[spread > 1]):
        said = f"These groups have items in more than one phase, which may flatter the scores: {listing(shared, 5)}."
        notices.append(warning("groups_across_phases", said))
    return {phase: sorted(phase_of.index[phase_of == phase], key=natural) for phase in PHASES}, notices


def doubt_pooled_files(key_files: list[Path]) -> list[Notice]:
    """Files that are named like phases do not make any."""
    usual = {name for names in PHASES.values() for name in names}
    files = [file for path in key_files for file in files_in(path)]
    named = [file.name for file in files if usual.intersection(re.split(r"[\W_]+", file.name.lower()))]
    said = (
        f"The items of {listing(named, 4)} were pooled, and the phases drawn at random. "
        "To keep your own, give task.items a table of all ids with a column 'phase'."
    )
    return [warning("pooled_phases", said)] if len(named) > 1 else []


def hidden_subset(units: pd.Series, share: float, secret: str, keyed: Collection[str], share_of: str) -> list[str]:
    """The first groups that have a key, in an order that only the secret gives, as far as they fit into this share.

    It is a `share_of` the phase's `items` or of its `groups`.
    """
    order, with_key = _shuffled(units, secret), units[units.index.isin(keyed)]
    sizes = units.value_counts().to_dict() if share_of == "items" else dict.fromkeys(order, 1)
    available, room, chosen = set(with_key), round(share * sum(sizes.values())), []
    for unit in (order := [unit for unit in order if unit in available]):
        if sizes[unit] <= room:
            chosen.append(unit)
            room -= sizes[unit]
    return list(with_key.index[with_key.isin(chosen or sorted(order, key=sizes.__getitem__)[:1])])


def _shuffled(units: pd.Series, salt: str) -> list[str]:
    return sorted(units.unique(), key=lambda unit: hashlib.sha256(f"{salt} {unit}".encode()).digest())


def fingerprint(phases: Phases) -> str:
    """A digest that is equal for equal phases."""
    return hashlib.sha256(repr(phases).encode()).hexdigest()[:32]
