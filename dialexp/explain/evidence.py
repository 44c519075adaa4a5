"""For each feature: did it shift between the systems, and does it go with the outcome within one?"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from dialexp.arrays import Bools, Floats, Ints, Matrix
from dialexp.explain.policy import Policy
from dialexp.features.families.dialogues import CRASHED
from dialexp.features.matrix import VALUES_AT_ONCE, Features
from dialexp.model.contrast import Contrast
from dialexp.parallel import in_threads
from dialexp.stats.cautious import associations, shifts
from dialexp.stats.contributions import direction
from dialexp.stats.dependence import StudyDesign
from dialexp.stats.tails import best_view, winsorised, with_tail

COMPARED_ROWS = 10_000


@dataclass(frozen=True)
class Evidence:
    """The tests of every feature, on the `rows` of the contrast that have the outcome `y`."""

    features: Features
    policy: Policy
    better: int  # 1 if more of the outcome is better, and -1 if less is
    rows: Ints
    y: Floats
    side: Ints
    design: StudyDesign
    crashed: Bools
    # One value per feature:
    shift: Floats  # correlation with being the alternate
    shift_p: Floats
    association: Floats  # correlation with the outcome, within the systems
    association_p: Floats
    observed: Floats  # the share of the rows that have the feature
    tailed: Bools  # whether it was tested with its extreme values

    @cached_property
    def larger_p(self) -> Floats:
        """For each feature, the larger of its two p-values."""
        return np.maximum(self.shift_p, self.association_p)

    @cached_property
    def weight(self) -> Floats:
        """Roughly each feature's part in the gap, in size. Rounded, so that copies are equal."""
        return np.asarray(abs(self.shift * self.association) * self.observed).round(9)

    @cached_property
    def cells(self) -> Ints:
        """The sets of rows within which associations are measured: the sides, and segments whose mix differs."""
        return self.design.cells(self.side)

    @property
    def some_rows(self) -> slice:
        """An even sample, on which thousands of features can be compared with each other."""
        return slice(None, None, 1 + len(self.y) // COMPARED_ROWS)

    def raw(self, j: int) -> Floats:
        """Feature j's values in these rows."""
        return _unless_crashed(self.features, j, self.features.values([j])[:, 0].take(self.rows), self.crashed)

    def means(self, j: int) -> tuple[float, float]:
        """Feature j's mean on the baseline and on the alternate."""
        values = self.raw(j)
        return float(np.nanmean(values[self.side == 0])), float(np.nanmean(values[self.side == 1]))

    def column(self, j: int) -> Floats:
        """A feature's values as its tests saw them, with the extreme ones pulled in."""
        return with_tail(self.raw(j)) if self.tailed[j] else winsorised(self.raw(j))

    def direction(self, j: int) -> Floats:
        """The same, centred within each cell and of length 1."""
        return direction(self.column(j), self.cells)

    def helps(self, j: int) -> bool:
        """Whether more of feature j goes with a better outcome."""
        return bool(self.association[j] * self.better > 0)

    def pull(self, j: int) -> float:
        """Positive if the change in feature j goes with a rise in the outcome."""
        return float(self.shift[j] * self.association[j])

    def runs_with(self, j: int) -> bytes:
        """A key that is equal for two features exactly if the same dialogues have them."""
        return np.packbits(self.raw(j) > 0).tobytes()


def known_values(features: Features, j: int, contrast: Contrast) -> Floats:
    """A feature's value in every dialogue, also those without an outcome."""
    return _unless_crashed(features, j, features.values([j])[:, 0], contrast.dialogues["crashed"].to_numpy())


def _unless_crashed(features: Features, j: int, values: Floats, crashed: Bools) -> Floats:
    """The values, with NaN for crashed dialogues, which count only for the feature `crashed`."""
    return values if features.about[j] is CRASHED else np.where(crashed, np.nan, values)


def _blocks(features: Features, among: Bools, crashed: Bools) -> Iterator[tuple[Ints, Ints, Matrix]]:
    """Crashed dialogues count for the feature `crashed` alone. Its block comes last, and so overrules the others."""
    yield from features.blocks(among & ~crashed)
    for j in (j for j, feature in enumerate(features.about[: features.dense.shape[1]]) if feature is CRASHED):
        yield np.array([j]), np.flatnonzero(among), features.dense[among, j : j + 1]


def weigh(contrast: Contrast, features: Features, outcome: str, policy: Policy) -> Evidence:
    """Test each feature for a shift between the sides, and for an association with the outcome within a side."""
    y, side, design = contrast.outcomes[outcome].to_numpy(dtype=float), contrast.side, contrast.design
    among, pulled_in = ~np.isnan(y), winsorised(y)
    correlation, p = np.zeros((2, len(features))), np.ones((2, len(features)))
    observed, (tried, tailed) = np.zeros(len(features)), np.zeros((2, len(features)), bool)
    crashed = contrast.dialogues["crashed"].to_numpy()

    def test(block: tuple[Ints, Ints, Matrix]) -> None:
        columns, rows, values = block
        observed[columns] = len(rows) / among.sum()
        if contrast.per_version(rows).min() < 2:
            return
        if not sparse.issparse(values):
            values, tried[columns], tailed[columns] = best_view(values, y[rows], side[rows])
        among_these = design.take(rows)
        correlation[0, columns], p[0, columns] = shifts(values, side[rows], among_these)
        correlation[1, columns], p[1, columns] = associations(values, pulled_in[rows], side[rows], among_these)
        if design.days is not None and (calendar := [k for k, j in enumerate(columns) if features.about[j].traffic]):
            # That one side has more weekends is a fact, and no sample of days.
            p[0, columns[calendar]] = shifts(values[:, calendar], side[rows], replace(among_these, days=None)).p

    list(in_threads(test, _blocks(features, among, crashed), allowed=features.counts.nnz > VALUES_AT_ONCE))
    restating = [j for j, feature in enumerate(features.about) if outcome in feature.restates]
    correlation[:, restating], p[:, restating] = 0, 1
    rows = np.flatnonzero(among)
    return Evidence(
        features=features,
        policy=policy,
        better=-1 if outcome in contrast.lower_is_better else 1,
        rows=rows,
        y=y[rows],
        side=side[rows],
        design=design.take(rows),
        crashed=crashed[rows],
        shift=correlation[0],
        shift_p=p[0],
        association=correlation[1],
        association_p=np.minimum(p[1] * (1 + tried), 1),  # the better of two views had two chances
        observed=observed,
        tailed=tailed,
    )
