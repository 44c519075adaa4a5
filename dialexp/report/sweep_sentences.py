"""What a sweep found, in plain sentences."""

from collections import defaultdict

from dialexp.errors import counted, listing
from dialexp.results.sweep import OwnTest, SweepResult

MOST_SETTINGS = 6  # that the opening tells of
WHY_TESTS_DISAGREE = (
    "The paper's t-test counts the accuracy at each λ as a new sample. All of them come from the same dialogues, so it "
    "mistakes their luck for a difference, and rejects far more often than it should. The calibrated tests allow for "
    "that; where the two disagree, believe the calibrated one."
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
    return said + [("Not told here", f"{counted(more, 'more setting')}; see the table of gaps.")] * bool(more)


def winners(summary: SweepResult) -> str:
    """Which jobs predict better than others on the same folds."""
    if not summary.tests:
        return ""
    beaten: dict[tuple[str, str, str], list[str]] = defaultdict(list)
    for test in summary.tests:
        if test.adjusted_p < summary.alpha:
            winner, loser = (test.first, test.second)[:: 1 if test.difference > 0 else -1]
            beaten[test.setting, test.task, winner].append(loser)
    if not beaten:
        return f"In none of {counted(len(summary.tests), 'paired test')} does one job predict better than another."
    alike: dict[tuple[str, str, str], list[str]] = defaultdict(list)
    for (setting, task, winner), losers in beaten.items():
        alike[setting, task, listing(losers)].append(winner)
    said = [
        f"in {setting}, {task} is predicted better by {' and '.join(best)} than by {losers}"
        for (setting, task, losers), best in alike.items()
    ]
    rest = f"; and {len(said) - MOST_SETTINGS} more, in the table" if len(said) > MOST_SETTINGS else ""
    return f"By the paired tests, {'; '.join(said[:MOST_SETTINGS])}{rest}. No other pair differs clearly."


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
