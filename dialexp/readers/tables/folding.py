"""Utterances into turns: one user input with the system's part that goes with it."""

import pandas as pd

from dialexp.model.corpus import TEXTS, TIMES, no_calls
from dialexp.readers.calls import calls_from_rows

# Several utterances of one turn add up in these properties, and are averaged in all others.
ADDED = ("input_tokens", "output_tokens", "cost", "tool_calls", "tool_errors", "repeated_calls", "malformed_arguments")


def fold(rows: pd.DataFrame, properties: pd.DataFrame, system_first: bool) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The turns and the calls.

    `rows` are in order, with `dialogue`, `speaker`, `text` and any of `start`, `end`, `state`, `tool`, `arguments`
    and `failed`.
    """
    user, system = rows["speaker"] == "user", rows["speaker"] == "system"
    inputs = user.groupby(rows["dialogue"])
    # A greeting before the first message, or a farewell after the last answer, joins the turn next to it.
    number = (inputs.cumsum() - user if system_first else inputs.cumsum() - 1).clip(0, inputs.transform("sum") - 1)
    turn = rows.groupby([rows["dialogue"], number.clip(lower=0)], sort=False).ngroup()
    farewell = (inputs.cumsum() == inputs.transform("sum")) & ~user & system_first

    def joined(texts: pd.Series) -> pd.Series:
        first = ~turn[texts.index].duplicated(keep=False)
        several = (texts[~first] + "\n").groupby(turn).sum().str.replace(r"\n+", "\n", regex=True).str.strip("\n")
        return pd.concat([texts[first].set_axis(turn[texts.index][first]), several.astype("str")])

    turns = rows[["dialogue"]].groupby(turn).first()
    turns["text"], turns["system_text"] = joined(rows["text"][user]), joined(rows["text"][system])
    if "state" in rows:
        turns["state"] = rows["state"].where(~farewell).groupby(turn).first()
    if "start" in rows:
        timed = system & ~farewell
        turns["user_start"] = rows["start"][user].groupby(turn).min()
        if system_first or "end" in rows:
            turns["system_start"] = rows["start"][timed].groupby(turn).min()
        else:  # a chat message is stamped when it is complete
            turns["system_end"] = rows["start"][timed].groupby(turn).max()
    if "end" in rows:
        turns["user_end"] = rows["end"][user].groupby(turn).max()
        turns["system_end"] = rows["end"][system & ~farewell].groupby(turn).max()
    calls = _calls(rows.assign(turn=number.clip(lower=0)), properties)
    if len(calls) and "tool_errors" in properties and properties["tool_errors"].sum() == calls["failed"].sum():
        properties = properties.drop(columns="tool_errors")  # the calls tell it, and more exactly
    for name, values in properties.items():
        column = f"{name} (column)" if name in (*TEXTS, *TIMES, "dialogue") else name
        turns[column] = values.groupby(turn).sum(min_count=1) if name in ADDED else values.groupby(turn).mean()
    return turns.reset_index(drop=True), calls


def _calls(rows: pd.DataFrame, properties: pd.DataFrame) -> pd.DataFrame:
    """A row that names a tool is a call of it. If the tool is its speaker, its text is the result."""
    if "tool" not in rows:
        return no_calls()
    results = rows["text"].where((rows["speaker"] == "tool") & (rows["text"] != ""))
    return calls_from_rows(
        rows.assign(result=results, failed=properties.get("tool_errors", rows.get("failed")))[rows["tool"].notna()]
    )
