"""Stratified folds that keep each group together."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from dialexp.arrays import Ints
from dialexp.errors import counted
from dialexp.model.notices import Notice, warning
from dialexp.selection.targets import Targets, TooLittleData
from dialexp.settings import FoldSettings

# Groups are placed one by one, so beyond this many they are first bundled at random.
MAX_GROUPS = 2000
ATTEMPTS, JOINT_ATTEMPTS = 20, 5  # at folds that can all be trained on; the first stratify by all tasks


@dataclass(kw_only=True)
class Folds(FoldSettings):
    def assign(self, tasks: Targets, seed: int) -> tuple[Ints, list[Notice]]:
        """(repeats, rows): the fold in which each row is tested."""
        groups = np.arange(len(tasks.Y)) if tasks.groups is None else tasks.groups
        units, task, label = min(
            (len(np.unique(groups[tasks.Y[:, task] == label])), task, label)
            for task in np.flatnonzero(tasks.binary)
            for label in (-1, 1)
        )
        kind = ("the baseline", "the alternate") if task == 0 else ("failures", "successes")
        rarest = f"{counted(units, 'dialogue' if tasks.groups is None else 'group')} with {kind[label > 0]}"
        rarest += f" in {tasks.names[task]}" if task else ""
        if units < 2:
            raise TooLittleData(f"There is only {rarest}, and at least 2 are needed.")
        folds = min(self.folds, units)
        fewer = warning("fewer_folds", f"Using {folds} folds instead of {self.folds}, because there are only {rarest}.")

        assigned = []
        for repeat in range(self.repeats):
            tries = _tries(tasks, int(task), folds, np.random.default_rng([seed, repeat]))
            assigned.append(next((fold for fold in tries if _can_train(tasks, fold, folds)), None))
            if assigned[-1] is None:
                raise TooLittleData(f"No {folds} folds leave both classes to train on, with only {rarest}.")
        return np.array(assigned), [fewer] if folds < self.folds else []


def _tries(tasks: Targets, rarest: int, folds: int, rng: np.random.Generator) -> Iterator[Ints]:
    """Stratified by all binary tasks together, or by the rarest alone when its class must reach every fold."""
    _, cells, sizes = np.unique(tasks.Y[:, tasks.binary], axis=0, return_inverse=True, return_counts=True)
    scarce = np.unique(tasks.Y[:, rarest], return_counts=True)[1].min() < 2 * folds
    groups, joint = tasks.groups, sizes.max() >= folds and not scarce
    if groups is not None and groups.max() >= MAX_GROUPS:
        groups = rng.permutation(groups.max() + 1)[groups] % MAX_GROUPS
    for attempt in range(ATTEMPTS):
        strata = cells.ravel() if joint and attempt < JOINT_ATTEMPTS else (tasks.Y[:, rarest] > 0).astype(int)
        yield _of_rows(strata, folds, rng) if groups is None else _of_groups(strata, groups, folds, rng)


def _of_rows(strata: Ints, folds: int, rng: np.random.Generator) -> Ints:
    from sklearn.model_selection import StratifiedKFold

    fold = np.zeros(len(strata), int)
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        splits = StratifiedKFold(folds, shuffle=True, random_state=int(rng.integers(2**32))).split(strata, strata)
        for number, (_, tested) in enumerate(splits):
            fold[tested] = number
    return fold


def _of_groups(strata: Ints, groups: Ints, folds: int, rng: np.random.Generator) -> Ints:
    """The largest groups first, each goes to the fold that so far has the least of its strata."""
    shares = np.zeros((groups.max() + 1, strata.max() + 1))
    np.add.at(shares, (groups, strata), 1 / np.bincount(strata)[strata])
    held, fold = np.zeros((folds, shares.shape[1])), np.zeros(len(shares), int)
    for group in np.lexsort((rng.random(len(shares)), -shares.max(axis=1).round(12))):
        fold[group] = np.lexsort((held.sum(axis=1).round(12), (held @ shares[group]).round(12)))[0]
        held[fold[group]] += shares[group]
    return fold[groups]


def _can_train(tasks: Targets, fold: Ints, folds: int) -> bool:
    binary = tasks.Y[:, tasks.binary]
    return all((fold == number).any() and np.ptp(binary[fold != number], axis=0).all() for number in range(folds))
