"""Like with like: where there are tasks, only those that both sides ran are compared."""

from dataclasses import replace

import numpy as np
import pandas as pd

from dialexp.arrays import Bools
from dialexp.errors import counted
from dialexp.model.corpus import Corpus
from dialexp.model.notices import skipped, warning

ENOUGH_TASKS = 5  # to compare on, even if they are a small part of what either side ran
# A field that was only guessed to be the task is none if less of it is shared, as when a few tickets span a release.
SHARED_IF_GUESSED = 0.1


def shares_tasks(corpus: Corpus, *, guessed: bool) -> bool:
    """Whether the versions ran enough of the same tasks to be compared on those."""
    ran = [set(corpus.dialogues["task"].iloc[corpus.rows_of(name)].dropna()) for name in corpus.versions]
    shared, fewer = len(set.intersection(*ran)), min(map(len, ran))
    enough = shared >= ENOUGH_TASKS or shared >= max(2, fewer / 2)
    return enough and not (guessed and shared < SHARED_IF_GUESSED * fewer)


def on_shared_tasks(corpus: Corpus) -> Corpus:
    """Each outcome counts only on the tasks for which all versions have it, of those that log it at all."""
    outcomes = corpus.outcomes.where(pd.DataFrame({name: _is_shared(corpus, name) for name in corpus.outcomes}))
    kept = outcomes.notna().any(axis=1).to_numpy()
    lost, other = corpus.per_version(~kept), "the other side" if len(corpus.versions) == 2 else "another version"
    notices = [
        skipped("unshared_tasks", f"dialogues of {version} on tasks that {other} has no outcome for", count)
        for version, count in zip(corpus.versions, lost, strict=True)
    ]
    return replace(corpus, outcomes=outcomes).take(np.flatnonzero(kept)).noting(notices)


def _is_shared(corpus: Corpus, outcome: str) -> Bools:
    versions = pd.Series(corpus.version_numbers).where(corpus.outcomes[outcome].notna())
    having = versions.groupby(corpus.labels("task")).transform("nunique")
    return np.asarray(versions.notna() & (having == versions.nunique()))


def with_doubt_about_tasks(corpus: Corpus) -> Corpus:
    """For versions that have tasks, but not the same."""
    sides = [set(tasks.dropna()) for _, tasks in corpus.dialogues.groupby("version")["task"]]
    common = counted(len(set.intersection(*sides)), "task")
    said = (
        f"The sides have {common} in common, too few to compare on, so all are compared as they are. "
        "If one side's tasks were harder, the gap shows that and not the versions. Run both on the same tasks."
    )
    return corpus.noting([warning("other_tasks", said)])
