"""Z-scores and the vocabulary, learnt from training rows only."""

from dataclasses import dataclass

import numpy as np

from dialexp.arrays import Floats, Ints
from dialexp.features.matrix import Features
from dialexp.solver.design import Design, plain


@dataclass(frozen=True)
class Scaling:
    """A missing value gets the z-score 0, the training mean."""

    features: Features
    kept: Ints  # the feature behind each of the design's columns
    mean: Floats
    spread: Floats

    def columns(self, chosen: Ints, rows: Ints) -> Floats:
        """The design's chosen columns for any rows, as (columns, rows)."""
        scores = (self.features.values(self.kept[chosen])[rows] - self.mean[chosen]) / self.spread[chosen]
        return np.ascontiguousarray(np.nan_to_num(scores).T)


def standardise(features: Features, rows: Ints) -> tuple[Design, Scaling]:
    """Without the columns that, on these rows, are constant, too rare, or copies of an earlier one."""
    from dialexp.solver.totals import column_totals

    dense, masks = features.dense[rows], features.masks[:, rows].astype(float)
    observed = np.maximum((~np.isnan(dense)).sum(axis=0), 1)
    dense_mean = np.nansum(dense, axis=0) / observed
    dense = np.nan_to_num(dense - dense_mean, copy=False)

    # Copies would share a coefficient arbitrarily. They have the same products with random vectors, up to sign.
    probes = np.random.default_rng(0).normal(size=(3, len(rows))) / np.sqrt(len(rows))
    counts = Design.stored(features.counts, rows)
    held, sums, sums_of_squares, *counts_products = column_totals(counts, probes)
    seen = np.maximum(masks.sum(axis=1), 1)[features.mask_of]
    counts_mean = sums / seen
    mean = np.concatenate([dense_mean, counts_mean])
    squares = np.concatenate([(dense**2).sum(axis=0), np.maximum(sums_of_squares - seen * counts_mean**2, 0)])
    # Over all rows, so that each column has variance 1 with its gaps filled, and equal odds of being chosen.
    spread = np.sqrt(squares / len(rows))
    floor = np.concatenate([1e-10 * abs(dense_mean), 1e-5 * abs(counts_mean)])
    usable = (spread > floor) & np.concatenate([np.ones(len(dense_mean), bool), held >= features.min_dialogues])

    products = np.hstack([probes @ dense, counts_products - counts_mean * (probes @ masks.T)[:, features.mask_of]])
    kept = np.flatnonzero(usable)
    kept = kept[_first_of_equals(abs(products[:, kept] / spread[kept]))]

    first, rest = kept[kept < len(dense_mean)], kept[kept >= len(dense_mean)]
    design = counts._replace(
        dense=plain((dense[:, first] / spread[first]).T),
        spans=counts.spans[rest - len(dense_mean)],
        divisor=spread[rest],
        offset=mean[rest] / spread[rest],
        mask_of=plain(features.mask_of[rest - len(dense_mean)], np.int32),
        masks=plain(masks),
        is_standardised=True,
    )
    return design, Scaling(features, kept, mean[kept], spread[kept])


def _first_of_equals(columns: Floats) -> Ints:
    order = np.argsort(columns[0], kind="stable")
    starts = np.flatnonzero((abs(np.diff(columns[:, order], prepend=-1)) > 1e-5).any(axis=0))
    return np.sort(np.minimum.reduceat(order, starts)) if len(order) else order
