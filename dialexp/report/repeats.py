"""Several runs a task, in words and as a table."""

from collections.abc import Mapping

from dialexp.errors import counted
from dialexp.report.blocks import TextTable
from dialexp.report.numbers import percent
from dialexp.results.gaps import Gap, Reliability


def of_one(own: Reliability) -> str:
    """Such as "all of 4 runs pass in 20.0% of tasks (pass^4), and any in 72.0% (pass@4); 26 tasks are flaky"."""
    k, flaky = len(own.pass_all), len(own.flaky)
    if k < 2:
        return f"{counted(flaky, 'task')} both passed and failed" if flaky else "no task both passed and failed"
    return (
        f"all of {k} runs pass in {percent(own.pass_all[-1])} of tasks (pass^{k}), and at least one in "
        f"{percent(own.pass_any[-1])} (pass@{k}); {flaky:,} of {counted(own.tasks, 'task')} both passed and failed"
    )


def of_both(gap: Gap) -> str:
    """The same for two versions, at the most runs that both have."""
    if not (repeats := gap.repeats):
        return ""
    old, new = repeats.baseline, repeats.alternate
    k = min(len(old.pass_all), len(new.pass_all))
    flaky = f"{len(old.flaky):,} → {counted(len(new.flaky), 'task')} both passed and failed"
    if k < 2:
        return flaky
    return (
        f"all of {k} runs pass in {percent(old.pass_all[k - 1])} → {percent(new.pass_all[k - 1])} of tasks "
        f"(pass^{k}), and at least one in {percent(old.pass_any[k - 1])} → {percent(new.pass_any[k - 1])} "
        f"(pass@{k}); {flaky}"
    )


def table(versions: Mapping[str, Reliability], most: int = 10) -> TextTable:
    """pass^k and pass@k, for the first few k."""
    runs = min(max(len(own.pass_all) for own in versions.values()), most)
    rows = [
        [f"{name}: {what}", *(percent(rates[k]) if k < len(rates) else "–" for k in range(runs))]
        for name, own in versions.items()
        for what, rates in (("all k runs pass (pass^k)", own.pass_all), ("any passes (pass@k)", own.pass_any))
    ]
    return TextTable(["Share of tasks", *(f"k = {k + 1}" for k in range(runs))], rows)
