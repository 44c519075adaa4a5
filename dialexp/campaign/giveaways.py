"""Which columns of the items participants may get: none that gives the answers away."""

import math
import re

import pandas as pd

from dialexp.campaign.items import Items
from dialexp.campaign.tasks.base import ControlTask
from dialexp.campaign.tasks.overlap import Tagged
from dialexp.errors import DialexpError, listing
from dialexp.features.tokens import tokenise
from dialexp.io import cells
from dialexp.io.names import needed
from dialexp.model.notices import Notice, note, warning
from dialexp.settings import as_list

ANSWER_NAME = re.compile(r"(?i)(gold|ref|reference|answer|label|target|truth)s?([\W_]?(\d+|text|name|id))?")
# A column mirrors the labels if knowing it avoids this share of the errors of always guessing the commonest label.
ERRORS_AVOIDED = 0.8
FEW_WORDS = 4  # fewer make no sentence; with more beside a reference, a text is its source
FEWEST_REPEATS = 6  # items that share their value with another; fewer could agree by chance


def public_columns(task: ControlTask, items: Items) -> tuple[list[str], list[Notice]]:
    """A column that holds the answers is refused. One that mirrors them, or is named like them, is left out."""
    fields, answers = items.inputs.fields, items.key.answers
    keyed = fields[fields.index.isin(answers)]
    for name in fields:
        texts = cells.text(keyed[name], blanks=False)
        texts = texts[texts != ""].dropna()
        if task.is_told_by(texts.tolist(), [answers[item] for item in texts.index]):
            raise DialexpError(
                f"task.items has the answers in '{name}', and participants get that table. Remove the column."
            )
    allowed = {needed(name, ["id", *fields], "task.public") for name in as_list(task.public)}
    telling = [name for name in fields if ANSWER_NAME.fullmatch(str(name))]
    if answers and all(isinstance(answer, frozenset) for answer in answers.values()):
        labels = pd.Series(pd.factorize(pd.Series(list(answers.values())))[0], list(answers))
        telling += [name for name in fields if _mirrors(keyed[name], labels[keyed.index])]
        sentences = [name for name in fields if _are_sentences(cells.text(keyed[name]))]
        naming = [
            name for name in sentences if _holds(keyed[name], [min(answers[item], default="") for item in keyed.index])
        ]
        telling += naming if naming != sentences else []  # one of them is the input
        if "id" not in allowed and _mirrors(labels.index.to_series(), labels):
            raise DialexpError(
                f"The items' ids give the answers away ({listing(labels.index, 3)}). Give them ids that say nothing, "
                "or, if participants are meant to know this, set task.public=id."
            )
    elif answers and all(hasattr(answer, "texts") for answer in answers.values()):
        references = [answers[item].texts[0] for item in keyed.index]
        telling += [name for name in fields if _holds(keyed[name], references, beside=FEW_WORDS)]
    elif answers and all(isinstance(answer, Tagged) for answer in answers.values()):
        telling += [name for name in fields if _names_types(keyed[name], [answers[item] for item in keyed.index])]
    withheld = [name for name in dict.fromkeys(telling) if name not in allowed]
    columns = [name for name in fields if name not in withheld]
    notices = [note("columns", f"Participants get the columns {listing(columns, 30)}.")] if columns else []
    if withheld:
        said = f"Left out of the release, since they seem to give the answers away: {listing(withheld)}."
        notices.append(warning("telling_columns", f"{said} If participants need one, name it in task.public."))
    return columns, notices


def _mirrors(column: pd.Series, labels: pd.Series) -> bool:
    """Whether it tells the labels, or just one of them: as it is, rounded down, or as in clips/cancel/17.wav."""
    values = cells.text(column).fillna("")
    if _are_sentences(values):  # they are the input, unless there is one for each label
        return values.nunique() <= labels.nunique() and _predicts(values, labels)
    views = [values, *(values.str.replace(digits, "", regex=True) for digits in (r"\.\d+$", r"\d+"))]
    if any(_predicts(view, labels) for view in views):
        return True
    rarer = labels[(values == values.value_counts().index[-1]).to_numpy()] if values.nunique() == 2 else labels[:0]
    return len(rarer) >= FEWEST_REPEATS and _predicts(values, labels == rarer.mode().iloc[0])


def _are_sentences(values: pd.Series) -> bool:
    return bool((values.str.count(r"\s+") + 1 >= FEW_WORDS).mean() > 0.5)


def _holds(column: pd.Series, answers: list[str], beside: float = math.inf) -> bool:
    """Whether nearly all cells hold their item's answer word for word, with at most this many words `beside` it."""
    held = 0
    for cell, answer in zip(cells.text(column).fillna(""), answers, strict=True):
        words, wanted = (tokenise(text.replace("_", " ")) for text in (cell, answer))
        held += (
            bool(wanted) and len(words) - len(wanted) <= beside and f" {' '.join(wanted)} " in f" {' '.join(words)} "
        )
    return held > ERRORS_AVOIDED * len(answers)


def _names_types(column: pd.Series, answers: list[Tagged]) -> bool:
    """Whether nearly all cells name every slot or type of their item, as "fly to [city: Oslo]" does."""

    def words(text: str) -> set[str]:
        return set(re.findall(r"[^\W_]+", text.casefold()))

    named = [
        words(" ".join(span[0] for span in answer.spans)) <= words(cell)
        for cell, answer in zip(cells.text(column).fillna(""), answers, strict=True)
        if answer.spans
    ]
    return sum(named) > ERRORS_AVOIDED * len(named)


def _predicts(values: pd.Series, labels: pd.Series) -> bool:
    """Whether most items share their value with others, and those then nearly always have the same label."""
    counts = pd.DataFrame({"value": values.array, "label": labels.array}).value_counts().groupby("value")
    # The first item with each value only shows what the value stands for.
    repeats, agreeing = (counts.sum() - 1).sum(), (counts.max() - 1).sum()
    guessing_errs = 1 - labels.value_counts(normalize=True).max()
    is_common = repeats >= max(FEWEST_REPEATS, len(labels) / 2)
    return bool(is_common and 1 - agreeing / repeats < (1 - ERRORS_AVOIDED) * guessing_errs)
