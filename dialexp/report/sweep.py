"""A sweep's summary, on the terminal and as files."""

from pathlib import Path
from typing import Any

import pandas as pd

from dialexp.errors import listing
from dialexp.io.folder import SUMMARY, Files
from dialexp.model.flat import as_csv, short, with_verdicts
from dialexp.model.sharing import Redaction, WithoutExamples
from dialexp.model.stored import StoredResult
from dialexp.report import answer, markdown, paper, sweep_sentences, terminal
from dialexp.report.files import as_json
from dialexp.report.html import render
from dialexp.report.numbers import Units, p_value, percent

Summary = dict[str, Any]
Table = tuple[list[str], list[list[Any]]]


def first_results(summary: Summary, folder: Path) -> dict[str, StoredResult]:
    """Of each setting, by its name."""
    folders = {job["number"]: job["folder"] for job in summary["jobs"]}
    settings = [setting for setting in summary["settings"] if "jobs" in setting]
    return {setting["name"]: StoredResult.load(folder / folders[setting["jobs"][0]]) for setting in settings}


def without_examples(summary: Summary, folder: Path) -> tuple[Summary, dict[str, StoredResult]]:
    """The summary and each setting's first result, for a tracking server."""
    redaction = WithoutExamples()
    results = {name: redaction(result) for name, result in first_results(summary, folder).items()}
    return redaction.content(with_answers(summary, results)), {redaction.text(k): v for k, v in results.items()}


def with_answers(summary: Summary, results: dict[str, StoredResult]) -> Summary:
    settings = [
        setting | ({"answer": answer.answer(results[setting["name"]])} if results else {})
        for setting in summary["settings"]
    ]
    return summary | {"settings": settings}


def gaps(summary: Summary) -> Table:
    rows = []
    for setting in summary["settings"]:
        seeds, findings = setting["seeds"], setting["findings"]
        named = listing((f"{name} ({count} of {seeds})" if seeds > 1 else name for name, count in findings.items()), 3)
        for gap in setting["gaps"]:
            real = f"in {gap['significant']} of {seeds} seeds" if seeds > 1 else "yes" if gap["significant"] else "no"
            rows.append([setting["name"], gap["outcome"], Units(gap).change(gap["difference"]), real, named or "none"])
    return ["Setting", "Outcome", "Gap", "Significant", "Findings"], rows


def accuracies(summary: Summary) -> Table:
    """The paper's Figure 2 in numbers; with several seeds, their mean and standard deviation."""
    cells: dict[tuple[str, str], dict[str, str]] = {}
    for setting in summary["settings"]:
        for row in setting["accuracy"]:
            spell = percent if row["measure"] == "accuracy" else "{:.2f}".format
            spread = "" if row["spread"] is None else f" ± {spell(row['spread'])}"
            cells.setdefault((setting["name"], row["task"]), {})[row["selector"]] = spell(row["accuracy"]) + spread
    selectors = list(dict.fromkeys(name for scores in cells.values() for name in scores))
    return ["Setting", "Task", *selectors], [
        [*key, *(scores.get(name, "–") for name in selectors)] for key, scores in cells.items()
    ]


def tests(summary: Summary, *, significant_only: bool = False) -> Table:
    rows = [
        [
            test["setting"],
            test["task"],
            f"{test['first']} − {test['second']}",
            f"{test['difference']:+.3f}",
            p_value(test["adjusted_p"]).removeprefix("= "),
            _verdict(test, summary["alpha"]),
        ]
        for test in summary["tests"]
        if test["adjusted_p"] < summary["alpha"] or not significant_only
    ]
    return ["Setting", "Task", "Pair", "Difference", "Adjusted p", "Verdict"], rows


def _verdict(test: dict[str, Any], alpha: float) -> str:
    winner = test["first" if test["difference"] > 0 else "second"]
    return f"{winner} is better" if test["adjusted_p"] < alpha else "no clear difference"


def failures(summary: Summary) -> list[str]:
    unfinished = [job for job in summary["jobs"] if job["status"] != "finished"]
    return [
        f"job {job['number']} ({' '.join(job['overrides'])}): {job['error'] or job['status']}" for job in unfinished
    ]


def progress(summary: Summary) -> str:
    finished = len(summary["jobs"]) - len(failures(summary))
    reused = sum(job["reused"] for job in summary["jobs"])
    earlier = f", {reused} of them in an earlier sweep" if reused else ""
    return f"{finished} of {len(summary['jobs'])} jobs finished{earlier}"


def sections(summary: Summary) -> list[tuple[str, Table]]:
    found = tests(summary, significant_only=True)
    parts = [
        ("Gaps", gaps(summary)),
        ("Accuracy (the paper's Figure 2)", accuracies(summary)),
        *(
            (
                f"{setting['name']}: folds of {setting['folds']} that chose a feature (Tables 3 and 4)",
                paper.counts_of_setting(setting),
            )
            for setting in summary["settings"]
        ),
        (f"Paired tests: {len(found[1])} of {len(summary['tests'])} are significant after Holm's correction", found),
    ]
    return [(title, table) for title, table in parts if table[1] or (title.startswith("Paired") and summary["tests"])]


def as_markdown(summary: Summary) -> str:
    summary = Redaction().content(summary)
    blocks = [f"### dialexp: {markdown.text(summary['name'])}", f"{progress(summary)}."]
    blocks += [f"> **Failed:** {markdown.text(failure)}" for failure in failures(summary)]
    blocks += [f"**{markdown.text(name)}:** {markdown.text(said)}" for name, said in sweep_sentences.answers(summary)]
    blocks += filter(None, [markdown.text(sweep_sentences.winners(summary))])
    for title, table in sections(summary):
        blocks.append(f"**{markdown.text(title)}**")
        if table[1]:
            blocks.append(markdown.table(*table))
    return "\n\n".join(blocks) + "\n"


def show(summary: Summary) -> None:
    for title, table in sections(summary):
        terminal.heading(title)
        if table[1]:
            terminal.table(*table)
    print()
    terminal.say(summary["name"].capitalize(), progress(summary))
    for setting in summary["settings"]:
        for warning in setting["warnings"]:
            terminal.say("Warning", f"{setting['name']}: {warning}", "bold yellow")
    for name in summary["tripped"]:
        terminal.say("Gate tripped", name, "bold red")
    for failure in failures(summary):
        terminal.say("Failed", failure, "bold red")


def files_of(summary: Summary, results: dict[str, StoredResult]) -> Files:
    """Their content by their names. `results` are the first of each setting."""
    settings = summary["settings"]
    chosen = [
        (setting, f"same_task on {task}", found) for setting in settings for task, found in setting["same_task"].items()
    ]
    chosen += [
        (setting, *pair)
        for setting in settings
        for pair in {"jedi": setting["jedi"], **setting.get("other_selectors", {})}.items()
    ]
    tables = {
        "jobs": summary["jobs"],
        "accuracy": [{"setting": setting["name"]} | row for setting in settings for row in setting["accuracy"]],
        "selected_features": [
            {"setting": setting["name"], "selector": selector, "feature": name, "folds": folds, "of": setting["folds"]}
            for setting, selector, found in chosen
            for name, folds in found.items()
        ],
        "paired_tests": [
            test
            | {key: short(test[key]) for key in ("p", "adjusted_p")}
            | {"verdict": _verdict(test, summary["alpha"])}
            for test in summary["tests"]
        ],
        "significance": with_verdicts(summary["significance"], summary["alpha"]),
    }
    shown = {"gaps": gaps(summary), "accuracies": accuracies(summary), "tests": tests(summary)}
    page = render(
        "sweep", summary=summary, words=sweep_sentences, failures=failures(summary), progress=progress(summary), **shown
    )
    files: dict[str, str | bytes] = {"summary.json": as_json(summary), "report.html": page}
    files |= {f"{name}.csv": as_csv(pd.DataFrame(rows)) for name, rows in tables.items()}
    if any(result["run"]["config"]["report"].get("figures") for result in results.values()):
        from dialexp.report import figures  # matplotlib takes a second to import

        files |= figures.for_sweep(summary, results)
    return files | {SUMMARY: as_markdown(summary)}
