"""From a contrast to a matrix of described features."""

from dialexp.features.extract import FeatureSet
from dialexp.features.matrix import Features

__all__ = ["FeatureSet", "Features"]
