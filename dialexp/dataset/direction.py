"""Whether more or less of an outcome is better. Where nothing settles that, it stays unknown."""

import re

import pandas as pd

from dialexp.io import cells
from dialexp.io.names import needed
from dialexp.readers.logs import Logs
from dialexp.settings import DatasetSettings, as_list

GOOD = (
    "success successful successes succeeded solved resolved resolution pass passed passes correct correctness accuracy "
    "acc reward match em f1 precision recall bleu rouge csat nps satisfaction satisfied helpful helpfulness"
)
BAD = "cost costs latency error errors failed failure failures crashed crashes timeouts wer cer perplexity"
# These say how a thing is measured, of what or where it is kept, and never turn its meaning round.
NEUTRAL = (
    "is was rate ratio share pct percent mean avg average median total overall final num count n at k p exact norm "
    "task tasks call test tests unit answer user customer dialogue conversation episode run ms s sec seconds usd "
    "metadata meta info information metrics scores result results analysis eval evaluation feedback verifier"
)
COUNT_NAME = re.compile(
    r"(?i)(succe\w+|solved|pass(ed|es)?|correct|fail\w+|crashe[sd])([\W_]?(count|total|tests|calls))?$"
)
SCORES = {"score", "rating"}  # good by themselves, but a "toxicity score" may run either way
JUDGING = {"pass", "passed", "fail", "failed", "success", "successful", "succeeded", "failure", "unsuccessful"}


def directions(logs: Logs, settings: DatasetSettings, outcomes: pd.DataFrame) -> dict[str, int]:
    """For each outcome, 1 if more is better, -1 if less is, and 0 if that is not known."""
    if isinstance(settings.lower_is_better, bool):
        return dict.fromkeys(outcomes, -1 if settings.lower_is_better else 1)
    if settings.lower_is_better is not None:
        lower = {needed(name, outcomes, "dataset.lower_is_better") for name in as_list(settings.lower_is_better)}
        return {name: -1 if name in lower else 1 for name in outcomes}
    columns = {name: logs.column(name, "dataset.outcome") for name in outcomes}
    return {
        name: 1
        if column.name in logs.higher_is_better or _has_verdicts(column, settings)
        else by_name(str(column.name)) * (not _counts_cases(outcomes[name]))
        for name, column in columns.items()
    }


def by_name(name: str) -> int:
    """The direction that a name has if all its words are known and agree; else 0. `attack_success` has none."""
    words = set(re.findall(r"f1|[^\W\d_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower())) - set(NEUTRAL.split())
    if words and words <= {*GOOD.split(), *SCORES}:
        return 1
    return -1 if words and words <= set(BAD.split()) else 0


def _counts_cases(values: pd.Series) -> bool:
    """Whether it counts the cases that passed or failed in a summary. Such a count also grows with the traffic."""
    known = values.dropna()
    return bool(COUNT_NAME.search(str(values.name)) and known.max() > 1 and (known % 1 == 0).all())


def _has_verdicts(column: pd.Series, settings: DatasetSettings) -> bool:
    """Whether its labels themselves say which is good, as pass and fail do, and true and false do not."""
    labels = set(map(cells.folded, cells.filled(column).dropna().unique()))
    return bool(labels & set(map(cells.folded, as_list(settings.success_labels))) or (labels and labels <= JUDGING))
