"""Which files of a run's folder MLflow gets."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from dialexp.io.folder import Files, RunFolder


@contextmanager
def artifacts(folder: Path, *, whole: bool) -> Iterator[list[Path]]:
    """The run's own files; unless `whole`, files that are written anew without any dialogue's words."""
    with TemporaryDirectory() as scratch:
        source = RunFolder(folder if whole else Path(scratch))
        if not whole:
            source.write(_without_examples(folder))
        yield [source.path / name for name in source.files() if "/" not in name and not name.startswith(".")]


def _without_examples(folder: Path) -> Files:
    from dialexp.model.sharing import WithoutExamples
    from dialexp.model.stored import StoredResult
    from dialexp.report import files, sweep

    if "summary.json" in RunFolder(folder).files():
        return sweep.files_of(*sweep.without_examples(json.loads((folder / "summary.json").read_bytes()), folder))
    result, redaction = StoredResult.load(folder), WithoutExamples()
    shared = redaction(result)
    dialogues = None if result.dialogues is None else redaction.table(result.dialogues)
    return files.files_of(shared.changed(shared, dialogues, None))
