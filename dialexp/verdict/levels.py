"""One version's mean outcomes."""

import numpy as np
import pandas as pd

from dialexp.arrays import Ints
from dialexp.model.corpus import Corpus
from dialexp.results.history import Version
from dialexp.stats.means import mean_interval


def levels(corpus: Corpus, name: str, rows: Ints, alpha: float, *, by_task: bool = False) -> Version:
    """The means of these dialogues, with intervals. With `by_task` each task counts once, however often it ran."""
    units = pd.Series(pd.factorize(corpus.labels("group" if corpus.has("group") else "task"))[0][rows])
    outcomes = corpus.outcomes.iloc[rows]
    if by_task:
        tasks = np.asarray(pd.factorize(corpus.labels("task"))[0][rows])
        units, outcomes = units.groupby(tasks).first(), outcomes.groupby(tasks).mean()
    return Version(
        name=name,
        dialogues=len(rows),
        outcomes=outcomes.mean().to_dict(),
        intervals={
            outcome: mean_interval(values.to_numpy(), units.to_numpy(), corpus.is_binary(outcome), alpha)
            for outcome, values in outcomes.items()
        },
    )
