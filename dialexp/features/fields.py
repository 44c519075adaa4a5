"""What is odd about the named parts of a tool's calls: its arguments, or the fields of its results.

`given` has a line per part, with the `row` of its call, the `tool` and the part's `name`.
"""

import pandas as pd

USUAL = 0.75  # of a tool's calls; what more of them have says little but that the tool was called


def unusual(given: pd.DataFrame, terms: pd.Series) -> pd.Series:
    """Those of the parts' terms that not nearly all calls of the tool have, by the row of their call."""
    return terms.where(terms.groupby(terms).transform("size") <= USUAL * _calls_of_tool(given)).set_axis(given["row"])


def lacking(given: pd.DataFrame, tools: pd.Series) -> pd.Series:
    """`tool.name` for each part that is common, and that a call lacks. `tools` has the calls to look at, by row."""
    is_common = given.groupby(["tool", "name"])["row"].transform("size") >= (1 - USUAL) * _calls_of_tool(given)
    expected = tools.rename_axis("row").reset_index().merge(given.loc[is_common, ["tool", "name"]].drop_duplicates())
    found = expected.merge(given[["row", "name"]], how="left", indicator=True).set_index("row")
    return (found["tool"] + "." + found["name"])[found["_merge"] == "left_only"]


def _calls_of_tool(given: pd.DataFrame) -> pd.Series:
    return given.groupby("tool")["row"].transform("nunique")
