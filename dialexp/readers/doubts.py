"""Warnings of settings that the data suggests and the user may have forgotten."""

import re

import pandas as pd

from dialexp.corpus import Remarks
from dialexp.readers import cells
from dialexp.readers.logs import Logs, squeezed
from dialexp.settings import DatasetSettings

USUALLY_BAD = re.compile(r"(?i)cost|price|latenc|duration|tokens|error|escalat|abandon|churn|complain|fail")
USUALLY_SHARED = re.compile(r"(?:^|\.)(?:user|caller|customer|client|account|speaker|task|ticket)(?:id)?$")


def direction(outcomes: pd.DataFrame, settings: DatasetSettings, remarks: Remarks) -> None:
    if settings.lower_is_better is None and not settings.success_labels:
        for name in filter(USUALLY_BAD.search, outcomes):
            remarks.warnings.append(f"More {name} counts as better. If less is, set dataset.lower_is_better={name}.")


def groups(logs: Logs, settings: DatasetSettings) -> None:
    if settings.group:
        return
    for name in logs.fields:
        if USUALLY_SHARED.search(squeezed(name)):
            values = cells.text(logs.fields[name]).dropna()
            if 10 <= values.nunique() <= 0.8 * len(values):
                logs.remarks.warnings.append(
                    f"{len(values):,} dialogues share {values.nunique():,} values of {name}, yet count as "
                    f"independent, which can give false findings. Set dataset.group={name}."
                )
