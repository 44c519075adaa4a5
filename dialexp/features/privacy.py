"""Features without the words that people said."""

from dataclasses import replace

from dialexp.features.table import Features


def without_words(features: Features) -> Features:
    """`word:forbes/all` becomes `word:#17/all`. The numbers mean nothing outside this run."""
    numbers: dict[str, int] = {}
    about = []
    for feature in features.about:
        family, _, word = feature.measures.partition(":")
        if word and family in ("word", "system_word"):
            alias = f"#{numbers.setdefault(word, len(numbers) + 1)}"
            feature = feature._replace(
                name=f"{family}:{alias}/{feature.scope}",
                description=feature.description.replace(f"“{word}”", alias, 1),
                measures=f"{family}:{alias}",
            )
        about.append(feature)
    return replace(features, about=about)
