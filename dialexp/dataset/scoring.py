"""How crashes and missing outcomes count, and whether what is left can be analysed."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from dialexp.errors import DialexpError, counted, listing
from dialexp.model.contrast import Contrast
from dialexp.model.corpus import Corpus
from dialexp.model.notices import Notice, note, skip_counts, skipped, warning
from dialexp.stats.counts import independence_p

# Versions lack an outcome unequally if chance would seldom do that, or if their shares are this far apart.
SELDOM, FAR_APART = 0.05, 0.05
SHARE_NAME = re.compile("(?i)reward|score|success|accuracy|pass|correct|solved")
FEWEST = 2  # dialogues, and groups, on each side


def with_failures_filled_in(corpus: Corpus, missing: str) -> Corpus:
    """A crash without a recorded result is a failure. With `missing` set to fail, so is any dialogue without one."""
    if corpus.outcomes.columns.empty:
        raise DialexpError("dataset.outcome is empty, but must be a field's name or a list of them.")
    corpus = _with_crashes_failed(corpus)
    if missing != "fail":
        return corpus
    outcomes, notices = corpus.outcomes.copy(), []
    for name, column in corpus.outcomes.items():
        worst = worst_result(corpus, name)
        worst = (column.max() if name in corpus.lower_is_better else column.min()) if worst is None else worst
        if column.isna().any():
            outcomes[name] = column.fillna(worst)
            said = (
                f"Dialogues without {name} count as {worst:g}, the worst result: {_per_version(corpus, column.isna())}."
            )
            notices.append(note("missing_as_failed", said))
    return replace(corpus, outcomes=outcomes).noting(notices)


def with_an_outcome(corpus: Corpus) -> Corpus:
    """The dialogues that have any outcome, with notices on those that are missing."""
    return corpus.noting(_missing(corpus)).take(np.flatnonzero(corpus.outcomes.notna().any(axis=1)))


def worst_result(corpus: Corpus, outcome: str) -> float | None:
    """That of a failure, if the outcome is a success or a share of one. A cost, a rating or a behaviour has none."""
    values = corpus.outcomes[outcome].dropna()
    is_share = values.between(0, 1).all() and (values.isin([0, 1]).mean() >= 0.5 or SHARE_NAME.search(outcome))
    return float(outcome in corpus.lower_is_better) if is_share and outcome not in corpus.derived else None


def _per_version(corpus: Corpus, chosen: pd.Series) -> str:
    counts = np.bincount(corpus.version_numbers, chosen, len(corpus.versions))
    return listing(f"{count:,.0f} in {name}" for count, name in zip(counts, corpus.versions, strict=True))


def _with_crashes_failed(corpus: Corpus) -> Corpus:
    """Leaving them out would flatter the system that crashes."""
    crashed, outcomes = corpus.dialogues["crashed"], corpus.outcomes.copy()
    if not crashed.any():
        return corpus
    said = f"Crashed dialogues: {_per_version(corpus, crashed)}."
    for name in outcomes:
        unscored = crashed & outcomes[name].isna()
        if not unscored.any():
            said += f" They count with the {name} that was logged for them."
        elif (worst := worst_result(corpus, name)) is not None:
            outcomes.loc[unscored, name] = worst
            said += f" {unscored.sum():,} had no {name}, and count as the worse result."
        else:
            said += f" {unscored.sum():,} had no {name} and are left out of it, which may flatter their system."
    return replace(corpus, outcomes=outcomes).noting([warning("crashes", said)])


def _missing(corpus: Corpus) -> Iterator[Notice]:
    """Missing outcomes are counted aloud, since they are seldom missing at random."""
    sizes = np.bincount(corpus.version_numbers, minlength=len(corpus.versions))
    for name in corpus.outcomes:
        missing = np.bincount(corpus.version_numbers, corpus.outcomes[name].isna(), len(sizes)).astype(int)
        for version, count in zip(corpus.versions, missing, strict=True):
            yield skipped("no_outcome", f"dialogues of {version} without the outcome {name}", count)
        if not 0 < missing.sum() < sizes.sum():
            continue
        p = independence_p([missing, sizes - missing])
        if p < SELDOM or np.ptp(missing / sizes) >= FAR_APART:
            shares = (
                f"{share:.1%} of {version}" for share, version in zip(missing / sizes, corpus.versions, strict=True)
            )
            yield warning(
                "unequal_losses",
                f"The share of dialogues without the outcome {name} differs: {listing(shares)}. "
                "If those went worse or better than the rest, the gap is biased.",
            )


def with_measurable_outcomes(contrast: Contrast) -> Contrast:
    """The two sides without the outcomes that one of them all but lacks. If none is left, that is an error."""
    obstacles = {name: obstacle for name in contrast.outcomes if (obstacle := _obstacle(contrast, name))}
    if len(obstacles) == len(contrast.outcomes.columns):
        raise DialexpError(next(iter(obstacles.values())))
    notices = [warning("not_measured", f"{name} is left out. {obstacle}") for name, obstacle in obstacles.items()]
    return replace(contrast, outcomes=contrast.outcomes.drop(columns=list(obstacles))).noting(notices)


def _obstacle(contrast: Contrast, outcome: str) -> str | None:
    """Why no gap in this outcome can be measured, and what to do; None if one can."""
    lost = "".join(f"Skipped: {reason} ({count:,}). " for reason, count in skip_counts(contrast.notices).items())
    lost += "".join(f"{notice.text} " for notice in contrast.notices if notice.code == "cut_short")
    for side, version in enumerate(contrast.versions):
        known = contrast.outcomes[outcome].notna() & (contrast.side == side)
        if known.sum() < FEWEST:
            return (
                f"{version} has {counted(known.sum(), 'dialogue')} with the outcome {outcome}, so that side is "
                f"all but empty. {lost}Check dataset.outcome and dataset.system, or collect more dialogues."
            )
        if contrast.groups is not None and len(set(contrast.groups[known])) < FEWEST:
            return (
                f"All dialogues of {version} are in one group, so chance cannot be told from change. "
                "Set dataset.group to a finer field, such as the caller or the task."
            )
    return None
