"""A comparison without the words that people said."""

from dataclasses import replace
from typing import TypeVar

import pandas as pd

from dialexp.features.matrix import Features
from dialexp.model.corpus import Corpus

AnyCorpus = TypeVar("AnyCorpus", bound=Corpus)


def without_words(features: Features) -> Features:
    """`word:forbes/all` becomes `word:#17/all`. The numbers mean nothing outside this run."""
    numbers: dict[str | None, int] = {}
    about = [
        feature._replace(alias=f"#{numbers.setdefault(feature.term, len(numbers) + 1)}") if feature.spoken else feature
        for feature in features.about
    ]
    return replace(features, about=about)


def without_users_words(corpus: AnyCorpus) -> AnyCorpus:
    """With numbers for its tasks, and for ids that hold words or their task; and notices that quote nothing."""
    dialogues = corpus.dialogues
    ids, tasks = dialogues["id"], dialogues["task"]
    holds_task = pd.Series([task in id for id, task in zip(ids, tasks.fillna("\n"), strict=True)], ids.index)
    telling = ids.str.contains(r"\s") | holds_task
    hidden = {
        "task": _numbered(tasks),
        "id": _numbered(ids) if (telling & ids.str.contains(r"[^\W\d_]")).any() else ids,
    }
    notices = tuple(notice.without_quotes() for notice in corpus.notices)
    return replace(corpus, dialogues=dialogues.assign(**hidden), notices=notices)


def _numbered(labels: pd.Series) -> pd.Series:
    numbers = pd.Series(pd.factorize(labels, sort=True)[0] + 1, labels.index)
    return ("#" + numbers.astype("str")).where(labels.notna())
