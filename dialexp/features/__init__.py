"""From a corpus to a table of described features."""

from dialexp.features.extract import FeatureSet
from dialexp.features.table import Features

__all__ = ["FeatureSet", "Features"]
