"""Training, dry run and test: which items belong to each, and what participants get."""

import hashlib
from pathlib import Path

import numpy as np
import pandas as pd

from dialexp.campaign.inputs import checksum
from dialexp.campaign.tasks.base import ControlTask, Key
from dialexp.errors import DialexpError
from dialexp.io import cells
from dialexp.io.paths import natural, write_whole
from dialexp.settings import SplitSettings

PHASES = ("training", "dry_run", "test")


def split(units: pd.Series, shares: SplitSettings, seed: int) -> dict[str, list[str]]:
    """`units` gives each item's group, which stays in one phase. The key's order does not matter."""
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


def hidden_subset(units: pd.Series, share: float, key: Key, seed: int) -> list[str]:
    """The seed is no secret, so the draw also depends on the key, which participants do not have."""
    order = _shuffled(units, checksum(key.files, f"hidden {seed}".encode()))
    return list(units.index[units.isin(order[: max(round(share * len(order)), 1)])])


def _shuffled(units: pd.Series, salt: str) -> list[str]:
    return sorted(units.unique(), key=lambda unit: hashlib.sha256(f"{salt} {unit}".encode()).digest())


def fingerprint(phases: dict[str, list[str]]) -> str:
    return hashlib.sha256(repr(phases).encode()).hexdigest()[:32]


def release(
    task: ControlTask, key: Key, phases: dict[str, list[str]], inputs: pd.DataFrame, folder: Path
) -> dict[str, str]:
    """Writes each phase's items and the training key. Returns the files' checksums."""
    if key.written is None and key.rows is None:
        raise DialexpError("There is no key to release. Set task.gold; task=dialogue has none, and no release.")
    for name in inputs:
        texts = cells.text(inputs[name], blanks=False).reindex(list(key.answers)).dropna()
        if task.is_told_by(texts.tolist(), [key.answers[item] for item in texts.index]):
            raise DialexpError(
                f"task.items has the answers in '{name}', and participants get that table. Remove the column."
            )
    files = {}
    for phase, items in phases.items():
        files[f"{phase}_items.csv"] = (
            inputs.reindex(items).rename(index=key.spellings).rename_axis("id").to_csv(lineterminator="\n")
        )
        if key.written and (blind := "".join(task.blind(key.written[item]) or "" for item in items)):
            files[f"{phase}_input.{task.ENDING}"] = blind
    if key.written:
        files[f"training_key.{task.ENDING}"] = "".join(key.written[item] for item in phases["training"])
    elif key.rows is not None:
        files["training_key.csv"] = key.rows.loc[phases["training"]].to_csv(index=False, lineterminator="\n")
    folder.mkdir(exist_ok=True)
    for name, content in files.items():
        write_whole(folder / name, content)
    return {name: checksum([folder / name]) for name in sorted(files)}
