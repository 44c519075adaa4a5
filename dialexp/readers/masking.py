"""The one door through which all logs pass: behind it, no text holds a credential."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from dialexp.errors import counted
from dialexp.io import cells
from dialexp.masking.forms import NAMES_A_CARD, is_card
from dialexp.masking.names import is_secret, kind_of_field, names_in
from dialexp.masking.secrets import HINT, Masker
from dialexp.model.columns import in_batches, matching
from dialexp.model.notices import Notice, note
from dialexp.model.shelf import Transcripts
from dialexp.readers.logs import Logs

# Gives a column's new values by their old ones. It takes the column's name and its texts.
Changes = Callable[[str, pd.Series], dict[str, str]]
LONG_NUMBER = r"\d{13,19}(?:\.0)?"
LONGEST_ANSWER, QUESTION = 64, 40  # characters; the second at the end of what the system said


def without_credentials(logs: Logs) -> Logs:
    """First those that their form or their name gives away, and then the same ones wherever else they stand."""
    masker = Masker()

    def first(part: Logs) -> Logs:
        return _without_answers(_rewritten(part, partial(_found, masker), masker.text), masker)

    logs = _everywhere(logs, first)
    if remove := masker.echo_remover():
        logs = _everywhere(logs, partial(_rewritten, changes=lambda _, texts: _changes(texts, remove), change=remove))
    said = f"Masked {counted(len(masker.placeholders), 'credential')} as REDACTED_…; the logs themselves are unchanged."
    return logs.noting([note("masked", said)] if masker.placeholders else [])


def _everywhere(logs: Logs, change: Callable[[Logs], Logs]) -> Logs:
    """The changed logs. Their shelf is changed where it is."""

    def on_shelf(batch: Transcripts) -> Transcripts:
        changed = change(Logs(pd.DataFrame(), batch.prompts.to_frame("prompt"), batch.turns, batch.calls))
        return Transcripts(changed.turns, changed.calls, changed.index["prompt"])

    logs = change(logs)
    if logs.shelf:
        logs.shelf.rewrite(on_shelf)
    return logs


def _without_answers(logs: Logs, masker: Masker) -> Logs:
    """Masks what a user says in one word, right after the system has asked for a password or a code."""
    turns = logs.turns
    if not {"text", "system_text"} <= set(turns):
        return logs
    said = turns["text"][turns["text"].str.len().between(3, LONGEST_ANSWER)].astype("str").str.strip(" .")
    said = said[matching(said, r"^\S*[^\pL\s]\S*$")]
    asked = said.index - (not logs.system_first)
    is_same = turns["dialogue"].reindex(asked).to_numpy() == turns["dialogue"][said.index].to_numpy()
    questions = turns["system_text"][asked[is_same]].fillna("").str.slice(-QUESTION)
    secrets = {
        row: masker.placeholder(answer)
        for (row, answer), question in zip(said[is_same].items(), questions, strict=True)
        if any(is_secret(name.kind, answer, assigned=False) for name in names_in(question))
    }
    if not secrets:
        return logs
    return replace(logs, turns=turns.assign(text=pd.Series(secrets, turns.index, "str").fillna(turns["text"])))


def _found(masker: Masker, name: str, texts: pd.Series) -> dict[str, str]:
    if not kind_of_field(name):
        texts = texts[matching(texts, HINT)]
    if texts.empty:
        return {}
    # One long number in thirty passes for a card's. Where most of a column's do not, they are ids.
    numbers = texts[texts.str.fullmatch(LONG_NUMBER)].drop_duplicates()
    if len(numbers) and not NAMES_A_CARD.search(name) and numbers.head(200).map(is_card).mean() < 0.5:
        texts = texts[~texts.isin(numbers)]
    elif len(numbers):
        name = f"card {name}"
    return _changes(texts, lambda text: masker.data(text, name))


def _changes(texts: pd.Series, change: Callable[[str], str]) -> dict[str, str]:
    return {
        text: new
        for batch in in_batches(texts)
        for text in batch.dropna().unique().tolist()
        if (new := change(text)) != text
    }


def _rewritten(logs: Logs, changes: Changes, change: Callable[[str], str]) -> Logs:
    """The tables by their `changes`, and names and notices by `change`."""

    def table(old: pd.DataFrame) -> pd.DataFrame:
        new = {name: column for name in old if (column := _column(old[name], changes)) is not None}
        return (old.assign(**new) if new else old).rename(columns=change)

    def named(names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(map(change, names))

    def notice(old: Notice) -> Notice:
        new: dict[str, Any] = {name: change(value) for name, value in vars(old).items() if isinstance(value, str)}
        new |= {name: named(value) for name, value in vars(old).items() if isinstance(value, tuple)}
        return replace(old, **new)

    index = table(logs.index.drop(columns=["scores", "unread_kinds"], errors="ignore"))
    if logs.count("unread").any():
        index["unread_kinds"] = logs.index["unread_kinds"].map(named)
    # Fields and arguments say by their names what is a password, which a sentence may not. So they come first.
    return replace(
        logs,
        fields=table(logs.fields),
        calls=table(logs.calls),
        turns=table(logs.turns),
        index=index,
        candidates=named(logs.candidates),
        score_fields=named(logs.score_fields),
        higher_is_better=named(logs.higher_is_better),
        version_fields=named(logs.version_fields),
        notices=tuple(map(notice, logs.notices)),
    )


def _column(column: pd.Series, changes: Changes) -> pd.Series | None:
    """The column with its changes; None if there are none."""
    name = str(column.name)
    if isinstance(column.dtype, pd.CategoricalDtype):
        labels = _column(pd.Series(column.cat.categories, name=name), changes)
        return None if labels is None else column.map(dict(zip(column.cat.categories, labels, strict=True)))
    distinct = column.drop_duplicates() if column.dtype.kind in "iuf" else column  # numbers are slow to spell
    if (texts := _as_texts(distinct)) is None or not (new := changes(name, texts)):
        return None
    texts = texts if distinct is column else column.map(dict(zip(distinct, texts, strict=True))).astype("str")
    changed = texts.isin(new).to_numpy()
    values = column.array.copy() if isinstance(column.dtype, pd.StringDtype) else column.to_numpy(object, copy=True)
    values[changed] = texts[changed].map(new).to_numpy(object)
    return pd.Series(values, column.index, values.dtype, name)


def _as_texts(column: pd.Series) -> pd.Series | None:
    """Numbers count only where they could be a card's or a password."""
    if isinstance(column.dtype, pd.StringDtype):
        return column
    if column.dtype.kind in "iuf":
        could_be = kind_of_field(str(column.name)) or column.between(2e12, 7e18).any()
        return column.map(_spelled, "ignore").astype("str") if could_be else None
    if column.dtype != object or pd.api.types.infer_dtype(column) in ("boolean", "empty"):
        return None
    return column.map(_spelled, "ignore").astype("str")


def _spelled(value: Any) -> str:
    return cells.spelled(value).encode(errors="replace").decode()
