"""Like with like: where there are tasks, only those that both sides ran are compared."""

from dataclasses import replace

import numpy as np
import pandas as pd

from dialexp.arrays import Bools
from dialexp.errors import counted
from dialexp.model.corpus import Corpus
from dialexp.model.notices import skipped, warning
from dialexp.stats.dependence import on_both_sides

ENOUGH_TASKS = 5  # to compare on, even if they are a small part of what either side ran
# A field that was only guessed to be the task is none if less of it is shared, as when a few tickets span a release.
SHARED_IF_GUESSED = 0.1


def shares_tasks(corpus: Corpus, *, guessed: bool) -> bool:
    """Whether two versions ran enough of the same tasks to be compared on those."""
    tasks = corpus.dialogues["task"]
    first, second = (set(tasks[corpus.version_numbers == side].dropna()) for side in (0, 1))
    shared, fewer = len(first & second), min(len(first), len(second))
    enough = shared >= ENOUGH_TASKS or shared >= max(2, fewer / 2)
    return enough and not (guessed and shared < SHARED_IF_GUESSED * fewer)


def on_shared_tasks(corpus: Corpus) -> Corpus:
    """Each outcome counts only on the tasks for which both sides have it."""
    outcomes = corpus.outcomes.where(pd.DataFrame({name: _is_shared(corpus, name) for name in corpus.outcomes}))
    kept = outcomes.notna().any(axis=1).to_numpy()
    lost = np.bincount(corpus.version_numbers[~kept], minlength=2)
    notices = [
        skipped("unshared_tasks", f"dialogues of {version} on tasks that the other side has no outcome for", count)
        for version, count in zip(corpus.versions, lost, strict=True)
    ]
    return replace(corpus, outcomes=outcomes).take(np.flatnonzero(kept)).noting(notices)


def _is_shared(corpus: Corpus, outcome: str) -> Bools:
    known, shared = corpus.outcomes[outcome].notna().to_numpy(), np.zeros(len(corpus), bool)
    shared[known] = on_both_sides(pd.factorize(corpus.labels("task"))[0][known], corpus.version_numbers[known])
    return shared


def with_doubt_about_tasks(corpus: Corpus) -> Corpus:
    """For two versions that have tasks, but not the same."""
    sides = [set(tasks.dropna()) for _, tasks in corpus.dialogues.groupby("version")["task"]]
    common = counted(len(set.intersection(*sides)), "task")
    said = (
        f"The sides have {common} in common, too few to compare on, so all are compared as they are. "
        "If one side's tasks were harder, the gap shows that and not the versions. Run both on the same tasks."
    )
    return corpus.noting([warning("other_tasks", said)])
