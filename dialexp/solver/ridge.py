"""The ℓ2 refit. Permutation tests call it thousands of times, too often for scikit-learn's overhead."""

import math

import numpy as np

from dialexp.arrays import Floats
from dialexp.solver.jit import compiled, internal

CHUNK = 512  # rows that stay in the processor's cache while the Hessian is summed


def ridge(columns: Floats, y: Floats, logistic: bool, strength: float, start: Floats | None = None) -> Floats:
    """Minimise Σ loss + strength·‖b‖²/2 on `columns` (features, rows). Returns b, then the free intercept."""
    weights = np.zeros(len(columns) + 1) if start is None else start.copy()
    _newton(np.vstack([columns, np.ones(len(y))]), np.array(y, float), bool(logistic), float(strength), weights)
    return weights


@compiled
def _newton(X: Floats, y: Floats, logistic: bool, strength: float, weights: Floats) -> None:
    size = len(X)
    hessian, gradient, move = np.empty((size, size)), np.empty(size), np.empty(size)
    loss = _expand(X, y, logistic, strength, weights, gradient, hessian)
    for _ in range(100):
        gain = _solve(hessian, gradient, move)
        for a in range(size):
            weights[a] += move[a]
        if gain < 1e-8 or not logistic:
            return
        before = loss
        for _ in range(50):
            loss = _expand(X, y, logistic, strength, weights, gradient, hessian)
            if loss <= before * (1 + 1e-12):
                break
            for a in range(size):
                move[a] /= 2
                weights[a] -= move[a]


@internal
def _expand(
    X: Floats, y: Floats, logistic: bool, strength: float, weights: Floats, gradient: Floats, hessian: Floats
) -> float:
    """The logistic objective; fills minus the gradient and the Hessian's lower triangle."""
    size, rows = X.shape
    gradient.fill(0.0)
    hessian.fill(0.0)
    loss = 0.0
    for a in range(size - 1):
        loss += strength * weights[a] ** 2 / 2
        gradient[a], hessian[a, a] = -strength * weights[a], strength
    eta = np.empty(CHUNK)
    residual = np.empty(CHUNK)
    curve = np.empty(CHUNK)
    weighted = np.empty(CHUNK)
    for first in range(0, rows, CHUNK):
        count = min(CHUNK, rows - first)
        eta.fill(0.0)
        for a in range(size):
            x, weight = X[a, first : first + count], weights[a]
            for i in range(count):
                eta[i] += weight * x[i]
        product = 1.0  # of at most CHUNK factors below 2, which saves a logarithm per row
        for i in range(count):
            label = y[first + i]
            if logistic:
                margin = label * eta[i]
                small = math.exp(-abs(margin))
                wrong = (small if margin > 0 else 1.0) / (1 + small)
                residual[i], curve[i] = label * wrong, max(wrong * (1 - wrong), 1e-14)
                loss, product = loss + max(-margin, 0.0), product * (1 + small)
            else:
                residual[i], curve[i] = label - eta[i], 1.0
        loss += math.log(product)
        for a in range(size):
            x, total = X[a, first : first + count], 0.0
            for i in range(count):
                weighted[i] = curve[i] * x[i]
                total += residual[i] * x[i]
            gradient[a] += total
            for b in range(a + 1):
                other, total = X[b, first : first + count], 0.0
                for i in range(count):
                    total += weighted[i] * other[i]
                hessian[a, b] += total
    return loss


@internal
def _solve(lower: Floats, right: Floats, out: Floats) -> float:
    """Cholesky's method, in place; numba's own would double the time to compile. Returns right·out."""
    size, gain = len(right), 0.0
    for a in range(size):
        for b in range(a + 1):
            rest = lower[a, b]
            for c in range(b):
                rest -= lower[a, c] * lower[b, c]
            lower[a, b] = math.sqrt(max(rest, 1e-14)) if a == b else rest / lower[b, b]
        rest = right[a]
        for b in range(a):
            rest -= lower[a, b] * out[b]
        out[a] = rest / lower[a, a]
        gain += out[a] ** 2
    for a in range(size - 1, -1, -1):
        for b in range(a + 1, size):
            out[a] -= lower[b, a] * out[b]
        out[a] /= lower[a, a]
    return gain
