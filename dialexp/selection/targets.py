"""What is predicted, which the paper calls the tasks: the system first, then each outcome."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from dialexp.arrays import Bools, Floats, Ints
from dialexp.errors import DialexpError
from dialexp.model.contrast import Contrast
from dialexp.model.notices import Notice, note


class TooLittleData(DialexpError):
    """There are too few dialogues, or too few of one class, to cross-validate."""


@dataclass(frozen=True)
class Targets:
    """The labels of the dialogues that have every outcome."""

    names: list[str]
    binary: Bools
    rows: Ints  # in the contrast, in an order that does not depend on that of the logs
    Y: Floats  # (rows, tasks): -1 and +1, or the outcome's own numbers
    groups: Ints | None

    @classmethod
    def of(cls, contrast: Contrast) -> tuple["Targets", list[Notice]]:
        """The tasks of these two sides. An outcome that hardly varies is left out, since nothing can learn it."""
        obstacles = {name: why for name in contrast.outcomes if (why := _obstacle(contrast, name))}
        outcomes = contrast.outcomes.drop(columns=list(obstacles))
        if outcomes.columns.empty:
            raise TooLittleData(" ".join(obstacles.values()))
        labels = np.column_stack([contrast.side, outcomes.to_numpy(dtype=float)])
        rows = contrast.fixed_order[np.isfinite(labels[contrast.fixed_order]).all(axis=1)]
        if len(rows) < 4:
            raise TooLittleData(f"Only {len(rows)} dialogues have every outcome. Analyse the outcomes one at a time.")
        binary = np.array([True, *map(contrast.is_binary, outcomes)])
        groups = None if contrast.groups is None else pd.factorize(contrast.groups[rows])[0]
        targets = cls(["system", *outcomes], binary, rows, np.where(binary, 2 * labels - 1, labels)[rows], groups)
        fewer = note("complete_rows", f"Selection uses the {len(rows):,} dialogues that have every outcome.")
        left_out = [note("not_selected_for", f"Selection leaves out an outcome. {why}") for why in obstacles.values()]
        return targets, left_out + [fewer] * (len(rows) < len(contrast))


def _obstacle(contrast: Contrast, outcome: str) -> str | None:
    """Why no model of this outcome can be cross-validated; None if one can."""
    counts = contrast.outcomes[outcome].value_counts()
    if len(counts) == 1:
        return f"{outcome} never varies."
    if contrast.is_binary(outcome) and counts.min() == 1:
        return f"{outcome} is {counts.idxmin():g} in only one dialogue, which is too few to learn from."
    return None


def on_common_scale(Y: Floats, binary: Bools) -> Floats:
    """A numeric task gets the spread of a balanced binary one, ½, so that its unit cannot matter."""
    if binary.all():
        return Y
    spread = Y.std(axis=0)
    return np.where(binary, Y, (Y - Y.mean(axis=0)) / np.where(spread > 0, 2 * spread, 1))
