"""The paper's selectors. They differ only in which tasks' labels choose the features for a task."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np

from dialexp.arrays import Bools, Floats, Ints
from dialexp.errors import DialexpError
from dialexp.selection.grids import Grid
from dialexp.selection.targets import on_common_scale
from dialexp.settings import JointSettings, Part
from dialexp.solver.design import Design
from dialexp.solver.path import trace


class Model(NamedTuple):
    """The columns that one step of a selector chooses."""

    columns: Ints
    penalty: float | None = None


@dataclass
class Training:
    """All that a selector sees: one training fold.

    `X` is (dialogues, features), z-scored, and `names` are its columns' names. `Y` is (dialogues, tasks),
    with the system first; where `binary`, it holds -1 and +1.
    """

    design: Design
    names: Sequence[str]
    Y: Floats
    binary: Bools
    grid: Grid
    headline_only: bool = False  # lets a path stop just past the target size
    tolerance: float = 1e-6  # the solver's
    _paths: dict[tuple[float, ...], list[Model]] = field(default_factory=dict, init=False)

    @cached_property
    def X(self) -> Floats:
        return self.design.columns(np.arange(self.design.shape[1])).T

    def path(self, tasks: Sequence[int], norm: float = 2) -> list[Model]:
        """The ℓ1/ℓp models of these tasks together, one per λ of the grid."""
        key, grid, tasks = (norm, *tasks), self.grid, list(tasks)
        if not self.design.shape[1]:
            return [Model(np.zeros(0, int))]
        if key not in self._paths:
            Y = on_common_scale(self.Y[:, tasks], self.binary[tasks])
            limit = grid.target_size if self.headline_only else grid.max_features
            path, _ = trace(
                self.design, Y, self.binary[tasks], grid.values, limit, norm, relative=grid.relative, tol=self.tolerance
            )
            self._paths[key] = [
                Model(used, float(lam)) for used, lam in zip(path.supports(), path.lambdas, strict=True)
            ]
        return self._paths[key]


class Selector(Protocol):
    def select(self, training: Training, task: int) -> Sequence[Model | Sequence[int]]:
        """Lists of columns with which to predict `task`, from few to many."""


def models_of(selector: Selector, training: Training, task: int) -> list[Model]:
    """The selector's models, up to the last before one with too many features."""
    models = []
    for chosen in selector.select(training, task):
        model = chosen if isinstance(chosen, Model) else _checked(chosen, training)
        if len(model.columns) > training.grid.max_features:
            break
        models.append(model)
    if not models:
        raise DialexpError(
            f"The first model already has more than lambdas.max_features={training.grid.max_features} features. "
            "A fixed grid suits one size of data only: use lambdas=relative, or raise that limit."
        )
    return models


def _checked(chosen: Sequence[int], training: Training) -> Model:
    columns, width = np.asarray(chosen), training.design.shape[1]
    valid = columns.ndim == 1 and (
        not len(columns) or (columns.dtype.kind in "iu" and 0 <= min(columns) <= max(columns) < width)
    )
    if not valid:
        raise DialexpError(f"A selector must return lists of column numbers below {width}, such as [[3], [3, 0]].")
    return Model(np.unique(columns).astype(int))


@dataclass(kw_only=True)
class Jedi(JointSettings):
    """One set of features for all tasks."""

    def select(self, training: Training, task: int) -> list[Model]:
        return training.path(range(len(training.binary)), self.norm)


@dataclass(kw_only=True)
class Serena(Part):
    """The outcomes' features predict the system, and the system's features predict the outcomes."""

    def select(self, training: Training, task: int) -> list[Model]:
        return training.path(range(1, len(training.binary)) if task == 0 else [0])


@dataclass(kw_only=True)
class SameTask(Part):
    """Each task's own features: what can be reached, but no answer to which differences matter."""

    def select(self, training: Training, task: int) -> list[Model]:
        return training.path([task])


@dataclass(kw_only=True)
class Majority(Part):
    """No features: the more common class, or the mean."""

    def select(self, training: Training, task: int) -> list[Model]:
        return [Model(np.zeros(0, int))]


REFERENCES: dict[str, Selector] = {"jedi": Jedi(), "serena": Serena(), "same_task": SameTask(), "majority": Majority()}
