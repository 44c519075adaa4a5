"""Yes-or-no features of what an agent did, from the calls or turns at which it did so."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy import sparse

from dialexp.arrays import Bools, Ints
from dialexp.features.material import Material
from dialexp.features.matrix import Column, Terms
from dialexp.model.feature import SHARE_OF_DIALOGUES, Feature, Marks, Stage, Tier


def behaviour(family: str, wording: str, stage: Stage, tier: Tier = "general", **more: object) -> Feature:
    """`wording` describes the runs that have it, such as "with no call"."""
    feature = Feature(family, f"runs {wording}", SHARE_OF_DIALOGUES, "calls", stage=stage, tier=tier, behaviour=True)
    return feature._replace(**more)  # type: ignore[arg-type]


def anywhere(material: Material, feature: Feature, chosen: pd.Series | Bools) -> Column:
    """Whether any of a dialogue's calls is chosen; or any of its turns, if those are the feature's source."""
    flags = np.asarray(chosen, bool)

    def mark(_: str, turn_rows: Ints, call_rows: Ints) -> Marks:
        return Marks(calls=flags[call_rows]) if feature.source == "calls" else Marks(turns=flags[turn_rows])

    table = material.calls if feature.source == "calls" else material.turns
    return of_dialogues(material, feature._replace(marker=mark), material.count(table, flags) > 0)


def of_dialogues(material: Material, feature: Feature, holds: Bools, known: Bools | bool = True) -> Column:
    """A yes-or-no feature from a flag per dialogue. It is unknown without turns, and where not `known`."""
    return Column(feature, np.where(material.has_turns & known, holds, np.nan))


def by_term(material: Material, pattern: Feature, terms: pd.Series, wordings: Mapping[str, str] | None = None) -> Terms:
    """A feature per term. The index of `terms` is the row of the call or turn that has each; a row may have several."""
    terms = terms.dropna().sort_index(kind="stable")
    rows, (numbers, names) = terms.index.to_numpy(dtype=np.int64), pd.factorize(terms, sort=True)
    table = material.calls if pattern.source == "calls" else material.turns

    def mark(term: str, turn_rows: Ints, call_rows: Ints) -> Marks:
        having = rows[numbers == names.get_loc(term)]
        return (
            Marks(calls=np.isin(call_rows, having)) if pattern.source == "calls" else Marks(np.isin(turn_rows, having))
        )

    places = table["dialogue"].to_numpy()[rows], numbers
    values = sparse.csr_array((np.ones(len(rows), np.float32), places), shape=(len(material.contrast), len(names)))
    values.data[:] = 1
    return Terms(pattern._replace(marker=mark), names, values, material.has_turns, wordings)
