"""Rows of question and answer as dialogues of one turn, so that a table gets the features of a chat."""

import shlex
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from dialexp.dataset.properties import UNSPACED
from dialexp.errors import DialexpError, listing
from dialexp.io import cells
from dialexp.io.names import find, first_of, needed
from dialexp.model.notices import Notice, note, skipped, warning
from dialexp.readers.logs import Logs
from dialexp.settings import NONE, DatasetSettings, as_list

QUESTIONS = ("question", "user_input", "query", "prompt", "input", "instruction", "problem")
# Beside any of the others, `answer` is the reference.
ANSWERS = ("actual_output", "model_answer", "model_output", "model_response", "generated_answer", "predicted_answer")
REPLIES = (*ANSWERS, "prediction", "response", "completion", "generation", "reply", "output", "answer")
EXPECTED = ("expected", "expected_answer", "expected_output", "reference", "reference_answer", "ground_truth", "gold")
REFERENCES = (*EXPECTED, "gold_answer", "correct_answer", "target")
FEWEST_ANSWERS, MOST_WAYS = 3, 10  # to tell that each is scored in several ways


def with_questions(logs: Logs, settings: DatasetSettings) -> Logs:
    """With a turn per row, if the settings name its fields, or a question in words and an answer have usual names."""
    is_named = any(given not in (None, NONE) for given in (settings.question, settings.answer))
    if NONE in (settings.question, settings.answer) or len(logs.turns):
        if is_named and len(logs.turns):
            raise DialexpError(
                "dataset.question and dataset.answer are for tables. These logs have turns: remove them."
            )
        return logs
    free = [
        name for name in logs.fields if not first_of([*as_list(settings.exclude), *as_list(settings.outcome)], [name])
    ]
    question = _field(logs, settings.question, QUESTIONS, free, "dataset.question")
    answer = _field(
        logs, settings.answer, REPLIES, [name for name in free if name != settings.expected], "dataset.answer"
    )
    if is_named and answer is None:
        raise DialexpError(
            "No field has an answer's usual name. Name the one with the system's reply in dataset.answer."
        )
    if answer is None or not (is_named or (question and _is_worded(logs.fields[question]))):
        return logs
    texts = {
        ours: cells.text(logs.fields[theirs], blanks=False)
        for ours, theirs in (("text", question), ("system_text", answer))
        if theirs and logs.fields[theirs].notna().any()
    }
    turns = pd.DataFrame(texts, logs.fields.index)
    rows = np.flatnonzero(turns.notna().any(axis=1) | (not is_named))  # a harness's summary may lie among its samples
    said = f"Took {question} as the question and {answer} as the answer; dataset.answer names another field, or {NONE}."
    notices = [skipped("no_answer", "rows with neither a question nor an answer", len(turns) - len(rows))]
    reference = first_of(["answer"], logs.fields) if not first_of([*REFERENCES], logs.fields) else None
    return replace(
        logs.noting(notices + [note("answer", said)] * (not settings.answer)),
        turns=turns.fillna("").assign(dialogue=np.arange(len(turns))),
        candidates=tuple(name for name in logs.candidates if name not in (question, answer, reference)),
        expected_field=reference if reference != answer else None,
    ).take(rows)


def scored_in_several_ways(logs: Logs) -> Iterator[Notice]:
    """A warning if every answer is logged once for each way of scoring it."""
    if logs.shelf or logs.sizes != (len(logs.index), 0) or not {"text", "system_text"} <= set(logs.turns):
        return
    answers = logs.turns.groupby([logs.index["version"], "text", "system_text"], dropna=False).ngroup()
    if not answers.duplicated(keep=False).all() or answers.nunique() < FEWEST_ANSWERS:
        return
    for name, column in logs.fields.items():
        ways = cells.labels(column)
        is_each_once = 1 < ways.nunique() <= MOST_WAYS and (pd.crosstab(answers, ways) == 1).all(axis=None)
        if is_each_once and not ways.str.fullmatch(r".|\D*\d+|True|False").all():  # as trials are named
            keep = shlex.quote(f"dataset.where={{{name}: {ways.iloc[0]}}}")
            said = (
                f"Each answer is logged once for each {name} ({listing(ways.unique())}), so the figures are their mean."
            )
            yield warning("several_scorings", f"{said} For a score as it is published, choose one, as in {keep}.")


def expected_answers(logs: Logs, settings: DatasetSettings) -> dict[str, pd.Series]:
    """Each dialogue's reference answer, as a detail; nothing if the logs have none."""
    name = settings.expected or first_of(REFERENCES, logs.fields) or logs.expected_field
    return {} if name in (None, NONE) else {"expected": cells.text(logs.column(str(name), "dataset.expected"))}


def _field(logs: Logs, given: Any, usual: tuple[str, ...], free: list[str], key: str) -> str | None:
    """Of several that are `given`, the first that the logs have."""
    names = as_list(given)
    present = next((name for name in names if find(name, logs.fields)), None)
    return needed(present or names[0], logs.fields, key) if names else first_of(usual, free)


def _is_worded(column: pd.Series) -> bool:
    """Unlike a count of tokens, or the name of a prompt."""
    texts = cells.text(column.head(1000)).dropna()
    return bool(texts.str.contains(rf"\S\s+\S|{UNSPACED}").mean() > 0.5 and texts.nunique() > 1)
