"""The fields that may say how a system was set up, such as its model or its temperature."""

from collections.abc import Collection

import pandas as pd

from dialexp.dataset.properties import holds_times
from dialexp.io import cells
from dialexp.readers.logs import Logs

MOST_SWITCHES = 0.1  # of the neighbouring dialogues, by version and time, between which a setting may differ
FEWEST = 3  # dialogues, below which any field is constant


def read_setup(logs: Logs, taken: Collection[str | None]) -> pd.DataFrame:
    """The fields that change, but seldom within a version, as labels. `taken` are those with another role."""
    order = logs.index.filter(["version", "time"]).loc[logs.some_fields.index]
    some = logs.some_fields.loc[order.sort_values(list(order)).index]
    most, found = order["version"].nunique() + MOST_SWITCHES * len(some), {}
    for name in (name for name in logs.fields if name not in taken and name != "file_name"):
        values = list(map(str, some[name].dropna().tolist()))
        switches = sum(map(str.__ne__, values, values[1:]))
        changes_seldom = (switches or len(values) < len(some)) and switches <= most
        if len(values) >= FEWEST and changes_seldom and not holds_times(some[name].dropna()):
            found[name] = cells.labels(logs.fields[name]).astype("category")
    return pd.DataFrame(found, logs.index.index)
