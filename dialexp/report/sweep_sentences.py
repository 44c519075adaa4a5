"""What a sweep found, in plain sentences."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from dialexp.errors import counted, listing
from dialexp.report.numbers import plain
from dialexp.results.sweep import OwnTest, SweepResult
from dialexp.stats.multiplicity import holm

MOST_SETTINGS = 6  # that the opening tells of
WHY_TESTS_DISAGREE = (
    "The paper's t-test counts the accuracy at each λ as a new sample. All of them come from the same dialogues, so it "
    "mistakes their luck for a difference, and rejects far more often than it should. The calibrated tests allow for "
    "that; where the two disagree, believe the calibrated one."
)
FLATTERED = (
    "A tuned score flatters itself: it is the luckiest of {} on the same data. Measure that setting on other data "
    "before you report it."
)
PAPERS_TESTS = ("one_sample_t", "paired_t")


def answers(summary: SweepResult) -> list[tuple[str, str]]:
    """Each setting's name, and what its first job says."""
    said = []
    for setting in summary.settings[:MOST_SETTINGS]:
        if setting.answer:
            first = f"In the first of {setting.seeds} seeds: " if setting.seeds > 1 else ""
            said.append((setting.name, first + " ".join(setting.answer)))
    more = len(summary.settings[MOST_SETTINGS:])
    return said + [("Not told here", f"{counted(more, 'more setting')}; see the tables.")] * bool(more)


def best(summary: SweepResult) -> list[str]:
    """The jobs at the ends of the objective, with a warning; nothing without one."""
    scored = {job.number: job.objective for job in summary.jobs if job.objective is not None}
    if not scored:
        return []
    ends = {"maximize": [("highest", max)], "minimize": [("lowest", min)]}
    said = []
    for word, extreme in ends.get(str(summary.direction), ends["maximize"] + ends["minimize"]):
        job = next(job for job in summary.jobs if job.objective == extreme(scored.values()))
        values = " ".join(text for text in job.overrides if text.lstrip("+").partition("=")[0] in summary.swept)
        said.append(f"The {word} {summary.objective} is {plain(scored[job.number])}, in job {job.number} ({values}).")
    return [" ".join([*said, FLATTERED.format(len(scored))])]


class Lead(NamedTuple):
    """How far one selector is ahead of another, on one task."""

    difference: float
    is_clear: bool
    where: str


def winners(summary: SweepResult) -> list[str]:
    """A sentence for each two selectors that a calibrated test compares, over all settings and tasks."""
    pairs: dict[tuple[str, str], list[Lead]] = defaultdict(list)
    for (setting, task, one, other), (difference, p) in _tested(summary).items():
        where = f"{task} in {setting}" if len(summary.settings) > 1 else task
        pairs[one, other].append(Lead(difference, p < summary.alpha, where))
    said = [_sentence(*names, leads) for names, leads in pairs.items()]
    return said[:MOST_SETTINGS] + [f"The tables have {len(said) - MOST_SETTINGS} more pairs."] * (
        len(said) > MOST_SETTINGS
    )


def _tested(summary: SweepResult) -> dict[tuple[str, str, str, str], tuple[float, float]]:
    """By setting, task and two names in order, their difference and its p-value: between jobs, or else within one."""
    rows = [
        (test.setting, test.task, test.first, test.second, test.difference, test.adjusted_p) for test in summary.tests
    ]
    own = [
        test for test in summary.significance if test["calibrated"] and "difference" in test and test["p"] is not None
    ]
    own = [test for test in own if test["against"] != "majority"]
    rows = rows or [
        (test["setting"], test["task"], test["selector"], test["against"], test["difference"], p)
        for test, p in zip(own, holm(np.array([test["p"] for test in own], float)), strict=True)
    ]
    return {
        (setting, task, min(one, other), max(one, other)): (difference if one < other else -difference, p)
        for setting, task, one, other, difference, p in reversed(rows)
    }


def _sentence(one: str, other: str, leads: list[Lead]) -> str:
    if sum(lead.difference for lead in leads) < 0:
        return _sentence(other, one, [lead._replace(difference=-lead.difference) for lead in leads])
    one, other = (name.upper() if name in ("jedi", "serena") else name for name in (one, other))
    low, high = (round(100 * extreme(lead.difference for lead in leads)) for extreme in (min, max))
    if low < 0:
        said = f"{one} is between {-low} behind and {counted(high, 'point')} ahead of {other}"
    elif high:
        said = f"{one} is ahead of {other} by {f'{low} to ' * (low < high)}{counted(high, 'point')}"
    else:
        said = f"{one} and {other} differ by under a point"
    clear = [
        f"{name} is clearly ahead on {listing(places, 3)}"
        for name, sign in ((one, 1), (other, -1))
        if (places := [lead.where for lead in leads if lead.is_clear and lead.difference * sign > 0])
    ]
    return f"{said}. {' and '.join(clear)}." if clear else f"{said}, which chance could explain."


def tested_both_ways(summary: SweepResult) -> list[tuple[OwnTest, float]]:
    """The paper's tests of two selectors that have a calibrated test too, each once and with that one's p-value."""

    def pair(test: OwnTest) -> tuple[str, ...]:
        return test["setting"], test["task"], *sorted([test["selector"], test["against"]])

    calibrated = {
        pair(test): test["p"] for test in summary.significance if test["calibrated"] and test["p"] is not None
    }
    calibrated |= {(test.setting, test.task, *sorted([test.first, test.second])): test.p for test in summary.tests}
    own = [test for test in summary.significance if test["p"] is not None and test["test"] in PAPERS_TESTS]
    papers = {pair(test): test for test in reversed(own)}
    return [(test, calibrated[key]) for key, test in reversed(papers.items()) if key in calibrated]


def disagreements(summary: SweepResult) -> list[tuple[OwnTest, float]]:
    """Those of them in which only one of the two tests is significant."""
    alpha = summary.alpha
    return [(test, p) for test, p in tested_both_ways(summary) if ((test["p"] or 0) <= alpha) != (p <= alpha)]
