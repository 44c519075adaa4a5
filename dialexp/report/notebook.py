"""The lists and transcripts of explore.html, for Python."""

import warnings
from dataclasses import dataclass
from html import escape
from textwrap import shorten
from typing import Any

import pandas as pd

from dialexp.errors import DialexpError, printable, suggestion
from dialexp.report import explorer, lists
from dialexp.results.sample import Sample, WholeTranscript, searchable, texts_in
from dialexp.results.stored import Explorable, StoredResult

RESULT_LENGTH = 200  # characters of a tool's result in plain text


@dataclass(frozen=True, repr=False)
class Shown:
    """Transcripts: drawn in a notebook, and plain text anywhere else."""

    page: str
    text: str

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        return framed(self.page, "allow-scripts")


def framed(page: str, allowed: str = "") -> str:
    """The page in a frame, so that its styles stay out of the notebook."""
    return f'<iframe sandbox="{allowed}" srcdoc="{escape(page)}" style="width:100%;height:720px;border:0"></iframe>'


def find(result: StoredResult, of: str | None, text: str | None, wanted: dict[str, Any]) -> pd.DataFrame:
    """The dialogues that fit all filters; see `Result.find`."""
    record, table, sample = _stored(result)
    views = {view.scale.outcome: view for view in lists.views(record, table)}
    if of is not None and of not in views:
        raise DialexpError(f"There is no outcome '{of}'. {suggestion(of, views)}")
    _, filters, _, first = views[of or next(iter(views))]
    fits = pd.Series(True, table.index)
    for key, value in wanted.items():
        if key not in filters:
            raise DialexpError(f"This result has no filter '{key}'. {suggestion(key, [*filters, 'text'])}")
        fits &= _chosen(filters[key], key, value, " For another outcome's, add of=NAME." * (len(views) > 1))
    if text:
        fits &= _saying(table, sample, searchable(text))
    return pd.concat([table[fits & first], table[fits & ~first]])


def _chosen(narrowing: lists.Filter, key: str, value: Any, hint: str) -> pd.Series:
    """By an option's value, or else by its label, such as a version's name."""
    by_value = {option.value: option.holds for option in narrowing.options}
    options = {option.label: option.holds for option in narrowing.options} | by_value
    if str(value) not in options:
        raise DialexpError(f"{key} cannot be '{value}'. {suggestion(str(value), by_value)}{hint}")
    return options[str(value)]


def _saying(table: pd.DataFrame, sample: Sample, text: str) -> pd.Series:
    searched = [transcript for transcript in sample.transcripts if "steps" in transcript]
    if len(searched) < len(table):
        said = f"The result holds {len(searched):,} of {len(table):,} transcripts, and only those were searched."
        warnings.warn(said, stacklevel=4)
    rows = [transcript["row"] for transcript in searched if text in searchable("\n".join(texts_in(transcript)))]
    names = table["id"] + "\n" + ("Task " + table["task"]).fillna("")
    return names.map(searchable).str.contains(text, regex=False) | table.index.isin(rows)


def show(result: StoredResult, id: Any, side: str | None, task: Any) -> Shown:
    """One dialogue, or both versions' runs of a task; see `Result.show`."""
    if (id is None) == (task is None):
        raise DialexpError('Give a dialogue\'s id or a task: show("17") or show(task="17").')
    record, table, sample = _stored(result)
    key, value = ("task", str(task)) if id is None else ("id", str(id))
    among = find(result, None, None, {} if side is None else {"side": side})
    chosen = among[among[key] == value]
    if chosen.empty:
        raise DialexpError(f"No dialogue has the {key} '{value}'. {suggestion(value, among[key].dropna())}")
    if key == "id" and chosen["side"].nunique() > 1:
        sides = " or ".join(f'side="{key}"' for key in chosen["side"].unique())
        raise DialexpError(f"Several versions have the id '{value}'. Add {sides}.")
    if "steps" not in next(iter(sample.transcripts), {"steps": []}):
        raise DialexpError("The result holds no transcripts. Run it again without report.transcripts=false.")
    held = sample.only(set(chosen.index))
    if not held.transcripts:
        raise DialexpError(
            f"The {key} '{value}' is not among the {len(sample.rows):,} transcripts that the result holds. "
            "Narrow the run with dataset.where, or read the logs with dialexp.load."
        )
    texts = [_as_text(record, table.iloc[transcript["row"]], transcript) for transcript in held.transcripts]
    return Shown(explorer.as_page(record, table, held, opened=held.rows[0]), "\n\n".join(texts))


def _stored(result: StoredResult) -> tuple[Explorable, pd.DataFrame, Sample]:
    table, sample = result.dialogues, result.sample
    if table is None or sample is None or not isinstance(result.record, Explorable):
        raise DialexpError(
            "This result holds no dialogues: they are in dialogues.csv and explore.html beside a comparison's "
            "results.json. Load the whole folder, or run the comparison again."
        )
    return result.record, table, sample


def _as_text(result: Explorable, facts: pd.Series, transcript: WholeTranscript) -> str:
    lines = [f"{result.data.marked(result.data.sides[facts['side']].name)}: {facts['id']}"]
    lines += [f"  {name}: {text}" for name, text in transcript["texts"].items()]
    for step in transcript["steps"]:
        if step["kind"] == "call":
            answer = shorten(step["result"] or "", RESULT_LENGTH, placeholder=" …")
            lines.append(f"  call: {step['tool']} {step['arguments'] or ''} → {'failed: ' * step['failed']}{answer}")
        else:
            lines.append(f"  {step['kind']}: {step['text'] or ''}")
    return "\n".join(map(printable, lines))
