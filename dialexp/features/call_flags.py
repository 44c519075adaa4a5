"""Which calls failed, repeat an earlier one, or are malformed."""

import json

import numpy as np
import pandas as pd

SORTING = json.JSONEncoder(sort_keys=True)


def call_flags(calls: pd.DataFrame) -> pd.DataFrame:
    """For each call and measure, 1 or 0; NaN where the log does not tell."""
    numbers, spellings = pd.factorize(calls["arguments"])
    canonical = [in_any_order(text) for text in spellings.tolist()]
    same = np.append(pd.factorize(pd.Series(canonical, dtype=object).fillna(pd.Series(spellings, dtype=object)))[0], -1)
    has_results = calls["answered"].groupby(calls["dialogue"]).transform("any")
    has_arguments = calls["arguments"].notna()
    flags = {
        "tool_calls": pd.Series(True, calls.index),
        "tool_errors": calls["failed"].where(has_results),
        "repeated_calls": calls[["dialogue", "tool"]].assign(same=same[numbers]).duplicated().where(has_arguments),
        "malformed_arguments": pd.Series(np.append(pd.isna(canonical), False)[numbers]).where(has_arguments),
    }
    return pd.DataFrame(flags).astype(float)


def in_any_order(arguments: str) -> str | None:
    """One text for all orders of the same arguments; None if they are no object."""
    try:
        value = json.loads(arguments)
    except (ValueError, RecursionError):
        return None
    return SORTING.encode(value) if isinstance(value, dict) else None
