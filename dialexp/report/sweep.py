"""A sweep's summary, on the terminal and as files."""

from functools import partial
from typing import Any

from dialexp.errors import listing
from dialexp.report import markdown, paper, sweep_sentences, terminal
from dialexp.report.gap_sentences import VERDICTS
from dialexp.report.numbers import Units, p_value, percent, plain
from dialexp.results.sweep import SweepResult
from dialexp.results.tables import winner_of

Table = tuple[list[str], list[list[Any]]]


def gaps(summary: SweepResult) -> Table:
    """The table of each setting's gaps, verdicts and findings."""
    rows = []
    for setting in summary.settings:
        seeds, findings = setting.seeds, setting.findings
        named = listing((f"{name} ({count} of {seeds})" if seeds > 1 else name for name, count in findings.items()), 3)
        for gap in setting.gaps:
            units = Units(gap)
            verdicts = [
                VERDICTS[said] + f" in {count} of {seeds} seeds" * (seeds > 1) for said, count in gap.verdicts.items()
            ]
            rows.append([setting.name, gap.outcome, units.change(gap.difference), ", ".join(verdicts), named or "none"])
    return ["Setting", "Outcome", "Gap", "Verdict", "Findings"], rows


def figures(summary: SweepResult) -> Table:
    """The main figures of the jobs that compare no two versions."""
    own = {setting.name: setting.figures for setting in summary.settings if setting.figures}
    names = list(dict.fromkeys(name for values in own.values() for name in values))
    rows = [
        [name, *("–" if (value := values.get(key)) is None else plain(value) for key in names)]
        for name, values in own.items()
    ]
    return ["Setting", *names], rows


def accuracies(summary: SweepResult) -> Table:
    """The paper's Figure 2 in numbers; with several seeds, their mean and standard deviation."""
    cells: dict[tuple[str, str], dict[str, str]] = {}
    for setting in summary.settings:
        for row in setting.accuracy:
            spell = partial(_score, row.measure)
            spread = "" if row.spread is None else f" ± {spell(row.spread)}"
            cells.setdefault((setting.name, row.task), {})[row.selector] = spell(row.accuracy) + spread
    selectors = list(dict.fromkeys(name for scores in cells.values() for name in scores))
    return ["Setting", "Task", *selectors], [
        [*key, *(scores.get(name, "–") for name in selectors)] for key, scores in cells.items()
    ]


def _score(measure: str, value: float) -> str:
    return percent(value) if measure == "accuracy" else f"{value:.2f}"


def tests(summary: SweepResult, *, significant_only: bool = False) -> Table:
    """The table of the tests between jobs."""
    rows = [
        [
            test.setting,
            test.task,
            f"{test.first} − {test.second}",
            f"{test.difference:+.3f}",
            p_value(test.adjusted_p).removeprefix("= "),
            winner_of(test, summary.alpha),
        ]
        for test in summary.tests
        if test.adjusted_p < summary.alpha or not significant_only
    ]
    return ["Setting", "Task", "Pair", "Difference", "Adjusted p", "Verdict"], rows


def failures(summary: SweepResult) -> list[str]:
    """A line for each job that did not finish."""
    unfinished = [job for job in summary.jobs if job.status != "finished"]
    return [f"job {job.number} ({' '.join(job.overrides)}): {job.error or job.status}" for job in unfinished]


def progress(summary: SweepResult) -> str:
    """Such as "3 of 4 jobs finished"."""
    finished = len(summary.jobs) - len(failures(summary))
    reused = sum(job.reused for job in summary.jobs)
    earlier = f", {reused} of them in an earlier sweep" if reused else ""
    return f"{finished} of {len(summary.jobs)} jobs finished{earlier}"


def _sections(summary: SweepResult) -> list[tuple[str, Table]]:
    found = tests(summary, significant_only=True)
    parts = [
        ("Gaps", gaps(summary)),
        ("Main figures", figures(summary)),
        ("Accuracy (the paper's Figure 2)", accuracies(summary)),
        *(
            (
                f"{setting.name}: folds of {setting.folds} that chose a feature (Tables 3 and 4)",
                paper.counts_of_setting(setting),
            )
            for setting in summary.settings
            if setting.folds
        ),
        (f"Paired tests: {len(found[1])} of {len(summary.tests)} are significant after Holm's correction", found),
    ]
    return [(title, table) for title, table in parts if table[1] or (title.startswith("Paired") and summary.tests)]


def as_markdown(summary: SweepResult) -> str:
    """A sweep's summary.md."""
    blocks = [f"### dialexp: {markdown.text(summary.name)}", f"{progress(summary)}."]
    blocks += [f"**Gate tripped:** {markdown.text(name)}" for name in summary.tripped]
    blocks += [f"**Failed:** {markdown.text(failure)}" for failure in failures(summary)]
    blocks += map(markdown.text, sweep_sentences.best(summary) + sweep_sentences.winners(summary))
    blocks += [f"**{markdown.text(name)}:** {markdown.text(said)}" for name, said in sweep_sentences.answers(summary)]
    for title, table in _sections(summary):
        blocks.append(f"**{markdown.text(title)}**")
        if table[1]:
            blocks.append(markdown.table(*table))
    return "\n\n".join(blocks) + "\n"


def show(summary: SweepResult) -> None:
    """Print a sweep."""
    for title, table in _sections(summary):
        terminal.heading(title)
        if table[1]:
            terminal.table(*table)
    print()
    terminal.say(summary.name.capitalize(), progress(summary))
    for name, said in sweep_sentences.answers(summary) if figures(summary)[1] else ():
        terminal.say(name, said)
    for said in sweep_sentences.best(summary):
        terminal.say("Objective", said)
    for said in sweep_sentences.winners(summary):
        terminal.say("Accuracy", said)
    for setting in summary.settings:
        for warning in setting.warnings:
            terminal.say("Warning", f"{setting.name}: {warning}", "bold yellow")
    for name in summary.tripped:
        terminal.say("Gate tripped", name, "bold red")
    for failure in failures(summary):
        terminal.say("Failed", failure, "bold red")
