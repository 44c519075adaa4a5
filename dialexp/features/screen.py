"""Leaves out the features that cannot be compared, and says so."""

import re
from dataclasses import replace
from fnmatch import fnmatchcase
from itertools import permutations

import numpy as np

from dialexp.arrays import Bools, Floats
from dialexp.errors import listing
from dialexp.features.matrix import Features
from dialexp.model.contrast import Contrast
from dialexp.model.feature import Feature
from dialexp.model.notices import Notice, left_out, warning

ROUNDING = 1e-9  # values that differ by less than this share of their size are the same


def screen(features: Features, contrast: Contrast) -> Features:
    """No outcome is looked at here, so nothing leaks into cross-validation."""
    excluded, notices = _excluded(features, contrast)
    notices += left_out("excluded", int(excluded.sum()), "of the features as excluded, or as recording an outcome")
    # Each of these has a row per side. A version that is alone stands for both.
    sides = [contrast.side == side for side in (0, len(contrast.versions) - 1)]
    low, high = np.stack([_range(features, among) for among in sides], axis=1)
    absent, noise = np.isnan(low), ROUNDING * np.fmax.reduce(abs(np.vstack([low, high])))
    flat = high - low <= noise
    # A state that only one system has is a change in the system, and `in_state` measures it.
    general = np.array(
        [not (feature.behaviour or (feature.scope and feature.scope.state)) for feature in features.about], bool
    )

    def say(code: str, text: str, marked: Bools) -> None:
        if families := dict.fromkeys(features.about[j].family for j in np.flatnonzero(marked & general & ~excluded)):
            notices.append(warning(code, f"{text}: {listing(families)}."))

    for side, other in permutations(range(len(contrast.versions)), 2):
        name, other_name = contrast.versions[side], contrast.versions[other]
        say("one_sided", f"Logged on one side only ({name}), and so left out", absent[other] & ~absent[side])
        varies = ~flat[side] & _often_set(features, contrast.side == side)
        always_zero = features.may_be_unlogged & flat[other] & (low[other] == 0)
        say(
            "always_zero",
            f"Always 0 in {other_name}, so perhaps logged on one side only ({name})",
            always_zero & varies,
        )
    one_sided = int((~excluded & (absent[0] != absent[1])).sum())
    notices += left_out("one_sided", one_sided, "of the features as observed on one side only")
    fixed = flat.all(axis=0)
    tells_the_side = fixed & (abs(low[0] - low[1]) > noise)
    of_column = np.array([feature.family in contrast.properties for feature in features.about], bool)
    say("tells_the_side", "Left out, because they only tell which system it is", tells_the_side & of_column)
    kept = ~excluded & ~absent.any(axis=0) & (~fixed | (tells_the_side & ~of_column))
    if not kept.any():
        said = (
            "Nothing in the data varies that could explain the outcome. That needs turns, or columns beside the system "
            "and the outcome; also check dataset.exclude, and the format (messages need dataset=chat)."
            if contrast.turns.empty
            else "The dialogues are so alike that nothing in them could explain the outcome."
        )
        notices.append(warning("no_features", said))
    return replace(features.keep(kept), notices=(*features.notices, *notices))


def _excluded(features: Features, contrast: Contrast) -> tuple[Bools, list[Notice]]:
    outcomes = ["_" + re.split(r"\W", name.casefold())[-1] for name in contrast.outcomes]
    excluded, notices = np.array([_adds_up_to(feature, outcomes) for feature in features.about], bool), []
    for pattern in contrast.exclude:
        wanted = pattern.casefold()
        matches = [
            any(name == wanted or fnmatchcase(name, wanted) for name in _known_as(feature))
            for feature in features.about
        ]
        if not any(matches):
            notices.append(warning("nothing_excluded", f"dataset.exclude: '{pattern}' matches no feature."))
        excluded |= np.array(matches, bool)
    return excluded, notices


def _adds_up_to(feature: Feature, outcomes: list[str]) -> bool:
    """An outcome such as `agent_cost` is the total of the turns' `cost`."""
    of_turns = feature.source in ("turns", "calls") and feature.term is None
    return of_turns and any(outcome.endswith(f"_{feature.family}") for outcome in outcomes)


def _known_as(feature: Feature) -> set[str]:
    """A feature goes by its name, by its name without the scope, and by its column."""
    return {name.casefold() for name in (feature.name, feature.measure, feature.column) if name}


def _range(features: Features, among: Bools) -> tuple[Floats, Floats]:
    low, high = np.full((2, len(features)), np.nan)
    for columns, rows, values in features.blocks(among):
        if len(rows):
            for out, extreme in ((low, values.min(axis=0)), (high, values.max(axis=0))):
                out[columns] = extreme if isinstance(extreme, np.ndarray) else extreme.toarray()
    return low, high


def _often_set(features: Features, among: Bools) -> Bools:
    """Not 0 in over a tenth of the dialogues, and in over ten of them unless that is most."""
    often = (np.nan_to_num(features.dense[among]) != 0).sum(axis=0) > min(among.sum() / 2, max(10, among.sum() / 10))
    return np.concatenate([often, np.zeros(len(features.mask_of), bool)])
