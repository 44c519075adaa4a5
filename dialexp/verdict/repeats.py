"""What repeated runs of a task tell: how reliably a version passes, and which losses are more than luck."""

import pandas as pd

from dialexp.arrays import Bools
from dialexp.io.paths import natural
from dialexp.model.corpus import Corpus
from dialexp.results.gaps import Reliability, Repeats
from dialexp.stats.repeats import beyond_luck, loss_p, pass_rates


def passes_by_task(corpus: Corpus, outcome: str, chosen: Bools) -> pd.DataFrame:
    """Each task's `passes` and `runs` among the chosen dialogues. Empty unless the outcome is a pass or a failure."""
    values = corpus.outcomes[outcome].where(chosen & corpus.is_pass_or_fail(outcome)).dropna()
    passed = values != (outcome in corpus.lower_is_better)
    return passed.groupby(corpus.dialogues["task"]).agg(passes="sum", runs="count").astype(int)


def reliability(counts: pd.DataFrame) -> Reliability:
    """That of one version, from its `passes_by_task`."""
    every, some = pass_rates(counts["passes"].to_numpy(), counts["runs"].to_numpy())
    flaky = counts.index[(counts["passes"] > 0) & (counts["passes"] < counts["runs"])]
    return Reliability(tasks=len(counts), pass_all=every, pass_any=some, flaky=sorted(flaky, key=natural))


def are_repeated(counts: pd.DataFrame) -> bool:
    """Whether most tasks have several runs."""
    return bool(len(counts) and counts["runs"].median() >= 2)


def repeats(corpus: Corpus, outcome: str, alpha: float) -> tuple[Repeats | None, dict[str, float]]:
    """Two versions' reliability, and the p-value of each shared task's loss; nothing unless one repeats its tasks."""
    old, new = (passes_by_task(corpus, outcome, corpus.version_numbers == side) for side in (0, 1))
    if old.empty or new.empty or not (are_repeated(old) or are_repeated(new)):
        return None, {}
    both = pd.concat([old, new], axis=1, join="inner")
    counts = list(both.to_numpy().T)
    p = dict(zip(both.index, loss_p(*counts), strict=True))
    broke = sorted(both.index[beyond_luck(*counts, alpha=alpha)], key=lambda task: (p[task], natural(task)))
    return Repeats(baseline=reliability(old), alternate=reliability(new), broke=broke), p
