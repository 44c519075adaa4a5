"""The files of a result."""

import json
from typing import Any

from dialexp.io.folder import SUMMARY, Files, RunFolder
from dialexp.model.flat import as_csv
from dialexp.model.stored import StoredResult, sample_of
from dialexp.report import explorer, views


def write_files(result: StoredResult, more: Files | None = None) -> None:
    """Into the result's folder, after any `more`."""
    assert result.folder is not None
    RunFolder(result.folder).write({**(more or {}), **files_of(result)})


def files_of(result: StoredResult) -> dict[str, str | bytes]:
    """Their content by their names. The summary comes last, so that it never tells of a run that is cut short."""
    files: dict[str, str | bytes] = {"results.json": as_json(dict(result)), "report.html": views.as_html(result)}
    files |= {f"{name}.csv": as_csv(table) for name, table in result.tables().items()}
    if result.dialogues is not None:
        files["dialogues.csv"] = as_csv(result.dialogues)
        if sample := sample_of(result):
            files["explore.html"] = explorer.as_page(result, result.dialogues, sample)
    if "selection" in result and result["run"]["config"].get("report", {}).get("figures"):
        from dialexp.report import figures  # matplotlib takes a second to import

        files |= figures.for_run(result)
    return files | {SUMMARY: views.as_markdown(result)}


def as_json(content: Any) -> str:
    return json.dumps(content, ensure_ascii=False, allow_nan=False, indent=1)
