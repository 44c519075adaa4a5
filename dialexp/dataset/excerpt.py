"""The dialogues whose transcripts explain a result: all of them, or a sample of a long log."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from dialexp.arrays import Floats, Ints
from dialexp.dataset import doubts
from dialexp.dataset.tools import with_failed_writes, with_one_name_per_tool
from dialexp.model import shelf
from dialexp.model.contrast import Contrast
from dialexp.results.sample import Sample

FEWEST_UNITS = 100  # that must fit into the sample, or it would say little of the others


@dataclass(frozen=True)
class Excerpt:
    """Some rows of a contrast, as a contrast of their own with all their turns and calls."""

    contrast: Contrast
    rows: Ints
    total: int

    @classmethod
    def of(cls, whole: Contrast, seed: int) -> "Excerpt":
        """A table without turns is never sampled."""
        is_long = len(whole) > shelf.MOST_TRANSCRIPTS and len(whole.turns) > 0
        rows = _drawn(whole, seed) if is_long else np.arange(len(whole))
        part = (whole.take(rows) if is_long else whole).transcribed()
        if whole.shelf:  # what could not be done without the calls and the turns
            renamed = with_one_name_per_tool(part) if len(part.versions) > 1 else part
            part = with_failed_writes(renamed).noting(doubts.segmenting(part))
        return cls(part, rows, len(whole))

    @property
    def sampled(self) -> int | None:
        """Its size, unless it is the whole."""
        return len(self.rows) if len(self.rows) < self.total else None

    def spread(self, values: Floats) -> Floats:
        """Its values among all dialogues, of which the others have none."""
        if not self.sampled:
            return values
        spread = np.full(self.total, np.nan)
        spread[self.rows] = values
        return spread

    def placed(self, sample: Sample) -> Sample:
        """Its transcripts, with their rows among all dialogues."""
        transcripts = [transcript | {"row": int(self.rows[transcript["row"]])} for transcript in sample.transcripts]
        return replace(sample, transcripts=transcripts, crashed=self.rows[sample.crashed].tolist())


def _drawn(whole: Contrast, seed: int) -> Ints:
    """Whole units by lot. Sides that share none get half the room each, so that a small one is not thinned."""
    lots = _lots(whole, seed)
    is_shared = len(whole.versions) < 2 or np.isin(lots[whole.side == 0], lots[whole.side == 1]).any()
    strata = [np.arange(len(whole))] if is_shared else [np.flatnonzero(whole.side == side) for side in (0, 1)]
    room = max(shelf.MOST_TRANSCRIPTS // len(strata), shelf.MOST_TRANSCRIPTS - min(map(len, strata)))
    drawn = [rows if len(rows) <= room else rows[lots[rows] <= np.sort(lots[rows])[room - 1]] for rows in strata]
    return np.sort(np.concatenate(drawn))


def _lots(whole: Contrast, seed: int) -> Ints:
    """A number by chance, whatever the log's order, and the same for all dialogues of a unit.

    Units are tasks and groups together; or, where those are too large, the tasks, the groups or single dialogues.
    """

    def lots_of(labels: Any) -> pd.Series:
        return pd.util.hash_pandas_object(pd.DataFrame(labels).assign(seed=seed), index=False)

    own = lots_of(whole.dialogues[["id", "version"]])
    kinds = [
        lots_of(whole.dialogues[name]).where(whole.dialogues[name].notna(), own)
        for name in ("task", "group")
        if whole.has(name)
    ]
    if len(kinds) == 2:
        kinds.insert(0, lots_of(kinds[0].groupby(_linked(*kinds)).transform("min")))
    largest = shelf.MOST_TRANSCRIPTS / FEWEST_UNITS
    fitting = (lots for lots in kinds if lots.groupby(lots).transform("size").quantile(0.9) <= largest)
    return np.asarray(next(fitting, own))


def _linked(tasks: pd.Series, groups: pd.Series) -> Ints:
    """For each dialogue, the number of its set of dialogues that shared tasks and groups connect."""
    task, group = pd.factorize(tasks)[0], pd.factorize(groups)[0] + len(tasks)
    links = sparse.coo_array((np.ones(len(task), bool), (task, group)), (2 * len(task),) * 2)
    return np.asarray(sparse.csgraph.connected_components(links, directed=False)[1][task])
