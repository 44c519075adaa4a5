"""A run's folder."""

import json
from typing import Any

from dialexp.io.paths import write_whole
from dialexp.model.flat import as_csv
from dialexp.model.stored import StoredResult, sample_of
from dialexp.report import explorer, views


def write_files(result: StoredResult) -> None:
    assert result.folder is not None
    write_whole(result.folder / "results.json", as_json(result.to_dict()))
    write_whole(result.folder / "report.html", views.as_html(result))
    write_whole(result.folder / "summary.md", views.as_markdown(result))
    for name, table in result.tables().items():
        write_whole(result.folder / f"{name}.csv", as_csv(table))
    if result.dialogues is not None:
        write_whole(result.folder / "dialogues.csv", as_csv(result.dialogues))
        if sample := sample_of(result):
            write_whole(result.folder / "explore.html", explorer.as_page(result, result.dialogues, sample))
    if "selection" in result and result["run"]["config"].get("report", {}).get("figures"):
        from dialexp.report import figures  # matplotlib takes a second to import

        figures.write_for_run(result, result.folder)


def as_json(content: Any) -> str:
    return json.dumps(content, ensure_ascii=False, allow_nan=False, indent=1)
