"""What a sweep found, in plain sentences. The first summaries lack the fields that are read with `get`."""

from collections import defaultdict
from typing import Any

from dialexp.errors import counted, listing

Summary = dict[str, Any]
MOST_SETTINGS = 6  # that the opening tells of
WHY_TESTS_DISAGREE = (
    "The paper's t-test counts the accuracy at each λ as a new sample. All of them come from the same dialogues, so it "
    "mistakes their luck for a difference, and rejects far more often than it should. The calibrated tests allow for "
    "that; where the two disagree, believe the calibrated one."
)
PAPERS_TESTS = ("one_sample_t", "paired_t")


def answers(summary: Summary) -> list[tuple[str, str]]:
    """Each setting's name, and what its first job says."""
    said = []
    for setting in summary["settings"][:MOST_SETTINGS]:
        if "answer" in setting:
            first = f"In the first of {setting['seeds']} seeds: " if setting["seeds"] > 1 else ""
            said.append((setting["name"], first + " ".join(setting["answer"])))
    more = len(summary["settings"][MOST_SETTINGS:])
    return said + [("Not told here", f"{counted(more, 'more setting')}; see the table of gaps.")] * bool(more)


def winners(summary: Summary) -> str:
    """Which jobs predict better than others on the same folds."""
    if not summary["tests"]:
        return ""
    beaten: dict[tuple[str, str, str], list[str]] = defaultdict(list)
    for test in summary["tests"]:
        if test["adjusted_p"] < summary["alpha"]:
            winner, loser = (test["first"], test["second"])[:: 1 if test["difference"] > 0 else -1]
            beaten[test["setting"], test["task"], winner].append(loser)
    if not beaten:
        return f"In none of {counted(len(summary['tests']), 'paired test')} does one job predict better than another."
    alike: dict[tuple[str, str, str], list[str]] = defaultdict(list)
    for (setting, task, winner), losers in beaten.items():
        alike[setting, task, listing(losers)].append(winner)
    said = [
        f"in {setting}, {task} is predicted better by {' and '.join(best)} than by {losers}"
        for (setting, task, losers), best in alike.items()
    ]
    rest = f"; and {len(said) - MOST_SETTINGS} more, in the table" if len(said) > MOST_SETTINGS else ""
    return f"By the paired tests, {'; '.join(said[:MOST_SETTINGS])}{rest}. No other pair differs clearly."


def tested_both_ways(summary: Summary) -> list[dict[str, Any]]:
    """The comparisons of two selectors that have the paper's p and a calibrated one, each once."""

    def pair(test: dict[str, Any], *selectors: str) -> tuple[str, ...]:
        return test["setting"], test["task"], *sorted(test[selector] for selector in selectors)

    calibrated = {pair(test, "first", "second"): test["p"] for test in summary["tests"]}
    own = [test for test in summary["significance"] if test["p"] is not None]
    calibrated = {pair(test, "selector", "against"): test["p"] for test in own if test["calibrated"]} | calibrated
    papers = {pair(test, "selector", "against"): test for test in reversed(own) if test["test"] in PAPERS_TESTS}
    return [test | {"calibrated_p": calibrated[key]} for key, test in reversed(papers.items()) if key in calibrated]


def disagreements(summary: Summary) -> list[dict[str, Any]]:
    alpha = summary["alpha"]
    return [test for test in tested_both_ways(summary) if (test["p"] <= alpha) != (test["calibrated_p"] <= alpha)]
