"""Corrections for testing many things at once."""

import numpy as np

from dialexp.arrays import Floats


def holm(p: Floats) -> Floats:
    """p-values adjusted so that the chance of any false rejection is held."""
    order, adjusted = np.argsort(p, kind="stable"), np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1)


def benjamini_hochberg(p: Floats) -> Floats:
    """q-values, for the false discovery rate."""
    order, q = np.argsort(p, kind="stable"), np.empty(len(p))
    q[order] = np.minimum.accumulate((p[order] * len(p) / np.arange(1, len(p) + 1))[::-1])[::-1]
    return np.minimum(q, 1)


def adafilter(first: Floats, second: Floats) -> Floats:
    """q-values for the claim that both tests' effects are real (AdaFilter, by Wang, Gui, Su, Sabatti and Owen).

    Only a feature whose smaller p-value is under the threshold can become a false discovery, so only
    those count in the correction.
    """
    smaller = np.sort(np.minimum(first, second))
    larger = np.maximum(first, second)
    order, q = np.argsort(larger, kind="stable"), np.empty(len(larger))
    rates = (larger * np.searchsorted(smaller, larger, "right"))[order] / np.arange(1, len(larger) + 1)
    q[order] = np.minimum.accumulate(rates[::-1])[::-1]
    return np.minimum(q, 1)
