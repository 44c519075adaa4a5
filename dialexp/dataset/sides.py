"""Which sets of dialogues are compared."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from dialexp.arrays import Ints
from dialexp.dataset import doubts
from dialexp.dataset.obstacles import obstacles
from dialexp.dataset.order import order_of, reference_among
from dialexp.dataset.scoring import with_an_outcome, with_failures_filled_in, with_measurable_outcomes
from dialexp.dataset.segments import uneven_segments, with_even_categories
from dialexp.dataset.shared_tasks import on_shared_tasks, shares_tasks, with_doubt_about_tasks
from dialexp.dataset.times import served_in_turn
from dialexp.dataset.tools import with_failed_writes, with_one_name_per_tool
from dialexp.dataset.versions import census, matching
from dialexp.errors import DialexpError, listing
from dialexp.io.paths import natural
from dialexp.model.contrast import Contrast
from dialexp.model.corpus import Corpus, no_calls, no_turns
from dialexp.model.notices import Notice, note, skipped, warning
from dialexp.readers.logs import Logs
from dialexp.settings import DatasetSettings

MOST_VERSIONS = 20  # in standings, which compare every two


def contrast(corpus: Corpus, sides: Mapping[str, Ints], settings: DatasetSettings) -> Contrast:
    """Two named sets of a corpus's rows, the baseline first, ready to be tested."""
    whole = with_failures_filled_in(corpus.regrouped(sides), settings.missing)
    chosen = with_failed_writes(with_one_name_per_tool(with_an_outcome(whole)))
    by_task = chosen.has("task") and shares_tasks(chosen, guessed=settings.task is None)
    if by_task:
        chosen = on_shared_tasks(chosen)
    elif chosen.has("task"):
        chosen = with_doubt_about_tasks(chosen)
    if settings.sample is not None:
        chosen = _sampled(chosen, settings.sample, settings.seed, by_task=by_task)
    uneven, notices = uneven_segments(chosen, by_task=by_task)
    by_time = settings.split_at is not None or (not by_task and served_in_turn(chosen))
    if by_time and settings.split_at is None:
        notices.append(note("in_turn", "The versions ran one after the other, so they are compared by day."))
    design = {"by_task": by_task, "by_time": by_time, "uneven": uneven}
    unfiltered = Contrast.of(replace(whole, turns=no_turns(), calls=no_calls()), **design)
    chosen = with_even_categories(chosen).noting([*notices, *doubts.segmenting(chosen)])
    pair = with_measurable_outcomes(Contrast.of(chosen, unfiltered=unfiltered, **design))
    return replace(pair, obstacles=obstacles(pair, settings)).noting(doubts.on_both_arms(pair))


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


class Sides(NamedTuple):
    """Each side's versions, the baseline's first, and whether it is known that those came first."""

    versions: list[list[str]]
    ordered: bool = True
    notices: tuple[Notice, ...] = ()


def sides_of(logs: Logs, settings: DatasetSettings, *, as_listed: bool) -> Sides:
    """Two sides, or one per version if there are more. With `as_listed`, the first to appear is the baseline."""
    labels = logs.index["version"]
    present = [str(label) for label in labels.dropna().unique()]
    baseline = matching(settings.baseline, labels, "dataset.baseline")
    alternate = matching(settings.alternate, labels, "dataset.alternate")
    if both := set(baseline) & set(alternate):
        raise DialexpError(
            f"{listing(sorted(both))} is in both dataset.baseline and dataset.alternate. Keep it in one."
        )
    if baseline and alternate:
        return Sides([baseline, alternate])
    rest = [label for label in present if label not in baseline + alternate]
    if len(rest) < (1 if baseline or alternate else 2):
        raise DialexpError(
            f"One side is empty: the only versions are {census(labels) or 'none'}. Name the field that tells two "
            "versions apart in dataset.system, give two paths, or set dataset.time and dataset.split_at."
        )
    if len(rest) > (1 if alternate else MOST_VERSIONS - bool(baseline)):
        raise DialexpError(
            f"There are {len(present):,} versions: {census(labels)}. Choose two with dataset.baseline and "
            f"dataset.alternate, each of which also takes a list; or up to {MOST_VERSIONS} with dataset.where. "
            "--config-name history compares each with the one before."
        )
    if len(rest) > (1 if baseline else 2):
        return Sides([baseline, *([name] for name in rest)]) if baseline else _with_reference(logs, rest, as_listed)
    if baseline or alternate:
        return Sides([baseline or rest, alternate or rest])
    order = order_of(rest, labels, logs.index.get("time"))
    if not order and not as_listed:
        first, second = sorted(rest, key=natural)
        said = (
            f"Nothing says whether {first} or {second} came first, so neither is called better. Set dataset.baseline."
        )
        return Sides([[first], [second]], False, (warning("unknown_order", said),))
    first, second = order.names if order and not as_listed else rest
    said = f"Took {first} as the baseline and {second} as the alternate; dataset.baseline changes that."
    is_reversed = order and order.evidence == "their names" and order.names[0] != first
    return Sides([[first], [second]], True, ((warning if is_reversed else note)("sides", said),))


def _with_reference(logs: Logs, names: list[str], as_listed: bool) -> Sides:
    """Three or more versions, of which the others are compared with the first."""
    order = order_of(names, logs.index["version"], logs.index.get("time"))
    reference = names[0] if as_listed else reference_among(names) or (order and order.names[0])
    names = names if as_listed else order.names if order else sorted(names, key=natural)
    sides = [[name] for name in sorted(names, key=lambda name: name != reference)]
    if reference:
        return Sides(
            sides, True, (note("sides", f"Took {reference} as the reference; dataset.baseline changes that."),)
        )
    said = f"Nothing says which version is the reference, so {names[0]} stands in for it. Set dataset.baseline."
    return Sides(sides, False, (warning("unknown_order", said),))
