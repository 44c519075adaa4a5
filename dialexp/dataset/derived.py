"""Outcomes that no field holds: a dialogue's own measures, and the features that the user defined."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Protocol

import pandas as pd

from dialexp.arrays import Floats
from dialexp.errors import DialexpError, listing
from dialexp.io import cells
from dialexp.io.names import find
from dialexp.model.corpus import LABELS, OWN_MEASURES, Corpus
from dialexp.readers.logs import Logs
from dialexp.settings import DatasetSettings, as_list


class Defines(Protocol):
    """What giving roles needs to know of the features that the user defined."""

    @property
    def true_labels(self) -> Mapping[str, str | None]:
        """By each one's name, the field with its true labels, if it has any."""

    def values_of(self, corpus: Corpus, names: list[str]) -> dict[str, Floats]:
        """Their values in every dialogue."""


def with_derived_outcomes(
    logs: Logs, settings: DatasetSettings, defines: Defines | None, unscored: Callable[[], Corpus]
) -> Logs:
    """With a field for each such outcome, computed on the `unscored` corpus of the same rows."""
    wanted = list(map(str, as_list(settings.outcome)))
    defined = [name for name in wanted if defines and name in defines.true_labels]
    if taken := [name for name in defined if name in logs.fields]:
        raise DialexpError(
            f"The outcome {listing(taken)} is both a field of the logs and in features.define. Rename yours."
        )
    measures = [name for name in wanted if name in OWN_MEASURES and name not in defined and not find(name, logs.fields)]
    if not defined and not (measures and len(logs.turns)):
        return logs
    corpus = unscored().transcribed() if defined else unscored()
    fields = corpus.own_measures()[measures].assign(**defines.values_of(corpus, defined) if defines else {})
    if lacking := [name for name in measures if fields[name].isna().all()]:
        raise DialexpError(f"dataset.outcome: the logs have no times from which {lacking[0]} would follow.")
    return replace(logs, fields=pd.concat([logs.fields, fields.set_axis(logs.fields.index)], axis=1))


def true_labels(logs: Logs, defines: Defines | None) -> dict[str, pd.Series]:
    """The fields against which the judge is checked, as details of 1 and 0."""
    found = {}
    for name, field in defines.true_labels.items() if defines else ():
        if field:
            column = logs.column(field, key := f"features.define.{name}.labels")
            found[LABELS + field] = values = cells.numbers(column)
            if not values[cells.filled(column).notna()].isin([0, 1]).all():
                raise DialexpError(f"{key}: {field} must hold yes or no, true or false, or 1 or 0.")
    return found
