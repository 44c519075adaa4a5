"""Features without the words that people said."""

from dataclasses import replace

from dialexp.features.matrix import Features


def without_words(features: Features) -> Features:
    """`word:forbes/all` becomes `word:#17/all`. The numbers mean nothing outside this run."""
    numbers: dict[str | None, int] = {}
    about = [
        feature._replace(alias=f"#{numbers.setdefault(feature.term, len(numbers) + 1)}") if feature.spoken else feature
        for feature in features.about
    ]
    return replace(features, about=about)
