"""Which two sets of dialogues are compared."""

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from dialexp.arrays import Ints
from dialexp.dataset import doubts
from dialexp.dataset.scoring import with_an_outcome, with_failures_filled_in, with_measurable_outcomes
from dialexp.dataset.segments import uneven_segments
from dialexp.dataset.shared_tasks import on_shared_tasks, shares_tasks, with_doubt_about_tasks
from dialexp.dataset.versions import census, matching
from dialexp.errors import DialexpError, listing
from dialexp.io.paths import natural
from dialexp.model.contrast import Contrast
from dialexp.model.corpus import Corpus, no_calls, no_turns
from dialexp.model.notices import Notice, note, skipped
from dialexp.settings import DatasetSettings

EARLIER = ("old", "before", "control", "baseline", "base", "pre", "previous", "original", "legacy", "champion", "off")
LATER = ("new", "after", "treatment", "alternate", "candidate", "post", "variant", "test", "challenger", "on", "canary")


def contrast(corpus: Corpus, sides: Mapping[str, Ints], settings: DatasetSettings) -> Contrast:
    """Two named sets of a corpus's rows, the baseline first, ready to be tested."""
    whole = with_failures_filled_in(corpus.regrouped(sides), settings.missing)
    chosen = with_an_outcome(whole)
    by_task = chosen.has("task") and shares_tasks(chosen, guessed=settings.task is None)
    if by_task:
        chosen = on_shared_tasks(chosen)
    elif chosen.has("task"):
        chosen = with_doubt_about_tasks(chosen)
    if settings.sample is not None:
        chosen = _sampled(chosen, settings.sample, settings.seed, by_task=by_task)
    uneven, notices = uneven_segments(chosen, by_task=by_task)
    design = {"by_task": by_task, "by_time": settings.split_at is not None, "uneven": uneven}
    unfiltered = Contrast.of(replace(whole, turns=no_turns(), calls=no_calls()), **design)
    pair = Contrast.of(chosen.noting([*notices, *doubts.segmenting(chosen)]), unfiltered=unfiltered, **design)
    return with_measurable_outcomes(pair)


def _sampled(corpus: Corpus, size: int, seed: int, *, by_task: bool) -> Corpus:
    """Half from each side; of shared tasks, the same ones."""
    rng, drawn = np.random.default_rng(seed), []
    tasks = pd.factorize(corpus.labels("task"), sort=True)[0]
    lots = np.random.default_rng(seed).permutation(tasks.max() + 1)[tasks]
    for version, wanted in zip(corpus.versions, [size // 2, size - size // 2], strict=True):
        rows = corpus.rows_of(version)
        if len(rows) < wanted:
            raise DialexpError(
                f"dataset.sample={size} needs {wanted:,} dialogues of {version}, which has {len(rows):,}. "
                f"Ask for at most {2 * np.bincount(corpus.version_numbers, minlength=2).min()}."
            )
        first_by_lot = rows[np.argsort(lots[rows], kind="stable")[:wanted]]
        drawn.append(np.sort(first_by_lot if by_task else rng.choice(rows, wanted, replace=False)))
    rest = skipped("not_sampled", "dialogues outside the sample", len(corpus) - size)
    sample = corpus.take(np.concatenate(drawn)).noting([rest])
    return on_shared_tasks(sample) if by_task else sample


def two_sides(labels: pd.Series, settings: DatasetSettings, as_listed: bool) -> tuple[list[list[str]], list[Notice]]:
    """The baseline's versions and the alternate's. With `as_listed`, the first to appear is the baseline."""
    present = [str(label) for label in labels.dropna().unique()]
    baseline = matching(settings.baseline, labels, "dataset.baseline")
    alternate = matching(settings.alternate, labels, "dataset.alternate")
    if both := set(baseline) & set(alternate):
        raise DialexpError(
            f"{listing(sorted(both))} is in both dataset.baseline and dataset.alternate. Keep it in one."
        )
    if baseline and alternate:
        return [baseline, alternate], []
    rest = [label for label in present if label not in baseline + alternate]
    if len(rest) < (1 if baseline or alternate else 2):
        raise DialexpError(
            f"One side is empty: the only versions are {census(labels) or 'none'}. Name the field that tells two "
            "versions apart in dataset.system, give two paths, or set dataset.time and dataset.split_at."
        )
    if len(rest) > (1 if baseline or alternate else 2):
        raise DialexpError(
            f"There are {len(present):,} versions: {census(labels)}. "
            "Choose two with dataset.baseline and dataset.alternate; each also takes a list. "
            "--config-name history compares them all."
        )
    if baseline or alternate:
        return [baseline or rest, alternate or rest], []
    first, second = rest if as_listed else sorted(rest, key=lambda label: (_lateness(label), natural(label)))
    said = f"Took {first} as the baseline and {second} as the alternate; dataset.baseline changes that."
    return [[first], [second]], [note("sides", said)]


def oldest_by_name(names: list[str]) -> str | None:
    """If their names tell: as `old` and `new` do, or `v9` and `v10`."""
    numbered = len({re.sub(r"[\d.]+", "0", name) for name in names}) == 1
    oldest, *others = sorted(names, key=lambda name: (_lateness(name), natural(name)))
    return oldest if numbered or all(_lateness(oldest) < _lateness(name) for name in others) else None


def _lateness(label: str) -> int:
    words = set(label.casefold().replace("_", " ").replace("-", " ").split())
    return len(words.intersection(LATER)) - len(words.intersection(EARLIER))
