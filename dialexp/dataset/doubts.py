"""Warnings of settings that the data suggests and the user may have forgotten."""

import shlex
from collections.abc import Collection, Iterator

import pandas as pd

from dialexp.dataset.obstacles import is_experiment
from dialexp.errors import listing
from dialexp.model.contrast import Contrast
from dialexp.model.corpus import Corpus
from dialexp.model.notices import Notice, skipped, warning
from dialexp.readers.logs import Logs

PIECES = 0.15  # a larger difference in the share of unanswered inputs looks like another way of logging


def direction(undirected: Collection[str]) -> Iterator[Notice]:
    """A warning for each outcome of which it is not known whether more is better."""
    for name in undirected:
        setting = f"dataset.lower_is_better={name}"
        said = f"Nothing says whether more {name} is better. If less is, set {shlex.quote(setting)}"
        yield warning("direction", f"{said}; if more is, 'dataset.lower_is_better=[]'.")


def on_both_arms(contrast: Contrast) -> Iterator[Notice]:
    """A warning if some users of an experiment saw both versions, which blurs the gap."""
    sides = pd.Series(contrast.side).groupby(contrast.dialogues["group"]).nunique()
    if 0 < (both := (sides > 1).sum()) < len(sides) / 2 and is_experiment(contrast):
        said = f"{both:,} of the {len(sides):,} values of {contrast.read_as.get('group')} saw both versions."
        yield warning("both_arms", f"{said} The tests allow for that, but check how the traffic was divided.")


def incomplete(logs: Logs) -> Iterator[Notice]:
    """On one side only, a part that is lacking would pose as a change."""

    def per_version(column: str) -> str:
        counts = logs.count(column).groupby(logs.index["version"], sort=False).sum()
        return listing(f"{count:,} in {version}" for version, count in counts.items())

    if logs.count("unread").any():
        kinds = listing(dict.fromkeys(kind for kinds in logs.index["unread_kinds"] for kind in kinds))
        yield skipped("unknown_parts", "parts of messages that were not understood", logs.count("unread").sum())
        said = (
            f"Parts of messages were not understood ({per_version('unread')}): {kinds}. "
            "If they hold words, tool calls or results, features of those are wrong."
        )
        yield warning("unknown_parts", said, kinds)
    if logs.count("cut").any():
        said = (
            f"Spans or records say that their text was cut or attributes were dropped: {per_version('cut')}. "
            "What is left of them counts, but no total is made of a partial sum. Raise the logger's limits."
        )
        yield warning("cut_short", said)


def coverage(corpus: Corpus) -> Iterator[Notice]:
    """A version that ran only some of another's tasks may have been spared the hard ones."""
    if not corpus.has("task"):
        return
    ran = {name: set(tasks.dropna()) for name, tasks in corpus.dialogues.groupby("version", sort=False)["task"]}
    widest = max(ran, key=lambda name: len(ran[name]))
    for name, tasks in ran.items():
        if ran[widest] - tasks:
            yield warning(
                "other_tasks",
                f"{name} has only {len(tasks & ran[widest]):,} of the {len(ran[widest]):,} tasks of {widest}. "
                "If the others are easier or harder, the two are not comparable; run both on the same.",
            )


def segmenting(corpus: Corpus) -> Iterator[Notice]:
    """A log that cuts one utterance into several inflates the turns and shrinks all that is counted per turn."""
    turns = corpus.turns
    if "system_text" not in turns:
        return
    inner = turns["dialogue"].duplicated(keep="last") & turns["dialogue"].duplicated()
    shares = turns["system_text"].isna()[inner].groupby(corpus.version_numbers[turns["dialogue"][inner]]).mean()
    if len(shares) > 1 and shares.min() + PIECES <= shares.max() < 1:
        said = listing(f"{share:.0%} in {corpus.versions[number]}" for number, share in shares.items())
        yield warning(
            "utterances_in_pieces",
            f"The share of user inputs without the system's part differs: {said}. If one log cuts utterances into "
            "pieces, join them first: findings on turns would show only that.",
        )
