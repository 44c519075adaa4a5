"""The files of a result."""

import json
from collections.abc import Mapping

from dialexp.io.folder import SUMMARY, Files, RunFolder
from dialexp.report import defined, explorer, views
from dialexp.results.comparison import ComparisonResult
from dialexp.results.explanation import ExplanationResult
from dialexp.results.spreadsheet import as_csv
from dialexp.results.stored import AnyResult, Explorable, StoredResult
from dialexp.results.sweep import SweepResult


def write_files(result: StoredResult, more: Files | None = None) -> None:
    """Write the result's files into its folder, after any `more`."""
    assert result.folder is not None
    RunFolder(result.folder).write({**(more or {}), **files_of(result)})


def files_of(stored: StoredResult, jobs: Mapping[str, AnyResult] | None = None) -> dict[str, str | bytes]:
    """Each file's content by its name. A sweep's figures need the result of each setting's first job in `jobs`.

    The summary comes last, so that it never tells of a run that is cut short.
    """
    result, content = stored.record, json.dumps(dict(stored), ensure_ascii=False, allow_nan=False, indent=1)
    files: dict[str, str | bytes] = {"summary.json" if isinstance(result, SweepResult) else "results.json": content}
    files["report.html"] = views.as_html(stored)
    files |= {f"{name}.csv": as_csv(table) for name, table in stored.tables().items()}
    if isinstance(result, Explorable) and stored.dialogues is not None:
        files["dialogues.csv"] = as_csv(stored.dialogues)
        if stored.sample:
            files["explore.html"] = explorer.as_page(result, stored.dialogues, stored.sample)
    if isinstance(result, ComparisonResult | ExplanationResult) and (proposals := defined.proposals(result.defined)):
        files["proposed.yaml"] = proposals
    if isinstance(result, ComparisonResult) and _wants_figures(result):
        from dialexp.report import figures  # matplotlib takes a second to import

        files |= figures.for_run(result)
    compared = {name: job for name, job in (jobs or {}).items() if isinstance(job, ComparisonResult)}
    if isinstance(result, SweepResult) and any(map(_wants_figures, compared.values())):
        from dialexp.report import figures

        files |= figures.for_sweep(result, compared)
    return files | {SUMMARY: views.as_markdown(result)}


def _wants_figures(result: ComparisonResult) -> bool:
    return bool(result.run.config["report"].get("figures"))
