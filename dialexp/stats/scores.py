"""How well held-out labels are predicted."""

import math

import numpy as np

from dialexp.arrays import Floats

SCORES = ("accuracy", "balanced_accuracy", "auc")


def class_scores(y: Floats, eta: Floats) -> dict[str, float]:
    """For labels of -1 and +1 and predicted log-odds. Two of the scores are NaN if a class is absent."""
    right, positive = (eta > 0) == (y > 0), y > 0
    if positive.all() or not positive.any():
        return {"accuracy": right.mean(), "balanced_accuracy": math.nan, "auc": math.nan}
    # Rounded, so that equal predictions stay tied.
    negatives = np.sort(eta[~positive].round(9))
    positives = np.sort(eta[positive].round(9))
    beaten = np.searchsorted(negatives, positives, "left") + np.searchsorted(negatives, positives, "right")
    return {
        "accuracy": right.mean(),
        "balanced_accuracy": (right[positive].mean() + right[~positive].mean()) / 2,
        "auc": beaten.mean() / (2 * len(negatives)),
    }


def merit(y: Floats, prediction: Floats, binary: bool, training_mean: float) -> Floats:
    """Each row's part in the accuracy. For a number, its mean is R² against the training mean."""
    if binary:
        return np.asarray((prediction > 0) == (y > 0), dtype=float)
    plain = (y - training_mean) ** 2
    return np.asarray((plain - (y - prediction) ** 2) / (plain.mean() or 1.0))
