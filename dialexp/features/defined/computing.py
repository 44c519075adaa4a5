"""Each definition's value in every dialogue, as a feature."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from dialexp.arrays import Floats
from dialexp.errors import DialexpError, counted, listing
from dialexp.features.defined import conditions, queries, questions
from dialexp.features.defined.definitions import Definition
from dialexp.features.material import PER_DIALOGUE
from dialexp.features.matrix import OwnColumn
from dialexp.judge import Judge
from dialexp.model.corpus import LABELS, Corpus
from dialexp.model.feature import SHARE_OF_DIALOGUES, Feature, Marker, Stage
from dialexp.model.notices import Notice, note, warning
from dialexp.results.statements import JudgeAgreement, Judged


def computed(corpus: Corpus, definitions: Sequence[Definition], judge: Judge | None) -> Iterator[OwnColumn | Notice]:
    """A column for each definition, and what is worth saying of them. The judge is asked last, since that costs."""
    asked = [own for own in definitions if own.ask]
    columns = {own.name: _unasked(corpus, own) for own in definitions if not own.ask}
    if asked and judge:
        for own, labels in zip(asked, questions.answered(corpus, asked, judge), strict=True):
            columns[own.name] = _judged(corpus, own, labels, judge.model)
            yield from _doubts(own, columns[own.name], judge)
    for own in definitions:
        yield (column := columns[own.name])
        if np.isnan(column.values).all():
            yield warning("undefined", f"{own.key} is known for no dialogue. Check that the logs hold what it reads.")
        elif not np.nan_to_num(column.values).any() and not own.read:
            yield warning("matches_nothing", f"{own.key} matches nothing in these logs.")
        elif own.condition and (idle := list(conditions.idle_parts(corpus, own.condition))):
            yield warning("matches_nothing", f"{own.key}: nothing in these logs is {listing(idle)}.")


def _unasked(corpus: Corpus, own: Definition) -> OwnColumn:
    if condition := own.condition:
        found, words = conditions.matches(corpus, condition), conditions.in_words(condition)
        counts = np.bincount(found.dialogue, found.counts, len(corpus))
        values = np.where(conditions.can_tell(corpus, condition), counts if own.count else counts > 0, np.nan)
        wording = f"{own.name} (the count of {words})" if own.count else f"runs with {own.name} ({words})"
        return _column(corpus, own, values, wording, found.marks, is_yes_or_no=not own.count)
    values = queries.queried(corpus, own.key, own.sql) if own.sql else _called(corpus, own)
    is_yes_or_no = bool(np.isin(np.nan_to_num(values), (0, 1)).all())
    wording = f"runs with {own.name}" if is_yes_or_no else own.name
    return _column(corpus, own, values, wording, None, is_yes_or_no=is_yes_or_no)


def _called(corpus: Corpus, own: Definition) -> Floats:
    """A Series is matched to the dialogues by its index, as one from `groupby("dialogue")` needs."""
    assert own.function is not None
    try:
        tables = {
            name: table.copy(deep=False) for name, table in vars(corpus).items() if isinstance(table, pd.DataFrame)
        }
        given = own.function(replace(corpus, **tables))  # so that what it assigns changes no other feature
        if isinstance(given, pd.Series):
            if not given.index.isin(range(len(corpus))).all():
                raise ValueError("the Series's index must be the dialogues' numbers, as in the column `dialogue`")
            given = given.reindex(range(len(corpus)), fill_value=False if given.dtype == bool else np.nan)
        values = np.asarray(pd.Series(given).astype(float))
    except Exception as error:
        raise DialexpError(
            f"{own.key} failed: {error!r}. It must give a number or a truth value per dialogue."
        ) from error
    if len(values) != len(corpus):
        raise DialexpError(f"{own.key} gave {counted(len(values), 'value')} for {counted(len(corpus), 'dialogue')}.")
    return values


def _column(
    corpus: Corpus, own: Definition, values: Floats, wording: str, marker: Marker | None, *, is_yes_or_no: bool
) -> OwnColumn:
    """Whoever defined it will recognise it, so it speaks for any built-in feature that marks the same runs."""
    feature = Feature(
        own.name,
        own.description or wording,
        SHARE_OF_DIALOGUES if is_yes_or_no else PER_DIALOGUE if own.count else "as logged",
        "dialogues",
        marker=marker,
        tier="own",
        stage=Stage.OWN,
        behaviour=is_yes_or_no,
    )
    return OwnColumn(feature, np.where(corpus.dialogues["crashed"] | ~np.isfinite(values), np.nan, values))


def _judged(corpus: Corpus, own: Definition, labels: questions.Labels, model: str) -> OwnColumn:
    words = f"{own.description} (" if own.description else f"runs with {own.name} (yes to “{own.ask}”, "
    wording = f"{words}model-labelled by {model})"
    column = _column(
        corpus, replace(own, description=None), labels.values, wording, partial(labels.marks, corpus), is_yes_or_no=True
    )
    judged = Judged(
        model=model,
        question=str(own.ask),
        asked=labels.asked,
        unanswered=labels.asked - int(np.isfinite(labels.values).sum()),
        cut=labels.cut,
        agreement=_agreement(corpus, own.labels, labels.values) if own.labels else None,
        proposed_from=[task for task in own.read if not task.startswith("\n")] if own.read else None,
    )
    return column._replace(judged=judged, quotes=labels.quotes)


def _agreement(corpus: Corpus, field: str, labels: Floats) -> JudgeAgreement:
    if LABELS + field not in corpus.details:
        raise DialexpError(
            f"The true labels in {field} can only be read from logs, and not from a dataset of your own."
        )
    true = corpus.details[LABELS + field].to_numpy(dtype=float)
    both = np.isfinite(true + labels)
    true, labels = true[both], labels[both]
    share = (true == labels).mean() if both.any() else np.nan
    by_chance = true.mean() * labels.mean() + (1 - true.mean()) * (1 - labels.mean()) if both.any() else 1
    kappa = (share - by_chance) / (1 - by_chance) if by_chance < 1 else np.nan
    return JudgeAgreement(field=field, dialogues=int(both.sum()), share=share, kappa=kappa)


def _doubts(own: Definition, column: OwnColumn, judge: Judge) -> Iterator[Notice]:
    judged = column.judged
    assert judged is not None
    if judged.unanswered:
        said = (
            f"{own.name}: the judge gave no yes or no for {judged.unanswered:,} of {counted(judged.asked, 'dialogue')}."
        )
        last = f" The last failure: {judge.last_failure}." * bool(judge.last_failure)
        yield warning(
            "unanswered",
            f"{said} They count as missing, and the next run asks again.{last}",
            *filter(None, [judge.last_failure]),
        )
    if judged.cut:
        said = f"{own.name}: the judge saw {counted(judged.cut, 'transcript')} without their middle."
        yield note("cut_for_the_judge", f"{said} judge.max_characters changes that.")
