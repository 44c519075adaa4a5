"""The dialogues that explore.html holds: which ones, and each as its steps with the evidence marked."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from dialexp.arrays import Bools, Floats, Ints
from dialexp.model.columns import take_rows
from dialexp.model.contrast import Contrast
from dialexp.model.corpus import ROLES, Corpus
from dialexp.model.feature import Feature
from dialexp.results.gaps import Gap
from dialexp.results.sample import MOST_BYTES, MOST_DIALOGUES, Sample, WholeTranscript, script_json
from dialexp.results.statements import Statement

Row = dict[str, Any]
RUNS_AT_ONCE = 4  # of a task on each side, so that a few large tasks do not fill the sample
DIALOGUES_AT_ONCE = 500  # that are held as Python objects before it is known whether they fit


class Marked(NamedTuple):
    """A feature whose evidence is marked in the transcripts."""

    feature: Feature
    values: Floats  # one per dialogue
    quotes: Sequence[str | None] = ()  # the judge's, for each dialogue


def order_of_interest(contrast: Contrast, gaps: Sequence[Gap], statements: Sequence[Statement], seed: int) -> Ints:
    """The examples, the lost tasks, crashes, the won tasks, and then the others."""
    dialogues = contrast.dialogues
    examples = {(shown.side, shown.id) for statement in statements for shown in statement.transcripts}
    examples |= {(ROLES[int(statement.rose)], id) for statement in statements for id in statement.having}
    is_example = pd.MultiIndex.from_arrays([np.array(ROLES)[contrast.side], dialogues["id"]]).isin(examples)
    lost = dialogues["task"].isin([task for gap in gaps if gap.tasks for task in gap.tasks.lost])
    won = dialogues["task"].isin([task for gap in gaps if gap.tasks for task in gap.tasks.won])
    broke = dialogues["task"].isin([task for gap in gaps if gap.repeats for task in gap.repeats.broke])
    return in_order(contrast, [is_example, broke, lost, dialogues["crashed"], won], seed)


def in_order(corpus: Corpus, kinds: Sequence[Bools], seed: int) -> Ints:
    """The dialogues of each of these kinds in turn, and then the others by lot. A task's runs stay together."""
    task, rng = pd.factorize(corpus.labels("task"))[0], np.random.default_rng(seed)
    rank = pd.Series(np.select(kinds, range(len(kinds)), len(kinds)))
    lot = pd.Series(rng.random(len(task)) - np.asarray(kinds[0]))
    batch = (lot.groupby([task, corpus.version_numbers]).rank(method="first") - 1) // RUNS_AT_ONCE
    return np.lexsort((rng.permutation(len(task))[task], rank.groupby(task).transform("min"), batch))


def take_sample(corpus: Corpus, order: Ints, marked: Sequence[Marked]) -> Sample:
    """The transcripts of as many dialogues as a page can hold, taken in this order."""
    rows = order[:MOST_DIALOGUES]
    kept, prompts, room = [], dict[str, int](), MOST_BYTES
    for start in range(0, len(rows), DIALOGUES_AT_ONCE):
        is_full = False
        for transcript, prompt in _transcripts(corpus, rows[start : start + DIALOGUES_AT_ONCE], marked):
            transcript["prompt"] = prompts.get(prompt, len(prompts))
            size = len(script_json([transcript, prompt * (prompt not in prompts)]).encode(errors="replace"))
            is_full = size > room
            if not is_full:
                room -= size
                kept.append(transcript)
                prompts.setdefault(prompt, len(prompts))
        if is_full:
            break
    features = [{"name": feature.name, "term": feature.term} for feature, *_ in marked]
    kept.sort(key=lambda transcript: transcript["row"])
    crashed = np.intersect1d(np.flatnonzero(corpus.dialogues["crashed"]), [transcript["row"] for transcript in kept])
    return Sample(kept, list(prompts), features, sorted(corpus.writes), crashed.astype(int).tolist())


def _transcripts(corpus: Corpus, rows: Ints, marked: Sequence[Marked]) -> Iterator[tuple[WholeTranscript, str]]:
    """Each with its prompt."""
    turns, calls = _marked_rows(corpus, rows, marked)
    details = corpus.details.reindex(index=rows, columns=["prompt", "crash"]).astype("str").fillna("")
    texts = corpus.properties.select_dtypes("str").iloc[rows].assign(crash=details["crash"].to_numpy()).fillna("")
    for row, prompt, own_texts in zip(rows.tolist(), details["prompt"], texts.to_dict("records"), strict=True):
        for feature, values, quotes in marked:
            if quotes and values[row] > 0:
                own_texts[f"{feature.name} (model-labelled)"] = f"yes: “{quotes[row]}”" if quotes[row] else "yes"
        calls_of = {turn: list(made) for turn, made in groupby(calls.get(row, []), lambda call: call["turn"])}
        steps = [
            step | {"turn": number + 1}
            for number, turn in enumerate(turns.get(row, []))
            for step in _steps(turn, calls_of.get(number, []), corpus.system_first)
        ]
        yield {"row": row, "steps": steps, "texts": {name: text for name, text in own_texts.items() if text}}, prompt


def _marked_rows(corpus: Corpus, rows: Ints, marked: Sequence[Marked]) -> list[dict[int, list[Row]]]:
    """The turns and the calls of these dialogues, by dialogue. Marks are under `user`, `system` or `call`."""
    tables = corpus.turns, corpus.calls
    turn_rows, call_rows = (np.flatnonzero(table["dialogue"].isin(rows)) for table in tables)
    turns = _records(take_rows(corpus.turns.filter(["dialogue", "text", "system_text", "state"]), turn_rows))
    calls = _records(take_rows(corpus.calls, call_rows))
    for number, (feature, values, _) in enumerate(marked):
        marks = feature.marks(turn_rows, call_rows)
        for records, flags, kind in (
            (turns, marks.turns, "user" if marks.by_user else "system"),
            (calls, marks.calls, "call"),
        ):
            for k in [] if flags is None else np.flatnonzero(flags).tolist():
                # A call of a tool is no evidence of "added it" in a run that did not add it.
                if not feature.behaviour or values[records[k]["dialogue"]] > 0:
                    value = None if kind == "call" or marks.values is None else float(f"{marks.values[k]:.4g}")
                    records[k].setdefault(kind, []).append([number, value])
    return [{row: list(own) for row, own in groupby(table, lambda row: row["dialogue"])} for table in (turns, calls)]


def _records(table: pd.DataFrame) -> list[Row]:
    """With None for what is missing."""
    columns = [column.astype(object).where(column.notna(), None).tolist() for _, column in table.items()]
    return [dict(zip(table.columns, values, strict=True)) for values in zip(*columns, strict=True)]


def _steps(turn: Row, calls: list[Row], system_first: bool) -> Iterator[Row]:
    """In the order in which they happened."""

    def said(kind: str, text: str | None) -> Iterator[Row]:
        if (text and text.strip()) or (not calls and (text is not None or kind in turn)):
            state = {"state": turn["state"]} if kind == "system" and turn.get("state") else {}
            yield {"kind": kind, "text": text and text.strip(), "marks": turn.get(kind, [])} | state

    reply, told = turn.get("system_text"), 0
    if system_first:
        yield from said("system", reply)
        reply = None
    yield from said("user", turn.get("text"))
    for call in calls:
        yield from said("system", (reply or "")[told : call["said_before"]])
        told = max(told, call["said_before"])
        facts = {key: call[key] for key in ("tool", "arguments", "result", "failed")}
        yield {"kind": "call", **facts, "length": call["result_length"], "marks": call.get("call", [])}
    if not system_first:
        yield from said("system", reply and reply[told:])
