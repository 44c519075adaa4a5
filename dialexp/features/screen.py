"""Leaves out the features that cannot be compared, and says so."""

import re
from fnmatch import fnmatchcase

import numpy as np

from dialexp.arrays import Bools, Floats
from dialexp.corpus import Corpus
from dialexp.errors import DialexpError, listing
from dialexp.features.table import Features


def screen(features: Features, corpus: Corpus) -> Features:
    """No outcome is looked at here, so nothing leaks into cross-validation."""
    remarks, kept = corpus.remarks, ~_excluded(features, corpus)
    remarks.leave_out(int((~kept).sum()), "of the features as excluded, or as recording an outcome")
    (low, high), (other_low, other_high) = (_range(features, corpus.side == side) for side in (0, 1))
    absent = np.isnan([low, other_low])
    close = 1e-9 * np.fmax(np.fmax(abs(low), abs(high)), np.fmax(abs(other_low), abs(other_high)))
    flat = np.array([high - low <= close, other_high - other_low <= close])
    # A state that only one system has is a change in the system, and `in_state` measures it.
    general = np.array([not feature.scope.startswith("state:") for feature in features.about], bool)

    def named(marked: Bools) -> str:
        own = (features.about[j].measures for j in np.flatnonzero(marked & kept & general))
        return listing(dict.fromkeys(name.split(":")[0] if ":" in name else name.split("=")[0] for name in own))

    for side in (0, 1):
        system, other = corpus.systems[side], corpus.systems[1 - side]
        if names := named(absent[1 - side] & ~absent[side]):
            remarks.warnings.append(f"Logged on one side only ({system}), and so left out: {names}.")
        zero = (low, other_low)[1 - side] == 0
        varies = ~flat[side] & _often_set(features, corpus.side == side)
        if names := named(features.may_be_unlogged & flat[1 - side] & zero & varies):
            remarks.warnings.append(f"Always 0 in {other}, so perhaps logged on one side only ({system}): {names}.")
    one_sided, fixed = absent[0] != absent[1], flat.all(axis=0)
    remarks.leave_out(int((kept & one_sided).sum()), "of the features as observed on one side only")
    telling = fixed & (abs(low - other_low) > close)
    for_columns = np.array([feature.measures.split("=")[0] in corpus.properties for feature in features.about], bool)
    if names := named(telling & for_columns):
        remarks.warnings.append(f"Left out, because they only tell which system it is: {names}.")
    kept &= ~absent.any(axis=0) & ~(fixed & (~telling | for_columns))
    if not kept.any():
        raise DialexpError(
            "No feature is left that varies between dialogues. The data needs turns, or columns beside the system "
            "and the outcome; also check dataset.exclude, and the format (messages need dataset=chat)."
        )
    return features.keep(kept)


def _excluded(features: Features, corpus: Corpus) -> Bools:
    # An outcome such as `agent_cost` is the total of the turns' `cost`.
    outcomes = [re.split(r"\W", name.casefold())[-1] for name in corpus.outcomes]
    totals = {name for name in features.per_turn if any(f"_{own}".endswith(f"_{name}") for own in outcomes)}
    excluded = np.array([feature.measures in totals for feature in features.about], bool)
    for pattern in corpus.exclude:
        wanted = pattern.casefold()
        hit = [
            any(name == wanted or fnmatchcase(name, wanted) for name in _aliases(feature.name, feature.measures))
            for feature in features.about
        ]
        if not any(hit):
            corpus.remarks.warnings.append(f"dataset.exclude: '{pattern}' matches no feature.")
        excluded |= np.array(hit, bool)
    return excluded


def _aliases(name: str, measures: str) -> set[str]:
    """A feature goes by its name, by its name without the scope, and by its column."""
    return {name.casefold(), measures.casefold(), measures.split("=")[0].casefold()}


def _range(features: Features, among: Bools) -> tuple[Floats, Floats]:
    low, high = np.full((2, len(features)), np.nan)
    for columns, rows, values in features.blocks(among):
        if len(rows):
            for out, extreme in ((low, values.min(axis=0)), (high, values.max(axis=0))):
                out[columns] = extreme if isinstance(extreme, np.ndarray) else extreme.toarray()
    return low, high


def _often_set(features: Features, among: Bools) -> Bools:
    often = (np.nan_to_num(features.dense[among]) != 0).sum(axis=0) > min(among.sum() / 2, max(10, among.sum() / 10))
    return np.concatenate([often, np.zeros(len(features.mask_of), bool)])
